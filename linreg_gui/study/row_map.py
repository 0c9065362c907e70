"""Carrying edits, exclusions and lessons from one reading of a file to another."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Ints
from linreg_gui.core.errors import InputError
from linreg_gui.data.editing import parse_cell
from linreg_gui.data.table import Table, format_value
from linreg_gui.design.rows import indices_of, numbers_of
from linreg_gui.study.data import Edits
from linreg_gui.study.lesson import Lesson, LessonStep


class RowMap(NamedTuple):
    """Where each row of one reading of a file is in another."""

    old: Table
    new: Table
    rows: Ints  # for each old row, its index in the new table, or -1

    def edits(self, edits: Edits) -> tuple[Edits, list[tuple[int, int]]]:
        """Return the edits at their new positions, and the old cells of those that were lost."""
        places = {name: index for index, name in enumerate(self.new.by_name)}
        moved, lost = {}, []
        for (row, index), value in edits.items():
            column = self.old.columns[index]
            if self.rows[row] < 0 or column.name not in places:
                lost.append((row, index))
                continue
            if (target := self.new[column.name]).kind != column.kind and value is not None:
                text = value if isinstance(value, str) else format_value(value, column.kind)
                try:
                    value = parse_cell(target, text, self.new.options)
                except InputError:
                    lost.append((row, index))
                    continue
            moved[int(self.rows[row]), places[column.name]] = value
        return moved, lost

    def exclusions(self, numbers: tuple[int, ...]) -> tuple[Ints, Ints]:
        """Return the rows' new numbers, and the old numbers of those that were lost."""
        found = self.rows[indices_of(self.old, numbers)]
        return numbers_of(self.new, found[found >= 0]), np.array(numbers, np.intp)[found < 0]

    def lesson(self, lesson: Lesson) -> Lesson:
        return replace(lesson, steps=tuple(map(self._lesson_step, lesson.steps)))

    def _lesson_step(self, step: LessonStep) -> LessonStep:
        changes = {"exclude": self.exclusions(step.settings.exclude)[0]}
        return replace(
            step,
            settings=step.settings.changed(changes),
            rivals=tuple(rival.changed(changes) for rival in step.rivals),
            edits=self.edits(step.edits)[0],
        )

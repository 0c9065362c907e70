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
from linreg_gui.study.lesson import Lesson


class RowMap(NamedTuple):
    """A map from the rows of one reading of a file to those of another, through any stacking."""

    old: Table
    new: Table
    rows: Ints  # for each old row, its index in the new table, or -1
    old_stacked: tuple[str, ...] = ()
    new_stacked: tuple[str, ...] = ()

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
        """Return the rows' new numbers, and the old numbers of those that were lost.

        A stacked row is one value of a row of the file. If all of that row's values are excluded,
        so is the row, however it is stacked now.
        """
        given, old, new = np.array(numbers, np.intp), self.old_stacked, self.new_stacked
        if old:
            rows, places = np.divmod(given - 1, len(old))
        else:
            rows, places = indices_of(self.old, numbers), np.zeros_like(given)
        found = self.rows[rows]
        whole = (found >= 0) & (np.bincount(rows)[rows] == max(len(old), 1))
        if not new:
            return numbers_of(self.new, np.unique(found[whole])), given[~whole]
        places = np.array([new.index(n) if n in new else -1 for n in old] or [-1])[places]
        single = (found >= 0) & (places >= 0)
        first = found * len(new) + 1
        kept = np.union1d(
            (first + places)[single], np.unique(first[whole])[:, None] + np.arange(len(new))
        )
        return kept, given[~(whole | single)]

    def lesson(self, lesson: Lesson) -> Lesson:
        """Move the edits and exclusions of a lesson's steps to the new rows."""
        steps = (replace(step, edits=self.edits(step.edits)[0]) for step in lesson.steps)
        return replace(lesson, steps=tuple(steps)).with_settings(
            lambda settings: settings.changed({"exclude": self.exclusions(settings.exclude)[0]})
        )

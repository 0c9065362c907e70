"""Reading the data again. Edits and exclusions follow their rows, wherever those have moved."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.arrays import Ints
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import count, listing, rows_named
from linreg_gui.data.editing import parse_cell
from linreg_gui.data.matching import match_rows, same_cells
from linreg_gui.data.table import Table, format_value
from linreg_gui.design.rows import indices_of, numbers_of
from linreg_gui.study.actions.revising import undoable
from linreg_gui.study.actions.steering import steer, with_settings
from linreg_gui.study.data import Data, Edits
from linreg_gui.study.lesson import LessonStep
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.problems import with_columns
from linreg_gui.study.settings.reconcile import reconcile
from linreg_gui.study.study import Study


class Reloaded(NamedTuple):
    study: Study
    lost: str  # sentences that name the edits and exclusions which could not follow; or none


def reloaded(study: Study, table: Table, changes: Mapping[str, Any]) -> Reloaded:
    """The study on a new reading, with the settings that still fit it. Undo goes back."""
    old, settings = study.source, study.settings
    if _same_reading(old, table):
        return Reloaded(steer(study, changes), "")
    marked = study.edits or settings.exclude or study.lesson.steps
    moves = Moves(old, table, match_rows(old, table) if marked else np.empty(0, np.intp))
    edits, lost_edits = moves.edits(study.edits)
    excluded, lost_rows = moves.exclusions(settings.exclude)
    data = Data(table, edits)
    settings = settings.changed({"exclude": excluded})
    if isinstance(settings.start, tuple):
        settings = settings.changed({"start": "zeros"})  # the terms may be other ones now
    if not _columns_used(study) <= table.by_name.keys():
        kept = settings.part("method") | settings.part("report") | {"exclude": excluded}
        settings = Settings().changed(kept)
    edited = data.table()
    settings = with_columns(edited, reconcile(edited, settings, changes), just_one=True)
    lesson = replace(study.lesson, steps=tuple(map(moves.lesson_step, study.lesson.steps)))
    after = replace(with_settings(study, settings, data, carry=False), lesson=lesson)
    return Reloaded(undoable(study, after), _losses(old, lost_edits, lost_rows))


def _columns_used(study: Study) -> set[str]:
    design = study.problem.design
    return {each.name for each in design.formula.columns(design.table)} & set(study.source.by_name)


def _same_reading(old: Table, new: Table) -> bool:
    described = [(t.summary, [str(note) for note in t.notes], t.options) for t in (old, new)]
    return described[0] == described[1] and same_cells(old, new)


class Moves(NamedTuple):
    old: Table
    new: Table
    rows: Ints  # for each old row, its index in the new table, or -1

    def edits(self, edits: Edits) -> tuple[Edits, list[tuple[int, int]]]:
        """The edits at their new places, and the old cells of those that have none."""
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
        """The rows' new numbers, and the old numbers of those that have none."""
        found = self.rows[indices_of(self.old, numbers)]
        return numbers_of(self.new, found[found >= 0]), np.array(numbers, np.intp)[found < 0]

    def lesson_step(self, step: LessonStep) -> LessonStep:
        changes = {"exclude": self.exclusions(step.settings.exclude)[0]}
        return replace(
            step,
            settings=step.settings.changed(changes),
            rivals=tuple(rival.changed(changes) for rival in step.rivals),
            edits=self.edits(step.edits)[0],
        )


def _losses(old: Table, cells: list[tuple[int, int]], numbers: Ints) -> str:
    sentences = []
    if len(numbers):
        sentences.append(
            f"{count(len(numbers), 'exclusion')} could not be kept: {rows_named(numbers)}."
        )
    if cells:
        named = (f"“{old.columns[index].name}” on line {old.numbers[row]}" for row, index in cells)
        sentences.append(
            f"{count(len(cells), 'edit')} could not be kept: {listing(named, len(cells))}."
        )
    if sentences:
        sentences.append("What was there before has changed in the file, or is gone.")
    return " ".join(sentences)

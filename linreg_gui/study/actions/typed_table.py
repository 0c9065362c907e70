"""A new table, and the changes that only a typed table allows. Each can be undone.

Column indices are those on screen, where the computed columns follow the typed ones.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.data import typed
from linreg_gui.data.editing import edited
from linreg_gui.data.table import Table
from linreg_gui.preparation.step import Steps
from linreg_gui.study.actions.predicting import with_typed_cells
from linreg_gui.study.actions.revising import undoable
from linreg_gui.study.actions.steering import fitted_if_possible
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.study import Study
from linreg_gui.study.used_columns import with_columns_renamed
from linreg_gui.study.view import View


class _Draft(NamedTuple):
    """The parts of a study that a change to its table may alter."""

    table: Table
    settings: Settings
    steps: Steps

    @classmethod
    def of(cls, study: Study) -> "_Draft":
        """Make a draft of the study. Edits, such as dragged points, become part of the table."""
        table = edited(study.source, study.edits) if study.edits else study.source
        return cls(table, study.settings, study.data.preparation)

    def named(self, names: Mapping[int, str]) -> "_Draft":
        """Rename columns by index, in the table, the settings and the steps."""
        table = typed.with_names(self.table, names)
        new = dict(zip(self.table.by_name, table.by_name, strict=False))
        known = {*new, *(name for step in self.steps for name in step.makes)}
        settings = with_columns_renamed(self.settings, known, new)
        return _Draft(table, settings, tuple(step.renamed(new) for step in self.steps))

    def applied_to(self, study: Study) -> Study:
        """Apply the draft. If it deletes a column that the model needs, use the default model."""
        if self.table is study.source:
            return study
        data = study.data._replace(source=self.table, edits={}, preparation=self.steps)
        after = fitted_if_possible(study, self.settings, data)
        if after.unfitted and len(self.table.columns) < len(study.source.columns):
            after = fitted_if_possible(study, Settings(exclude=self.settings.exclude), data)
        return undoable(study, after)


def new_table() -> Study:
    """Start a study with an empty table to type into."""
    study = Study.without_fit(typed.empty_table(), Settings(y="y", x=("x",)), "The table is empty.")
    view = View(workspace="data", columns=("y", "x"), residuals="sticks")
    return replace(study, typed=True, view=view)


def _source_index(study: Study, index: int) -> int:
    """Convert a column's index on screen to its index in the source. Refuse a computed column."""
    columns, width = study.table.columns, len(study.source.columns)
    if width <= index < len(columns):
        raise InputError(f"“{columns[index].name}” is computed. To change it, edit its step.")
    return index if index < width else index - len(columns) + width


def type_block(study: Study, top: int, left: int, lines: Sequence[Sequence[str]]) -> Study:
    """Put texts in cells, from (`top`, `left`) on. Headings pasted on empty columns name them."""
    draft, left = _Draft.of(study), _source_index(study, left)
    covered = draft.table.columns[left : left + len(lines[0])]
    is_empty = all(np.isnan(column.values).all() and not column.invalid_cells for column in covered)
    if is_empty and top == 0 and typed.starts_with_names(lines):
        draft, lines = draft.named(dict(enumerate(lines[0], left))), lines[1:]
        if not len(draft.table):  # choose the model's columns as for a file
            draft = draft._replace(settings=Settings())
    texts = {
        (row, index): text
        for row, line in enumerate(lines, top)
        for index, text in enumerate(line, left)
    }
    return draft._replace(table=typed.with_texts(draft.table, texts)).applied_to(study)


def clear_cells(study: Study, cells: Collection[tuple[int, int]]) -> Study:
    draft = _Draft.of(study)
    table = typed.with_texts(draft.table, dict.fromkeys(cells, ""))
    return draft._replace(table=table).applied_to(study)


def name_column(study: Study, index: int, name: str) -> Study:
    """Rename a column, also in the model and the steps. An index past the last column adds one."""
    draft = _Draft.of(study).named({_source_index(study, index): name})
    names = dict(zip(study.source.by_name, draft.table.by_name, strict=False))
    return with_typed_cells(draft.applied_to(study), lambda old, text: (names.get(old, old), text))


def delete_column(study: Study, name: str) -> Study:
    draft = _Draft.of(study)
    return draft._replace(table=typed.without_columns(draft.table, {name})).applied_to(study)


def insert_row(study: Study, before: int) -> Study:
    rows = range(len(study.source))
    return _with_rows(study, [*rows[:before], None, *rows[before:]])


def delete_rows(study: Study, rows: Collection[int]) -> Study:
    return _with_rows(study, [row for row in range(len(study.source)) if row not in rows])


def _with_rows(study: Study, rows: Sequence[int | None]) -> Study:
    """Keep these rows, where `None` inserts an empty one. Exclusions follow their rows."""
    draft, old = _Draft.of(study), {number - 1 for number in study.settings.exclude}
    exclude = tuple(number for number, row in enumerate(rows, 1) if row in old)
    settings = study.settings.changed({"exclude": exclude})
    return _Draft(typed.with_rows(draft.table, rows), settings, draft.steps).applied_to(study)

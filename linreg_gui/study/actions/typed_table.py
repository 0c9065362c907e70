"""A new table, and the changes that only a typed table allows. Each can be undone."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from linreg_gui.data import typed
from linreg_gui.data.editing import edited
from linreg_gui.data.table import Table
from linreg_gui.design.expression import quote_name
from linreg_gui.design.roles import ROLES
from linreg_gui.study.actions.revising import undoable
from linreg_gui.study.actions.steering import fitted_if_possible
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.study import Study
from linreg_gui.study.view import View


def new_table() -> Study:
    settings = Settings(y="y", x=("x",))
    study = Study.without_fit(typed.empty_table(), settings, "The table is empty.")
    return replace(
        study, typed=True, view=View(workspace="data", columns=("y", "x"), residuals="sticks")
    )


def _current(study: Study) -> Table:
    """The typed table, with any points that have been dragged since."""
    return edited(study.source, study.edits) if study.edits else study.source


def _with_table(study: Study, table: Table, settings: Settings | None = None) -> Study:
    """If a column that the model needs is deleted, the default model takes its place."""
    if table is study.source:
        return study
    data, settings = study.data._replace(source=table, edits={}), settings or study.settings
    after = fitted_if_possible(study, settings, data)
    if after.unfitted and len(table.columns) < len(study.source.columns):
        after = fitted_if_possible(study, Settings(exclude=settings.exclude), data)
    return undoable(study, after)


def type_block(
    study: Study, rows: Sequence[int], left: int, lines: Sequence[Sequence[str]]
) -> Study:
    """Put lines of texts in these rows. Headings above a block in empty columns name them."""
    table, settings = _current(study), study.settings
    covered = table.columns[left : left + len(lines[0])]
    is_empty = all(np.isnan(column.values).all() and not column.strays for column in covered)
    if is_empty and rows[0] == 0 and typed.starts_with_names(lines):
        table, settings = _named(table, settings, dict(enumerate(lines[0], left)))
        lines = lines[1:]
        if not len(table):  # choose the model's columns as for a file
            settings = Settings()
    texts = {
        (row, index): text
        for row, line in zip(rows, lines, strict=False)
        for index, text in enumerate(line, left)
    }
    return _with_table(study, typed.with_texts(table, texts), settings)


def clear_cells(study: Study, cells: Collection[tuple[int, int]]) -> Study:
    return _with_table(study, typed.with_texts(_current(study), dict.fromkeys(cells, "")))


def name_column(study: Study, index: int, name: str) -> Study:
    """Rename a column, also in the model. An index past the last column adds one."""
    return _with_table(study, *_named(_current(study), study.settings, {index: name}))


def _named(table: Table, settings: Settings, names: Mapping[int, str]) -> tuple[Table, Settings]:
    after = typed.with_names(table, names)
    new = dict(zip(table.by_name, after.by_name, strict=False))
    spelled = {quote_name(old): quote_name(name) for old, name in new.items()}
    # Quoted texts are matched too, so that a name inside one is left alone.
    words = "|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
    pattern = re.compile(rf"""(?<![\w.])(?:{words})(?![\w.(])|"[^"]*"|'[^']*'|`[^`]*`""")
    changes: dict[str, object] = {"x": settings.x and [new.get(n, n) for n in settings.x]}
    for setting in ("y", "formula", "where", "holdout", "against", *ROLES):
        if isinstance(text := getattr(settings, setting), str):
            changes[setting] = new.get(text) or pattern.sub(lambda m: spelled.get(m[0], m[0]), text)
    changes["baseline"] = {
        new.get(n, n): level for n, level in dict(settings.baseline or {}).items()
    }
    return after, settings.changed(changes)


def add_column(study: Study) -> Study:
    return _with_table(study, typed.widened(_current(study), len(study.source.columns) + 1))


def delete_column(study: Study, name: str) -> Study:
    return _with_table(study, typed.without_columns(_current(study), {name}))


def insert_row(study: Study, before: int) -> Study:
    rows = range(len(study.source))
    return _with_rows(study, [*rows[:before], None, *rows[before:]])


def delete_rows(study: Study, rows: Collection[int]) -> Study:
    return _with_rows(study, [row for row in range(len(study.source)) if row not in rows])


def _with_rows(study: Study, rows: Sequence[int | None]) -> Study:
    """Excluded rows stay excluded, under their new numbers."""
    old = {number - 1 for number in study.settings.exclude}
    exclude = tuple(number for number, row in enumerate(rows, 1) if row in old)
    settings = study.settings.changed({"exclude": exclude})
    return _with_table(study, typed.with_rows(_current(study), rows), settings)

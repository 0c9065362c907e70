"""Reading the data again. Edits and exclusions follow their rows, wherever those have moved."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.formatting import count, listing, quoted_list, rows_named
from linreg_gui.data.matching import match_rows, same_cells
from linreg_gui.data.table import Table
from linreg_gui.preparation.table import steps_without
from linreg_gui.study.actions.predicting import with_typed_cells
from linreg_gui.study.actions.revising import undoable
from linreg_gui.study.actions.steering import steer, with_settings
from linreg_gui.study.data import Data
from linreg_gui.study.row_map import RowMap
from linreg_gui.study.runs.labels import describe_setting
from linreg_gui.study.settings.declarations import SETTINGS, Settings
from linreg_gui.study.settings.problems import with_columns
from linreg_gui.study.settings.reconcile import reconcile
from linreg_gui.study.study import Study
from linreg_gui.study.used_columns import (
    columns_by_setting,
    used_columns,
    with_columns_renamed,
    without_columns,
)

NO_NAMES: Mapping[str, str] = {}


class Reloaded(NamedTuple):
    study: Study
    lost: str  # sentences that name the columns, edits and exclusions that were lost, if any


def missing_columns(study: Study, table: Table) -> tuple[str, ...]:
    """The source's columns that the settings or the steps need, and that `table` lacks."""
    needed = used_columns(study.settings, study.table.by_name)
    needed.update(name for step in study.preparation if step.makes for name in step.reads)
    return tuple(n for n in study.source.by_name if n in needed and n not in table.by_name)


def reloaded(
    study: Study, table: Table, changes: Mapping[str, Any], names: Mapping[str, str] = NO_NAMES
) -> Reloaded:
    """Move the study to a new reading of its file, with all the settings that still apply.

    `names` maps columns that the file no longer has to those that take their place.
    """
    if _same_reading(study.source, table):
        return Reloaded(steer(study, changes), "")
    old = _renamed(study.source, names)
    marked = study.edits or study.settings.exclude or study.lesson.steps
    steps = tuple(step.renamed(names) for step in study.preparation)
    kept = steps_without(steps, study.source.by_name.keys() - table.by_name.keys())
    rows = RowMap(
        old,
        table,
        match_rows(old, table) if marked else np.empty(0, np.intp),
        Data(old, {}, steps).stacked,
        Data(table, {}, kept).stacked,
    )
    edits, lost_edits = rows.edits(study.edits)
    data = Data(table, edits, kept)
    settings = with_columns_renamed(study.settings, study.table.by_name, names)
    after, lost = moved_to(study, data, data.table(), rows, settings, names, changes)
    sentences = [lost, _describe_lost_edits(old, lost_edits)]
    if affected := [step.title for step in steps if step not in kept]:
        titles = quoted_list(affected)
        sentences.insert(0, f"These steps lost a column, and were cut down or removed: {titles}.")
    return Reloaded(after, " ".join(filter(None, sentences)))


def moved_to(
    study: Study,
    data: Data,
    table: Table,
    rows: RowMap,
    settings: Settings,
    names: Mapping[str, str],
    changes: Mapping[str, Any] = NO_NAMES,
) -> Reloaded:
    """Move the study to other data, whose prepared table is `table`, as one step of Undo.

    `settings` are the study's, with the columns in `names` renamed already.
    """
    excluded, lost_rows = rows.exclusions(settings.exclude)
    new, missing = settings_for(
        table, study, settings.changed({"exclude": excluded}), names, changes
    )
    after = with_settings(study, new, data, table=table, warm_start=False)
    after = replace(after, lesson=rows.lesson(study.lesson))
    after = with_typed_cells(after, lambda name, text: (names.get(name, name), text))
    sentences = []
    # Stacking is expected to take predictors away, and their ticks show that it has.
    affected = {name for name, columns in columns_by_setting(settings, missing).items() if columns}
    if affected - ({"x"} if data.source is study.source else set()):
        holder = "table" if data.source is study.source else "file"
        now = _describe_settings(affected, after.settings)
        gone = quoted_list(sorted(missing))
        sentences.append(f"The {holder} no longer has {gone}, so these settings changed. {now}.")
    if len(lost_rows):
        lost = rows_named(lost_rows, study.table.row_word)
        sentences.append(
            f"{count(len(lost_rows), 'exclusion')} could not be kept: {lost}. "
            "Those rows have changed, or are gone."
        )
    return Reloaded(undoable(study, after), " ".join(sentences))


def settings_for(
    table: Table,
    study: Study,
    settings: Settings,
    names: Mapping[str, str],
    changes: Mapping[str, Any] = NO_NAMES,
) -> tuple[Settings, set[str]]:
    """Adapt the study's renamed `settings` to another table. Also return the missing columns."""
    old = _renamed(study.table, names)
    if isinstance(settings.start, tuple):
        settings = settings.changed({"start": "zeros"})  # the terms may have changed
    missing = used_columns(settings, old.by_name) - table.by_name.keys()
    if study.unfitted:
        fresh = Settings(solver=settings.solver, exclude=settings.exclude)
        return (fresh if missing else settings).changed(changes), missing
    if missing:
        changes = without_columns(settings, old, missing, table) | dict(changes)
    return with_columns(table, reconcile(table, settings, changes), just_one=True), missing


def _renamed(table: Table, names: Mapping[str, str]) -> Table:
    """Rename columns, except to a name that the table has already."""
    if not (free := {old: new for old, new in names.items() if new not in table.by_name}):
        return table
    columns = (replace(c, name=free[c.name]) if c.name in free else c for c in table.columns)
    return replace(table, columns=tuple(columns))


def _describe_settings(names: set[str], new: Settings) -> str:
    changed = [name for name in SETTINGS if name in names]
    if new.formula:
        changed = [name for name in changed if name not in ("y", "x")]
    return "; ".join(describe_setting(name, getattr(new, name)) for name in changed)


def _same_reading(old: Table, new: Table) -> bool:
    """Whether two readings of a file have the same cells, options, summary and notes."""
    described = [(t.summary, [str(note) for note in t.notes], t.options) for t in (old, new)]
    return described[0] == described[1] and same_cells(old, new)


def _describe_lost_edits(old: Table, cells: list[tuple[int, int]]) -> str:
    if not cells:
        return ""
    named = (f"“{old.columns[index].name}” on line {old.numbers[row]}" for row, index in cells)
    return (
        f"{count(len(cells), 'edit')} could not be kept: {listing(named, len(cells))}. "
        "Those cells have changed in the file, or are gone."
    )

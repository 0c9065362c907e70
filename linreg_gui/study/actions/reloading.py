"""Reading the data again. Edits and exclusions follow their rows, wherever those have moved."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.arrays import Ints
from linreg_gui.core.formatting import count, listing, rows_named
from linreg_gui.data.matching import match_rows, same_cells
from linreg_gui.data.table import Table
from linreg_gui.study.actions.revising import undoable
from linreg_gui.study.actions.steering import steer, with_settings
from linreg_gui.study.data import Data
from linreg_gui.study.row_map import RowMap
from linreg_gui.study.runs.labels import describe_setting
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.problems import with_columns
from linreg_gui.study.settings.reconcile import reconcile
from linreg_gui.study.study import Study
from linreg_gui.study.used_columns import columns_by_setting, without_columns


class Reloaded(NamedTuple):
    study: Study
    lost: str  # sentences that name the columns, edits and exclusions that were lost, if any


def reloaded(study: Study, table: Table, changes: Mapping[str, Any]) -> Reloaded:
    """Move the study to a new reading of its file, with all the settings that still apply."""
    old, settings = study.source, study.settings
    if study.unfitted and not study.edits:
        data = study.data._replace(source=table)
        return Reloaded(undoable(study, with_settings(study, settings.changed(changes), data)), "")
    if _same_reading(old, table):
        return Reloaded(steer(study, changes), "")
    marked = study.edits or settings.exclude or study.lesson.steps
    rows = RowMap(old, table, match_rows(old, table) if marked else np.empty(0, np.intp))
    edits, lost_edits = rows.edits(study.edits)
    excluded, lost_rows = rows.exclusions(settings.exclude)
    data = Data(table, edits)
    settings = settings.changed({"exclude": excluded})
    if isinstance(settings.start, tuple):
        settings = settings.changed({"start": "zeros"})  # the terms may have changed
    used = set().union(*columns_by_setting(settings, old).values())
    edited, missing = data.table(), used - table.by_name.keys()
    if missing:
        changes = without_columns(study, missing, edited) | dict(changes)
    settings = with_columns(edited, reconcile(edited, settings, changes), just_one=True)
    after = with_settings(study, settings, data, carry=False)
    after = replace(after, lesson=rows.lesson(study.lesson))
    gone = _missing_columns(study, missing, after.settings) if missing else ""
    return Reloaded(undoable(study, after), f"{gone} {_losses(old, lost_edits, lost_rows)}".strip())


def _missing_columns(study: Study, missing: set[str], settings: Settings) -> str:
    """Name the columns that are gone, and each setting that changed as a result."""
    names = listing((f"“{name}”" for name in sorted(missing)), len(missing))
    by_setting = columns_by_setting(study.settings, study.source)
    changed = [name for name, columns in by_setting.items() if columns & missing]
    if settings.formula:
        changed = [name for name in changed if name not in ("y", "x")]
    now = "; ".join(describe_setting(name, getattr(settings, name)) for name in changed)
    return f"The file no longer has {names}, so these settings changed. {now}."


def _same_reading(old: Table, new: Table) -> bool:
    described = [(t.summary, [str(note) for note in t.notes], t.options) for t in (old, new)]
    return described[0] == described[1] and same_cells(old, new)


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
        sentences.append("Those rows have changed in the file, or are gone.")
    return " ".join(sentences)

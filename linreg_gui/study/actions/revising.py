"""Changes that can be undone, such as edits and exclusions, and Undo and Redo themselves."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from linreg_gui.core.arrays import Ints
from linreg_gui.data.editing import parse_cell
from linreg_gui.data.matching import match_rows
from linreg_gui.design.rows import numbers_of
from linreg_gui.study.actions.steering import (
    fitted_if_possible,
    steer,
    with_runs_deleted,
    with_settings,
)
from linreg_gui.study.data import Data, Edits
from linreg_gui.study.row_map import RowMap
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.kinds import row_numbers
from linreg_gui.study.study import Revision, Study

UNDO_DEPTH = 200
UNDO_CELLS = 100_000_000
"""The most cells of earlier readings of a file that Undo keeps, besides the latest."""


def edit(study: Study, edits: Edits, *, merge: bool = False) -> Study:
    """Change cells of `study.table`. With `merge`, Undo joins this to the previous edit.

    A cell that is given its original value no longer counts as edited.
    """
    edits = study.data.to_source(edits, study.table)
    source, combined = study.source, {**study.edits, **edits}
    for (row, index), value in edits.items():
        column = source.columns[index]
        if isinstance(value, int | float):
            unchanged = value == column.values[row]
        else:
            unchanged = (value or "") == column.text(row)
        if unchanged:
            del combined[row, index]
    return record(study, merge=merge, data=study.data._replace(edits=combined))


def revert_edits(study: Study) -> Study:
    """Give every edited cell its original value."""
    return record(study, data=study.data._replace(edits={}))


def type_cells(study: Study, texts: Mapping[tuple[int, int], str]) -> Study:
    """Edit cells from texts keyed by (row, column). If one cannot be parsed, none is changed."""
    table = study.table
    cells = {(r, c): parse_cell(table.columns[c], t, table.options) for (r, c), t in texts.items()}
    return edit(study, cells)


def exclude(study: Study, rows: Ints) -> Study:
    """Leave the rows with these indices out of the fit."""
    return _with_excluded(study, rows, True)


def restore(study: Study, rows: Ints | None = None) -> Study:
    """Bring back some excluded rows, or all."""
    return _with_excluded(study, slice(None) if rows is None else rows, False)


def _with_excluded(study: Study, rows: Ints | slice, excluded: bool) -> Study:
    marks = np.zeros(len(study.table), dtype=bool)
    marks[study.problem.design.excluded] = True
    marks[rows] = excluded
    return record(study, exclude=row_numbers(numbers_of(study.table, np.flatnonzero(marks))))


def set_to_predict(study: Study, **changes: Any) -> Study:
    """Change fields of the study's `ToPredict`."""
    return record(study, to_predict=study.to_predict._replace(**changes))


def change_settings(study: Study, changes: Mapping[str, Any]) -> Study:
    """Apply the user's changes to the settings, with an Undo step if they replace a formula."""
    return undoable(study, steer(study, changes))


def returned_to(study: Study, data: Data, settings: Settings) -> Study:
    """Switch to other data and settings. Undo restores the data and the exclusions."""
    after = with_settings(study, settings, data)
    if (data.source, data.stacked) != (study.source, study.data.stacked) and study.lesson.steps:
        matches = match_rows(study.source, data.source)
        rows = RowMap(study.source, data.source, matches, study.data.stacked, data.stacked)
        after = replace(after, lesson=rows.lesson(study.lesson))
    return undoable(study, after)


def record(study: Study, *, merge: bool = False, **changes: Any) -> Study:
    """Change fields of the study's `Revision`, as one step of Undo."""
    revision = replace(study.revision, **changes)
    if revision == study.revision:
        return study
    changed = _with_revision(study, revision, dragging=merge)
    if merge and study.undo_stack:
        return replace(changed, redo_stack=())
    return undoable(study, changed)


def undoable(before: Study, after: Study) -> Study:
    """Return `after`, with an Undo step that leads back to `before`.

    Settings are not undone, unless a formula was replaced, which one stray click can do.
    """
    formula_replaced = before.settings.formula not in (None, after.settings.formula)
    if after.revision == before.revision and not formula_replaced:
        return after
    revision = replace(before.revision, restores_settings=formula_replaced)
    stack = [*before.undo_stack, revision][-UNDO_DEPTH:]
    while _cells_held(stack) > UNDO_CELLS and stack[0].data.source is not before.source:
        del stack[0]
    return replace(after, undo_stack=tuple(stack), redo_stack=())


def _cells_held(stack: list[Revision]) -> int:
    """Count the cells of the distinct source tables in an Undo stack."""
    return sum(len(table) * len(table.columns) for table in {each.data.source for each in stack})


def undo(study: Study) -> Study:
    return _stepped(study, "undo_stack", "redo_stack")


def redo(study: Study) -> Study:
    return _stepped(study, "redo_stack", "undo_stack")


def _stepped(study: Study, source: str, target: str) -> Study:
    """Apply the last revision of the stack `source`, and put its inverse on the stack `target`."""
    if not (stack := getattr(study, source)):
        return study
    inverse = replace(study.revision, restores_settings=stack[-1].restores_settings)
    stacks: dict[str, Any] = {source: stack[:-1], target: (*getattr(study, target), inverse)}
    return replace(_with_revision(study, stack[-1]), **stacks)


def _with_revision(study: Study, revision: Revision, *, dragging: bool = False) -> Study:
    """Apply a revision to the study, and refit if needed. The Undo stack does not change."""
    same = _columns(revision.data) == _columns(study.data) and not revision.restores_settings
    retyped = study.typed and revision.data.source is not study.source
    if study.unfitted or revision.unfitted or retyped:
        settings = study.settings if same and not study.unfitted else revision.settings
        settings = settings.changed({"exclude": revision.exclude})
        study = fitted_if_possible(study, settings, revision.data)
    elif same:
        study = steer(study, {"exclude": revision.exclude}, revision.data, dragging=dragging)
    else:
        study = with_settings(study, revision.settings, revision.data, warm_start=False)
    return replace(
        with_runs_deleted(study, revision.deleted),
        to_predict=revision.to_predict,
        kept_fits=revision.kept_fits,
        lesson=revision.lesson,
        figures=revision.figures,
    )


def _columns(data: Data) -> list[object]:
    """A key that changes whenever the columns or levels that the settings can name do."""
    return [*((column.name, column.kind) for column in data.source.columns), *data.preparation]

"""Edits and exclusions, with undo, and reading the data again under the same settings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from linreg_gui.core.arrays import Ints
from linreg_gui.core.errors import InputError
from linreg_gui.data.table import Table
from linreg_gui.design.rows import indices_of, numbers_of
from linreg_gui.study.settings import Settings, row_numbers
from linreg_gui.study.steering import reconcile, steer
from linreg_gui.study.study import Edits, Revision, Study

UNDO_DEPTH = 200


def edit(study: Study, edits: Edits, *, merge: bool = False) -> Study:
    """With `merge`, this and the edit before it are undone as one, as a drag should be."""
    return _record(study, study.revision._replace(edits={**study.edits, **edits}), merge)


def exclude(study: Study, rows: Ints) -> Study:
    return _marking(study, rows, True)


def restore(study: Study, rows: Ints | None = None) -> Study:
    """Bring back some excluded rows, or all."""
    return _marking(study, slice(None) if rows is None else rows, False)


def _marking(study: Study, rows: Ints | slice, excluded: bool) -> Study:
    marks = np.zeros(len(study.table), dtype=bool)
    marks[study.problem.design.excluded] = True
    marks[rows] = excluded
    numbers = row_numbers(numbers_of(study.table, np.flatnonzero(marks)))
    return _record(study, study.revision._replace(exclude=numbers))


def undo(study: Study) -> Study:
    if not study.done:
        return study
    undone = (*study.undone, study.revision)
    return replace(_at(study, study.done[-1]), done=study.done[:-1], undone=undone)


def redo(study: Study) -> Study:
    if not study.undone:
        return study
    done = (*study.done, study.revision)
    return replace(_at(study, study.undone[-1]), done=done, undone=study.undone[:-1])


def _record(study: Study, revision: Revision, merge: bool = False) -> Study:
    if revision == study.revision:
        return study
    done = study.done if merge and study.done else (*study.done, study.revision)[-UNDO_DEPTH:]
    return replace(_at(study, revision), done=done, undone=())


def _at(study: Study, revision: Revision) -> Study:
    return steer(study, {"exclude": revision.exclude}, revision.edits)


def reloaded(study: Study, table: Table, changes: Mapping[str, Any]) -> Study:
    """The same settings on a new reading, less those that no longer fit it.

    A row stays excluded only if the row of that number still has the same cells.
    """
    old = study.settings
    kept = old.changed({"exclude": [n for n in old.exclude if _same_row(study.source, table, n)]})
    if not all(name in table.by_name for name in (old.y, *(old.x or ()))):
        kept = Settings().changed(old.part("method") | old.part("report"))
    if not isinstance(kept.start, str):
        kept = kept.changed({"start": "zeros"})  # the terms may be other ones now
    return Study.begin(table, reconcile(table, kept, changes), just_one=True)


def _same_row(old: Table, new: Table, number: int) -> bool:
    try:
        here, there = (int(indices_of(table, [number])[0]) for table in (old, new))
    except InputError:
        return False
    shared = old.by_name.keys() & new.by_name.keys()
    return all(old[name].text(here) == new[name].text(there) for name in shared)

"""The table for one fit, whose steps neither fill its target nor learn from its held-out rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from linreg_gui.core.arrays import Flags, Ints
from linreg_gui.core.cache import cache_last, cached_on
from linreg_gui.core.errors import InputError
from linreg_gui.data.table import Table
from linreg_gui.preparation.missing import Fill, missing_cells
from linreg_gui.preparation.step import Learnt, Step, Training
from linreg_gui.preparation.table import (
    PreparedTable,
    columns_behind,
    learnt_by,
    prepared,
    stack_in,
    steps_of,
)


def for_target(table: Table, names: Iterable[str]) -> Table:
    """Return the table prepared from every row, without filling the target's missing values."""
    if not isinstance(table, PreparedTable):
        return table
    table, behind = table.general or table, columns_behind(steps_of(table), names)
    spared = frozenset(
        recipe.name
        for each in table.learnt
        if isinstance(each.step, Fill) and each.step.spares_target
        for recipe in each.recipes
        if recipe.name in behind and missing_cells(recipe.sources[0]).any()
    )
    return _sparing(table, spared) if spared else table


@cache_last
def _sparing(table: PreparedTable, spared: frozenset[str]) -> Table:
    """Run the steps again, without filling missing values in the `spared` columns."""
    again = prepared(table.source, steps_of(table), learn=Training(spared).learn)
    assert isinstance(again, PreparedTable)
    return replace(again, general=table, spared=spared)


def has_estimates(table: Table) -> bool:
    """Whether a step has estimated something from the rows, such as a median."""
    return any(each.estimates for each in learnt_by(table))


def without_held_out(table: Table, rows: Ints) -> Table:
    """Run the steps of a table from `for_target` again, learning nothing from these rows."""
    assert isinstance(table, PreparedTable)

    def run() -> Table:
        learner = _HeldOutLearner(table, rows)
        again = prepared(table.source, steps_of(table), learn=learner)
        assert isinstance(again, PreparedTable)
        return replace(
            again,
            general=table.general or table,
            spared=table.spared,
            held_out=rows,
            renamed_levels=learner.renamed_levels,
        )

    return cached_on(table, "without held-out rows", rows.tobytes(), run)


class _HeldOutLearner:
    """Fits each step of a prepared table again, in order, without the held-out rows.

    New breaks give the intervals of `cut` new names. Later steps follow those names.
    """

    def __init__(self, table: PreparedTable, rows: Ints) -> None:
        self._table, self._place = table, 0
        self._held_out = np.zeros(len(table), dtype=bool)
        self._held_out[rows] = True
        self.renamed_levels: dict[str, dict[str, str]] = {}

    def __call__(self, step: Step, table: Table) -> Learnt:
        first, steps = self._table.learnt[self._place], steps_of(self._table)
        rows = partial(_training_rows, self._held_out, steps[: self._place], steps[self._place :])
        self._place += 1
        table = replace(table, renamed_levels=self.renamed_levels)
        try:
            learnt = step.learn(table, Training(self._table.spared, rows))
        except InputError as error:
            raise InputError(f"Without the held-out rows, {error}", error.fixes) from None
        self._follow_levels(first, learnt, table)
        remark = " Its estimates do not use the held-out rows." if learnt.estimates else ""
        return Learnt(step, learnt.sentence + remark, learnt.recipes)

    def _follow_levels(self, first: Learnt, again: Learnt, table: Table) -> None:
        """Record the new names of the intervals that a step makes, or copies from its inputs."""
        step, renamed = first.step, self.renamed_levels
        if copied := [pair for name in step.reads for pair in renamed.get(name, {}).items()]:
            result = step.apply(table, again)
            for name in step.makes:  # a name that the column still has is a text of its own
                renamed[name] = {old: new for old, new in copied if old not in result[name].levels}
        for before, after in zip(first.recipes, again.recipes, strict=False):
            if after.intervals:
                renamed[after.name] = dict(zip(before.intervals, after.intervals, strict=True))


def _training_rows(
    held_out: Flags, earlier: Sequence[Step], later: Sequence[Step], names: Iterable[str]
) -> Ints:
    """The rows from which a step may learn about these columns. `held_out` marks the final rows.

    Before a stack, one row stands for several final rows. A cell of a stacked column goes to one
    of them, and any other cell goes to them all.
    """
    if stack := stack_in(later):
        copies, behind = held_out.reshape(-1, len(stack.reads)), columns_behind(earlier, names)
        own = copies[:, [name in behind for name in stack.reads]]
        return np.flatnonzero(~(own.any(axis=1) | copies.all(axis=1)))
    return np.flatnonzero(~held_out)

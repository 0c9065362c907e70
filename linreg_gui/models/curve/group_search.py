"""The search for every group's best fit. Simple curves are searched together, as one batch."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.sampling import sample_rows
from linreg_gui.models.curve.batch import Batch
from linreg_gui.models.curve.bounded_search import best_within, starts_within
from linreg_gui.models.curve.bounds import Bounds
from linreg_gui.models.curve.draws import draw_starts
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.models.curve.search import (
    CLEARLY_LOWER,
    JUDGED_ROWS,
    SEARCHED_ROWS,
    UNRANKED,
    best_minimum,
)

MAX_SEARCHED_ALONE = 8
"""Up to this many groups each get the whole search of a single curve, however simple it is."""

ROUNDS = (48, 3), (300, 10)
"""The draws and descents for each group. The second round is for those whose descents disagree."""

PRECISE = 1e-17
"""The final descent stops at a predicted decrease below this fraction of the loss."""


class GroupSearch:
    """Finds tables of parameters, as (groups, parameters). A row of NaNs is a group with no fit.

    `residuals` has the equation of one curve, and `groups` numbers each row's group from 0.
    """

    def __init__(self, residuals: Residuals, bounds: Bounds, groups: Ints) -> None:
        self.residuals, self.bounds, self.groups = residuals, bounds, groups
        self.batch = Batch(residuals, bounds, groups)
        self._every_group = np.arange(len(self.batch.sizes))
        self._every_parameter = np.ones(len(residuals.equation), dtype=bool)

    def select(self, chosen: Flags) -> GroupSearch:
        """The search on the rows of the `chosen` groups only."""
        rows = np.flatnonzero(chosen[self.groups])
        numbers = chosen.cumsum() - 1
        return GroupSearch(self.residuals.part(rows), self.bounds, numbers[self.groups[rows]])

    @property
    def _is_simple(self) -> bool:
        equation = self.residuals.equation
        return len(equation.nonlinear) <= 2 and not equation.is_periodic

    @cached_property
    def _sample(self) -> GroupSearch | None:
        """The search on a sample of each large group, weighted to stand for all of its rows.

        `None` if it would save less than half of the work, or could miss a narrow peak or a wave.
        """
        sizes = self.batch.sizes
        if not self._is_simple or 2 * np.minimum(sizes, JUDGED_ROWS).sum() > sizes.sum():
            return None
        members = np.split(np.argsort(self.groups, kind="stable"), sizes.cumsum()[:-1])
        rows = np.concatenate([each[sample_rows(len(each), JUDGED_ROWS)] for each in members])
        part, groups = self.residuals.part(rows), self.groups[rows]
        roots = part.weighted(np.sqrt(np.maximum(sizes / JUDGED_ROWS, 1))[groups])
        return GroupSearch(replace(part, root_weights=roots), self.bounds, groups)

    def rows_of(self, group: int) -> Residuals:
        return self.residuals.part(np.flatnonzero(self.groups == group))

    def squares(self, table: Floats) -> Floats:
        """(groups,): each group's sum of squares, which is infinite where it has no fit."""
        program = self.residuals.equation.value
        return self.batch.grams(program, table, self._every_group)[:, 0, 0]

    def refined(self, table: Floats, shared: Flags, steps: int = 100) -> Floats:
        """The local minimum near a table."""
        return self.batch.descend_tables(
            table[None], self._every_group, self._every_parameter,
            shared=shared, steps=steps, gain=PRECISE,
        )[0][0]  # fmt: skip

    @np.errstate(all="ignore")
    def separate(self) -> Floats:
        """Each group's own best fit."""
        equation, count = self.residuals.equation, len(self._every_group)
        table = np.full((count, len(equation)), np.nan)
        if self._is_simple and count > MAX_SEARCHED_ALONE:
            table = self._in_preferred_form(self._searched(table, self._every_parameter))
        else:
            for group in range(count):
                with progress.stage(group, count):
                    table[group] = self._alone(self.rows_of(group))
        return self.refined(table, ~self._every_parameter)

    def _alone(self, rows: Residuals) -> Floats:
        """The best parameters of one curve on these rows, or NaNs if there are none."""
        found = best_minimum(rows)
        found = found and best_within(rows, found, self.bounds)
        return found.best.parameters if found else np.full(len(rows.equation), np.nan)

    @cached_property
    def pooled(self) -> Floats:
        """The best single curve through a sample of all the rows."""
        return self._alone(self.residuals.sample(JUDGED_ROWS))

    @np.errstate(all="ignore")
    def sharing(self, shared: Flags, apart: Floats) -> Floats:
        """The best fit with these parameters in common. `apart` is a fit in which they differ."""
        if self._sample:
            ends = [self.refined(each, shared) for each in self._sample._minima(shared, apart)]
            totals = np.array([self.squares(each).sum() for each in ends])
            if np.isfinite(totals).all():  # the sample may miss rows where the curve has no value
                return ends[np.argmax(totals <= totals.min() * (1 + CLEARLY_LOWER))]
        return self._minima(shared, apart)[0]

    def _minima(self, shared: Flags, apart: Floats) -> list[Floats]:
        """The best table for `sharing`, then other minima whose loss is within `UNRANKED` of it."""
        known = np.isfinite(apart.sum(axis=1))
        starts = [np.broadcast_to(self.pooled, apart.shape)]
        if known.any():
            few = len(apart) <= MAX_SEARCHED_ALONE
            typical = np.median(apart[known], axis=0)
            own = np.where(known[:, None], apart, typical)
            values = [typical, *(apart[known] if few else ())]
            starts = [*(np.where(shared, each, own) for each in values), *starts]
        tables, grams = self.batch.descend_tables(
            np.array(starts), self._every_group, self._every_parameter,
            shared=shared, steps=30, gain=1e-7,
        )  # fmt: skip
        totals = grams[..., -1, -1].sum(axis=1)
        table = tables[np.argmax(totals <= totals.min() * (1 + CLEARLY_LOWER))]
        mirrored = self._mirrored(table)
        for _ in range(3):  # at the shared values, a group may have a better minimum elsewhere
            before = self.squares(table).sum()
            searched = table if shared.all() else self._searched(table, ~shared, mirrored)
            table = self.refined(searched, shared)
            if not self.squares(table).sum() < before * (1 - 1e-4):
                break
        minima, losses = [table], [self.squares(table).sum()]
        for other, total in zip(tables, totals, strict=True):
            if total < losses[0] * (1 + UNRANKED) and not np.isclose(losses, total, 1e-5, 0).any():
                minima, losses = [*minima, other], [*losses, total]
        return minima

    def _mirrored(self, table: Floats) -> Flags:
        """(parameters,): whether the linear parameters can undo a change of each one's sign.

        Such a change gives them other meanings, as when a Hill slope swaps the two levels.
        """
        equation, mirrored = self.residuals.equation, ~self._every_parameter
        signs = 1 - 2 * np.eye(len(equation) + 1, len(equation))
        rows = self.rows_of(0).sample(SEARCHED_ROWS)
        *flipped, squares = rows.with_linear_solved(table[0] * signs)[1]
        same = np.abs(np.array(flipped) - squares) <= rows.margin(squares, 1e-9)
        mirrored[equation.nonlinear] = same[equation.nonlinear]
        return mirrored

    def _searched(self, table: Floats, free: Flags, signed: Flags | bool = False) -> Floats:
        """Multi-start search in the `free` parameters, of which the `signed` keep their signs.

        A row of `table` stays unless it is beaten.
        """
        equation, random = self.residuals.equation, np.random.default_rng(0)
        table, squares, groups = table.copy(), self.squares(table), self._every_group
        for number, (draws, descents) in enumerate(ROUNDS):
            # The second round draws from a group's own rows, whose x may be unlike the others'.
            sources = (
                [self.rows_of(each) for each in groups.tolist()] if number else [self.residuals]
            )
            starts = np.array(
                [draw_starts(each.sample(SEARCHED_ROWS), draws, random) for each in sources]
            )
            starts[..., equation.linear] = 0
            starts = np.where(signed, np.copysign(starts, table[groups, None]), starts)
            starts = np.where(free, starts_within(starts, self.bounds), table[groups, None])
            starts, scores = self.batch.with_linear_solved(
                starts.reshape(-1, len(free)), groups.repeat(draws), free
            )
            chosen = np.argsort(scores.reshape(-1, draws), axis=1)[:, : 2 * descents : 2]
            starts = starts[(chosen + draws * np.arange(len(groups))[:, None]).ravel()]
            ends, grams = self.batch.descend(starts, groups.repeat(descents), free, 25, 1e-7)
            reached = grams[:, -1, -1].reshape(-1, descents)
            lowest = reached.min(axis=1)
            best = ends[reached.argmin(axis=1) + descents * np.arange(len(groups))]
            better = lowest * (1 + CLEARLY_LOWER) + self.batch.rounding[groups] < squares[groups]
            table[groups[better]], squares[groups[better]] = best[better], lowest[better]
            level = squares[groups] * (1 + 1e-4) + self.batch.rounding[groups]
            agreed = (reached <= level[:, None]).all(axis=1) & np.isfinite(level)
            if not len(groups := groups[~agreed]):
                break
        return table

    def _in_preferred_form(self, table: Floats) -> Floats:
        """Where the curve stays the same, make the nonlinear parameters positive and ascending."""
        nonlinear, squares = self.residuals.equation.nonlinear, self.squares(table)
        for chosen in [*([index] for index in nonlinear), nonlinear, None]:
            forms = table.copy()
            if chosen is None:
                forms[:, nonlinear] = np.sort(table[:, nonlinear])
            else:
                forms[:, chosen] = np.abs(table[:, chosen])
            forms = self.batch.with_linear_solved(
                self.bounds.clip(forms), self._every_group, self._every_parameter
            )[0]
            same = self.squares(forms) <= squares * (1 + 1e-9) + self.batch.rounding
            table = np.where(same[:, None], forms, table)
        return table

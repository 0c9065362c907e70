"""The fit of a curve to each group, without the groups that cannot be fitted."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.design.matrix import Design
from linreg_gui.models.curve.batch import Batch
from linreg_gui.models.curve.bounds import Bounds
from linreg_gui.models.curve.descent import Minimum, polish
from linreg_gui.models.curve.equation import Equation
from linreg_gui.models.curve.fits import residuals_on
from linreg_gui.models.curve.group_search import GroupSearch
from linreg_gui.models.curve.groups import (
    BlockInverse,
    GroupedEquation,
    GroupedResiduals,
    Groups,
    block_inverse,
)
from linreg_gui.models.curve.identifiability import INVOLVED, Identified, identify
from linreg_gui.models.curve.notes import FailedGroups, Failure
from linreg_gui.models.curve.search import CLEARLY_LOWER, JUDGED_ROWS
from linreg_gui.optim.batched_marquardt import (
    eliminated,
    gauss_newton_step,
    gram_matrices,
    parameter_units,
)
from linreg_gui.optim.damped_solve import column_lengths

MAX_REFITTED_CELLS = 300_000
"""The most rows, over all the refits, that leave-one-out takes as one batch."""


@dataclass(frozen=True, eq=False)
class GroupFit:
    """The best fit of the `groups` that have one. `design` and `search` hold only their rows."""

    design: Design
    groups: Groups
    search: GroupSearch
    shared: Flags  # (parameters,)
    table: Floats  # (groups, parameters)
    failures: tuple[FailedGroups, ...] = ()

    @classmethod
    def of(
        cls, design: Design, equation: Equation, groups: Groups, shared: Flags, bounds: Bounds
    ) -> GroupFit:
        """Set up an unfitted `GroupFit`, without the groups that have too few rows."""
        numbers = groups.of_rows(design.values)
        sizes = np.bincount(numbers, minlength=len(groups.labels))
        residuals = residuals_on(design, equation)
        search = GroupSearch(residuals, bounds, (sizes > 0).cumsum()[numbers] - 1)
        blank = np.full(((sizes > 0).sum(), len(equation)), np.nan)
        fit = cls(design, groups.select(sizes > 0), search, shared, blank)
        return fit._without(sizes[sizes > 0] < (~shared).sum(), Failure.TOO_FEW_ROWS)

    def _without(self, failed: Flags, cause: Failure) -> GroupFit:
        """Leave out the `failed` groups, with a note of the cause. Raises if none is left."""
        if not failed.any():
            return self
        note = FailedGroups(self.groups.column, self.groups.select(failed).labels, cause)
        if failed.all():
            raise InputError(
                " ".join(["No group can be fitted.", *map(str, (*self.failures, note))]),
                [Fix("Fit one curve to all rows", {"by": None, "share": None})],
            )
        design = self.design.subset_design(np.flatnonzero(~failed[self.search.groups]))
        return replace(
            self,
            design=replace(design, held_out=self.design.held_out),
            groups=self.groups.select(~failed),
            search=self.search.select(~failed),
            table=self.table[~failed],
            failures=(*self.failures, note),
        )

    def searched(self, start: Floats | None = None) -> GroupFit:
        """Search for the best fit. The minimum near `start` is used if it is clearly lower."""
        table = self.search.separate()
        if start is not None:
            table = self._lower(table, self.search.refined(start, np.zeros_like(self.shared)))
        defined = np.isfinite(self.search.squares(table))
        fit = replace(self, table=table)._without(~defined, Failure.UNDEFINED)
        if fit.shared.any():
            table = fit.search.sharing(fit.shared, fit.table)
            if start is not None:
                table = fit._lower(table, fit.search.refined(start[defined], fit.shared), True)
            fit = replace(fit, table=table)
        return fit._without_undetermined()

    def refined(self, near: Floats) -> GroupFit:
        """The local minimum near a table."""
        return replace(self, table=self.search.refined(near, self.shared))

    @np.errstate(all="ignore")
    def deleted_squares(self) -> float | None:
        """PRESS: the sum of squares of each row's residual in a refit without it.

        All the refits are one batch. `None` if that is too large, or a group has no row to spare.
        """
        rows, groups, sizes = self.search.residuals, self.search.groups, self.search.batch.sizes
        count, coupled, each = len(sizes), self.shared.any(), np.arange(len(rows))
        cells = len(rows) ** 2 if coupled else sizes @ sizes
        if cells > MAX_REFITTED_CELLS or sizes.min() <= max((~self.shared).sum(), 1):
            return None
        # After the groups themselves comes one more for each row: the rest of the row's group.
        members = np.split(np.argsort(groups), sizes.cumsum()[:-1])
        rests = [members[group][members[group] != row] for row, group in enumerate(groups)]
        numbers = np.r_[groups, count + each.repeat(sizes[groups] - 1)]
        batch = Batch(rows.part(np.concatenate([each, *rests])), self.search.bounds, numbers)
        original = np.tile(np.arange(count), (len(rows), 1)) if coupled else groups[:, None]
        own = original == groups[:, None]
        refits, _ = batch.descend_tables(
            self.table[original], np.where(own, count + each[:, None], original),
            np.ones_like(self.shared), shared=self.shared, steps=50, gain=1e-10,
        )  # fmt: skip
        single = Batch(rows, self.search.bounds, each)
        return float(single.grams(rows.equation.value, refits[own], each).sum())

    def _lower(self, table: Floats, other: Floats, whole: bool = False) -> Floats:
        """Replace a group's parameters by those in `other` if its loss there is clearly lower.

        With `whole`, the total loss decides for all the groups together.
        """
        own, rival = self.search.squares(table), self.search.squares(other)
        gains = own - rival * (1 + CLEARLY_LOWER) - self.search.batch.rounding
        return np.where(gains.sum() > 0 if whole else gains[:, None] > 0, other, table)

    def _without_undetermined(self) -> GroupFit:
        """Leave out the groups with undetermined parameters, unless every group has some."""
        failed = (self.undetermined & ~self.shared).sum(axis=1) > 0
        if failed.all() or not failed.any():
            return self
        fit = self._without(failed, Failure.UNDETERMINED)
        return fit.refined(fit.table)._without_undetermined() if self.shared.any() else fit

    @cached_property
    def residuals(self) -> GroupedResiduals:
        rows = self.search.residuals
        equation = GroupedEquation(rows.equation, self.groups, self.shared)
        return GroupedResiduals(equation, self.design.values, rows.y, rows.root_weights)

    @cached_property
    def blocks(self) -> Floats:
        """Each group's R factor of its Jacobian and residuals, as (groups, p + 1, p + 1).

        A Jacobian that overflows counts as 0, so that its group is undetermined.
        """
        blocks = self.residuals.blocks(self.residuals.equation.flattened(self.table))
        if (overflows := ~np.isfinite(blocks).all(axis=(1, 2))).any():
            blocks[overflows] = 0
            blocks[overflows, -1, -1] = np.sqrt(self.search.squares(self.table)[overflows])
        return blocks

    @cached_property
    def free(self) -> Flags:
        """(groups, parameters): false for a parameter that is on a bound."""
        return ~self.search.bounds.reached(self.table)

    @cached_property
    def inverse(self) -> BlockInverse:
        """The block root of (JᵀJ)⁻¹, with the parameters on a bound held there."""
        return block_inverse(self.blocks[:, :-1, :-1] * self.free[:, None], self.shared)

    @cached_property
    def minimum(self) -> Minimum:
        parameters = self.residuals.equation.flattened(self.table)
        squares = float((self.blocks[:, :, -1] ** 2).sum())
        triangle, settled = self.residuals.assembled(self.blocks), not self.undetermined.any()
        return Minimum(parameters, squares, triangle, np.zeros_like(parameters), settled)

    @cached_property
    @np.errstate(all="ignore")
    def undetermined(self) -> Flags:
        """(groups, parameters): whether each is confounded, not converged, or without effect."""
        shared, free, inverse = self.shared, self.free, self.inverse
        rounding, units = self.search.batch.rounding, parameter_units(self.table)
        grams, own = gram_matrices(self.blocks, self.table), free & ~shared
        doubtful = own & (inverse.own_ranks < own.sum(axis=1))[:, None]
        doubtful |= free & shared & (inverse.shared_rank < (free[0] & shared).sum())
        reduced = eliminated(grams, own).sum(axis=0, keepdims=True)
        for gram, movable in ((grams, own), (reduced, free[:1] & shared)):
            step = gauss_newton_step(gram, movable)
            floor = 100 * (rounding if gram is grams else rounding.sum())
            moving = np.vecdot(step, gram[:, :-1, -1]) > 1e-9 * gram[:, -1, -1] + floor
            doubtful |= moving[:, None] & (np.abs(step * units) > INVOLVED * np.abs(self.table))
        errors = np.empty_like(self.table)
        errors[:, ~shared] = column_lengths(inverse.own.mT)
        errors[:, shared] = column_lengths(inverse.shared.T)
        noise = grams[:, -1, -1] / self.search.batch.sizes + 1e12 * rounding
        vague = free & ((self.table / errors) ** 2 < 1e-4 * noise[:, None])
        for index in self.search.residuals.equation.nonlinear:
            if vague[:, index].any():
                doubtful[:, index] |= vague[:, index] & self._without_effect(index)
        return doubtful

    def _without_effect(self, index: int) -> Flags:
        """(groups,): whether this parameter is so large that ten times it fits as well."""
        search, equation, shared = self.search, self.search.residuals.equation, self.shared
        further, zeroed, groups = self.table.copy(), self.table.copy(), np.arange(len(self.table))
        further[:, index] *= 10
        zeroed[:, index] = 0
        free = np.isin(np.arange(len(shared)), equation.linear) & (shared[index] | ~shared)
        moved, grams = search.batch.descend_tables(
            further[None], groups, free, shared=shared, steps=5, gain=1e-10
        )
        here = search.squares(self.table)
        rise = grams[0, :, -1, -1] - here * (1 + 1e-7) - search.batch.rounding
        at_zero = search.batch.grams(equation.first_order, zeroed, groups)[:, index, index]
        slopes = column_lengths(self.blocks)[:, index] ** 2
        flat = (rise.sum() if shared[index] else rise) <= 0
        return (
            flat
            & (moved[0, :, index] == further[:, index])
            & (abs(at_zero - slopes) >= slopes / 50)
        )

    @cached_property
    def identified(self) -> Identified:
        """The rank, information root and unidentified parameters, over all groups' coefficients."""
        equation, inverse, shared = self.residuals.equation, self.inverse, self.shared
        own, common = equation.places[:, ~shared], equation.places[0, shared]
        root = np.zeros((len(equation),) * 2)
        root[own[:, :, None], own[:, None]] = inverse.own
        root[own[:, :, None], common] = inverse.coupling
        root[common[:, None], common] = inverse.shared
        doubtful, tied = self.undetermined, np.zeros(len(shared), dtype=bool)
        if doubtful.any(axis=1).all() and np.isfinite(self.search.pooled).all():
            rows = self.search.residuals.sample(JUDGED_ROWS)
            tied[identify(rows, polish(rows, self.search.pooled)).confounded] = True
        confounded, unbounded = doubtful & tied, doubtful & (not tied.any())
        return Identified(
            int(inverse.own_ranks.sum()) + inverse.shared_rank,
            root,
            np.unique(equation.places[confounded]),
            np.unique(equation.places[unbounded]),
        )

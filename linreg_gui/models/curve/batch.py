"""Levenberg–Marquardt on many small problems at once, each with its own rows and free parameters.

It serves groups, bounds and profiles. A *set* is one problem's parameters. A *table* is a set for
each of several groups, some of whose parameters may be shared. A *Gram matrix* here is that of
√w[∂f/∂parameters, y − f], so its last column holds the descent direction and the sum of squares.
"""

from collections.abc import Callable

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.passes import mapped
from linreg_gui.design.expression import Program
from linreg_gui.models.curve.bounds import Bounds
from linreg_gui.models.curve.residuals import BLOCK, Residuals

MAX_TILE = 4096
RIDGE = 1e-13
"""Added to the unit diagonal of the normal equations, so that they are never singular."""

INNER_STEPS = 30
"""The steps that each group's own parameters may take for one step of the shared ones."""


class Batch:
    """One equation on several groups of rows, which are stored as tiles of equal length.

    `groups` numbers each row's group from 0, and no group is empty. `None` is a single group.
    """

    def __init__(self, residuals: Residuals, bounds: Bounds, groups: Ints | None = None) -> None:
        self.equation, self.bounds = residuals.equation, bounds
        groups = np.zeros(len(residuals), dtype=np.intp) if groups is None else groups
        self.sizes = np.bincount(groups)
        width = int(min(self.sizes.max(), 2 * self.sizes.mean(), MAX_TILE))
        self._tiles = -(-self.sizes // width)
        self._first = self._tiles.cumsum() - self._tiles
        owner = np.repeat(np.arange(len(self.sizes)), self._tiles)[:, None]
        place = (np.arange(len(owner))[:, None] - self._first[owner]) * width + np.arange(width)
        size, start = self.sizes[owner], (self.sizes.cumsum() - self.sizes)[owner]
        rows = np.argsort(groups, kind="stable")[start + np.minimum(place, size - 1)]
        self._columns = {name: x[rows] for name, x in residuals.columns.items()}
        self._y, self._roots = residuals.y[rows], None
        if residuals.root_weights is not None or (place >= size).any():
            # The last tile is filled up with copies of a row, which have no weight.
            self._roots = (residuals.weighted(np.ones(len(residuals)))[rows] * (place < size))[
                :, None
            ]
        squares = np.bincount(groups, residuals.weighted(residuals.y) ** 2).astype(float)
        self.rounding = 1e-28 * squares  # (groups,): the part of the loss that may be rounding
        self._linear = np.isin(np.arange(len(self.equation)), self.equation.linear)

    @np.errstate(all="ignore")
    def grams(self, program: Program, sets: Floats, groups: Ints) -> Floats:
        """Each set's Gram matrix on its group's rows. One that is not finite has infinite loss."""
        counts = self._tiles[groups]
        starts = counts.cumsum() - counts
        owner = np.repeat(np.arange(len(sets)), counts)
        tiles = np.arange(len(owner)) + (self._first[groups] - starts)[owner]

        def part(some: slice) -> Floats:
            at = tiles[some]
            columns = {name: x[at] for name, x in self._columns.items()}
            roots = None if self._roots is None else self._roots[at]
            rows = Residuals(self.equation, columns, self._y[at], roots)
            stack = rows.stacked(program, sets[owner[some]])
            with np.errstate(all="ignore"):
                return stack @ stack.mT

        size = max(1, BLOCK // self._y.shape[1])
        parts = [slice(at, at + size) for at in range(0, len(owner), size)]
        grams = np.concatenate(list(mapped(part, parts, together=len(parts) > 32)))
        if len(grams) > len(sets):
            grams = np.add.reduceat(grams, starts)
        undefined = ~np.isfinite(grams.sum(axis=(1, 2)))
        grams[undefined] = 0
        grams[undefined, -1, -1] = np.inf
        return grams

    @np.errstate(all="ignore")
    def with_linear_solved(self, sets: Floats, groups: Ints, free: Flags) -> tuple[Floats, Floats]:
        """Solve for the free linear parameters, as far as the bounds allow.

        Returns the sets and their sums of squares.
        """
        linear = self._linear
        grams = self.grams(self.equation.linear_parts, sets, groups)
        if not linear.any():
            return sets, grams[:, -1, -1]
        change = np.zeros_like(sets)
        change[:, linear] = step = gauss_newton_step(
            grams, (free & ~self.bounds.reached(sets))[:, linear]
        )
        moved = self.bounds.clip(sets + change)
        share = np.where(moved == sets + change, 1, (moved - sets) / change).min(axis=1)
        fall = np.vecdot(step, grams[:, :-1, -1]) * share * (2 - share)
        squares = np.fmin(grams[:, -1, -1] - fall, np.inf)
        return self.bounds.clip(sets + share[:, None] * change), squares

    def descend(
        self, sets: Floats, groups: Ints, free: Flags, steps: int, gain: float
    ) -> tuple[Floats, Floats]:
        """Minimise each set's `free` parameters. Returns the sets and their Gram matrices.

        The linear parameters are solved at every trial (variable projection). A set stops once
        its predicted decrease is below the fraction `gain` of its loss.
        """
        free = np.broadcast_to(free, sets.shape)
        projected = (free & self._linear).any()

        def evaluate(trials: Floats, which: Ints) -> tuple[Floats, Floats]:
            if projected:
                trials = self.with_linear_solved(trials, groups[which], free[which])[0]
            return trials, self.grams(self.equation.first_order, trials, groups[which])

        damped = ~self._linear | self.bounds.finite
        floors = self.rounding[groups]
        return self._marquardt(
            evaluate, sets, free, damped=damped, floors=floors, steps=steps, gain=gain
        )

    def descend_tables(
        self, tables: Floats, groups: Ints, free: Flags, *, shared: Flags, steps: int, gain: float
    ) -> tuple[Floats, Floats]:
        """Minimise (tables, groups, parameters) in which the `shared` columns are constant.

        Each trial of the shared parameters refits the others, which the Schur complement then
        eliminates. Returns the tables and a Gram matrix for each of their sets.
        """
        _, count, size = tables.shape
        groups, free = (
            np.broadcast_to(groups, tables.shape[:2]),
            np.broadcast_to(free, tables.shape),
        )
        own = free & ~shared

        def refitted(some: Floats, which: Ints | slice, limit: int) -> tuple[Floats, Floats]:
            sets, mask = some.reshape(-1, size), own[which].reshape(-1, size)
            sets, grams = self.descend(sets, groups[which].ravel(), mask, limit, gain)
            return sets.reshape(some.shape), grams.reshape(len(some), count, size + 1, size + 1)

        def evaluate(trials: Floats, which: Ints) -> tuple[Floats, Floats]:
            some = np.where(shared, trials[:, None, :size], trials.reshape(-1, count, size))
            some, grams = refitted(some, which, INNER_STEPS)
            reduced = eliminated(grams, own[which] & ~self.bounds.reached(some))
            return some.reshape(len(some), -1), reduced.sum(axis=1)

        if (moved := free[:, 0] & shared).any():
            floors, points = self.rounding[groups].sum(axis=1), tables.reshape(len(tables), -1)
            tables = self._marquardt(
                evaluate, points, moved, damped=shared, floors=floors, steps=steps, gain=gain
            )[0].reshape(tables.shape)
        return refitted(tables, slice(None), steps)

    @np.errstate(all="ignore")
    def _marquardt(
        self,
        evaluate: Callable[[Floats, Ints], tuple[Floats, Floats]],
        points: Floats,
        free: Flags,
        *,
        damped: Flags,
        floors: Floats,
        steps: int,
        gain: float,
    ) -> tuple[Floats, Floats]:
        """Projected Levenberg–Marquardt in the first columns of `points`. The rest is carried."""
        size, points = free.shape[1], points.copy()
        points[:, :size] = self.bounds.clip(points[:, :size])
        points, grams = evaluate(points, np.arange(len(points)))
        damping, scales = np.full(len(points), 1e-3), np.zeros(free.shape)
        going = np.flatnonzero(np.isfinite(grams[:, -1, -1]))
        for _ in range(steps):
            progress.report()
            gram, here = grams[going], points[going, :size]
            downhill, squares = gram[:, :-1, -1], gram[:, -1, -1]
            movable = free[going] & ~self.bounds.active(here, downhill)
            promised = np.vecdot(gauss_newton_step(gram, movable), downhill)
            more = (promised > gain * squares + floors[going]) & (damping[going] < 1e9)
            if not len(going := going[more]):
                break
            gram, here, downhill, squares = gram[more], here[more], downhill[more], squares[more]
            # A parameter whose effect fades keeps some of its old scale, or it would leap away.
            scales[going] = np.maximum(scales[going] / 4, gram.diagonal(0, 1, 2)[:, :-1])
            step = gauss_newton_step(
                gram, movable[more], scales[going] * damped * damping[going, None]
            )
            trials = points[going]
            trials[:, :size] = self.bounds.clip(here + step)
            step = trials[:, :size] - here
            expected = np.vecdot(step, 2 * downhill - np.matvec(gram[:, :-1, :-1], step))
            trials, reached = evaluate(trials, going)
            fall = squares - reached[:, -1, -1]
            # A decrease that rounding hides is taken on trust, or half of the digits would be lost.
            hidden = (expected > 0) & (np.maximum(expected, -fall) < 1e-13 * squares)
            better = (fall > 0) | hidden
            factor = np.where(better, np.where(fall > expected / 2, 0.1, 2), 8)
            damping[going] = np.maximum(damping[going] * factor, RIDGE / 10)
            points[going[better]], grams[going[better]] = trials[better], reached[better]
        return points, grams


@np.errstate(all="ignore")
def solve(grams: Floats, movable: Flags, right: Floats, damping: Floats | float = 0.0) -> Floats:
    """Solve the normal equations in the `movable` parameters. The others get 0."""
    diagonal = grams.diagonal(0, -2, -1)[..., :-1] + damping
    scales = np.where(movable & (diagonal > 1e-290), diagonal**-0.5, 0)[..., None]
    matrices = grams[..., :-1, :-1] * scales * scales.mT
    np.einsum("...ii->...i", matrices)[...] = 1 + RIDGE
    return np.linalg.solve(matrices, right * scales) * scales


def gauss_newton_step(grams: Floats, movable: Flags, damping: Floats | float = 0.0) -> Floats:
    return solve(grams, movable, grams[..., :-1, -1:], damping)[..., 0]


def eliminated(grams: Floats, movable: Flags) -> Floats:
    """The Schur complement: eliminate the `movable` parameters, but keep the loss as it is."""
    reduced = grams - grams[..., :-1] @ solve(grams, movable, grams[..., :-1, :])
    reduced[..., -1, -1] = grams[..., -1, -1]
    return reduced

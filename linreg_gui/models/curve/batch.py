"""Many small curve fits that descend at once, each with its own rows and free parameters.

It serves groups, bounds and profiles. A *set* is one problem's parameters. A *table* is a set for
each of several groups, some of whose parameters may be shared. A *Gram matrix* is that of
√w[∂f/∂parameters, y − f], as `optim/batched_marquardt.py` describes it.
"""

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.passes import mapped
from linreg_gui.design.expression import Program
from linreg_gui.models.curve.bounds import Bounds
from linreg_gui.models.curve.residuals import BLOCK, Residuals
from linreg_gui.optim.batched_marquardt import (
    eliminated,
    gauss_newton_step,
    gram_matrices,
    marquardt,
    parameter_units,
)

MAX_TILE = 4096
INNER_STEPS = 30
"""The steps that each group's own parameters may take for one step of the shared ones."""


class Batch:
    """One equation on several groups of rows, which are stored as tiles of equal length.

    `groups` numbers each row's group from 0, and no group is empty. `None` is a single group.
    """

    def __init__(self, residuals: Residuals, bounds: Bounds, groups: Ints | None = None) -> None:
        groups = np.zeros(len(residuals), dtype=np.intp) if groups is None else groups
        self.residuals, self.bounds, self.groups = residuals, bounds, groups
        self.equation = residuals.equation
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

    def differentiated(self, program: Program) -> list[int]:
        """The parameters whose derivatives are the program's first outputs."""
        equation = self.equation
        if program is equation.first_order:
            return list(range(len(equation)))
        return equation.linear if program is equation.linear_parts else []

    @np.errstate(all="ignore")
    def grams(self, program: Program, sets: Floats, groups: Ints) -> Floats:
        """Each set's Gram matrix on its group's rows. One that is not finite has infinite loss."""
        counts = self._tiles[groups]
        starts = counts.cumsum() - counts
        owner = np.repeat(np.arange(len(sets)), counts)
        tiles = np.arange(len(owner)) + (self._first[groups] - starts)[owner]
        varied = sets[:, self.differentiated(program)]

        def part(some: slice) -> Floats:
            at = tiles[some]
            columns = {name: x[at] for name, x in self._columns.items()}
            roots = None if self._roots is None else self._roots[at]
            rows = Residuals(self.equation, columns, self._y[at], roots)
            stack = rows.stacked(program, sets[owner[some]])
            return gram_matrices(stack.mT, varied[owner[some]])

        size = max(1, BLOCK // self._y.shape[1])
        parts = [slice(at, at + size) for at in range(0, len(owner), size)]
        grams = np.concatenate(list(mapped(part, parts, together=len(parts) > 32)))
        return np.add.reduceat(grams, starts) if len(grams) > len(sets) else grams

    @np.errstate(all="ignore")
    def with_linear_solved(self, sets: Floats, groups: Ints, free: Flags) -> tuple[Floats, Floats]:
        """Solve for the free linear parameters, as far as the bounds allow.

        Returns the sets and their sums of squares.
        """
        linear = self._linear
        grams = self.grams(self.equation.linear_parts, sets, groups)
        if not linear.any():
            return sets, grams[:, -1, -1]
        step = gauss_newton_step(grams, (free & ~self.bounds.reached(sets))[:, linear])
        change = np.zeros_like(sets)
        change[:, linear] = step * parameter_units(sets[:, linear])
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
        return marquardt(
            evaluate,
            sets,
            free,
            bounds=self.bounds,
            damped=damped,
            floors=floors,
            steps=steps,
            gain=gain,
        )

    def descend_tables(
        self, tables: Floats, groups: Ints, free: Flags, *, shared: Flags, steps: int, gain: float
    ) -> tuple[Floats, Floats]:
        """Minimise each table of (tables, groups, parameters). Its groups share `shared`.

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
            tables = marquardt(
                evaluate,
                points,
                moved,
                bounds=self.bounds,
                damped=shared,
                floors=floors,
                steps=steps,
                gain=gain,
            )[0].reshape(tables.shape)
        return refitted(tables, slice(None), steps)

"""A curve's weighted residuals on some rows, reduced to small matrices.

Most methods take (sets, parameters), so that a search moves many starts in one numpy call.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.passes import Outcome, cross_products, mapped
from linreg_gui.core.sampling import sample_rows
from linreg_gui.design.expression import Program
from linreg_gui.models.curve.equation import Equation
from linreg_gui.optim.damped_solve import column_lengths, damped_solve

BLOCK = 24_000
"""Sets × rows in one evaluation, which then stays in the cache."""

ROWS_A_PART = 64_000
"""The rows in each parallel job. With fewer, threads would mostly wait for each other."""

MAX_MAGNITUDE = 1e280
"""A search that diverges stops here, before the derivatives overflow."""


@dataclass(frozen=True, eq=False)
class Residuals:
    """√w(y − f) at each row."""

    equation: Equation
    columns: Mapping[str, Floats]
    y: Floats
    root_weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.y)

    def part(self, rows: slice | Ints) -> Residuals:
        columns = {name: values[rows] for name, values in self.columns.items()}
        roots = None if self.root_weights is None else self.root_weights[rows]
        return replace(self, columns=columns, y=self.y[rows], root_weights=roots)

    def sample(self, size: int) -> Residuals:
        """Random rows, with each column's extremes, which bound the curve's domain."""
        if len(self) > size + len(self._extremes) and size not in self._samples:
            self._samples[size] = self.part(
                np.unique(np.r_[sample_rows(len(self), size), self._extremes])
            )
        return self._samples.get(size, self)

    @cached_property
    def _extremes(self) -> list[int]:
        return [int(at) for x in self.columns.values() for at in (x.argmin(), x.argmax())]

    @cached_property
    def _samples(self) -> dict[int, Residuals]:
        return {}

    def weighted(self, values: Floats) -> Floats:
        """Multiply each row's value by the square root of its weight."""
        return values if self.root_weights is None else values * self.root_weights

    @cached_property
    def rounding(self) -> float:
        """The sum of squares that rounding errors in y would cause."""
        y = self.weighted(self.y)
        return float(y @ y) * 1e-30

    @cached_property
    def total_squares(self) -> float:
        """The total sum of squares, about the weighted mean of y."""
        weights = None if self.root_weights is None else self.root_weights**2
        deviations = self.weighted(self.y - np.average(self.y, weights=weights))
        return float(deviations @ deviations)

    def margin(self, squares: float | Floats, share: float) -> Floats:
        """A tolerance: this fraction of a sum of squares, plus its rounding error."""
        return share * squares + 2 * np.sqrt(squares) * self.rounding**0.5 + self.rounding

    def over_blocks(self, work: Callable[[Residuals], Outcome]) -> list[Outcome]:
        """Apply `work` to each block of rows, in parallel, and list the results."""
        if len(self) <= ROWS_A_PART:
            return [work(self)]
        parts = [slice(start, start + ROWS_A_PART) for start in range(0, len(self), ROWS_A_PART)]
        return list(mapped(lambda rows: work(self.part(rows)), parts))

    @np.errstate(all="ignore")
    def stacked(self, program: Program, at: Floats) -> Floats:
        """√w times the program's outputs, with y − f in the place of its last one, f."""
        stack = self.equation.stacked(program, self.columns, at)
        np.subtract(self.y, stack[..., -1, :], out=stack[..., -1, :])
        if self.root_weights is not None:
            stack *= self.root_weights
        return stack

    def _over_sets(self, work: Callable[[Floats], Floats], sets: Floats) -> Floats:
        """Apply `work` to the parameter sets in cache-sized batches, and join the results."""
        size = max(1, BLOCK // len(self))
        progress.report()
        return np.concatenate([work(sets[at : at + size]) for at in range(0, len(sets), size)])

    @np.errstate(all="ignore")
    def squares(self, sets: Floats) -> Floats:
        """The sum of squares of each set; infinite outside the curve's domain."""

        def of(some: Floats) -> Floats:
            def part(block: Residuals) -> Floats:
                residuals = block.stacked(self.equation.value, some)[:, 0]
                return np.einsum("ij,ij->i", residuals, residuals)

            return np.sum(self.over_blocks(part), axis=0)

        return np.fmin(self._over_sets(of, sets), np.inf)

    @np.errstate(all="ignore")
    def triangles(self, program: Program, sets: Floats) -> Floats:
        """Each set's QR triangle of the stacked columns. It is not finite if they are not."""

        def of(some: Floats) -> Floats:
            if len(self) > BLOCK // 2:
                parts = self.over_blocks(lambda b: cross_products(b.stacked(program, some[0])))
                if (triangle := _cholesky(np.sum(parts, axis=0))) is not None:
                    return triangle[None]
            parts = self.over_blocks(lambda block: triangular(block.stacked(program, some).mT))
            return parts[0] if len(parts) == 1 else triangular(np.concatenate(parts, axis=1))

        return self._over_sets(of, sets)

    @np.errstate(all="ignore")
    def sums(self, at: Floats) -> Floats:
        """Σ w(y − f) ∂f/∂parameters, which points downhill, followed by the sum of squares."""
        stack = self.stacked(self.equation.first_order, at)
        return np.einsum("ij,j->i", stack, stack[-1])

    def linearised(self, sets: Floats) -> Floats:
        """R of √w[∂f/∂parameters, y − f], as sets × (p + 1) × (p + 1)."""
        return self.triangles(self.equation.first_order, sets)

    @np.errstate(all="ignore")
    def with_linear_solved(self, sets: Floats) -> tuple[Floats, Floats]:
        """Solve for each set's linear parameters. Returns the sets and their sums of squares."""
        linear = self.equation.linear
        if not linear:
            return sets, self.squares(sets)
        sets = sets.copy()
        sets[:, linear] = 0
        triangles = self.triangles(self.equation.linear_parts, sets)
        finite = (np.abs(triangles) < MAX_MAGNITUDE).all(axis=(1, 2))
        triangles[~finite] = 0
        matrices, targets = triangles[:, :, :-1], triangles[:, :, -1]
        sets[:, linear] = damped_solve(matrices, targets, column_lengths(matrices))[0]
        misses = targets - np.matvec(matrices, sets[:, linear])
        squares = np.fmin(np.vecdot(misses, misses), np.inf)
        finite &= (np.abs(sets) < MAX_MAGNITUDE).all(axis=1)
        return sets, np.where(finite, squares, np.inf)

    @np.errstate(all="ignore")
    def residual_hessian(self, at: Floats, scales: Floats) -> Floats:
        """Σ w(f − y)∇²f in parameters / scales: the Hessian less its Gauss–Newton part JᵀJ."""

        def part(block: Residuals) -> Floats:
            stack = block.stacked(self.equation.second_order, at)
            return -(stack[:-1] @ stack[-1])

        first, second = np.triu_indices(len(at))
        matrix = np.empty((len(at), len(at)))
        matrix[first, second] = matrix[second, first] = np.sum(self.over_blocks(part), axis=0)
        return matrix * scales * scales[:, None]


def triangular(matrices: Floats) -> Floats:
    """The square R of each QR factorisation, even of fewer rows than columns."""
    if (short := matrices.shape[-1] - matrices.shape[-2]) > 0:
        matrices = np.pad(matrices, ((0, 0), (0, short), (0, 0)))
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def _cholesky(gram: Floats) -> Floats | None:
    """R by Cholesky factorisation, or `None` if that would lose more than five digits."""
    lengths = np.sqrt(gram.diagonal())
    if not (np.isfinite(gram).all() and lengths.min() > 1e-140):
        return None
    correlations = gram / lengths / lengths[:, None]
    if np.linalg.eigvalsh(correlations)[0] < 1e-5:
        return None
    return np.linalg.cholesky(correlations).T * lengths

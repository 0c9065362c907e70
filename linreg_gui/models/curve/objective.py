"""A curve's sum of squares as an objective for the solvers."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.models.curve.descent import Minimum
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.optim.damped_solve import column_lengths
from linreg_gui.optim.objective import Capability, Objective

ROWS_A_STEP = 20_000
"""Batch steps evaluate the full loss once for every this many rows of data."""


class CurveObjective(Objective):
    """J(θ) = ½Σw(y − f)² / divisor, where the parameters are θ × `scales`.

    It is infinite outside the curve's domain.
    """

    offers = Capability.SMOOTH | Capability.HESSIAN | Capability.BATCHES | Capability.RESIDUALS
    convex = False

    def __init__(
        self,
        residuals: Residuals,
        best: Minimum,
        *,
        scales: Floats,
        divisor: float,
        steepest: Callable[[], float],
    ) -> None:
        self.residuals, self._best, self._steepest = residuals, best, steepest
        self.scales, self._divisor = scales, divisor
        self.rows = len(residuals)
        self.stride = max(1, self.rows // ROWS_A_STEP)
        self.optimum = best.parameters / scales
        self.floor = best.squares / 2 / divisor
        self.baseline = max(residuals.total_squares, best.squares) / 2 / divisor

    @cached_property
    def safe_alpha(self) -> float:
        return 1 / self._steepest()

    def margin(self, share: float) -> float:
        """A tolerance: this fraction of the minimum loss, plus its rounding error."""
        return float(self.residuals.margin(self._best.squares, share)) / 2 / self._divisor

    @np.errstate(all="ignore")
    def _sums(self, residuals: Residuals, theta: Floats) -> tuple[float, Floats]:
        """The sum of squares on some rows, and their part of the gradient."""

        def part(block: Residuals) -> Floats:
            stack = block.stacked(block.equation.first_order, theta * self.scales)
            return np.einsum("ij,j->i", stack, stack[-1])

        sums = np.sum(residuals.over_blocks(part), axis=0)
        return float(sums[-1]), -sums[:-1] * self.scales / self._divisor

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        return self._evaluate(tuple(theta))

    @cache_last
    def _evaluate(self, point: tuple[float, ...]) -> tuple[float, Floats]:
        """The cached loss and gradient, which the line search and the stopping test share."""
        theta = np.array(point)
        if self._best.settled and (theta == self.optimum).all():
            return 0.0, np.zeros_like(theta)
        squares, gradient = self._sums(self.residuals, theta)
        if not np.isfinite(squares + gradient.sum()):
            return np.inf, gradient
        return (squares - self._best.squares) / 2 / self._divisor, gradient

    def batch_gradient(self, theta: Floats, rows: Ints) -> Floats:
        return self._sums(self.residuals.part(rows), theta)[1] * (self.rows / len(rows))

    @cache_last
    @np.errstate(all="ignore")
    def _linearised(self, theta: tuple[float, ...]) -> tuple[Floats, Floats]:
        triangle = self._best.triangle
        if theta != tuple(self.optimum):
            triangle = self.residuals.linearised(np.array([theta]) * self.scales)[0]
        triangle = triangle[:-1] / self._divisor**0.5
        return triangle[:, :-1] * self.scales, -triangle[:, -1]

    def gauss_newton(self, theta: Floats) -> tuple[Floats, Floats]:
        return self._linearised(tuple(theta))

    @cache_last
    @np.errstate(all="ignore")
    def _hessian(self, theta: tuple[float, ...]) -> Floats:
        matrix, _ = self._linearised(theta)
        bend = self.residuals.residual_hessian(np.array(theta) * self.scales, self.scales)
        return matrix.T @ matrix + bend / self._divisor

    def hessian(self, theta: Floats) -> Floats:
        """The exact Hessian, which can be indefinite away from a minimum."""
        return self._hessian(tuple(theta))

    @np.errstate(all="ignore")
    def newton_step(self, theta: Floats, gradient: Floats) -> Floats:
        """Newton's step, which may lead to a saddle point or a maximum."""
        lengths = column_lengths(self.gauss_newton(theta)[0])
        hessian = self.hessian(theta) / lengths / lengths[:, None]
        try:
            return -np.linalg.solve(hessian, gradient / lengths) / lengths
        except np.linalg.LinAlgError:
            return np.full_like(theta, np.nan)

"""A curve's sum of squares as an objective for the solvers."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.models.coordinates import MAX_DENSE
from linreg_gui.models.curve.bounds import Bounds
from linreg_gui.models.curve.descent import Minimum
from linreg_gui.models.curve.groups import GroupedResiduals
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.optim.batched_marquardt import eliminated, gauss_newton_step, solve
from linreg_gui.optim.damped_solve import column_lengths
from linreg_gui.optim.objective import Capability, Objective

ROWS_A_STEP = 20_000
"""Batch steps evaluate the full loss once for every this many rows of data."""


class CurveObjective(Objective):
    """J(θ) = ½Σw(y − f)² / divisor, where the parameters are θ × `scales`.

    It is infinite outside the curve's domain. Beyond a bound it is as on the bound. Its gradient
    and Hessians leave out a parameter that presses on a bound, so every solver respects them.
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
        bounds: Bounds,
        steepest: Callable[[], float],
    ) -> None:
        self.residuals, self._best, self._steepest = residuals, best, steepest
        self.scales, self._divisor = scales, divisor
        self._bounds, self._bounded = bounds, bool(bounds.finite.any())
        self._box = Bounds(bounds.low / scales, bounds.high / scales)  # in θ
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

    def project(self, theta: Floats) -> Floats:
        return self._box.clip(theta) if self._bounded else theta

    @np.errstate(all="ignore")
    def parameters(self, theta: Floats) -> Floats:
        """The parameters at θ, which are exactly on a bound if θ is on it or beyond it."""
        if not self._bounded:
            return theta * self.scales
        (low, high), box = self._bounds, self._box
        return np.where(
            theta <= box.low, low, np.where(theta >= box.high, high, theta * self.scales)
        )

    def unblocked(self, theta: Floats, direction: Floats) -> Floats:
        return direction * self._free(theta) if self._bounded else direction

    def _free(self, theta: Floats) -> Flags:
        """Whether each parameter can move: it is not on a bound that descent would cross."""
        free = ~self._box.reached(theta)
        return free if free.all() else free | (self.evaluate(theta)[1] != 0)

    @np.errstate(all="ignore")
    def _sums(self, residuals: Residuals, theta: Floats) -> tuple[float, Floats]:
        """The sum of squares on some rows, and their part of the projected gradient."""
        parameters = self.parameters(theta)
        sums = np.sum(residuals.over_blocks(lambda block: block.sums(parameters)), axis=0)
        if self._bounded:
            sums[:-1][self._box.active(theta, sums[:-1]) | (self.project(theta) != theta)] = 0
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
        """The R factor of the Jacobian in θ, and the residuals rotated to match it."""
        triangle = self._best.triangle
        if theta != tuple(self.optimum):
            triangle = self.residuals.linearised(self.parameters(np.array([theta])))[0]
        triangle = triangle[:-1] / self._divisor**0.5
        return triangle[:, :-1] * self.scales, -triangle[:, -1]

    def gauss_newton(self, theta: Floats) -> tuple[Floats, Floats]:
        matrix, residual = self._linearised(tuple(theta))
        return matrix * self._free(theta) if self._bounded else matrix, residual

    def jacobian_lengths(self, theta: Floats) -> Floats:
        """The norms of the Jacobian's columns, whatever the bounds."""
        return column_lengths(self._linearised(tuple(theta))[0])

    @cache_last
    @np.errstate(all="ignore")
    def _hessian(self, theta: tuple[float, ...]) -> Floats:
        matrix, _ = self._linearised(theta)
        bend = self.residuals.residual_hessian(self.parameters(np.array(theta)), self.scales)
        hessian, free = matrix.T @ matrix + bend / self._divisor, self._free(np.array(theta))
        return np.where(free & free[:, None], hessian, np.diag(np.vecdot(matrix.T, matrix.T)))

    def hessian(self, theta: Floats) -> Floats:
        """The exact Hessian, which can be indefinite away from a minimum."""
        return self._hessian(tuple(theta))

    @np.errstate(all="ignore")
    def newton_step(self, theta: Floats, gradient: Floats) -> Floats:
        """Newton's step, which may lead to a saddle point or a maximum."""
        lengths = self.jacobian_lengths(theta)
        hessian = self.hessian(theta) / lengths / lengths[:, None]
        try:
            return -np.linalg.solve(hessian, gradient / lengths) / lengths
        except np.linalg.LinAlgError:
            return np.full_like(theta, np.nan)


class GroupedObjective(CurveObjective):
    """The objective of grouped curves. With many groups, a damped step uses a Schur complement."""

    residuals: GroupedResiduals

    @cache_last
    @np.errstate(all="ignore")
    def _grams(self, theta: tuple[float, ...]) -> Floats:
        """Each group's Gram matrix in θ."""
        blocks = self.residuals.blocks(self.parameters(np.array(theta))) / self._divisor**0.5
        blocks[:, :, :-1] *= self.scales[self.residuals.equation.places][:, None]
        return np.nan_to_num(blocks.mT @ blocks)

    def damped_step(self, theta: Floats, lengths: Floats, damping: float) -> tuple[Floats, float]:
        if len(theta) <= MAX_DENSE:
            return super().damped_step(theta, lengths, damping)
        equation, grams = self.residuals.equation, self._grams(tuple(theta)).copy()
        places, shared, diagonal = equation.places, equation.shared, np.arange(len(equation.base))
        grams[:, diagonal, diagonal] += damping * lengths[places] ** 2 / len(places) ** shared
        free = self._free(theta)[places]
        common = gauss_newton_step(eliminated(grams, free & ~shared).sum(axis=0), free[0] & shared)
        downhill = grams[:, :-1, -1]
        left = downhill - grams[:, :-1, :-1] @ common
        table = common + solve(grams, free & ~shared, left[..., None])[..., 0]
        return equation.flattened(table), float((table * downhill).sum())

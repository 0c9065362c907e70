"""A composite objective: a smooth loss plus a non-smooth penalty."""

from dataclasses import replace

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.models.penalties.penalty import SparsePenalty
from linreg_gui.optim.objective import Capability, Objective


class Composite(Objective):
    """A smooth loss plus a sparse penalty.

    `smooth.optimum` is the optimum of the sum, and `penalty` is scaled for the summed loss.
    """

    offers = Capability.PROX

    def __init__(self, smooth: Objective, penalty: SparsePenalty, divisor: float) -> None:
        self.smooth = smooth
        self.penalty = replace(penalty, strength=penalty.strength / divisor)
        self.rows, self.optimum, self.quadratic = smooth.rows, smooth.optimum, smooth.quadratic
        excess, self.best_gradient = smooth.evaluate(self.optimum)
        self._lowest = excess + float(self.penalty.value(self.optimum))
        self.floor = smooth.floor + self._lowest
        self.baseline = max(smooth.baseline - self._lowest, 0.0)
        self._last = self.optimum, excess, self.best_gradient

    @property
    def safe_alpha(self) -> float:
        return self.smooth.safe_alpha

    @property
    def coordinate_curvatures(self) -> Floats:
        return self.smooth.coordinate_curvatures

    def _smooth_at(self, theta: Floats) -> tuple[float, Floats]:
        """The smooth part and its gradient, cached because each step starts where one ended."""
        last = self._last
        if not np.array_equal(last[0], theta):
            last = self._last = theta.copy(), *self.smooth.evaluate(theta)
        return last[1:]

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        excess, gradient = self._smooth_at(theta)
        excess += float(self.penalty.value(theta)) - self._lowest
        return max(excess, 0.0), self.penalty.subgradient(theta, gradient)

    def smooth_gradient(self, theta: Floats) -> Floats:
        return self._smooth_at(theta)[1]

    def prox(self, theta: Floats, alpha: Floats | float) -> Floats:
        return self.penalty.prox(theta, alpha)

    def hessian(self, theta: Floats) -> Floats:
        return self.smooth.hessian(theta)

    def surface(self, bowl: Floats, directions: Floats, offsets: Floats) -> Floats:
        """The loss surface. `bowl` is the smooth loss above its tangent plane at the optimum."""
        moved = np.flatnonzero(directions.any(axis=0))  # the penalty is separable
        penalty = replace(self.penalty, scales=self.penalty.scales[moved])
        best, moves = self.optimum[moved], offsets @ directions[:, moved]
        rise = penalty.value(best + moves) - penalty.value(best)
        return bowl + moves @ self.best_gradient[moved] + rise

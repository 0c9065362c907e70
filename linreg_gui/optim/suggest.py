"""Default learning rates, computed from the curvature so that they suit any units."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Curvature:
    """Eigenvalues of the Hessian, from which learning rates are chosen."""

    steepest: float  # the largest eigenvalue of the Hessian anywhere
    lowest: float  # the smallest at the optimum
    highest: float  # the largest at the optimum
    trace: float  # of the Hessian at the optimum
    baseline: float  # the excess at θ = 0

    @property
    def stable_limit(self) -> float:
        """The learning rate 2/L, below which gradient descent cannot diverge."""
        return 2 / self.steepest

    @property
    def condition(self) -> float:
        """The condition number of the Hessian at the optimum."""
        return self.highest / self.lowest

    @property
    def reach(self) -> float:
        """The approximate distance from zero to the optimum, at the largest curvature."""
        return math.sqrt(2 * self.baseline / self.steepest) or 1.0


def tidy(alpha: float) -> float:
    """Round to two significant digits, which are easy to read and type."""
    return float(f"{alpha:.2g}")


def for_gradient_descent(curvature: Curvature) -> float:
    """A learning rate that takes dozens of steps: 1/L, or less on a well-conditioned problem."""
    return min(1 / curvature.steepest, 0.25 / curvature.lowest)


def for_momentum(curvature: Curvature) -> float:
    """The learning rate for momentum, which is smaller because momentum lengthens the steps."""
    return min(1 / curvature.steepest, 0.1 / curvature.lowest)


def unit(curvature: Curvature) -> float:
    """A learning rate of 1, for a direction that already has the right length."""
    return 1.0


def tenth_of_the_way(curvature: Curvature) -> float:
    """A learning rate for directions of length about 1: a tenth of the way to the optimum."""
    return 0.1 * curvature.reach


def half_of_the_way(curvature: Curvature) -> float:
    """A learning rate for AdaGrad, whose steps only shrink: half of the way to the optimum."""
    return 0.5 * curvature.reach


def for_batches(curvature: Curvature, size: int, steepest_row: float) -> float:
    """A learning rate that is stable on any batch, with noise about 1% above the minimum."""
    stable = 1 / (curvature.steepest + steepest_row / size)
    return min(for_gradient_descent(curvature), stable, 0.02 * size / curvature.trace)


def decay(curvature: Curvature, alpha: float) -> float:
    """The decay under which α ends as about 2 / (λmin t), the classical rate for SGD."""
    return tidy(min(0.1, alpha * curvature.lowest / 2))

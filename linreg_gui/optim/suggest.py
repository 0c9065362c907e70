"""Step sizes worked out from the problem, so that defaults suit any units."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Curvature:
    steepest: float  # the largest eigenvalue of the Hessian anywhere
    lowest: float  # the smallest at the optimum
    highest: float  # the largest at the optimum
    trace: float  # of the Hessian at the optimum
    baseline: float  # the excess at θ = 0

    @property
    def stable_limit(self) -> float:
        """Below this, a fixed α on the gradient cannot diverge."""
        return 2 / self.steepest

    @property
    def condition(self) -> float:
        return self.highest / self.lowest

    @property
    def reach(self) -> float:
        """About how far the optimum is from zero, in the stiffest coordinate's units."""
        return math.sqrt(2 * self.baseline / self.steepest) or 1.0


def tidy(alpha: float) -> float:
    """Two digits, which can be read out and typed back."""
    return float(f"{alpha:.2g}")


def watchable(curvature: Curvature) -> float:
    """Half the stable limit, slowed on a round bowl so that the walk takes dozens of steps."""
    return min(1 / curvature.steepest, 0.25 / curvature.lowest)


def heavy(curvature: Curvature) -> float:
    """Momentum multiplies the step, so it starts from less on a round bowl."""
    return min(1 / curvature.steepest, 0.1 / curvature.lowest)


def unit(curvature: Curvature) -> float:
    """The direction already has the right length."""
    return 1.0


def tenth_of_the_way(curvature: Curvature) -> float:
    """For directions of length about 1, where α is a distance."""
    return 0.1 * curvature.reach


def half_of_the_way(curvature: Curvature) -> float:
    """For AdaGrad, whose steps only ever shrink."""
    return 0.5 * curvature.reach


def for_batches(curvature: Curvature, size: int, steepest_row: float) -> float:
    """Stable on the worst batch, and bouncing about 1% above the lowest loss."""
    stable = 1 / (curvature.steepest + steepest_row / size)
    return min(watchable(curvature), stable, 0.02 * size / curvature.trace)


def decay(curvature: Curvature, alpha: float) -> float:
    """The decay under which α ends as about 2 / (λmin t), the classical rate for SGD."""
    return tidy(min(0.1, alpha * curvature.lowest / 2))

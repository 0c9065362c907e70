"""What a solver may ask of the function that it minimises."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Flag, auto

from linreg_gui.core.arrays import Floats, Ints

Slice = Callable[[float], tuple[float, float]]
"""α → (h(α), h′(α)), where h(α) is the excess at the point that a step of α reaches."""


class Capability(Flag):
    """An objective offers some of these, and a solver needs some."""

    NONE = 0
    SMOOTH = auto()  # the gradient is continuous
    HESSIAN = auto()
    BATCHES = auto()
    PROX = auto()
    RESIDUALS = auto()  # J is half a sum of squares


NEEDS = {
    Capability.SMOOTH: "a loss without corners",
    Capability.HESSIAN: "a loss without corners, and its Hessian",
    Capability.BATCHES: "a loss without corners that is a sum over rows",
    Capability.PROX: "a convex loss with a bound on its curvature",
    Capability.RESIDUALS: "the residuals of a curve",
}
"""Each capability in words."""


class Objective(ABC):
    """J(θ) = floor + excess(θ). Apart from the floor, small gains do not cancel away."""

    offers: Capability
    rows: int
    optimum: Floats  # the reference: the exact optimum, or the best that was found
    floor: float  # J there
    baseline: float  # the excess at the usual start: the size of loss that is natural here
    stride = 1  # batch steps between two evaluations on all rows
    convex = True
    quadratic = False  # the Hessian is the same everywhere

    @property
    @abstractmethod
    def safe_alpha(self) -> float:
        """One over the largest curvature on the way. A gradient step of this size cannot rise."""

    @abstractmethod
    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """The excess and the gradient, on all rows. At a corner, the shortest subgradient."""

    def along(self, theta: Floats, direction: Floats) -> Slice:
        def h(alpha: float) -> tuple[float, float]:
            excess, gradient = self.evaluate(theta + alpha * direction)
            return excess, float(gradient.dot(direction))

        return h

    def batch_gradient(self, theta: Floats, rows: Ints) -> Floats:
        """BATCHES: an unbiased estimate of the gradient from these rows."""
        raise NotImplementedError

    def hessian(self, theta: Floats) -> Floats:
        """HESSIAN. An objective with corners gives that of its smooth part, for drawing."""
        raise NotImplementedError

    def newton_step(self, theta: Floats, gradient: Floats) -> Floats:
        """HESSIAN: −H⁻¹∇J, or NaNs where there is none."""
        raise NotImplementedError

    def smooth_gradient(self, theta: Floats) -> Floats:
        """PROX: the gradient of all but the part that `prox` handles."""
        return self.evaluate(theta)[1]

    def prox(self, theta: Floats, alpha: Floats | float) -> Floats:
        """PROX: the z that minimises α × (the part with corners at z) + ½‖z − θ‖²."""
        return theta

    @property
    def coordinate_curvatures(self) -> Floats:
        """PROX: the largest curvature on the way along each coordinate, as (size,)."""
        raise NotImplementedError

    def gauss_newton(self, theta: Floats) -> tuple[Floats, Floats]:
        """RESIDUALS: R and r such that J(θ + d) is about a constant + ½‖Rd + r‖²."""
        raise NotImplementedError

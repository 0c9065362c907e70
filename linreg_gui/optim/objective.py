"""The objective function J(θ) that a solver minimises."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from enum import Flag, auto

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.optim.damped_solve import damped_solve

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
    Capability.SMOOTH: "a differentiable loss",
    Capability.HESSIAN: "a differentiable loss and its Hessian",
    Capability.BATCHES: "a differentiable loss that is a sum over rows",
    Capability.PROX: "a convex loss with a bound on its curvature",
    Capability.RESIDUALS: "the residuals of a curve",
}
"""Each capability in words."""


class Objective(ABC):
    """J(θ) = floor + excess(θ): the minimum, plus the loss above it.

    They are kept apart so that rounding does not hide a small decrease.
    """

    offers: Capability
    rows: int
    optimum: Floats  # the reference: the exact optimum, or the best that was found
    floor: float  # J there
    baseline: float  # the excess at the usual start, which sets the scale of the loss
    stride = 1  # batch steps between two evaluations on all rows
    convex = True
    quadratic = False  # the Hessian is the same everywhere

    @property
    @abstractmethod
    def safe_alpha(self) -> float:
        """A learning rate that always descends: 1/L, for a Lipschitz constant L of the gradient."""

    @abstractmethod
    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """The excess and the gradient, on all rows. At a kink, the minimum-norm subgradient."""

    def project(self, theta: Floats) -> Floats:
        """The nearest θ within any bounds. Every step ends with this projection."""
        return theta

    def unblocked(self, theta: Floats, direction: Floats) -> Floats:
        """Set the direction to 0 for each coefficient that is held at an active bound."""
        return direction

    def along(self, theta: Floats, direction: Floats) -> Slice:
        """The objective along the line θ + αd."""

        def h(alpha: float) -> tuple[float, float]:
            excess, gradient = self.evaluate(theta + alpha * direction)
            return excess, float(gradient.dot(direction))

        return h

    def batch_gradient(self, theta: Floats, rows: Ints) -> Floats:
        """BATCHES: an unbiased estimate of the gradient from these rows."""
        raise NotImplementedError

    def hessian(self, theta: Floats) -> Floats:
        """HESSIAN. A non-smooth objective gives that of its smooth part, for drawing."""
        raise NotImplementedError

    def newton_step(self, theta: Floats, gradient: Floats) -> Floats:
        """HESSIAN: −H⁻¹∇J, or NaNs where there is none."""
        raise NotImplementedError

    def smooth_gradient(self, theta: Floats) -> Floats:
        """PROX: the gradient of the smooth part."""
        return self.evaluate(theta)[1]

    def prox(self, theta: Floats, alpha: Floats | float) -> Floats:
        """PROX: the proximal operator, argmin over z of α × (non-smooth part) + ½‖z − θ‖²."""
        return theta

    @property
    def coordinate_curvatures(self) -> Floats:
        """PROX: an upper bound on the curvature along each coordinate, as (size,)."""
        raise NotImplementedError

    def gauss_newton(self, theta: Floats) -> tuple[Floats, Floats]:
        """RESIDUALS: R and r such that J(θ + d) is about a constant + ½‖Rd + r‖²."""
        raise NotImplementedError

    def damped_step(self, theta: Floats, lengths: Floats, damping: float) -> tuple[Floats, float]:
        """RESIDUALS: the d that minimises ‖Rd + r‖² + damping‖lengths · d‖².

        Without damping, the second value is the decrease in ‖Rd + r‖².
        """
        matrix, residual = self.gauss_newton(theta)
        step, fall = damped_solve(matrix, -residual, lengths, damping)
        return step, float(fall)

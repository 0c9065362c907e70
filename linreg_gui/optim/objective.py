"""What a solver may ask of the function that it minimises."""

from collections.abc import Callable
from typing import Protocol

from linreg_gui.core.arrays import Floats, Ints

Slice = Callable[[float], tuple[float, float]]
"""α → (h(α), h′(α)), where h(α) is the excess at θ + αd."""


class Objective(Protocol):
    """J(θ) = floor + excess(θ). Apart from the floor, small gains do not cancel away."""

    rows: int
    optimum: Floats
    floor: float
    baseline: float  # the excess at θ = 0: the size of loss that is natural to this problem
    stride: int  # batch steps between two evaluations on all rows

    @property
    def safe_alpha(self) -> float:
        """One over the largest curvature anywhere. A gradient step of this size cannot rise."""

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """The excess and the gradient, on all rows."""

    def batch_gradient(self, theta: Floats, rows: Ints) -> Floats:
        """An unbiased estimate of the gradient from these rows."""

    def hessian(self, theta: Floats) -> Floats: ...

    def newton_step(self, theta: Floats, gradient: Floats) -> Floats:
        """−H⁻¹∇J, or NaNs where H is not positive definite."""

    def along(self, theta: Floats, direction: Floats) -> Slice: ...

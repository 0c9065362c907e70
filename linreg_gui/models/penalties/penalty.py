"""The interfaces of quadratic and sparse penalties."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.linalg.wide_hessian import Hessian


@dataclass(frozen=True, eq=False)
class Penalty(ABC):
    """λ times a sum over the scaled coefficients. One with a scale of 0 is not penalised."""

    strength: float
    scales: Floats  # (coefficients,)

    label: ClassVar[str]
    formula: ClassVar[str]  # as LaTeX

    @abstractmethod
    def value(self, theta: Floats) -> Floats:
        """The penalty at θ, which has the shape (…, coefficients)."""

    @staticmethod
    @abstractmethod
    def lambda_range(gradient: Floats, curvatures: Floats, rows: int) -> tuple[float, float]:
        """The useful range of λ, from almost no shrinkage to almost all coefficients at 0.

        The arrays hold the summed loss's first and second derivatives in each coefficient, at 0.
        """


class QuadraticPenalty(Penalty):
    """A smooth penalty. It is extra rows of a least-squares problem, so any solver can use it."""

    @property
    @abstractmethod
    def diagonal(self) -> Floats:
        """(coefficients,): the diagonal matrix P in ½‖Pθ‖²."""

    def value(self, theta: Floats) -> Floats:
        return ((theta * self.diagonal) ** 2).sum(axis=-1) / 2


class SparsePenalty(Penalty):
    """A penalty that is not differentiable at 0, and so sets some coefficients to exactly 0."""

    @abstractmethod
    def prox(self, theta: Floats, alpha: Floats | float) -> Floats:
        """The proximal operator: the z that minimises α × value(z) + ½‖z − θ‖²."""

    @abstractmethod
    def subgradient(self, theta: Floats, gradient: Floats) -> Floats:
        """The minimum-norm subgradient of a smooth loss with this gradient, plus the penalty."""

    @abstractmethod
    def minimise(self, hessian: Hessian, linear: Floats, start: Floats) -> Floats:
        """The θ that minimises ½θᵀHθ − linearᵀθ + value(θ), to rounding."""

    @abstractmethod
    def path(self, hessian: Hessian, linear: Floats, strengths: Floats) -> Floats:
        """(λ, coefficients): what `minimise` gives at each of these falling λ."""

    @abstractmethod
    def working_set(self, theta: Floats, gradient: Floats) -> Ints:
        """The indices of the active coefficients, and of those that a step may make active."""

    def active(self, theta: Floats) -> Ints:
        """The active set: the indices of the coefficients that are non-zero or not penalised."""
        return np.flatnonzero((theta != 0) | (self.scales == 0))


def total_ridge(penalties: Sequence[Penalty]) -> Floats:
    """(coefficients,): what the quadratic penalties among these add to the Hessian's diagonal."""
    diagonals = (each.diagonal**2 for each in penalties if isinstance(each, QuadraticPenalty))
    return sum(diagonals, np.zeros_like(penalties[0].scales))


def sparse_among(penalties: Sequence[Penalty]) -> SparsePenalty | None:
    return next((each for each in penalties if isinstance(each, SparsePenalty)), None)

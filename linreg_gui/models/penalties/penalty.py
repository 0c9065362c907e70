"""What a penalty must say about itself."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from linreg_gui.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Penalty(ABC):
    """λ times a sum over the coefficients, each times its scale. A scale of 0 spares one."""

    strength: float
    scales: Floats  # (coefficients,)

    label: ClassVar[str]
    formula: ClassVar[str]

    @abstractmethod
    def value(self, theta: Floats) -> Floats:
        """For θ of shape (…, coefficients)."""

    @staticmethod
    @abstractmethod
    def span(pulls: Floats, curvatures: Floats, rows: int) -> tuple[float, float]:
        """From a λ that changes almost nothing to one that leaves almost nothing.

        The arrays hold the summed loss's slope and curvature in each scaled coefficient, at 0.
        """


class QuadraticPenalty(Penalty):
    """It becomes extra rows of a least-squares problem, so every solver can use it."""

    @property
    @abstractmethod
    def rows(self) -> Floats:
        """P in ½‖Pθ‖², as (rows, coefficients)."""

    def value(self, theta: Floats) -> Floats:
        return ((theta @ self.rows.T) ** 2).sum(axis=-1) / 2


class SparsePenalty(Penalty):
    """It has a corner at 0, where coefficients come to rest. Solvers reach it through its prox."""

    @abstractmethod
    def prox(self, theta: Floats, alpha: Floats | float) -> Floats:
        """The z that minimises α × value(z) + ½‖z − θ‖²."""

    @abstractmethod
    def subgradient(self, theta: Floats, gradient: Floats) -> Floats:
        """The shortest subgradient of a smooth loss with this gradient, plus the penalty."""

    @abstractmethod
    def minimise(self, hessian: Floats, linear: Floats, start: Floats) -> Floats:
        """The θ that minimises ½θᵀHθ − linearᵀθ + value(θ), to rounding."""

    def active(self, theta: Floats) -> Ints:
        """The places of the coefficients that are not held at the corner."""
        return np.flatnonzero((theta != 0) | (self.scales == 0))

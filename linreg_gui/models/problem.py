"""What all models share: an objective in some coordinates, and its known optimum."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.sampling import sample_rows
from linreg_gui.design.matrix import Design
from linreg_gui.design.terms import Basis
from linreg_gui.linalg.factor import Factor
from linreg_gui.linalg.reduction import Reduction
from linreg_gui.models.coordinates import raw_coordinates, standard_coordinates
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.suggest import Curvature

SIX_DIGITS = 5e-7


@dataclass(frozen=True)
class ObjectiveOptions:
    """Everything besides the data that decides the objective."""

    ridge: float = 0.0
    ridge_scale: str = "standardized"
    standardize: bool = True
    loss: str = "mean"


class Problem(ABC):
    """Coefficients come in three forms.

    θ is in the solver's coordinates and covers the kept terms. *Scaled* coefficients multiply
    the centred and scaled terms of `basis`, and make every prediction. *Raw* coefficients are in
    the data's units, and are what users see.
    """

    objective: Objective
    best_scaled: Floats  # for every term; 0 where it was dropped
    best_raw: Floats  # for every term; NaN where it was dropped
    separated = False

    def __init__(self, factor: Factor, options: ObjectiveOptions) -> None:
        self.factor = factor
        self.design: Design = factor.design
        self.basis: Basis = factor.design.basis
        self.options = options
        self.reduction = Reduction(factor, options.ridge, options.ridge_scale)
        self.standard = standard_coordinates(self.reduction)
        self.coordinates = self.standard if options.standardize else raw_coordinates(self.reduction)
        self.divisor = factor.weight if options.loss == "mean" else 1.0

    @property
    @abstractmethod
    def curvature(self) -> Curvature: ...

    @property
    @abstractmethod
    def information_root(self) -> Floats:
        """G with GGᵀ the inverse Hessian of the summed loss at the optimum, in scaled terms."""

    @abstractmethod
    def mean(self, h: Floats) -> Floats:
        """The expected y where θᵀx = h."""

    @abstractmethod
    def variance(self, h: Floats) -> Floats | float:
        """The variance of y there, apart from a common factor."""

    @abstractmethod
    def deviance(self, h: Floats, y: Floats) -> Floats:
        """Twice each row's unweighted loss."""

    @abstractmethod
    def surface(self, directions: Floats, offsets: Floats) -> Floats:
        """The excess at optimum + offsets @ directions, well enough to draw."""

    @property
    def size(self) -> int:
        return len(self.reduction.kept)

    @property
    def names(self) -> list[str]:
        """The terms that θ covers."""
        names = self.basis.names
        return [names[index] for index in self.reduction.kept]

    def scaled(self, theta: Floats) -> Floats:
        return self.reduction.with_dropped(self.coordinates.to_scaled @ theta)

    @cached_property
    def theta_to_raw(self) -> Floats:
        if not self.options.standardize:
            return np.eye(self.size)
        return self.reduction.to_raw @ self.coordinates.to_scaled

    @np.errstate(all="ignore")
    def raw(self, theta: Floats) -> Floats:
        return self.reduction.with_dropped(self.theta_to_raw @ theta, np.nan)

    def theta_from_raw(self, raw: Floats) -> Floats:
        kept = raw[self.reduction.kept]
        if not self.options.standardize:
            return kept
        return self.coordinates.from_scaled @ (self.reduction.from_raw @ kept)

    def carry_from(self, other: Problem) -> Floats:
        """The matrix that turns `other`'s θ into the θ of the same curve here.

        A term that is absent here is held at its column's centre.
        """
        conversion = other.basis.conversion(self.basis)
        kept = conversion[np.ix_(self.reduction.kept, other.reduction.kept)]
        return self.coordinates.from_scaled @ kept @ other.coordinates.to_scaled

    @cached_property
    def steepest_row(self) -> float:
        """The largest curvature that a batch of one row can have, from a sample of the rows."""
        design = self.factor.design
        rows = sample_rows(len(design), 20_000)
        terms = (
            self.coordinates.to_scaled.T @ self.basis.expand(design.part(rows))[self.reduction.kept]
        )
        steepness = (terms**2).sum(axis=0) * design.weights_at(rows) * self.variance(np.zeros(1))
        return float(steepness.max()) * len(design) / self.divisor

    @cached_property
    def standard_optimum(self) -> Floats:
        return self.standard.from_scaled @ self.best_scaled[self.reduction.kept]

    @np.errstate(all="ignore")
    def distance(self, theta: Floats) -> float:
        """How far θ is from the optimum, as a share of the standardised optimum's length."""
        error = (
            self.standard.from_scaled
            @ self.coordinates.to_scaled
            @ (theta - self.objective.optimum)
        )
        return float(np.linalg.norm(error) / (np.linalg.norm(self.standard_optimum) or 1))

    @cached_property
    def arrived(self) -> Callable[[Floats], bool] | None:
        """Whether θ has six digits of the standardised optimum.

        The slopes must have them too, so that a large mean of y cannot hide a poor fit.
        """
        if self.separated:
            return None
        optimum, first = self.objective.optimum, int(self.basis.intercept)
        same = self.options.standardize
        to_standard = self.standard.from_scaled @ self.coordinates.to_scaled
        best = self.standard_optimum
        noise = 1e-6 * self.factor.total_squares / self.factor.weight
        whole = SIX_DIGITS**2 * max(best.dot(best), noise)
        slopes = max(SIX_DIGITS**2 * max(best[first:].dot(best[first:]), noise), 1e-16 * whole)

        def arrived(theta: Floats) -> bool:
            error = theta - optimum if same else to_standard.dot(theta - optimum)
            return bool(error.dot(error) <= whole and error[first:].dot(error[first:]) <= slopes)

        return arrived

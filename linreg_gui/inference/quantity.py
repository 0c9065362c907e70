"""Functions of the coefficients, with standard errors by the delta method.

scipy is imported where it is used, to keep it off the start-up path.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.inference.covariance import Covariance
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.predictor import Values


class Interval(NamedTuple):
    value: Floats
    low: Floats
    high: Floats

    def transformed(self, function: Callable[[Floats], Floats]) -> Interval:
        """Apply a monotonic function, such as exp for a ratio, to the value and to both ends."""
        value, one, other = map(function, self)
        return Interval(value, np.minimum(one, other), np.maximum(one, other))


@dataclass(frozen=True, eq=False)
class Estimate:
    """Values and their standard errors, in arrays of one shape. NaN marks what does not exist."""

    value: Floats
    std_error: Floats
    df: float = np.inf  # of the t distribution; infinity for the normal

    @property
    @np.errstate(all="ignore")
    def statistic(self) -> Floats:
        """t or z, for the hypothesis that the value is 0."""
        return self.value / self.std_error

    @property
    def p_value(self) -> Floats:
        """The two-sided p-value, for the hypothesis that the value is 0."""
        from scipy import special

        below = -np.abs(self.statistic)
        return 2 * (special.ndtr(below) if self.df == np.inf else special.stdtr(self.df, below))

    def interval(self, level: float) -> Interval:
        """The Wald confidence interval."""
        from scipy import special

        tail = (1 + level) / 2
        quantile = special.ndtri(tail) if self.df == np.inf else special.stdtrit(self.df, tail)
        margin = quantile * self.std_error
        return Interval(self.value, self.value - margin, self.value + margin)

    def with_noise(self, variance: Floats | float) -> Estimate:
        """The estimate of a new observation, whose own noise has this variance."""
        return replace(self, std_error=np.sqrt(self.std_error**2 + variance))


@dataclass(frozen=True, eq=False)
class Quantity:
    """An array of functions of the coefficients, each with its gradient at the optimum.

    Start from `coefficients`, `predictor` or `of_terms`, derive others by the chain rule, and
    finish with `estimate`. Only that step asks what is estimable, since a difference can be
    estimable when its parts are not.
    """

    problem: FittedModel
    value: Floats  # (…,)
    gradient: Floats  # (…, coefficients): in all the scaled coefficients, aliased ones included

    @classmethod
    def coefficients(cls, problem: FittedModel, places: Sequence[int]) -> Quantity:
        """The raw coefficients at these places in `coefficient_names`.

        A dropped one counts as 0. A curve's parameter that is held, or on a bound, is a constant.
        """
        return cls(problem, *problem.raw_gradients(np.array(places)))

    @classmethod
    @np.errstate(all="ignore")
    def predictor(
        cls, problem: FittedModel, values: Values, scaled: Floats | None = None
    ) -> Quantity:
        """h at some points without any offset, as (points,) or (outputs, points).

        `scaled` gives the values other coefficients than the optimum's, such as a solver's.
        """
        h = problem.predictor(problem.best_scaled if scaled is None else scaled, values)
        h = np.where(problem.design.basis.defined(values), h, np.nan)
        return cls(problem, h, _stacked(problem.full_gradients(values).T, problem.outputs))

    @classmethod
    def of_terms(cls, problem: FittedModel, terms: Floats) -> Quantity:
        """θᵀx for any (terms, points) values x of the scaled terms, such as their means."""
        return cls(problem, problem.best_scaled @ terms, _stacked(terms.T, problem.outputs))

    def __getitem__(self, index: Any) -> Quantity:
        return Quantity(self.problem, self.value[index], self.gradient[index])

    def __sub__(self, other: Quantity) -> Quantity:
        return Quantity(self.problem, self.value - other.value, self.gradient - other.gradient)

    def mapped(self, value: Floats, derivative: Floats | float) -> Quantity:
        """Apply the chain rule for an elementwise function, given its values and derivatives."""
        return Quantity(self.problem, value, np.asarray(derivative)[..., None] * self.gradient)

    def chained(self, value: Floats, jacobian: Floats) -> Quantity:
        """Apply the chain rule along the last axis, given a (functions, elements) Jacobian."""
        return Quantity(self.problem, value, _product(jacobian, self.gradient))

    @property
    def estimable(self) -> Flags:
        """Whether the data determine each value, whichever aliased terms were dropped."""
        return self.problem.is_estimable(self.gradient)

    @np.errstate(all="ignore")
    def estimate(self, covariance: Covariance) -> Estimate:
        """The values that are estimable, with errors if the covariance exists."""
        value = np.where(self.estimable, self.value, np.nan)
        errors = covariance.std_errors(self.gradient[..., self.problem.kept])
        return Estimate(value, np.where(np.isnan(value), np.nan, errors), covariance.df)


def _stacked(gradient: Floats, outputs: int) -> Floats:
    """Each output's gradient, (outputs, points, coefficients), if there are several."""
    return np.kron(np.eye(outputs)[:, None], gradient).astype(float) if outputs > 1 else gradient


def _product(weights: Floats, matrix: Floats) -> Floats:
    """weights @ matrix, where a weight of 0 also cancels a NaN."""
    if not (missing := np.isnan(matrix)).any():
        return weights @ matrix
    return np.where((weights != 0) @ missing, np.nan, weights @ np.where(missing, 0, matrix))

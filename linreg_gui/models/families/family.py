"""The family of a model: its loss, link, variance function, dispersion and likelihood.

h is the linear predictor θᵀx plus any offset. Its shape is (rows,), or (outputs, rows).
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import Literal, NamedTuple

import numpy as np

from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import Fix
from linreg_gui.core.formatting import format_number
from linreg_gui.core.notes import Note, Remark
from linreg_gui.data.table import Column
from linreg_gui.design.expression import quote_name
from linreg_gui.design.matrix import Design
from linreg_gui.design.target import Encoding, Target, UnsuitableTarget, as_numbers
from linreg_gui.models.families.links import IDENTITY, Link

Response = Literal["number", "count", "class"]


class Dispersion(Enum):
    """How φ in Var(y) = φ V(μ) / weight is found. This also decides the tests and the weights."""

    FIXED = auto()  # φ = 1. Tests use z and χ², and weights are frequencies.
    PEARSON = auto()  # Pearson's estimate. Tests use t and F, and weights are precisions.
    ROBUST = auto()  # A robust scale, squared. Tests use z and χ², and weights are precisions.


class Derivatives(NamedTuple):
    """Each row's unweighted loss, and its first two derivatives in h."""

    value: Floats  # (rows,)
    slope: Floats  # the shape of h
    curvature: Floats  # (rows,); with several outputs, p in diag(p) − ppᵀ, in the shape of h


class Family(ABC):
    """A distribution of y given h. Its loss is half the unit deviance, plus terms without h.

    Without a `dispersion` there are no standard errors, and without a `log_likelihood` no AIC.
    """

    response: Response
    link: Link
    dispersion: Dispersion | None = None
    extra_parameters = 0  # that AIC and BIC count besides the coefficients

    # LaTeX for the Step view, in y and \mu. It shows \mu as h_θ(x), and calls θᵀx z.
    formula: str  # one row's loss ℓ
    symbols = ""  # a sentence that defines any other symbols
    slope_formula = r"\frac{\partial \ell}{\partial z}"
    curvature_formula = r"\frac{\partial^2 \ell}{\partial z^2}"
    distribution = ""  # its name
    density_formula = ""  # p(y | x; θ)

    mean_label = "fitted value"
    error_label = "mean deviance"  # of `error`
    ratio_key = ""  # the JSON key of exp(coefficient), where that has a meaning
    separation = ""  # the cause of an infinite optimum; {how} is complete or quasi-complete

    encode: Encoding = staticmethod(as_numbers)
    largest_curvature = math.inf  # an upper bound on the loss's second derivative
    canonical = False  # the link is canonical: observed and expected information are equal
    constant_information = False  # every row's expected information is 1
    starts_at_null = False  # stepped runs start from the null model, because h = 0 is too steep
    gaussian = False
    may_be_overdispersed = False  # the data can contradict a fixed dispersion

    @property
    def reports_dispersion(self) -> bool:
        """Whether Pearson's dispersion is a statistic. A Gaussian fit gives the residual SD."""
        estimated = self.dispersion is Dispersion.PEARSON and not self.gaussian
        return estimated or self.may_be_overdispersed

    def suits(self, column: Column) -> bool:
        """Whether the column can be the target."""
        return column.kind != "text"

    def under_penalty(self) -> Family:
        """The form that the family takes when its coefficients are penalised."""
        return self

    def outputs(self, design: Design) -> int:
        """The number of linear predictors of each row."""
        return 1

    # The loss

    @abstractmethod
    def derivatives(self, h: Floats, y: Floats, weights: Floats | None = None) -> Derivatives:
        """The unweighted loss and its derivatives. Only Huber's shape depends on `weights`."""

    @abstractmethod
    def saturated(self, y: Floats) -> Floats | float:
        """Each row's loss in the saturated model, where μ = y."""

    def slope(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        """The first derivative alone, accurate enough to find a starting point."""
        if self.canonical and h.ndim == 1:
            return self.mean(h) - y
        return self.derivatives(h, y, weights).slope

    def losses_with_slopes(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        """Return each row's loss, and overwrite h with its slope. They serve only for sums."""
        value, h[...], _ = self.derivatives(h, y, weights)
        return value

    def constant_fit(self, design: Design) -> Floats:
        """The intercept of the null model, as (outputs,). An offset implies the log link."""
        mean = np.array([np.average(design.y, weights=design.weights)])
        if design.offset is not None:
            mean /= np.average(np.exp(design.offset), weights=design.weights)
        return self.link.function(mean)

    def recession(self, y: Floats, outputs: int) -> Floats | None:
        """The recession cone C, (conditions, outputs, rows): no loss rises along Δh if CΔh ≥ 0.

        `None` if every row's loss rises in every direction, so that an optimum always exists.
        """
        return None

    # The distribution

    def mean(self, h: Floats) -> Floats:
        """The expected y; with several outputs, each class's probability as (classes, rows)."""
        return self.link.inverse(h)

    @abstractmethod
    def variance(self, h: Floats) -> Floats | float:
        """The variance function V(μ), evaluated at the mean for h."""

    def information(self, h: Floats, y: Floats, weights: Floats | None = None) -> Floats:
        """Each row's unweighted Fisher information about h: the working weight of IRLS."""
        if self.canonical:
            return self.derivatives(h, y, weights).curvature
        return self.link.derivative(h) ** 2 / self.variance(h)

    def log_likelihood(self, design: Design, deviance: float) -> float | None:
        """The log-likelihood of a fit with this deviance; `None` if the family has none."""
        return None

    def likelihood_obstacle(self, design: Design) -> Note | None:
        """Why the likelihood does not apply to this data, so that classical errors do not hold."""
        return None

    def frequencies(self, design: Design) -> Floats | None:
        """The number of observations in each row, if the weights are frequencies."""
        return None

    def pseudo_r_squared_label(self, design: Design) -> str:
        """The name of 1 − deviance / null deviance."""
        return "Pseudo-R² (deviance explained)"

    # Prediction error

    def row_errors(self, h: Floats, y: Floats) -> Floats:
        """Each row's prediction error: by default, its unit deviance."""
        return 2 * (self.derivatives(h, y).value - self.saturated(y))

    def error(self, mean: float) -> float:
        """The error that is reported, from the weighted mean of `row_errors`."""
        return mean


class LocationFamily(Family):
    """y is h plus noise of constant variance. The prediction error is the RMS error."""

    response = "number"
    link = IDENTITY
    error_label = "RMS error"
    largest_curvature = 1.0

    def saturated(self, y: Floats) -> float:
        return 0.0

    def variance(self, h: Floats) -> float:
        return 1.0

    def row_errors(self, h: Floats, y: Floats) -> Floats:
        return (y - h) ** 2

    def error(self, mean: float) -> float:
        return math.sqrt(max(mean, 0))


class DiscreteFamily(Family):
    """A distribution of counts or classes, whose loss is the negative log-likelihood."""

    dispersion = Dispersion.FIXED

    @abstractmethod
    def likelihood_constant(self, design: Design) -> float:
        """The terms of the log-likelihood that the loss omits, such as −Σ log y!."""

    def frequencies(self, design: Design) -> Floats | None:
        counts = _weights_per_trial(design)
        return None if counts is None or _too_small_for_frequencies(design, counts) else counts

    def likelihood_obstacle(self, design: Design) -> Note | None:
        counts = _weights_per_trial(design)
        if counts is None or not _too_small_for_frequencies(design, counts):
            return None
        column = design.formula.roles.get("weights", "")
        scaled = {"weights": f"{quote_name(column)} * {1 / counts.mean():.6g}"}
        fix = Fix("Scale the weights to a mean of 1", scaled)
        return Remark(
            "In this model a weight is the number of observations in its row, but the weights of "
            f"{len(design):,} rows sum to only {format_number(counts.sum(), 4)}. The estimates "
            "hold, but there is no likelihood and there are no classical standard errors.",
            (fix,) if column in design.table.by_name else (),
        )

    def log_likelihood(self, design: Design, deviance: float) -> float:
        return _saturated_log_likelihood(design, self) - deviance / 2


class ClassFamily(DiscreteFamily):
    """y is a class. The prediction error is the log loss."""

    response = "class"
    mean_label = "probability"
    error_label = "log loss"
    canonical = True

    def pseudo_r_squared_label(self, design: Design) -> str:
        """Without trials the saturated likelihood is 1, which gives McFadden's definition."""
        one_trial = design.trials is None
        return "McFadden's pseudo-R²" if one_trial else super().pseudo_r_squared_label(design)

    def row_errors(self, h: Floats, y: Floats) -> Floats:
        return self.derivatives(h, y).value


def _weights_per_trial(design: Design) -> Floats | None:
    if design.weights is None or design.trials is None:
        return design.weights
    return design.weights / design.trials


def _too_small_for_frequencies(design: Design, weights: Floats) -> bool:
    """Whether weights cannot be frequencies, as when they were normalised to sum to 1."""
    rows = len(design)
    return bool(weights.sum() < max(rows / 2, min(len(design.basis) + 1, rows) - 1e-6))


def check_range(target: Target, valid: Flags, rule: str) -> None:
    """Refuse a target with a value outside the family's range, naming the first such row."""
    if not valid.all():
        first = int(valid.argmin())
        value, line = format_number(target.values[first]), target.line_of(first)
        message = f"{rule}, but “{target.name}” is {value} on line {line}."
        raise UnsuitableTarget(message, target.column)


@cache_last
def saturated_loss(design: Design, family: Family) -> float:
    """The summed loss of the saturated model, which is the lowest that any model can have."""
    return design.total(lambda rows: np.asarray(family.saturated(design.y[rows])))


@cache_last
def _saturated_log_likelihood(design: Design, family: DiscreteFamily) -> float:
    return family.likelihood_constant(design) - saturated_loss(design, family)

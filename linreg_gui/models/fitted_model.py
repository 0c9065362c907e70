"""What inference needs from a model: its information, deviance, dispersion and refits."""

from __future__ import annotations

from abc import abstractmethod
from functools import cached_property
from typing import Self

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.notes import Note
from linreg_gui.core.passes import combinations_of
from linreg_gui.design.matrix import Design
from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.predictor import PredictorFunction, Values
from linreg_gui.models.statistic import CrossValidation, Statistic


class FittedModel(PredictorFunction):
    """A model at its optimum."""

    no_errors: Note | None = None  # the model's own reason for having no standard errors
    notes: tuple[Note, ...] = ()
    has_intercept = False  # as its first coefficient
    has_quadratic_loss = False  # apart from any lasso penalty, so that one Newton step is exact

    @property
    def scaled_to_raw(self) -> Floats:
        """The matrix from the kept, scaled coefficients to the raw ones."""
        return np.eye(self.size)

    @property
    def identified(self) -> Flags:
        """(coefficients,): whether the data determine each one, so that it may have an error."""
        return np.isfinite(self.best_raw)

    def full_gradients(self, values: Values) -> Floats:
        """`gradients` in all the scaled coefficients of one output, as (coefficients, points)."""
        return self.with_dropped(self.gradients(values))

    def raw_gradients(self, places: Ints) -> tuple[Floats, Floats]:
        """Some raw coefficients, and their gradients in all the scaled ones as (places, scaled)."""
        unit = np.equal.outer(places, np.arange(len(self.best_raw))).astype(float)
        unit[np.isin(places, self.kept) & ~self.identified[places]] = np.nan
        return self.best_raw[places], unit

    def is_estimable(self, gradients: Floats) -> Flags:
        """Whether the data determine functions with these (…, coefficients) gradients."""
        return np.ones(gradients.shape[:-1], dtype=bool)

    @cached_property
    def held_out(self) -> Design | None:
        """The held-out rows that can be scored: those whose predictions are estimable."""
        rows = self.design.held_out
        if rows is None or (estimable := self.estimable(rows.values)).all():
            return rows
        return rows.subset_design(np.flatnonzero(estimable)) if estimable.any() else None

    @np.errstate(all="ignore")
    def error_on(self, design: Design, scaled: Floats) -> float:
        """The weighted mean of the family's `row_errors` on a design with these terms."""
        errors = self.family.row_errors(self.predictor_on(design, scaled), design.y)
        return float(np.average(errors, weights=design.weights))

    @property
    @abstractmethod
    def information_root(self) -> Floats:
        """G with GGᵀ the inverse Fisher information at the optimum, in scaled coefficients."""

    @property
    def covariance_root(self) -> Floats:
        """C with CCᵀ the model's own covariance of the kept, scaled coefficients."""
        return self.information_root * self.dispersion**0.5

    @cached_property
    def best_predictor(self) -> Floats:
        """Each fitted row's h at the optimum."""
        return self.predictor_on(self.design, self.best_scaled)

    def leverages(self, *, sampled: bool = False) -> tuple[Floats, Floats]:
        """Each row's h at the optimum, and its leverage per unit of working weight.

        With `sampled` they may be NaN outside a sample, where all the rows would take too long.
        """
        return self.best_predictor, self._unit_leverages

    @cached_property
    def _unit_leverages(self) -> Floats:
        """Each row's xᵀGGᵀx, where G is the information root."""
        design, root = self.design, self.information_root

        def part(rows: slice) -> Floats:
            whitened = combinations_of(root.T, self.gradients(design.part(rows)))
            return np.einsum("ij,ij->j", whitened, whitened)

        return design.per_row(part)

    @cached_property
    def counts(self) -> Floats | None:
        """The frequency weights: each row's number of observations, or `None` if it has none."""
        return self.family.frequencies(self.design)

    @property
    def observations(self) -> float:
        """The number of observations, counting frequency weights."""
        return len(self.design) if self.counts is None else float(self.counts.sum())

    @property
    def effective_terms(self) -> float:
        """The effective degrees of freedom: the trace of the hat matrix."""
        return self.size

    @property
    def residual_df(self) -> float:
        return self.observations - self.effective_terms

    @abstractmethod
    def deviance_at(self, scaled: Floats, loss: float) -> float:
        """The deviance at coefficients whose J is `loss`. For a location family it is the RSS."""

    @property
    @abstractmethod
    def best_deviance(self) -> float: ...

    @property
    @abstractmethod
    def null_deviance(self) -> float:
        """The deviance of the intercept alone, or of θ = 0 in a model without one."""

    def log_likelihood(self, deviance: float) -> float | None:
        """The log-likelihood: `None` if there is none, and NaN for an exact fit."""
        if self.family.likelihood_obstacle(self.design):
            return None
        likelihood = self.family.log_likelihood(self.design, deviance)
        unbounded = self.fits_exactly and deviance <= 4 * self.best_deviance
        return np.nan if unbounded and likelihood is not None else likelihood

    @property
    def centred(self) -> bool:
        """Whether `null_deviance` is that of a constant."""
        return True

    @cached_property
    @np.errstate(all="ignore")
    def pearson_dispersion(self) -> float:
        """Pearson's χ² divided by the residual degrees of freedom."""
        design, family = self.design, self.family
        if not self.residual_df > 1e-6:
            return np.nan
        if family.gaussian:
            return self.best_deviance / self.residual_df
        h = self.best_predictor
        squares = design.total(
            lambda rows: (design.y[rows] - family.mean(h[rows])) ** 2 / family.variance(h[rows])
        )
        return squares / self.residual_df

    @property
    def dispersion(self) -> float:
        """φ in Var(y) = φ V(μ) / weight. It is σ² for Gaussian noise, and NaN if unstated."""
        if self.family.dispersion is Dispersion.PEARSON:
            return self.pearson_dispersion
        return 1.0 if self.family.dispersion is Dispersion.FIXED else np.nan

    @property
    def fits_exactly(self) -> bool:
        """Whether the residuals are no more than the rounding of the data."""
        return False

    def explained(self, deviance: float) -> float:
        """R², or the share of the deviance that the predictors account for."""
        return 1 - deviance / self.null_deviance if self.null_deviance > 0 else np.nan

    def own_statistics(self) -> list[Statistic]:
        """The statistics that only this model has."""
        return []

    def own_cross_validation(self) -> CrossValidation | None:
        """The model's own cross-validated error, if it replaces the default method."""
        return None

    @abstractmethod
    def refit(self, design: Design, options: ObjectiveOptions | None = None) -> Self:
        """Fit the same model to other rows or under other options, with a warm start."""

"""The covariance of the coefficients, on which every standard error, test and interval rests."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.notes import Note
from linreg_gui.inference import notes
from linreg_gui.linalg.factor import norms, product_norms
from linreg_gui.models.coordinates import MAX_DENSE
from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.statistic import Statistic

OVERDISPERSED = 1.2
"""From this dispersion on, the classical standard errors are at least a tenth too small."""


@dataclass(frozen=True)
class Covariance:
    """The classical covariance: the inverse Fisher information times the dispersion.

    Every other kind is a subclass. Each is of the kept, scaled coefficients at the optimum.
    """

    problem: FittedModel

    label: ClassVar[str] = ""  # it precedes “std. error” in a table's header
    model_based: ClassVar[bool] = True  # it assumes the model's variance, as deviance tests do
    independent_rows: ClassVar[bool] = True

    @classmethod
    def of(cls, problem: FittedModel, choice: Any) -> Self:
        """The covariance that a setting with the value `choice` asks for."""
        return cls(problem)

    @property
    def description(self) -> str:
        """A phrase for the titles of tables. It is empty for the classical covariance."""
        return self.label and f"{self.label} errors"

    @property
    def dispersion(self) -> float:
        """φ in Var(y) = φ V(μ) / weight."""
        return self.problem.dispersion

    @property
    def df(self) -> float:
        """The degrees of freedom of t and F tests. Infinity stands for z and χ² tests.

        A penalised fit has no tests, so NaN saves computing its effective degrees of freedom.
        """
        if self.problem.family.dispersion is not Dispersion.PEARSON:
            return np.inf
        return np.nan if self.problem.options.penalties else self.problem.residual_df

    @cached_property
    def obstacle(self) -> Note | None:
        """The reason why there is no covariance, if there is none."""
        problem = self.problem
        if problem.no_optimum:
            return notes.NO_ESTIMATE
        if problem.no_errors:
            return problem.no_errors
        if names := list(problem.options.penalties):
            return notes.penalised(PENALTIES[names[-1]].label)
        if problem.family.dispersion is None:
            return notes.NO_DISPERSION
        return self._own_obstacle()

    def _own_obstacle(self) -> Note | None:
        """The reason why this particular kind of covariance does not exist, if there is one."""
        problem = self.problem
        needs_residuals = self.df < np.inf or problem.family.dispersion is Dispersion.ROBUST
        if needs_residuals and not problem.residual_df > 1e-6:
            return notes.NO_RESIDUAL_DF
        if not self.label and (no_likelihood := problem.family.likelihood_obstacle(problem.design)):
            return no_likelihood
        return notes.EXACT_FIT if problem.fits_exactly else None

    @cached_property
    def root(self) -> Floats:
        """C, as (size, rank), such that the covariance is CCᵀ. It is NaN if there is none."""
        return np.full((self.problem.size, 1), np.nan) if self.obstacle else self._root()

    def _root(self) -> Floats:
        return self.problem.covariance_root

    def std_errors(self, gradients: Floats) -> Floats:
        """The delta method's standard errors, from gradients of shape (…, size)."""
        if isinstance(gradients, np.ndarray) and gradients.shape[-1] > MAX_DENSE:
            used = gradients.reshape(-1, gradients.shape[-1]).any(axis=0)  # often one group's few
            return norms(gradients[..., used] @ self.root[used], axis=-1)
        return product_norms(gradients, self.root)

    def log_likelihood(self, deviance: float) -> float | None:
        """The log-likelihood at this deviance, under the same assumption about the dispersion."""
        return self.problem.log_likelihood(deviance)

    def statistics(self, deviance: float) -> list[Statistic]:
        """The statistics that belong to this kind of errors."""
        return []

    @cached_property
    def overdispersion(self) -> Note | None:
        """A note if the data contradict the fixed dispersion that the classical errors assume."""
        if not self.problem.family.may_be_overdispersed or self.label or self.obstacle:
            return None
        from scipy import special

        dispersion, df = self.problem.pearson_dispersion, self.problem.residual_df
        clear = dispersion > OVERDISPERSED and special.chdtrc(df, dispersion * df) < 0.01
        return notes.overdispersion(dispersion) if clear else None

    def caution(self) -> Note | None:
        """A note on why these errors may mislead. Call it only if there is no `obstacle`."""
        return self.overdispersion


class Quasi(Covariance):
    """Quasi-likelihood: the dispersion is Pearson's estimate, and there is no likelihood."""

    label = "Quasi"
    description = "errors scaled by the dispersion"

    @property
    def dispersion(self) -> float:
        return self.problem.pearson_dispersion

    @property
    def df(self) -> float:
        return self.problem.residual_df

    def _root(self) -> Floats:
        return self.problem.information_root * self.dispersion**0.5

    def log_likelihood(self, deviance: float) -> float:
        return np.nan


class KnownSigma(Covariance):
    """Each y's standard deviation σ is known, so the weights are 1/σ² and the dispersion is 1."""

    label = "Known-σ"
    description = "errors from the known σ"
    dispersion = 1.0
    df = np.inf

    def _own_obstacle(self) -> None:
        """These errors do not use the residuals, so even an exact fit has them."""

    def _root(self) -> Floats:
        return self.problem.information_root

    def log_likelihood(self, deviance: float) -> float:
        sigma = self.problem.design.roles["sigma"]
        return float(-deviance / 2 - np.log(sigma * (2 * np.pi) ** 0.5).sum())

    def _p_value(self, chi_squared: float) -> float:
        """The p-value of the χ² goodness-of-fit test."""
        from scipy import special

        df = self.problem.residual_df
        return float(special.chdtrc(df, chi_squared)) if df > 0 else np.nan

    def statistics(self, deviance: float) -> list[Statistic]:
        df = self.problem.residual_df
        reduced = deviance / df if df > 0 else np.nan
        return [
            Statistic("chi_squared", "χ²", deviance, headline=True),
            Statistic("reduced_chi_squared", "χ² per degree of freedom", reduced, headline=True),
            Statistic("chi_squared_df", "Degrees of freedom of χ²", df),
            Statistic("chi_squared_p", "p of χ² (goodness of fit)", self._p_value(deviance)),
        ]

    def caution(self) -> Note | None:
        chi_squared = self.problem.best_deviance
        if not abs(self._p_value(chi_squared) - 0.5) > 0.495:
            return None
        return notes.contradicted_sigma(chi_squared, self.problem.residual_df)

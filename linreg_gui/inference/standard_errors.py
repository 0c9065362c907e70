"""The user's choices for inference, and the coefficient table that follows from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.notes import Note
from linreg_gui.core.passes import for_blocks
from linreg_gui.inference import notes
from linreg_gui.inference.covariance import Covariance, KnownSigma, Quasi
from linreg_gui.inference.quantity import Estimate, Interval, Quantity
from linreg_gui.inference.sandwich import HC3, Clustered, NeweyWest
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.predictor import Values

COVARIANCES: dict[str, type[Covariance]] = {
    "sigma": KnownSigma,
    "cluster": Clustered,
    "newey_west": NeweyWest,
    "robust": HC3,
    "quasi": Quasi,
}
"""The kinds of standard error other than the classical, by the setting that asks for each."""


@dataclass(frozen=True)
class Inference:
    """A fit's covariance, with the confidence level and the weight of a new observation.

    Curves and local fits have subclasses, in `kinds.py`.
    """

    covariance: Covariance
    level: float = 0.95
    new_weight: float | None = None
    profiled: bool = False  # a curve's parameters get profile intervals, and not Wald's

    no_tests: ClassVar[Note | None] = None  # why a fit with intervals has no hypothesis tests
    autocorrelation_means: ClassVar[str] = "the standard errors and p-values are too small"

    @property
    def problem(self) -> FittedModel:
        return self.covariance.problem

    @property
    def obstacle(self) -> Note | None:
        """The reason why there are no tests or intervals, if there are none."""
        return self.covariance.obstacle

    @cached_property
    @np.errstate(all="ignore")
    def coefficients(self) -> Estimate:
        """The raw coefficients. As in R, they are those of the model without its aliased terms."""
        problem, covariance = self.problem, self.covariance
        errors = problem.with_dropped(covariance.std_errors(problem.scaled_to_raw), np.nan)
        errors[~problem.identified] = np.nan
        return Estimate(problem.best_raw, errors, covariance.df)

    @property
    def coefficient_intervals(self) -> Interval:
        """The raw coefficients' confidence intervals. An end that does not exist is NaN."""
        return self.coefficients.interval(self.level)

    def notes_on_intervals(self) -> list[Note]:
        """Notes on the coefficients' intervals. Call it only if there is no `obstacle`."""
        return []

    def estimate_predictor(
        self, scaled: Floats, values: Values, *, quick: bool = False
    ) -> Estimate:
        """Estimate one output's h at any number of points. `quick` allows an approximation."""
        h, errors = np.empty((2, len(next(iter(values.values())))))

        def fill(rows: slice) -> None:
            part = {name: x[rows] for name, x in values.items()}
            estimate = Quantity.predictor(self.problem, part, scaled).estimate(self.covariance)
            h[rows], errors[rows] = estimate.value, estimate.std_error

        for_blocks(fill, len(h), len(scaled))
        return Estimate(h, errors, self.covariance.df)

    def coefficient_columns(self, *, converged: bool) -> dict[str, Floats]:
        """The table's columns after the estimates, by JSON key. Only the optimum has tests."""
        problem, blank = self.problem, np.full_like(self.problem.best_raw, np.nan)
        estimate = self.coefficients if converged else Estimate(blank, blank)
        interval = self.coefficient_intervals if converged else Interval(blank, blank, blank)
        columns = {
            "std_error": estimate.std_error,
            "z_value" if self.covariance.df == np.inf else "t_value": estimate.statistic,
            "p_value": estimate.p_value,
            "ci_low": interval.low,
            "ci_high": interval.high,
        }
        if converged and self.obstacle is notes.EXACT_FIT:
            columns["std_error"] = np.where(problem.identified, 0.0, np.nan)
        return columns

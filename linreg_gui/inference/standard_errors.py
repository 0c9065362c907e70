"""Standard errors, tests and intervals. They belong to the optimum.

scipy is imported where it is used, to keep it off the start-up path.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.notes import Note
from linreg_gui.core.passes import cross_products
from linreg_gui.inference import notes
from linreg_gui.inference.collinearity import vifs
from linreg_gui.inference.influence import deletion
from linreg_gui.linalg.factor import norms
from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.models.statistic import Statistic

OVERDISPERSED = 1.2
"""From this dispersion on, if chance cannot explain it, the errors are a tenth too small."""


class CoefficientTests(NamedTuple):
    """Each is (coefficients,), and NaN where it does not exist."""

    std_error: Floats
    statistic: Floats  # t or z
    p_value: Floats
    ci_low: Floats
    ci_high: Floats


@dataclass(frozen=True)
class Inference:
    problem: Problem
    robust: bool = False
    quasi: bool = False
    level: float = 0.95
    new_weight: float | None = None

    @cached_property
    def obstacle(self) -> Note | None:
        """Why there are no tests or intervals."""
        problem = self.problem
        if problem.no_optimum:
            return notes.NO_ESTIMATE
        if problem.no_errors:
            return problem.no_errors
        if names := list(problem.options.penalties):
            return notes.Penalised(PENALTIES[names[-1]].label)
        if problem.family.dispersion is None:
            return notes.NO_DISPERSION
        if (
            problem.family.dispersion is not Dispersion.FIXED or self.quasi
        ) and not problem.residual_df > 1e-6:
            return notes.NO_FREEDOM
        if problem.no_likelihood and not (self.robust or self.quasi):
            return problem.no_likelihood
        if problem.fits_exactly:
            return notes.EXACT_FIT
        if self.robust and (decisive := np.isnan(self._scores)).any():
            consequence = "robust (HC3) standard errors do not exist"
            return notes.DecisiveRows.among(problem.design, decisive, consequence)
        return None

    @property
    def estimates_scale(self) -> bool:
        """Whether tests use t and F, and not z and χ²."""
        return self.problem.family.dispersion is Dispersion.PEARSON or self.quasi

    @property
    def dispersion(self) -> float:
        """The factor on the variance that the errors use."""
        return self.problem.pearson_dispersion if self.quasi else self.problem.dispersion

    @cached_property
    def overdispersion(self) -> Note | None:
        from scipy import special

        if (
            not self.problem.family.may_be_overdispersed
            or self.quasi
            or self.robust
            or self.obstacle
        ):
            return None
        dispersion, df = self.problem.pearson_dispersion, self.problem.residual_df
        clear = dispersion > OVERDISPERSED and special.chdtrc(df, dispersion * df) < 0.01
        return notes.Overdispersion(dispersion) if clear else None

    @cached_property
    def _scores(self) -> Floats:
        """HC3's residual of each row, with those of the observations it stands for combined."""
        rows = deletion(self.problem)
        weights = self.problem.design.weights_at(slice(None))
        return rows.slope / rows.freedom * np.sqrt(weights * rows.weight)

    @cached_property
    def root(self) -> Floats:
        """C with CCᵀ the covariance of the kept, scaled coefficients, or NaNs."""
        problem, design = self.problem, self.problem.design
        if self.obstacle:
            return np.full((problem.size, 1), np.nan)
        if not self.robust:
            return problem.covariance_root * (
                self.problem.pearson_dispersion**0.5 if self.quasi else 1.0
            )
        bread, scores = problem.information_root, self._scores

        def part(rows: slice) -> Floats:
            return cross_products(bread.T @ problem.gradients(design.part(rows)) * scores[rows])

        meat = sum(design.over_blocks(part), np.zeros((bread.shape[1],) * 2))
        values, vectors = np.linalg.eigh(meat)
        return bread @ (vectors * np.sqrt(np.maximum(values, 0)))

    @cached_property
    def quantile(self) -> float:
        """How many standard errors an interval reaches to each side."""
        from scipy import special

        tail = (1 + self.level) / 2
        if self.obstacle:
            return np.nan
        if self.estimates_scale:
            return float(special.stdtrit(self.problem.residual_df, tail))
        return float(special.ndtri(tail))

    @cached_property
    @np.errstate(all="ignore")
    def tests(self) -> CoefficientTests:
        from scipy import special

        problem, estimate = self.problem, self.problem.best_raw
        error = problem.with_dropped(norms(problem.scaled_to_raw @ self.root, axis=1), np.nan)
        error[~problem.identified] = np.nan
        statistic, reach = estimate / error, self.quantile * error
        if self.estimates_scale:
            tail = special.stdtr(problem.residual_df, -np.abs(statistic))
        else:
            tail = special.ndtr(-np.abs(statistic))
        if self.obstacle is notes.EXACT_FIT:
            error = np.where(problem.identified, 0.0, np.nan)
        return CoefficientTests(error, statistic, 2 * tail, estimate - reach, estimate + reach)

    @np.errstate(over="ignore")
    def columns_of(self, tests: CoefficientTests, estimate: Floats) -> dict[str, Floats]:
        """By their keys in the JSON."""
        test = "t_value" if self.estimates_scale else "z_value"
        columns = {test if key == "statistic" else key: v for key, v in tests._asdict().items()}
        if terms := self.problem.terms:
            columns["vif"] = vifs(terms)
        if ratio := self.problem.family.ratio_key:
            logs = {ratio: estimate, f"{ratio}_low": tests.ci_low, f"{ratio}_high": tests.ci_high}
            columns |= {key: np.exp(values) for key, values in logs.items()}
        return columns

    @cached_property
    @np.errstate(all="ignore")
    def overall_test(self) -> list[Statistic]:
        """That every slope is 0. A model that is no sum of terms has no such test."""
        from scipy import special

        problem, terms = self.problem, self.problem.terms
        if terms is not problem or terms is None:
            return []
        slopes = np.flatnonzero(problem.kept % len(terms.basis) >= terms.basis.intercept)
        df, family, chi_squared = len(slopes), problem.family, np.float64(np.nan)
        by_likelihood = not self.robust if self.estimates_scale else not family.link.is_identity
        if df and not self.obstacle and by_likelihood:
            gain = np.maximum(problem.null_deviance - problem.best_deviance, 0)
            chi_squared = gain / self.dispersion
        elif df and not self.obstacle:
            chi_squared = self._wald(slopes)
        if self.estimates_scale:
            tail = special.fdtrc(df, problem.residual_df, chi_squared / df)
            return [
                Statistic("f_statistic", "F statistic", float(chi_squared / df)),
                Statistic("f_p_value", "p of the F test", float(tail)),
            ]
        key, label = ("lr", "Likelihood-ratio χ²") if by_likelihood else ("wald", "Wald χ²")
        return [
            Statistic(f"{key}_statistic", label, float(chi_squared)),
            Statistic(f"{key}_p_value", "p of the χ² test", float(special.chdtrc(df, chi_squared))),
        ]

    def _wald(self, places: Ints) -> np.float64:
        """χ² for the hypothesis that these of the kept, scaled coefficients are 0."""
        root = self.root[places]
        lengths = norms(root, axis=1)
        if not (lengths > 0).all():
            return np.float64(np.nan)
        estimates = self.problem.best_scaled.ravel()[self.problem.kept][places] / lengths
        whitened = np.linalg.lstsq(root / lengths[:, None], estimates)[0]
        return np.float64(whitened.dot(whitened))

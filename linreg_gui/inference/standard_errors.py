"""Standard errors, tests and intervals. They belong to the optimum."""

from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.passes import cross_products
from linreg_gui.inference.influence import freedom, predictor_and_leverage
from linreg_gui.inference.statistics import (
    deviance_at_optimum,
    null_deviance,
    residual_df,
    residual_variance,
)
from linreg_gui.linalg.factor import norms
from linreg_gui.linalg.reduction import Reduction
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.logistic import LogisticProblem
from linreg_gui.models.problem import Problem


class Inference:
    """scipy is imported where it is used, to keep it off the start-up path."""

    def __init__(self, problem: Problem, *, robust: bool = False, level: float = 0.95) -> None:
        self.problem = problem
        self.robust = robust
        self.level = level
        self.logistic = isinstance(problem, LogisticProblem)

    @cached_property
    def obstacle(self) -> str:
        """Why there are no standard errors, or nothing."""
        problem = self.problem
        if problem.separated:
            return "With no finite estimate, there are no standard errors."
        if problem.options.ridge:
            return (
                "Ridge biases the estimates, so classical standard errors, p-values and "
                "intervals do not hold and are not given."
            )
        if not residual_df(problem) > 1e-6:
            return "The fit passes through every row, so there are no standard errors."
        if self.robust and not isinstance(problem, LocalProblem) and np.isnan(self._meat).any():
            return "A row has leverage 1, so robust (HC3) standard errors do not exist."
        return ""

    @cached_property
    def _meat(self) -> Floats:
        """HC3's middle matrix, in coordinates where the bread is the identity."""
        problem, design = self.problem, self.problem.design
        h, leverage = predictor_and_leverage(problem)
        scores = (design.y - problem.mean(h)) * design.weights_at(slice(None)) / freedom(leverage)
        root = problem.reduction.with_dropped(problem.information_root)

        def part(rows: slice) -> Floats:
            return cross_products(root.T @ design.terms_at(rows) * scores[rows])

        return sum(design.over_blocks(part), np.zeros((problem.size, problem.size)))

    @cached_property
    def root(self) -> Floats:
        """C with CCᵀ the covariance of the kept terms' scaled coefficients, or NaNs."""
        problem = self.problem
        if self.obstacle:
            return np.full((problem.size, 1), np.nan)
        if not self.robust:
            return problem.information_root * residual_variance(problem) ** 0.5
        values, vectors = np.linalg.eigh(self._meat)
        return problem.information_root @ (vectors * np.sqrt(np.maximum(values, 0)))

    @cached_property
    def quantile(self) -> float:
        """How many standard errors an interval reaches to each side."""
        from scipy import special

        tail = (1 + self.level) / 2
        if self.logistic:
            return float(special.ndtri(tail))
        return np.nan if self.obstacle else float(special.stdtrit(residual_df(self.problem), tail))

    def error_at(self, terms: Floats) -> Floats:
        """The standard error of θᵀx at each column of a terms × points matrix."""
        return norms(self.root.T @ terms[self.problem.reduction.kept])

    @cached_property
    @np.errstate(all="ignore")
    def columns(self) -> dict[str, Floats]:
        """The coefficient table, one entry for every term in each column."""
        from scipy import special

        problem, reduction = self.problem, self.problem.reduction
        estimate = problem.best_raw
        error = reduction.with_dropped(norms(reduction.to_raw @ self.root, axis=1), np.nan)
        statistic = estimate / error
        if self.logistic:
            tail = special.ndtr(-np.abs(statistic))
        else:
            tail = special.stdtr(residual_df(problem), -np.abs(statistic))
        plain = Reduction(problem.factor) if reduction.ridge else reduction
        low, high = estimate - self.quantile * error, estimate + self.quantile * error
        columns = {
            "std_error": error,
            "z_value" if self.logistic else "t_value": statistic,
            "p_value": 2 * tail,
            "ci_low": low,
            "ci_high": high,
            "vif": plain.with_dropped(plain.inflation, np.nan),
        }
        if self.logistic:
            odds = {"odds_ratio": estimate, "odds_ratio_low": low, "odds_ratio_high": high}
            columns |= {name: np.exp(values) for name, values in odds.items()}
        return columns

    @cached_property
    @np.errstate(all="ignore")
    def overall_test(self) -> dict[str, float]:
        """That every slope is 0: an F test, or for logistic a likelihood-ratio test."""
        from scipy import special

        problem, first = self.problem, int(self.problem.basis.intercept)
        slopes, gain = problem.size - first, np.float64(np.nan)
        if slopes and not self.obstacle:
            gain = np.maximum(null_deviance(problem) - deviance_at_optimum(problem), 0)
        if self.logistic:
            return {"lr_statistic": float(gain), "lr_p_value": float(special.chdtrc(slopes, gain))}
        statistic = gain / slopes / residual_variance(problem)
        if self.robust and np.isfinite(statistic):
            lengths = norms(self.root[first:], axis=1)
            if not (lengths > 0).all():
                return {"f_statistic": np.nan, "f_p_value": np.nan}
            estimates = problem.best_scaled[problem.reduction.kept][first:] / lengths
            whitened = np.linalg.lstsq(self.root[first:] / lengths[:, None], estimates)[0]
            statistic = whitened.dot(whitened) / slopes
        tail = special.fdtrc(slopes, residual_df(problem), statistic)
        return {"f_statistic": float(statistic), "f_p_value": float(tail)}

"""Figures for a whole fit. None of them passes over the rows of a linear problem."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.models.least_squares import LeastSquaresProblem
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem


def effective_terms(problem: Problem) -> float:
    """The trace of the hat matrix."""
    if isinstance(problem, LocalProblem):
        return problem.scores.effective_terms
    if not problem.options.ridge:
        return problem.size
    shrinkage = ((problem.reduction.penalty @ problem.information_root) ** 2).sum()
    return problem.size - float(shrinkage)


def residual_df(problem: Problem) -> float:
    return len(problem.design) - effective_terms(problem)


def deviance_at(problem: Problem, scaled: Floats, loss: float) -> float:
    """The residual sum of squares, or the logistic deviance, without the penalty."""
    if isinstance(problem, LeastSquaresProblem):
        return problem.factor.residual_squares(scaled)
    pull = problem.reduction.penalty @ scaled[problem.reduction.kept]
    return 2 * loss * problem.divisor - float(pull.dot(pull))


def deviance_at_optimum(problem: Problem) -> float:
    if isinstance(problem, LeastSquaresProblem):
        return problem.best_squares
    return deviance_at(problem, problem.best_scaled, problem.objective.floor)


def residual_variance(problem: Problem) -> float:
    """σ̂² at the optimum; 1 for logistic, whose variance is fixed by its mean."""
    if isinstance(problem, LocalProblem):
        return problem.scores.residual_sd**2
    if not isinstance(problem, LeastSquaresProblem):
        return 1.0
    return _ratio(problem.best_squares, residual_df(problem))


def null_deviance(problem: Problem) -> float:
    """The deviance of the intercept alone, or of θ = 0 when there is no intercept."""
    factor = problem.factor
    if isinstance(problem, LeastSquaresProblem):
        return factor.total_squares
    share = 0.5
    if problem.basis.intercept:
        share = float(factor.means(factor.y)) + problem.design.y_centre
    return float(-2 * factor.weight * (share * np.log(share) + (1 - share) * np.log1p(-share)))


def explained(problem: Problem, deviance: float) -> float:
    """R², or for logistic McFadden's pseudo-R²."""
    if isinstance(problem, LocalProblem):
        return problem.scores.r_squared
    return 1 - _ratio(deviance, null_deviance(problem))


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else np.nan


@np.errstate(all="ignore")
def fit_statistics(problem: Problem, deviance: float) -> dict[str, float | str]:
    design = problem.design
    if isinstance(problem, LocalProblem):
        return {**problem.scores._asdict(), "bandwidth": problem.bandwidth}
    rows, terms, df = len(design), effective_terms(problem), residual_df(problem)
    fit = explained(problem, deviance)
    figures: dict[str, float | str]
    if isinstance(problem, LeastSquaresProblem):
        likelihood = -rows / 2 * (np.log(2 * np.pi * deviance / rows) + 1)
        if design.weights is not None:
            likelihood += np.log(design.weights).sum() / 2
        figures = {
            "r_squared": fit,
            "r_squared_kind": "centred" if problem.basis.intercept else "uncentred",
            "adjusted_r_squared": 1 - (1 - fit) * _ratio(rows - problem.basis.intercept, df),
            "residual_sd": _ratio(deviance, df) ** 0.5,
        }
    else:
        likelihood = -deviance / 2
        figures = {
            "pseudo_r_squared": fit,
            "deviance": deviance,
            "null_deviance": null_deviance(problem),
        }
    return figures | {
        "residual_df": df,
        "log_likelihood": float(likelihood),
        "aic": float(2 * terms - 2 * likelihood),
        "bic": float(np.log(rows) * terms - 2 * likelihood),
    }

"""Each row's residual and pull on the optimum, and the leave-one-out error that follows."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.inference.statistics import deviance_at_optimum, effective_terms, residual_variance
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.logistic import LogisticProblem
from linreg_gui.models.problem import Problem

LEAVE_ONE_OUT_CELLS = 500_000
"""Past this many rows × terms, every row is given the mean leverage."""


class Influence(NamedTuple):
    """One entry for each row that is used."""

    fitted: Floats
    residual: Floats
    standardized: Floats
    leverage: Floats
    cooks_distance: Floats


class CrossValidation(NamedTuple):
    error: float  # a root mean square, or for logistic a mean log loss
    method: str


def linear_predictor(problem: Problem, scaled: Floats) -> Floats:
    """θᵀx at every row that is used."""
    design = problem.design
    return design.per_row(lambda rows: scaled @ design.terms_at(rows))


def predictor_and_leverage(problem: Problem) -> tuple[Floats, Floats]:
    design = problem.design
    if isinstance(problem, LocalProblem):
        smooth = problem.smoother.at_rows(slice(None), problem.kernel, problem.bandwidth)
        return smooth.value, smooth.leverage * design.weights_at(slice(None))
    root = problem.reduction.with_dropped(problem.information_root)
    h = np.empty(len(design))

    def leverage(rows: slice) -> Floats:
        terms = design.terms_at(rows)
        h[rows], whitened = problem.best_scaled @ terms, root.T @ terms
        weights = design.weights_at(rows) * problem.variance(h[rows])
        return np.einsum("ij,ij->j", whitened, whitened) * weights

    return h, design.per_row(leverage)


def freedom(leverage: Floats) -> Floats:
    """1 − leverage; NaN for a row that the fit must pass through."""
    return np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan)


@cache_last
@np.errstate(all="ignore")
def influence(problem: Problem) -> Influence:
    design = problem.design
    h, leverage = predictor_and_leverage(problem)
    fitted = problem.mean(h)
    residual = design.y - fitted
    variance = residual_variance(problem) * problem.variance(h) / design.weights_at(slice(None))
    free = freedom(leverage)
    standardized = residual / np.sqrt(variance * free)
    cooks_distance = standardized**2 * leverage / free / effective_terms(problem)
    return Influence(fitted, residual, standardized, leverage, cooks_distance)


@cache_last
@np.errstate(all="ignore")
def cross_validation(problem: Problem) -> CrossValidation:
    design = problem.design
    if isinstance(problem, LocalProblem):
        return CrossValidation(problem.scores.cv_error, "leave-one-out")
    if problem.separated:
        return CrossValidation(np.nan, "none")
    logistic = isinstance(problem, LogisticProblem)
    if len(design) * problem.size > LEAVE_ONE_OUT_CELLS:
        mean = deviance_at_optimum(problem) / problem.factor.weight
        share = effective_terms(problem) / len(design)
        error = mean / 2 + share if logistic else np.sqrt(mean) / np.float64(1 - share)
        return CrossValidation(float(error), "generalised")
    # One Newton step from the optimum, without the row. For least squares that is exact.
    h, leverage = predictor_and_leverage(problem)
    pull = leverage / freedom(leverage) * (design.y - problem.mean(h))
    without = h - pull / np.maximum(problem.variance(h), 1e-300)
    mean = np.average(problem.deviance(without, design.y), weights=design.weights)
    if logistic:
        return CrossValidation(float(mean) / 2, "approximate leave-one-out")
    return CrossValidation(float(mean) ** 0.5, "leave-one-out")

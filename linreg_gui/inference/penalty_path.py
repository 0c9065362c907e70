"""The coefficients and the cross-validated error as λ grows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.inference.influence import cross_validation
from linreg_gui.linalg.factor import Factor
from linreg_gui.models.problem import ObjectiveOptions, Problem
from linreg_gui.optim.suggest import tidy

POINTS = 33
Model = Callable[[Factor, ObjectiveOptions], Problem]


class RidgePath(NamedTuple):
    ridges: Floats
    coefficients: Floats  # λ × terms without the intercept, each times its column's deviation
    errors: Floats

    @property
    def suggestion(self) -> float:
        errors = np.nan_to_num(self.errors, nan=np.inf)
        return tidy(self.ridges[errors.argmin()])


@cache_last
def ridge_span(problem: Problem) -> tuple[float, float]:
    """From a λ that changes almost nothing to one that leaves almost nothing."""
    factor = problem.factor
    low = high = 1.0
    if problem.options.ridge_scale == "raw":
        variances = factor.deviations(factor.raw_x) ** 2
        if variances.any():
            low, high = float(variances[variances > 0].min()), float(variances.max())
    return min(1e-4 * low * factor.weight / len(problem.design), 1e90), min(
        100 * high * factor.weight, 1e100
    )


def ridge_path(problem: Problem) -> RidgePath:
    model: Model = type(problem)
    return _path(problem.factor, model, problem.options.ridge_scale, ridge_span(problem))


@cache_last
def _path(factor: Factor, model: Model, scale: str, span: tuple[float, float]) -> RidgePath:
    first, deviations = int(factor.design.basis.intercept), factor.deviations(factor.raw_x)
    ridges = np.geomspace(*span, POINTS)
    coefficients, errors = [], []
    for index, ridge in enumerate(ridges.tolist()):
        with progress.stage(index, POINTS):
            shrunk = model(factor, ObjectiveOptions(ridge, scale))
            coefficients.append(np.nan_to_num(shrunk.best_raw * deviations)[first:])
            errors.append(cross_validation(shrunk).error)
    return RidgePath(ridges, np.array(coefficients), np.array(errors))

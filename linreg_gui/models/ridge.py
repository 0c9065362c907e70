"""The coefficients and the cross-validated error as λ grows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui import progress
from linreg_gui.arrays import Floats
from linreg_gui.models.influence import cross_validation
from linreg_gui.models.problem import Problem


class RidgePath(NamedTuple):
    ridges: Floats
    coefficients: Floats  # λ × terms without the intercept, each times its column's deviation
    errors: Floats

    @property
    def suggestion(self) -> float:
        errors = np.nan_to_num(self.errors, nan=np.inf)
        return float(f"{self.ridges[errors.argmin()]:.2g}")


def ridge_span(problem: Problem) -> tuple[float, float]:
    """From a λ that changes almost nothing to one that leaves almost nothing."""
    factor = problem.factor
    low = high = 1.0
    if problem.shape.ridge_scale == "raw":
        variances = factor.deviations(factor.raw_x) ** 2
        if variances.any():
            low, high = float(variances[variances > 0].min()), float(variances.max())
    return 1e-4 * low * factor.weight / len(problem.design), 100 * high * factor.weight


def ridge_path(problem: Problem, points: int = 33) -> RidgePath:
    factor, first = problem.factor, int(problem.basis.intercept)
    deviations = factor.deviations(factor.raw_x)
    ridges = np.geomspace(*ridge_span(problem), points)
    coefficients, errors = [], []
    for index, ridge in enumerate(ridges.tolist()):
        with progress.stage(index, points):
            shrunk = type(problem)(factor, replace(problem.shape, ridge=ridge))
            coefficients.append(np.nan_to_num(shrunk.best_raw * deviations)[first:])
            errors.append(cross_validation(shrunk).error)
    return RidgePath(ridges, np.array(coefficients), np.array(errors))

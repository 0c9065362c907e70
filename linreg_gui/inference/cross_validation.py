"""The error of a model on rows that were left out of its fit."""

import numpy as np

from linreg_gui.core.cache import cache_last
from linreg_gui.inference.influence import deletion
from linreg_gui.inference.notes import DecisiveRows
from linreg_gui.models.problem import Problem
from linreg_gui.models.statistic import CrossValidation


@cache_last
@np.errstate(all="ignore")
def cross_validation(problem: Problem, folds: int | None, seed: int) -> CrossValidation:
    if own := problem.own_cross_validation():
        return own
    if problem.no_optimum or problem.outputs > 1:
        return CrossValidation(np.nan, "none")
    return leave_one_out(problem)


def leave_one_out(problem: Problem) -> CrossValidation:
    """By one Newton step from the optimum without each observation: exact for a quadratic."""
    design, loss, rows = problem.design, problem.loss, deletion(problem)
    method = "leave-one-out" if problem.objective.quadratic else "approximate leave-one-out"
    if (decisive := np.isnan(rows.shift)).any():
        consequence = "there is no cross-validated error"
        return CrossValidation(np.nan, method, DecisiveRows.among(design, decisive, consequence))
    errors = loss.row_errors(rows.h + rows.shift, design.y)
    return CrossValidation(loss.error(float(np.average(errors, weights=design.weights))), method)

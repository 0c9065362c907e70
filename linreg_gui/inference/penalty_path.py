"""The coefficients and the errors as a penalty's λ grows."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.inference.cross_validation import cross_validation
from linreg_gui.models.problem import Problem
from linreg_gui.optim.suggest import tidy

POINTS = 33


class PenaltyPath(NamedTuple):
    strengths: Floats  # (points,): each λ, ascending
    names: list[str]  # of the coefficients, without intercepts
    coefficients: Floats  # (points, names), each times its column's deviation
    training: Floats  # (points,): the loss's error on the rows that were fitted
    errors: Floats  # (points,): the cross-validated error
    method: str  # of the cross-validation

    @property
    def suggestion(self) -> float:
        """The λ with the lowest cross-validated error, to two digits."""
        errors = np.nan_to_num(self.errors, nan=np.inf)
        return tidy(self.strengths[errors.argmin()])

    @property
    def ridges(self) -> Floats:
        return self.strengths


def ridge_path(problem: Problem) -> PenaltyPath:
    return penalty_path(problem, "ridge", None, 0)


def penalty_path(problem: Problem, name: str, folds: int | None, seed: int) -> PenaltyPath:
    """Over the penalty of this name. Any other stays as it is."""
    terms = problem.terms
    assert terms is not None
    others = problem.options.with_penalty(name, 0)
    kept = vars(terms.factor).setdefault("paths", {})
    key = repr((type(problem.loss), others.penalties, others.ridge_scale, name, folds, seed))
    if key not in kept:
        factor, design = terms.factor, terms.design
        deviations = np.tile(factor.deviations(factor.raw_x), terms.outputs)
        strengths = np.geomspace(*problem.spans[name], POINTS)
        rows = []
        for index, strength in enumerate(strengths.tolist()):
            with progress.stage(index, POINTS):
                shrunk = problem.refit(design, others.with_penalty(name, strength))
                error = cross_validation(shrunk, folds, seed)
                training = shrunk.loss.error(shrunk.error_on(design, shrunk.best_scaled))
                rows.append((np.nan_to_num(shrunk.best_raw * deviations), training, error.error))
        first = int(design.basis.intercept)
        coefficients, trainings, errors = map(np.array, zip(*rows, strict=True))
        names = problem.coefficient_names[first:]
        kept[key] = PenaltyPath(
            strengths, names, coefficients[:, first:], trainings, errors, error.method
        )
    return kept[key]

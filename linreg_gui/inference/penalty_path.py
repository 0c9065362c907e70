"""The coefficients and the errors as a penalty's λ grows."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.inference.cross_validation import cross_validation, folds_for, from_grams
from linreg_gui.inference.gram_fits import GramFits
from linreg_gui.linalg.factor import Factor
from linreg_gui.models.problem import ObjectiveOptions, Problem
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.optim.suggest import tidy

POINTS = 33
FINE_POINTS = 65
"""Where a fit costs nothing per row."""


class PenaltyPath(NamedTuple):
    strengths: Floats  # (points,): each λ, ascending
    names: list[str]  # of the coefficients, without intercepts
    coefficients: Floats  # (points, names), each times its column's deviation
    training: Floats  # (points,): the loss's error on the rows that were fitted
    errors: Floats  # (points,): the cross-validated error
    held_out: Floats | None  # (points,): the error on the held-out rows, which chooses nothing
    method: str  # of the cross-validation

    @property
    def suggestion(self) -> float:
        """The λ with the lowest cross-validated error, to two digits."""
        errors = np.nan_to_num(self.errors, nan=np.inf)
        return tidy(self.strengths[errors.argmin()])


@dataclass(frozen=True)
class _Request:
    """Equal for problems that differ only in the λ that is varied, so that they share a path."""

    problem: TermsProblem = field(compare=False)
    loss: type
    others: ObjectiveOptions
    name: str
    folds: int | None
    seed: int


def penalty_path(problem: Problem, name: str, folds: int | None, seed: int) -> PenaltyPath:
    """Over the penalty of this name. Any other stays as it is."""
    terms, options = problem.terms, problem.options
    assert terms is not None
    others = ObjectiveOptions(options.with_penalty(name, 0).penalties, options.ridge_scale)
    return _path(terms.factor, _Request(terms, type(terms.family), others, name, folds, seed))


@cache_last
def _path(factor: Factor, request: _Request) -> PenaltyPath:
    design, name, others = factor.design, request.name, request.others
    held_out = [design.held_out] if design.held_out else []
    low, high = request.problem.spans[name]
    # From the strongest penalty down, since each fit is then close to the one before.
    fit = request.problem.refit(design, others.with_penalty(name, high))
    folds = folds_for(fit, request.folds)
    quick = folds is not None and from_grams(fit)
    strengths = np.geomspace(high, low, FINE_POINTS if quick else POINTS)
    choices = [others.with_penalty(name, strength) for strength in strengths.tolist()]
    if quick and folds:
        fits = GramFits(fit)
        thetas = fits.coefficients(design.gram, choices)
        raw = fit.with_dropped(fit.standard.to_raw @ thetas.T).T
        training = np.sqrt(fits.squares(design.gram, thetas) / factor.weight)
        held = [np.sqrt(fits.squares(each.gram, thetas) / each.gram[0, 0]) for each in held_out]
        errors, method = fits.fold_errors(choices, folds, request.seed), f"{folds}-fold"
    else:
        rows = []
        for index, options in enumerate(choices):
            with progress.stage(index, len(choices)):
                fit = fit.refit(design, options)
                error, method, _ = cross_validation(fit, request.folds, request.seed)
                plain = [fit.error_on(each, fit.best_scaled) for each in (design, *held_out)]
                rows.append((np.nan_to_num(fit.best_raw), error, *map(fit.family.error, plain)))
        raw, errors, training, *held = map(np.array, zip(*rows, strict=True))
    standardised = raw * np.tile(factor.deviations(factor.raw_x), fit.outputs)
    slopes = np.flatnonzero(np.arange(raw.shape[1]) % len(design.basis) >= design.basis.intercept)
    names = [fit.coefficient_names[index] for index in slopes]
    return PenaltyPath(
        strengths[::-1],
        names,
        coefficients=standardised[::-1, slopes],
        training=training[::-1],
        errors=errors[::-1],
        held_out=held[0][::-1] if held else None,
        method=method,
    )

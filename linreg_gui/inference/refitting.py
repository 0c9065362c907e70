"""Cross-validation by refitting. This is the definition that every shortcut must agree with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.core.errors import InputError
from linreg_gui.design.matrix import Design
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.options import ObjectiveOptions
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.penalties.penalty import SparsePenalty

Candidates = Sequence[ObjectiveOptions]
"""The penalties to compare, strongest first, so that each fit is a warm start for the next."""


class FoldErrors(NamedTuple):
    """The errors on the left-out rows. Under leave-one-out, each row is a fold."""

    totals: Floats  # (candidates, folds): weighted sums of the family's `row_errors`
    weights: Floats  # (folds,): the weight of the rows that were scored
    unscored: Flags  # (rows,): the rows that cannot be predicted from the other folds

    @classmethod
    def empty(cls, candidates: int, folds: int, rows: int) -> Self:
        return cls(np.zeros((candidates, folds)), np.zeros(folds), np.zeros(rows, dtype=bool))

    @property
    @np.errstate(invalid="ignore")
    def means(self) -> Floats:
        """(candidates,): the mean row error, or NaN if no row was scored."""
        return self.totals.sum(axis=1) / self.weights.sum()


def options_for_share(options: ObjectiveOptions, share: float) -> ObjectiveOptions:
    """The options for a fit to this share of the rows. A sparse penalty keeps its λ per row."""
    penalties = {
        name: strength * share if issubclass(PENALTIES[name], SparsePenalty) else strength
        for name, strength in options.penalties.items()
    }
    return options if penalties == options.penalties else replace(options, penalties=penalties)


def scored_folds(
    problem: FittedModel, folds: Iterable[Floats], unscored: Flags
) -> Iterator[tuple[int, Floats]]:
    """Yield each fold's index and left-out weights, and flag in `unscored` the rows that stay in.

    A class that lies wholly in one fold cannot be predicted, so it is not left out.
    """
    weights, classes = problem.design.all_weights, problem.design.y.astype(np.intp)
    for fold, left_out in enumerate(folds):
        if problem.outputs > 1:
            rest = np.bincount(classes, weights - left_out)
            whole = (rest <= 1e-12 * np.bincount(classes, weights))[classes]
            unscored |= whole
            left_out = left_out * ~whole
        if left_out.any():
            yield fold, left_out


@np.errstate(all="ignore")
def refit_errors(
    problem: FittedModel, candidates: Candidates, folds: Iterable[Floats], count: int
) -> FoldErrors:
    """Refit the model without each fold, and score its predictions of that fold.

    Each of the `count` folds gives the weight that is left out of each row, as (rows,).
    Raises `InputError` if the model cannot be fitted without some fold.
    """
    design = problem.design
    weights = design.all_weights
    errors = FoldErrors.empty(len(candidates), count, len(design))

    def rows_with(part: Floats) -> tuple[Flags, Design]:
        present = part > 1e-12 * weights
        subset = design.subset_design(np.flatnonzero(present))
        return present, subset if problem.counts is None else replace(subset, weights=part[present])

    for fold, left_out in scored_folds(problem, folds, errors.unscored):
        (_, training), (in_test, test) = rows_with(weights - left_out), rows_with(left_out)
        if design.basis.learns():
            basis = design.basis.relearned(training.values)
            training, test = training.with_basis(basis), test.with_basis(basis)
        if not np.isfinite(problem.family.constant_fit(training)).all():
            raise InputError("One value of the target is too rare.")
        fit, share, predictions = problem, 1 - left_out.sum() / weights.sum(), []
        for index, options in enumerate(candidates):
            with progress.stage(fold * len(candidates) + index, count * len(candidates)):
                fit = fit.refit(training, options_for_share(options, share))
                if fit.no_optimum and not fit.family.link.is_identity:
                    raise InputError("No finite estimate exists, so its error would be infinite.")
                predictions.append(fit.predictor_on(test, fit.best_scaled))
        scored = fit.estimable(test.values) & ~np.isnan(np.atleast_2d(predictions[0])[0])
        errors.unscored[np.flatnonzero(in_test)[~scored]] = True
        y, own = test.y[scored], left_out[in_test][scored]
        errors.totals[:, fold] = [
            own @ fit.family.row_errors(h[..., scored], y) for h in predictions
        ]
        errors.weights[fold] = own.sum()
    return errors

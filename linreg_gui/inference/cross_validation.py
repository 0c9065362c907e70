"""The cross-validated error: which folds a model gets, and the quickest route to their errors."""

from collections.abc import Callable
from functools import partial

import numpy as np

from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import count, rows_named
from linreg_gui.core.notes import Note, Remark
from linreg_gui.design.folds import DEFAULT_FOLDS, fold_weights
from linreg_gui.design.rows import numbers_of
from linreg_gui.inference.refitting import Candidates, FoldErrors, refit_errors
from linreg_gui.inference.validation_shortcuts import (
    K_FOLD_SHORTCUTS,
    LEAVE_ONE_OUT_SHORTCUTS,
    by_leverages,
)
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.statistic import CrossValidation
from linreg_gui.models.terms_problem import TermsProblem

Shortcut = Callable[..., FoldErrors | None]

LEAVE_ONE_OUT = "leave-one-out"
MAX_RIDGE_ROWS = 50_000
"""From this many rows ridge gets ten folds, whose Gram matrices serve every λ."""


def prefers_leave_one_out(problem: FittedModel) -> bool:
    """Whether leave-one-out is the default: one unpenalised output, or a small linear ridge."""
    if not (penalties := list(problem.options.penalties)):
        return problem.outputs == 1
    linear_ridge = problem.has_quadratic_loss and penalties == ["ridge"]
    return linear_ridge and len(problem.design) < MAX_RIDGE_ROWS


def fold_errors(
    problem: FittedModel, candidates: Candidates, folds: int | None, seed: int
) -> tuple[FoldErrors, str]:
    """The errors of the model under each candidate's penalties, and the name of the method.

    The candidates have the same kinds of penalty as `problem`. Without `folds`, the method is
    leave-one-out where that is quick, and otherwise 10-fold. Raises as `refit_errors` does.
    """
    by_rows, by_folds = _shortcuts(problem)
    if folds is None and prefers_leave_one_out(problem):
        for leave_one_out in by_rows:
            if errors := leave_one_out(candidates):
                return errors, LEAVE_ONE_OUT
    size = min(folds or DEFAULT_FOLDS, max(len(problem.design), int(problem.observations)))
    for k_fold in by_folds:
        if errors := k_fold(candidates, size, seed):
            return errors, f"{size}-fold"
    weights = fold_weights(problem.design, problem.counts, size, seed)
    return refit_errors(problem, candidates, weights, size), f"{size}-fold"


def _shortcuts(problem: FittedModel) -> tuple[list[Shortcut], list[Shortcut]]:
    """The leave-one-out and the K-fold shortcuts to try for this model, in order."""
    # The shortcuts keep the terms as they are, but each fold must learn its own means and knots.
    if problem.design.basis.learns(penalised=bool(problem.options.penalties)):
        return [], []
    if not isinstance(problem, TermsProblem):
        return [partial(by_leverages, problem)], []
    by_rows: list[Shortcut] = [partial(each, problem) for each in LEAVE_ONE_OUT_SHORTCUTS]
    return by_rows, [partial(each, problem) for each in K_FOLD_SHORTCUTS]


@cache_last
@np.errstate(all="ignore")
def cross_validation(problem: FittedModel, folds: int | None, seed: int) -> CrossValidation:
    """The cross-validated error of a fit, over the rows that the other folds can predict."""
    if problem.no_optimum:
        return CrossValidation(np.nan, "none")
    if folds is None and (own := problem.own_cross_validation()):
        return own
    try:
        errors, method = fold_errors(problem, [problem.options], folds, seed)
    except InputError as error:
        reason = "There is no cross-validated error, because a fit without some rows fails."
        return CrossValidation(np.nan, "none", Remark(f"{reason} {error}"))
    design = problem.design
    rows = design.rows[errors.unscored] if errors.unscored.any() else np.zeros(0, dtype=np.intp)
    numbers = tuple(numbers_of(design.table, rows).tolist())
    note = _unscored_note(numbers, design.table.row_word) if numbers else None
    return CrossValidation(problem.family.error(float(errors.means[0])), method, note, numbers)


def _unscored_note(numbers: tuple[int, ...], row_word: str) -> Note:
    return Remark(
        f"The cross-validated error leaves out {count(len(numbers), 'row')} that cannot be "
        "predicted from the other folds, as when a class or level has only one row: "
        f"{rows_named(numbers, row_word, 8)}."
    )

"""The cross-validated error: which folds a model gets, and the quickest route to their errors."""

from dataclasses import dataclass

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
)
from linreg_gui.models.problem import Problem
from linreg_gui.models.statistic import CrossValidation
from linreg_gui.optim.objective import Capability

LEAVE_ONE_OUT = "leave-one-out"
MAX_RIDGE_ROWS = 50_000
"""From this many rows ridge gets ten folds, whose Gram matrices serve every λ."""


@dataclass(frozen=True)
class UnscoredRows(Note):
    numbers: tuple[int, ...]
    word: str  # “row” or “line”

    def __str__(self) -> str:
        return (
            f"The cross-validated error leaves out {count(len(self.numbers), 'row')} that "
            "cannot be predicted from the other folds, as when a class or level has only one row: "
            f"{rows_named(self.numbers, self.word, 8)}."
        )


def prefers_leave_one_out(problem: Problem) -> bool:
    """Whether leave-one-out is the default: one unpenalised output, or a small linear ridge."""
    objective = problem.objective
    if not problem.options.penalties:
        return problem.outputs == 1
    ridge = objective.quadratic and Capability.SMOOTH in objective.offers
    return ridge and len(problem.design) < MAX_RIDGE_ROWS


def fold_errors(
    problem: Problem, candidates: Candidates, folds: int | None, seed: int
) -> tuple[FoldErrors, str]:
    """The errors of the model under each candidate's penalties, and the name of the method.

    The candidates have the same kinds of penalty as `problem`. Without `folds`, the method is
    leave-one-out where that is quick, and otherwise 10-fold. Raises as `refit_errors` does.
    """
    # The shortcuts keep the terms as they are, but each fold must learn its own means and knots.
    fixed_terms = not problem.design.basis.learns(penalised=bool(problem.options.penalties))
    if folds is None and fixed_terms and prefers_leave_one_out(problem):
        for by_rows in LEAVE_ONE_OUT_SHORTCUTS:
            if errors := by_rows(problem, candidates):
                return errors, LEAVE_ONE_OUT
    size = min(folds or DEFAULT_FOLDS, max(len(problem.design), int(problem.observations)))
    for shortcut in K_FOLD_SHORTCUTS if fixed_terms else ():
        if errors := shortcut(problem, candidates, size, seed):
            break
    else:
        weights = fold_weights(problem.design, problem.counts, size, seed)
        errors = refit_errors(problem, candidates, weights, size)
    return errors, f"{size}-fold"


@cache_last
@np.errstate(all="ignore")
def cross_validation(problem: Problem, folds: int | None, seed: int) -> CrossValidation:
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
    note = UnscoredRows(numbers, design.table.row_word) if numbers else None
    return CrossValidation(problem.family.error(float(errors.means[0])), method, note, numbers)

"""The error of a model on rows that were left out of its fit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.notes import Remark
from linreg_gui.design.folds import DEFAULT_FOLDS
from linreg_gui.design.matrix import Design
from linreg_gui.inference.gram_fits import GramFits, options_for_share
from linreg_gui.inference.influence import deletion
from linreg_gui.inference.notes import DecisiveRows
from linreg_gui.models.problem import Problem
from linreg_gui.models.statistic import CrossValidation
from linreg_gui.optim.objective import Capability

LEAVE_ONE_OUT_CELLS = 2_000_000
"""Past this many rows × terms, the pass that leaves out each row would cost as much as the fit."""


def folds_for(problem: Problem, asked: int | None) -> int | None:
    """How many folds to use; `None` to leave out one row at a time."""
    design, terms = problem.design, problem.terms
    most = max(len(design), int(problem.observations))
    if asked is not None:
        return min(asked, most)
    by_rows = Capability.SMOOTH in problem.objective.offers and problem.outputs == 1
    large = (
        problem.counts is None
        and design.dealt_in_runs
        and len(design) * design.width > LEAVE_ONE_OUT_CELLS
    )
    # Cross-products would lose what the slower factorisation of such terms has kept.
    delicate = problem.objective.quadratic and terms and not terms.has_modest_condition
    return None if by_rows and (delicate or not large) else min(DEFAULT_FOLDS, most)


def from_grams(problem: Problem) -> bool:
    """Whether each fold's cross-products are enough to refit the model."""
    terms = problem.terms
    if terms is not problem or terms is None or not problem.objective.quadratic:
        return False
    return terms.has_modest_condition or bool(problem.options.penalties)


@cache_last
@np.errstate(all="ignore")
def cross_validation(problem: Problem, folds: int | None, seed: int) -> CrossValidation:
    """Without `folds`, in the way that suits the model and the size of the data."""
    if problem.no_optimum:
        return CrossValidation(np.nan, "none")
    if folds is None and (own := problem.own_cross_validation()):
        return own
    count = folds_for(problem, folds)
    if count is None:
        return _leave_one_out(problem)
    if not from_grams(problem):
        return _by_refitting(problem, count, seed)
    # The default folds' cross-products come with the fit's own, so the seed waits to be needed.
    seed = seed if folds or problem.options.penalties else 0
    assert problem.terms is not None
    error = GramFits(problem.terms).fold_errors([problem.options], count, seed)[0]
    return CrossValidation(float(error), f"{count}-fold")


def _leave_one_out(problem: Problem) -> CrossValidation:
    """By one Newton step from the optimum without each observation: exact for a quadratic."""
    design, family, rows = problem.design, problem.family, deletion(problem)
    method = "leave-one-out" if problem.objective.quadratic else "approximate leave-one-out"
    if (decisive := np.isnan(rows.shift)).any():
        consequence = "there is no cross-validated error"
        return CrossValidation(np.nan, method, DecisiveRows.among(design, decisive, consequence))
    errors = family.row_errors(rows.h + rows.shift, design.y)
    return CrossValidation(family.error(float(np.average(errors, weights=design.weights))), method)


def _splits(problem: Problem, count: int, seed: int) -> Iterator[tuple[Design, Design, float]]:
    """For each fold: the other rows, its own, and its share of the weight.

    A row that stands for several observations deals them out, as if each had its own row.
    """
    design, counts = problem.design, problem.counts
    weights = np.broadcast_to(design.weights_at(slice(None)), len(design))
    folds, random = design.folds(count, seed), np.random.default_rng(seed)
    # The first observation of a row goes to the row's fold, and the others to any.
    others = np.zeros(len(design)) if counts is None else np.ceil(np.minimum(counts, 1e15)) - 1
    each = weights if counts is None else weights / np.maximum(counts, 1)
    first, undealt = weights - others * each, others.astype(np.int64)

    def with_weights(part: Floats) -> Design:
        rows = np.flatnonzero(part > 1e-12 * weights)
        subset = design.subset_design(rows)
        return subset if counts is None else replace(subset, weights=part[rows])

    for fold in range(count):
        dealt = undealt if counts is None else random.binomial(undealt, 1 / (count - fold))
        own, undealt = first * (folds == fold) + dealt * each, undealt - dealt
        if own.any():
            yield with_weights(weights - own), with_weights(own), float(own.sum() / weights.sum())


def _by_refitting(problem: Problem, count: int, seed: int) -> CrossValidation:
    failed, mean = CrossValidation(np.nan, f"{count}-fold"), 0.0
    for fold, (rest, left_out, share) in enumerate(_splits(problem, count, seed)):
        with progress.stage(fold, count):
            try:
                if not np.isfinite(problem.family.constant_fit(rest)).all():
                    raise InputError("some value of the target is too rare.")
                refitted = problem.refit(rest, options_for_share(problem.options, 1 - share))
                if refitted.no_optimum:
                    raise InputError("no finite estimate exists.")
            except InputError as error:
                cause = f"There is no cross-validated error. Without fold {fold + 1}, {error}"
                return failed._replace(cause=Remark(cause))
            mean += share * refitted.error_on(left_out, refitted.best_scaled)
    return failed._replace(error=problem.family.error(mean))

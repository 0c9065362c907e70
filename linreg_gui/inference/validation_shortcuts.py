"""Quicker routes to the errors that refitting gives. Each returns `None` where it does not hold.

A shortcut is either exact, or checks that it agrees with refitting to about three digits.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from linreg_gui.core import passes, progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.design.folds import assign_folds, fold_grams, fold_weights
from linreg_gui.inference.gram_fits import GramFits, penalties_of, training_scales
from linreg_gui.inference.influence import deletion
from linreg_gui.inference.matrix_fits import MatrixFits
from linreg_gui.inference.refitting import Candidates, FoldErrors, options_for_share, refit_errors
from linreg_gui.inference.ridge_deletion import RidgeDeletion
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.glm import GlmProblem
from linreg_gui.models.terms_problem import TermsProblem

TOLERANCE = 5e-4
"""The relative difference from refitting that a shortcut may have."""

MAX_REFITS = 100
"""Leave-one-out refits every row up to this many, and at most this many rows of larger data."""

MIN_ONE_STEP_ROWS = 20_000

MIN_COSTLY_WORK = 1e9
MAX_VARIANCE_CHANGE = 0.1
"""Ridge is checked only at its best λ if rows² × max(rows, terms) exceeds `MIN_COSTLY_WORK`, and
no row changes a term's variance by `MAX_VARIANCE_CHANGE` of itself."""

MAX_ROW_SHARE = 0.02
"""Ridge refits a row if its share of the error, times its `relative_errors`, is more than this."""


def candidate_fits(problem: FittedModel, candidates: Candidates) -> Iterator[FittedModel]:
    """Yield the fit under each candidate's penalties, each refitted from the one before."""
    fit = problem
    for index, options in enumerate(candidates):
        with progress.stage(index, len(candidates)):
            if options != fit.options:
                fit = fit.refit(problem.design, options)
        yield fit


# K-fold


def by_gram_matrices(
    problem: TermsProblem, candidates: Candidates, count: int, seed: int
) -> FoldErrors | None:
    """Exact K-fold errors of least squares, from each fold's Gram matrix."""
    fits = GramFits.of(problem)
    return fits.fold_errors(candidates, fold_grams(problem.design, count, seed)) if fits else None


def by_newton_steps(
    problem: TermsProblem, candidates: Candidates, count: int, seed: int
) -> FoldErrors | None:
    """K-fold errors of large data, with one Newton step from the optimum in place of each refit.

    If a step moves no prediction by ½, it gets the optimism (the cross-validated error less the
    training error) right to within a quarter. So the optimism must be under 4 × `TOLERANCE`.
    """
    design = problem.design
    few = len(design) < MIN_ONE_STEP_ROWS or problem.counts is not None
    if few or problem.factor.wide or not isinstance(problem, GlmProblem):
        return None
    folds = assign_folds(design, count, seed)
    members = [np.flatnonzero(folds == fold) for fold in range(count)]
    weights = np.bincount(folds, design.weights, count).astype(float)
    scales = [np.zeros(0)] * count
    if problem.options.penalties:
        scales = [
            training_scales(problem, design.gram - gram) for gram in fold_grams(design, count, seed)
        ]
    # Ridge weighs more on fewer rows, so the fit to all rows starts with a λ that much larger.
    starts = [
        each.with_penalty("ridge", each.penalties.get("ridge", 0) * count / (count - 1))
        for each in candidates
    ]
    totals = np.zeros((len(candidates), 2, count))  # before the step, and after it
    for sums, options, fit in zip(totals, candidates, candidate_fits(problem, starts), strict=True):
        assert isinstance(fit, GlmProblem)
        for fold, rows in enumerate(members):
            training = options_for_share(options, 1 - weights[fold] / weights.sum())
            h = fit.step_without(rows, penalties_of(training, scales[fold]))
            if h is None or (np.ptp(h, axis=0).max() > 0.5 and not fit.family.link.is_identity):
                return None
            y, own = design.y[rows], design.weights_at(rows)
            sums[:, fold] = [(own * fit.family.row_errors(each, y)).sum() for each in h]
        fitted, validated = sums.sum(axis=1)
        if not abs(validated - fitted) < 4 * TOLERANCE * validated:
            return None
    return FoldErrors(totals[:, 1], weights, np.zeros(len(design), dtype=bool))


def by_warm_starts(
    problem: TermsProblem, candidates: Candidates, count: int, seed: int
) -> FoldErrors | None:
    """K-fold errors of a penalised model, from one path of fits to each fold's design matrix."""
    if not (fits := MatrixFits.of(problem)):
        return None
    return fits.fold_errors(
        candidates, fold_weights(problem.design, problem.counts, count, seed), count
    )


K_FOLD_SHORTCUTS = (by_gram_matrices, by_newton_steps, by_warm_starts)


# Leave-one-out


def by_gcv(problem: TermsProblem, candidates: Candidates) -> FoldErrors | None:
    """The leave-one-out error of large least squares, by generalised cross-validation (GCV).

    GCV gives every row the mean leverage, so it needs no pass over the rows. As the check, leaving
    out each of the parts in which the Gram matrix was summed must give the same error.
    """
    design, fits = problem.design, GramFits.of(problem)
    if problem.options.penalties or not fits or len(design.partial_grams) == 1:
        return None
    by_parts = fits.fold_errors(candidates, design.partial_grams, max_share=0.5)
    total = problem.best_deviance / (1 - problem.size / len(design)) ** 2
    if by_parts is None or not abs(by_parts.totals.sum() - total) < TOLERANCE * total:
        return None
    return FoldErrors(np.array([[total]]), by_parts.weights.sum(keepdims=True), by_parts.unscored)


@np.errstate(all="ignore")
def by_ridge_spectrum(problem: TermsProblem, candidates: Candidates) -> FoldErrors | None:
    """Leave-one-out errors of least-squares ridge, at every λ from one decomposition.

    A refit standardises on its own rows. If that matters, the errors are corrected for it, and
    the most influential rows are refitted until the correction is seen to be enough.
    """
    design, weights = problem.design, np.array(problem.design.all_weights)
    ridge = problem.has_quadratic_loss and [*problem.options.penalties] == ["ridge"]
    if not (ridge and (fits := MatrixFits.of(problem))):
        return None
    ridge_rows = RidgeDeletion(problem, np.array([each.penalties["ridge"] for each in candidates]))
    residuals = ridge_rows.residuals
    errors = FoldErrors(residuals**2, weights, np.zeros(len(design), dtype=bool))
    if problem.options.ridge_scale == "raw":
        return errors if np.isfinite(residuals).all() else None
    costly = len(design) ** 2 * max(len(design), problem.size) > MIN_COSTLY_WORK
    if costly and ridge_rows.relative_errors.max() < MAX_VARIANCE_CHANGE:
        best = int(errors.means.argmin())
        changes = (residuals[best] + ridge_rows.correction(best)) ** 2 - errors.totals[best]
        neglected = abs(changes.sum()) + np.abs(changes) @ ridge_rows.relative_errors
        if neglected < 2 * TOLERANCE * errors.totals[best].sum():  # the error is the sum's root
            return errors

    def refit(rows: Ints, finite: bool) -> Floats:
        folds = (weights * (np.arange(len(design)) == row) for row in rows)
        found = fits.fold_errors(candidates, folds, len(rows))
        return found.totals if found else np.full((len(candidates), len(rows)), np.nan)

    totals = errors.totals if _is_small(problem) else (residuals + ridge_rows.corrections()) ** 2
    estimates = _ridge_error_estimates(totals, errors.totals, ridge_rows.relative_errors)
    agrees = _refit_influential_rows(problem, refit, totals, estimates, error_share=1.0)
    return errors._replace(totals=totals) if agrees and np.isfinite(totals).all() else None


def _ridge_error_estimates(corrected: Floats, plain: Floats, relative_errors: Floats) -> Floats:
    """(rows,): the error that each row's correction may leave, as a share of the whole error.

    It is infinite for a row that must be refitted, because the estimate cannot be trusted.
    """
    sums = np.nansum(corrected, axis=1, keepdims=True)
    estimates = (np.abs(corrected - plain) / sums).max(axis=0) * relative_errors
    # Where the expansion fails the estimate is far too large, and would hide other rows' errors.
    diverges = (relative_errors > 1) & (estimates > TOLERANCE)
    # A correction can be near 0 by chance, so it is no guide for a row that matters this much.
    dominates = (corrected / sums).max(axis=0) * np.minimum(relative_errors, 1) > MAX_ROW_SHARE
    return np.where(diverges | dominates | np.isnan(estimates), np.inf, estimates)


@np.errstate(all="ignore")
def by_leverages(problem: FittedModel, candidates: Candidates) -> FoldErrors | None:
    """Leave-one-out errors by one Newton step for each row, which is exact for least squares.

    For other models, the most influential rows are refitted until the step is seen to be enough.
    """
    design, options = problem.design, problem.options
    if options.penalties and options.ridge_scale != "raw":
        return None  # each refit has its own standard deviations
    weights = design.all_weights
    totals, unscored = np.empty((len(candidates), len(design))), np.zeros(len(design), dtype=bool)
    for row_totals, fit in zip(totals, candidate_fits(problem, candidates), strict=True):
        optimism, error_share = _one_step_errors(fit, row_totals)
        if not fit.has_quadratic_loss:
            refit = partial(_refitted_totals, fit)
            optimism /= row_totals.sum(where=np.isfinite(optimism)) or 1
            if not _refit_influential_rows(fit, refit, row_totals[None], optimism, error_share):
                return None
        unscored |= np.isnan(row_totals)
    totals[:, unscored] = 0
    return FoldErrors(totals, weights * ~unscored if unscored.any() else weights, unscored)


def _one_step_errors(problem: FittedModel, totals: Floats) -> tuple[Floats, float]:
    """Fill `totals` with each row's weighted error after one Newton step without it.

    Returns the `optimism` and the initial `error_share` that `_refit_influential_rows` takes.
    """
    design, family, optimism = problem.design, problem.family, np.zeros(len(totals))
    h = problem.leverages()[0]

    def fill(rows: slice) -> float:
        step, y, weights = deletion(problem, rows), design.y[rows], design.weights_at(rows)
        totals[rows] = weights * family.row_errors(h[rows] + step.shift, y)
        if problem.has_quadratic_loss:
            return 0.0
        change = np.abs(totals[rows] - weights * family.row_errors(h[rows], y))
        # A row that shifts its own log odds or log mean by ½ may be all that keeps the fit finite.
        shifts = np.full(len(y), 0.25) if family.link.is_identity else np.abs(step.shift)
        safe = np.maximum(step.leverage, shifts) < 0.5
        optimism[rows] = np.where(safe, change, np.inf)
        if family.gaussian:  # a row of leverage 1 is not estimable from the others
            optimism[rows][np.isnan(step.shift)] = np.nan
        return float(shifts.max(where=safe, initial=0))

    return optimism, min(1.0, 4 * max(passes.over_blocks(fill, len(design), 12)))


def _is_small(problem: FittedModel) -> bool:
    """Whether leave-one-out simply refits every row."""
    rows = len(problem.design)
    return rows <= MAX_REFITS and rows * problem.size <= MAX_REFITS**2


def _refit_influential_rows(
    problem: FittedModel,
    refit: Callable[[Ints, bool], Floats],
    totals: Floats,
    optimism: Floats,
    error_share: float,
) -> bool:
    """Replace (candidates, rows) `totals` by `refit`, in place. False if too many rows need that.

    Rows are taken by falling `optimism`, which is a share of the whole error: always if it is
    infinite, and never if it is NaN. `error_share` is the error of `totals` as a share of the
    optimism. Each batch measures it again. `refit` is called as `_refitted_totals` is.
    """
    design, sums = problem.design, totals.sum(axis=1, keepdims=True, where=np.isfinite(optimism))
    budget = int(np.clip(2_000_000 // (len(design) * problem.size), 12, MAX_REFITS))
    if len(design) <= MAX_REFITS:
        budget = MAX_REFITS
    if _is_small(problem):
        optimism = optimism + np.inf
    if error_share * optimism.sum(where=~np.isnan(optimism)) <= TOLERANCE:
        return True
    order = np.argsort(-optimism)[: np.count_nonzero(~np.isnan(optimism))]
    remaining = np.append(optimism[order][::-1].cumsum()[::-1], 0)  # after so many refits
    if (done := int(np.isinf(optimism).sum())) > budget:
        return False
    totals[:, order[:done]] = refit(order[:done], False)
    while error_share * remaining[done] > TOLERANCE:
        if done >= budget:
            return False
        batch = order[done : done + 6]
        exact = refit(batch, True)
        differences = np.nansum(np.abs(exact - totals[:, batch]) / sums, axis=1)
        error_share = float(differences.max() / optimism[batch].sum())
        totals[:, batch], done = exact, done + len(batch)
        if error_share * remaining[min(budget, len(order))] > 4 * TOLERANCE:
            return False  # the budget would not be enough
    return True


def _refitted_totals(problem: FittedModel, rows: Ints, finite: bool) -> Floats:
    """Each row's weighted error when one of its observations is left out; NaN if it has none.

    `finite` says that each fit is known to have a unique, finite optimum.
    """
    design = problem.design
    weights = design.all_weights
    single = weights if problem.counts is None else weights / np.maximum(problem.counts, 1)
    if finite and isinstance(problem, GlmProblem):
        h = problem.predictors_without(rows, single[rows])
        if h is not None:
            return problem.family.row_errors(h, design.y[rows]) * weights[rows]
    folds = (single * (np.arange(len(design)) == row) for row in rows)
    errors = refit_errors(problem, [problem.options], folds, len(rows))
    return errors.totals[0] / errors.weights * weights[rows]


LEAVE_ONE_OUT_SHORTCUTS = (by_gcv, by_ridge_spectrum, by_leverages)

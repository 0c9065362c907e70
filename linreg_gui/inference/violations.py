"""Violated assumptions that are large enough to change a conclusion, each with its fixes.

On large data every test rejects, so a violation needs both a small p-value and a large effect.
"""

from dataclasses import dataclass

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import format_number, listing, rows_named
from linreg_gui.core.sampling import sample_rows
from linreg_gui.design.editing import set_spline, set_transform
from linreg_gui.design.matrix import Design
from linreg_gui.design.rows import numbers_of
from linreg_gui.inference import residual_tests
from linreg_gui.inference.checks import Square, check_obstacle, curvature, squares
from linreg_gui.inference.covariance import Covariance
from linreg_gui.inference.influence import deletion
from linreg_gui.inference.notes import Caution
from linreg_gui.inference.residual_tests import Check, working
from linreg_gui.inference.sandwich import HC3, Clustered, NeweyWest
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.terms_problem import TermsProblem

SIGNIFICANT = 0.01
QUARTER = 0.25
MAX_DURBIN_WATSON = 1.7  # above this, autocorrelation cannot add a quarter to the errors
MIN_CLUSTERS = 10
MAX_EXCLUDED = 20  # rows of leverage 1 that a fix may leave out
MIN_SHARE, MAX_SQUARES, SPLINE_TERMS = 0.1, 5, 3
MAX_ROWS, MAX_TERMS, MAX_WORK = 20_000, 100, 5e8  # for `quick_violations`; work is rows × terms²
HUBER_LIMIT, MAD_OF_NORMAL = 1.345, 0.6745


@dataclass(frozen=True, kw_only=True)
class Violation(Caution):
    checks: tuple[Check, ...]  # the tests that show it


def _error_ratio(inference: Inference, other: Covariance) -> float:
    """The ratio of `other`'s errors to the current ones: the maximum if over 1.25, else minimum."""
    ratios = Inference(other).coefficients.std_error / inference.coefficients.std_error
    slopes = ratios[int(inference.problem.has_intercept) :]
    slopes = slopes[slopes > 1e-6]  # a level with one row has a robust error of 0
    if not len(slopes):
        return 1.0
    return float(slopes.max() if slopes.max() > 1 + QUARTER else slopes.min())


def _other_models(problem: FittedModel, *, huber: bool = False) -> list[Fix]:
    """Offer log(y), and Huber's loss if asked. Neither applies to a curve."""
    if not isinstance(problem, TermsProblem):
        return []
    robust = [Fix("Fit a Huber model", {"model": "huber"})] if huber else []
    return [*robust, *_log_fix(problem)]


def _log_fix(problem: FittedModel) -> list[Fix]:
    """Offer log(y) for a positive target whose large residuals are at its large fitted values."""
    design, fit = problem.design, working(problem)
    formula = design.formula
    if formula.target or design.table[formula.y].kind != "number":
        return []
    mean = fit.h.mean()
    parts = design.over_blocks(lambda rows: ((fit.h[rows] - mean) * fit.residuals[rows] ** 2).sum())
    if design.y.min() <= 0 or sum(parts) <= 0:
        return []
    text = set_transform(design.table, formula, formula.y, "log")["formula"]
    return [Fix("Model log(y)", {"formula": text})]


def _first_and_all_rows(design: Design) -> tuple[slice | Ints, slice | Ints]:
    """Indices of the first few fitted rows, which rule out most columns, and of them all."""
    if design.subset is None:
        return slice(64), slice(None)
    return design.subset[:64], design.subset


def ordering_column(design: Design) -> str | None:
    """Find a numeric predictor or a date that the rows are sorted by, with few ties."""
    table = design.table
    dates = [column.name for column in table.columns if column.kind == "date"]
    for name in dict.fromkeys((*dates, *design.values)):
        if name in design.categories or table[name].kind == "text":
            continue
        for rows in _first_and_all_rows(design):
            steps = np.diff(table[name].values[rows])
            if not ((steps >= 0).all() or (steps <= 0).all()):
                break
        else:
            if 2 * np.count_nonzero(steps) > len(steps):
                return name
    return None


def _count_clusters(values: Floats) -> int:
    """Count the runs of equal values, or return 0 if they cannot be clusters.

    No value may be missing or return in a later run, and runs must average two rows or more.
    """
    labels = values[np.r_[True, values[1:] != values[:-1]]]
    if 2 * len(labels) > len(values) + 1 or not np.isfinite(labels).all():
        return 0
    return len(labels) if len(np.unique(labels)) == len(labels) else 0


def cluster_column(design: Design) -> str | None:
    """Find a column outside the model whose equal values are in adjacent rows, such as an ID.

    Of several, it is the one with the fewest clusters, as those contain the others.
    """
    used = {*design.values, *design.formula.target_columns}
    first, rows = _first_and_all_rows(design)
    counts = {
        column.name: _count_clusters(column.values[rows])
        for column in design.table.columns
        if column.name not in used and _count_clusters(column.values[first])
    }
    enough = (name for name in counts if counts[name] >= MIN_CLUSTERS)
    return min(enough, key=lambda name: counts[name], default=None)


def _dependent_rows(inference: Inference) -> Violation | None:
    """Explain similar residuals in adjacent rows by a series, or else by clusters."""
    problem = inference.problem
    if not inference.covariance.independent_rows:
        return None
    series = ordering_column(problem.design)
    name = series or cluster_column(problem.design)
    if not name or residual_tests.durbin_watson_statistic(problem) > MAX_DURBIN_WATSON:
        return None
    return _autocorrelation(inference, name) if series else _clustering(inference, name)


def _clustering(inference: Inference, name: str) -> Violation | None:
    """Report clusters of this column, if clustered standard errors are clearly larger."""
    check = residual_tests.durbin_watson(inference.problem)
    try:
        ratio = _error_ratio(inference, Clustered(inference.problem, name))
    except InputError:  # there are too many clusters × coefficients
        return None
    if not (check.p_value < SIGNIFICANT and ratio > 1 + QUARTER):
        return None
    return Violation(
        f"Rows with the same “{name}” have similar residuals, so the standard errors and p-values "
        f"are too small. Clustered errors are up to {format_number(ratio, 2)} times as large.",
        (Fix(f"Cluster by {name}", {"cluster": name}),),
        checks=(check,),
    )


def _autocorrelation(inference: Inference, name: str) -> Violation | None:
    """Report autocorrelation along this column, if it is significant and large."""
    problem = inference.problem
    check = residual_tests.durbin_watson(problem)
    ratio = _error_ratio(inference, NeweyWest(problem, "auto"))
    # With its few automatic lags, Newey–West understates a strong autocorrelation.
    if not (check.p_value < SIGNIFICANT and (ratio > 1 + QUARTER or check.statistic < 1)):
        return None
    size = f" Newey–West errors are up to {ratio:.2g} times as large." * (ratio > 1 + QUARTER)
    linear = (each for each in squares(problem) if each.predictor.variable.columns == (name,))
    splines = [fix for square in linear for fix in _spline_fix(problem.design, square)][:1]
    size += " A curve that the model misses has the same symptom." * bool(splines)
    return Violation(
        f"The residuals are autocorrelated along “{name}” (Durbin–Watson {check.statistic:.2f}), "
        f"so {inference.autocorrelation_means}.{size}",
        (Fix("Use Newey–West errors", {"newey_west": "auto"}), *splines),
        checks=(check,),
    )


def _robust_fix(robust: HC3) -> tuple[str, list[Fix]]:
    """Offer robust errors, with a sentence that says what they need first, if anything."""
    if not robust.obstacle:
        return "", [Fix("Use robust errors", {"robust": True})]
    design = robust.problem.design
    rows = design.rows[np.isnan(deletion(robust.problem).residual_share)]
    if not 0 < len(rows) <= MAX_EXCLUDED:
        return f" {robust.obstacle}", []
    numbers, word = numbers_of(design.table, rows).tolist(), design.table.row_word
    changes = {"exclude": tuple(sorted((*design.formula.exclude, *numbers))), "robust": True}
    return (
        f" To use them, exclude {rows_named(numbers, word, 3)}, which the fit must pass through "
        "(leverage 1).",
        [Fix("Exclude and use robust errors", changes)],
    )


def _heteroscedasticity(inference: Inference) -> Violation | None:
    """Report unequal variances, if robust standard errors differ by a quarter or more."""
    problem = inference.problem
    check = None if inference.covariance.label else residual_tests.breusch_pagan(problem)
    if not (check and check.p_value < SIGNIFICANT):
        return None
    robust = HC3(problem)
    # Where HC3 does not exist, HC1 gives the size. It is Newey–West without lags.
    ratio = _error_ratio(inference, NeweyWest(problem, 0) if robust.obstacle else robust)
    if 1 - QUARTER < ratio < 1 + QUARTER:
        return None
    advice, fixes = _robust_fix(robust)
    return Violation(
        "The variance of the residuals is not constant (heteroscedasticity), so the standard "
        f"errors are unreliable. Robust errors are {'up' if ratio > 1 else 'down'} to "
        f"{format_number(ratio, 2)} times as large.{advice}",
        (*fixes, *_other_models(problem)),
        checks=(check,),
    )


def _heavy_tails(inference: Inference) -> Violation | None:
    """Report non-normal residuals, if least squares has clearly larger errors than Huber's fit."""
    problem = inference.problem
    check = residual_tests.shapiro_wilk(problem)
    if not (check and check.p_value < SIGNIFICANT):
        return None
    sizes = np.abs(working(problem).residuals - np.median(working(problem).residuals))
    limit = HUBER_LIMIT * np.median(sizes) / MAD_OF_NORMAL
    huber = np.mean(np.minimum(sizes, limit) ** 2) ** 0.5 / np.mean(sizes <= limit)
    if not working(problem).residuals.std() > (1 + QUARTER) * huber > 0:
        return None
    classical = not inference.covariance.label  # Huber has only its own errors
    return Violation(
        f"The residuals are not normal (Shapiro–Wilk W = {check.statistic:.2f}). A few large ones "
        "have much influence on the fit, and prediction intervals are unreliable.",
        tuple(_other_models(problem, huber=classical)),
        checks=(check,),
    )


def _spline_fix(design: Design, square: Square) -> list[Fix]:
    """Offer a spline in the square's predictor, if that reads a single column."""
    column, *others = square.predictor.variable.columns
    if others or column not in design.table.by_name:
        return []
    terms = min(SPLINE_TERMS, len(np.unique(design.values[column])) - 1)
    text = set_spline(design.table, design.formula, column, terms)["formula"]
    return [Fix(f"Use a spline in {column}", {"formula": text})]


def _curve_fix(problem: FittedModel) -> list[Fix]:
    """Offer the Curve model for least squares on one numeric column, with y as it is."""
    formula, table = problem.design.formula, problem.design.table
    if not problem.family.gaussian or formula.target:
        return []
    x = formula.source_columns(table, formula.x)
    if [table[name].kind for name in x] != ["number"]:
        return []
    return [Fix("Fit a curve", {"model": "curve", "formula": None, "y": formula.y, "x": x})]


def _nonlinearity(inference: Inference) -> Violation | None:
    """Report curvature, if a significant square explains a tenth of the residual variation."""
    problem, found = inference.problem, list[tuple[Square, Check]]()
    every = sorted(squares(problem), key=lambda square: -square.share)
    for square in every[:MAX_SQUARES]:
        check = curvature(inference, square) if square.share > MIN_SHARE / 2 else None
        if check and check.p_value < SIGNIFICANT / len(every):
            if not problem.family.gaussian:  # the score's share is then only an approximation
                square = square._replace(
                    share=check.statistic / (check.statistic + problem.residual_df)
                )
            found += [(square, check)] * (square.share > MIN_SHARE)
    if not found:
        return None
    square, names = found[0][0], listing((f"“{check.term}”" for _, check in found), len(found))
    return Violation(
        f"The relationship with {names} is curved. A squared term would explain "
        f"{'up to ' * (len(found) > 1)}{square.share:.0%} of the residual variation.",
        (*_spline_fix(problem.design, square), *_curve_fix(problem)),
        checks=tuple(check for _, check in found),
    )


def _ranked_violations(inference: Inference, *, only_order: bool) -> list[Violation]:
    """List violations, the most serious first. `only_order` checks only for dependent rows."""
    problem = inference.problem
    if check_obstacle(inference):
        return []
    found = [_dependent_rows(inference) if problem.family.gaussian else None]
    if not only_order:
        if problem.family.gaussian:
            found += [_heteroscedasticity(inference), _heavy_tails(inference)]
        # A strong curve causes the other symptoms, so it is fixed first.
        strong = any(square.share > QUARTER for square in squares(problem))
        found.insert(0 if strong else 2, _nonlinearity(inference))
    return [each for each in found if each]


@cache_last
@np.errstate(all="ignore")
def violations(inference: Inference) -> list[Violation]:
    """List the violations that the chosen errors do not allow for, the most serious first."""
    return _ranked_violations(inference, only_order=False)


def _sample_shows_signs(problem: FittedModel) -> bool:
    """Whether a fit to a random sample suggests curvature or unequal variances."""
    design = problem.design
    try:
        sample = problem.refit(design.subset_design(np.asarray(sample_rows(len(design)))))
    except InputError:
        return True
    if sample.no_optimum or any(each.share > MIN_SHARE / 4 for each in squares(sample)):
        return True
    check = residual_tests.breusch_pagan(sample) if problem.family.gaussian else None
    return bool(check and check.p_value < SIGNIFICANT)


@cache_last
@np.errstate(all="ignore")
def quick_violations(inference: Inference) -> list[Violation]:
    """`violations` for the notes of every fit, where they add little to its time.

    On many rows, a sample decides whether to run the tests on all of them.
    """
    problem, rows = inference.problem, len(inference.problem.design)
    if check_obstacle(inference) or (
        problem.size > MAX_TERMS and rows * problem.size**2 > MAX_WORK
    ):
        return []
    if rows <= MAX_ROWS or _sample_shows_signs(problem):
        return violations(inference)
    return _ranked_violations(inference, only_order=True)

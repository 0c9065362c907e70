"""Calibration: the lack-of-fit test, and the limits of detection and quantitation."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import format_number
from linreg_gui.core.notes import Note, Remark
from linreg_gui.core.sampling import sample_of
from linreg_gui.design.matrix import Design
from linreg_gui.design.replicates import Merged, merge_rows
from linreg_gui.design.weights import new_weights, weights_follow_predictors
from linreg_gui.inference.notes import Caution
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.families.links import LOGIT
from linreg_gui.models.predictor import PredictorFunction
from linreg_gui.models.statistic import Statistic
from linreg_gui.models.terms_problem import TermsProblem

MAX_LEVELS = 1000
"""With more distinct x than this, a few equal ones are chance and not replicates."""

DETECTION, QUANTITATION = 3.3, 10.0
"""The limits, in standard deviations of the blank."""

LIMITS_FROM_INTERCEPT = Remark(
    "These weights give no standard deviation for a blank, so the limits of detection and "
    "quantitation use the intercept's standard error for σ."
)
NO_BLANK_OR_INTERCEPT = Remark(
    "There are no detection limits: these weights give no standard deviation for a blank, and the "
    "line has no intercept whose standard error could take its place."
)
NO_BLANK_WEIGHT = Remark(
    "There are no detection limits: no row is a blank, so the weight of a blank is unknown."
)


class LackOfFit(NamedTuple):
    """The result of the lack-of-fit F test."""

    statistic: float
    df: float
    pure_error_df: int
    p_value: float


def invertible_predictor(problem: PredictorFunction) -> str | None:
    """The only predictor, if it is a number and y is a measurement or a probability."""
    design, link = problem.design, problem.family.link
    name, *others = (each for each in design.values if each != design.formula.roles.get("by"))
    plain = not others and name not in design.categories and (link.is_identity or link is LOGIT)
    return name if plain else None


def sole_predictor(problem: PredictorFunction) -> str | None:
    """The only predictor, if it is a number and y is a measurement."""
    alone = len(problem.design.values) == 1 and problem.family.link.is_identity
    return invertible_predictor(problem) if alone else None


def is_straight_line(problem: PredictorFunction) -> bool:
    """Whether the model is y = a + bx, or y = bx, in a plain column x."""
    if not isinstance(problem, TermsProblem) or sole_predictor(problem) is None:
        return False
    slopes = [term for term in problem.design.basis.terms if term.factors]
    return len(slopes) == 1 == slopes[0].degree and bool(slopes[0].powers[0].variable.column)


@cache_last
def _replicate_levels(design: Design) -> Merged | None:
    """The mean y and pure error at each distinct x, if x has replicates."""
    (x,) = design.values.values()
    if len(np.unique(sample_of(x))) > MAX_LEVELS:  # all the rows have at least as many
        return None
    levels = merge_rows(x[None], design.y, design.weights, design.y_centre)
    return levels if levels.counts is not None and len(levels.y) <= MAX_LEVELS else None


@cache_last
def lack_of_fit(inference: Inference) -> LackOfFit | None:
    """The lack-of-fit F test against the pure error. It needs replicates."""
    from scipy import special

    problem, design = inference.problem, inference.problem.design
    name = sole_predictor(problem)
    if name is None or not problem.family.gaussian or inference.no_tests or inference.obstacle:
        return None
    levels = _replicate_levels(design)
    if levels is None or levels.pure_error is None:
        return None
    df, pure_df = len(levels.y) - problem.effective_terms, len(design) - len(levels.y)
    pure_error = float(levels.pure_error.sum())
    if df < 1 or not pure_error > 1e-20 * problem.null_deviance:
        return None
    fitted = problem.predictor_at(problem.best_scaled, {name: levels.x[0]}) - design.y_centre
    statistic = float(levels.weights @ (levels.y - fitted) ** 2) / df / (pure_error / pure_df)
    return LackOfFit(statistic, df, pure_df, float(special.fdtrc(df, pure_df, statistic)))


def _blank_deviation(inference: Inference, name: str) -> float:
    """The residual SD at x = 0, or NaN if the weights do not say what it is."""
    design = inference.problem.design
    weight = float(np.ravel(new_weights(design, {name: np.zeros(1)}))[0])
    if np.isnan(weight) and design.weights is not None:
        blanks = design.weights[design.values[name] == 0]
        weight = 1 / float(np.mean(1 / blanks)) if len(blanks) else np.nan
    return (inference.covariance.dispersion / weight) ** 0.5 if weight < np.inf else np.nan


class DetectionLimits(NamedTuple):
    limits: tuple[float, float] | None  # of detection and of quantitation
    note: Note | None = None  # on an unusual σ, or on why the weights leave no limits


@np.errstate(all="ignore")
def detection_limits(inference: Inference) -> DetectionLimits:
    """The limits of detection and of quantitation, for a straight line that clearly slopes."""
    problem, name = inference.problem, sole_predictor(inference.problem)
    design = problem.design
    if name is None or not is_straight_line(problem) or not problem.family.gaussian:
        return DetectionLimits(None)
    if design.formula.target or design.table[name].kind != "number":
        return DetectionLimits(None)
    if not inference.coefficients.p_value[-1] < 1 - inference.level:
        return DetectionLimits(None)
    deviation, note = _blank_deviation(inference, name), None
    if np.isnan(deviation) and design.weights is not None:
        if len(problem.best_raw) == 1:
            return DetectionLimits(None, NO_BLANK_OR_INTERCEPT)
        if not weights_follow_predictors(design):
            return DetectionLimits(None, NO_BLANK_WEIGHT)
        deviation, note = float(inference.coefficients.std_error[0]), LIMITS_FROM_INTERCEPT
    deviation /= abs(float(problem.best_raw[-1]))
    if not deviation > 0:
        return DetectionLimits(None)
    return DetectionLimits((DETECTION * deviation, QUANTITATION * deviation), note)


def calibration_statistics(inference: Inference) -> list[Statistic]:
    """Lack of fit and detection limits. The limits are labelled only for calibration data."""
    statistics, design = [], inference.problem.design
    if test := lack_of_fit(inference):
        statistics += [
            Statistic("lack_of_fit_f", "Lack of fit, F", test.statistic),
            Statistic("lack_of_fit_df", "", test.df),
            Statistic("pure_error_df", "", test.pure_error_df),
            Statistic("lack_of_fit_p", "Lack-of-fit p", test.p_value),
        ]
    if limits := detection_limits(inference).limits:
        shown = _looks_like_standards(design)
        statistics += [
            Statistic("lod", "Limit of detection" if shown else "", limits[0]),
            Statistic("loq", "Limit of quantitation" if shown else "", limits[1]),
        ]
    return statistics


def _looks_like_standards(design: Design) -> bool:
    """Whether x looks like calibration standards: a few amounts, with a blank or replicates.

    Weights such as 1/x, which rule out a blank, are a sign of standards too.
    """
    (x,) = design.values.values()
    if len(x) > MAX_LEVELS:
        return False
    amounts, counts = np.unique(x, return_counts=True)
    from_zero = 0 <= amounts[0] <= amounts[-1] / 4
    reciprocal = design.weights is not None and weights_follow_predictors(design)
    typical = amounts[0] == 0 or counts.min() > 1 or reciprocal
    return bool(from_zero and len(amounts) <= 20 and typical)


def _has_planned_replicates(design: Design) -> bool:
    """Whether x was replicated by design, and is not merely tied because it was rounded.

    Either each x has about as many rows, or a small experiment repeats some of its few x.
    """
    levels = _replicate_levels(design)
    assert levels is not None and levels.counts is not None
    counts = levels.counts
    balanced = 2 <= np.median(counts) >= counts.max() / 2
    small = len(counts) <= 20 and len(design) <= min(100, 3 * counts[counts > 1].sum())
    return bool(balanced or small)


def calibration_notes(inference: Inference) -> list[Note]:
    """Notes on a significant lack of fit, and on the detection limits."""
    test, design = lack_of_fit(inference), inference.problem.design
    poor = test and test.p_value < 1 - inference.level and _has_planned_replicates(design)
    notes = list[Note]()
    if test and poor and inference.covariance.independent_rows:  # as the test assumes
        text = (
            "The fit misses the means of the replicates by more than their scatter explains "
            f"(lack of fit, p = {format_number(test.p_value, 2)}). Another curve may suit."
        )
        notes.append(Caution(text))
    on_limits = detection_limits(inference).note if design.weights is not None else None
    return [*notes, on_limits] if on_limits and _looks_like_standards(design) else notes

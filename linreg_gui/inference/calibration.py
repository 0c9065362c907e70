"""Calibration: the lack-of-fit test, detection limits, and inverse prediction (x from y)."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import FrozenMapping, cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import format_number, listing
from linreg_gui.core.notes import Note, Remark
from linreg_gui.core.sampling import sample_of
from linreg_gui.design.matrix import Design
from linreg_gui.design.replicates import Merged, merge_rows
from linreg_gui.design.weights import new_weights, weights_follow_predictors
from linreg_gui.inference.prediction import estimate_predictor
from linreg_gui.inference.quantity import Estimate
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.families.links import LOGIT
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.statistic import Statistic
from linreg_gui.models.terms_problem import TermsProblem

MAX_LEVELS = 1000
"""With more distinct x than this, a few equal ones are chance and not replicates."""

DETECTION, QUANTITATION = 3.3, 10.0
"""The limits, in standard deviations of the blank."""

NO_GROUP = FrozenMapping()

OPEN_INTERVAL = Remark(
    "Where an interval for x has no end, the fit is too flat on that side to rule out any x."
)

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


class Inverse(NamedTuple):
    """An inverse prediction. NaN marks what does not exist, such as an unbounded end."""

    y: float  # the mean of the readings
    x: float
    std_error: float
    low: float
    high: float
    extrapolated: bool
    readings: int = 1
    group: str | None = None  # of a curve for each group


class LackOfFit(NamedTuple):
    """The result of the lack-of-fit F test."""

    statistic: float
    df: float
    pure_error_df: int
    p_value: float


@dataclass(frozen=True)
class PoorFit(Note):
    test: LackOfFit

    def __str__(self) -> str:
        return (
            "The fit misses the means of the replicates by more than their scatter explains "
            f"(lack of fit, p = {format_number(self.test.p_value, 2)}). Another curve may suit."
        )


def invertible_predictor(problem: FittedModel) -> str | None:
    """The only predictor, if it is a number and y is a measurement or a probability."""
    design, link = problem.design, problem.family.link
    name, *others = (each for each in design.values if each != design.formula.roles.get("by"))
    plain = not others and name not in design.categories and (link.is_identity or link is LOGIT)
    return name if plain else None


def sole_predictor(problem: FittedModel) -> str | None:
    """The only predictor, if it is a number and y is a measurement."""
    alone = len(problem.design.values) == 1 and problem.family.link.is_identity
    return invertible_predictor(problem) if alone else None


def is_straight_line(problem: FittedModel) -> bool:
    if not isinstance(problem, TermsProblem) or sole_predictor(problem) is None:
        return False
    slopes = [term for term in problem.design.basis.terms if term.factors]
    return len(slopes) == 1 == slopes[0].degree and bool(slopes[0].powers[0].variable.column)


# Standards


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
    independent = inference.covariance.independent_rows  # as the test assumes
    notes: list[Note] = [PoorFit(test)] if test and poor and independent else []
    on_limits = detection_limits(inference).note if design.weights is not None else None
    return [*notes, on_limits] if on_limits and _looks_like_standards(design) else notes


@dataclass(frozen=True)
class UnreachedReadings(Note):
    readings: tuple[float, ...]

    def __str__(self) -> str:
        values = listing(map(format_number, self.readings), len(self.readings))
        return f"The curve never reaches y = {values}, so there is no x for that."


def inverse_notes(inverses: Sequence[Inverse]) -> list[Note]:
    """Notes on readings that the curve never reaches, and on unbounded intervals."""
    unreached = tuple(each.y for each in inverses if np.isnan(each.x) and not each.group)
    notes: list[Note] = [UnreachedReadings(unreached)] if unreached else []
    if any(np.isfinite(each.std_error) and np.isnan(each.low + each.high) for each in inverses):
        notes.append(OPEN_INTERVAL)
    return notes


# x from y


def unknowns(given: Any) -> tuple[tuple[float, ...], ...]:
    """Parse the readings of one unknown or several, such as 90 or [15, "88,91,90", [42, 43]]."""

    def readings(unknown: Any) -> tuple[float, ...]:
        values = np.array(unknown.split(",") if isinstance(unknown, str) else unknown, dtype=float)
        if values.ndim > 1 or not values.size or not (np.abs(values) < 1e140).all():
            raise ValueError(unknown)
        return tuple(values.ravel().tolist())

    if given is None:
        return ()
    several = isinstance(given, Iterable) and not isinstance(given, str)
    try:
        return tuple(map(readings, given if several else [given]))
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"inverse must be finite numbers, not “{given}”.") from None


class _MonotonicBranch(NamedTuple):
    """The interval around the fitted range on which the curve is monotonic."""

    name: str
    x: Floats  # ascending
    y: Floats
    sign: float


def _groups(problem: FittedModel) -> dict[str | None, dict[str, float]]:
    """The value that selects each fitted group, by its label. A single curve needs none."""
    if not (column := problem.design.formula.roles.get("by")):
        return {None: {}}
    category = problem.design.categories[column]
    fitted = problem.estimable({column: category.values})
    levels = compress(zip(category.labels, category.values.tolist(), strict=True), fitted)
    return {label: {column: value} for label, value in levels}


def _points(name: str, x: Floats, held: Mapping[str, float]) -> dict[str, Floats]:
    """The columns' values at these x, in the group that `held` selects."""
    return {name: x} | {column: np.full_like(x, value) for column, value in held.items()}


def _fitted_range(design: Design, name: str, held: Mapping[str, float]) -> tuple[float, float]:
    """The range of x in the fitted rows of one group, or of all."""
    for column, value in held.items():
        x = design.values[name][design.values[column] == value]
        return float(x.min()), float(x.max())
    return design.ranges[name]


@np.errstate(all="ignore")
def _monotonic_branch(
    problem: FittedModel, scaled: Floats, held: Mapping[str, float]
) -> _MonotonicBranch | None:
    """Find where the curve is monotonic. `None` unless that covers the whole fitted range."""
    name = invertible_predictor(problem)
    if name is None:
        return None
    low, high = _fitted_range(problem.design, name, held)
    inside = np.linspace(low, high, 401)
    if low > 0:  # doses are often spread on a log scale
        inside = np.concatenate((inside, np.geomspace(low, high, 101).clip(low, high)))
    beyond = (high - low) * np.geomspace(1e-3, 1e9, 241)
    towards_zero = np.outer((low, high), np.append(np.geomspace(1e-15, 1, 76), 0)).ravel()
    x = np.unique(np.concatenate((inside, low - beyond, high + beyond, towards_zero)))
    y = problem.predictor_at(scaled, _points(name, x, held))
    first, last = np.searchsorted(x, (low, high))
    sign = float(np.sign(y[last] - y[first]))
    noise = 1e-13 * (np.abs(y[1:]) + abs(y[last] - y[first]))
    breaks = np.flatnonzero(~(sign * np.diff(y) >= -noise) | ~np.isfinite(y[1:] + y[:-1]))
    if not abs(sign) > 0 or ((first <= breaks) & (breaks < last)).any():
        return None
    stretch = slice(
        breaks[breaks < first].max(initial=-1) + 1,
        breaks[breaks >= last].min(initial=len(x) - 1) + 1,
    )
    return _MonotonicBranch(name, x[stretch], y[stretch], sign)


@cache_last
def can_invert(problem: FittedModel) -> bool:
    """Whether the best fit gives one x for each y."""
    return any(
        _monotonic_branch(problem, problem.best_scaled, held) for held in _groups(problem).values()
    )


def has_inverse_interval(problem: FittedModel) -> bool:
    return problem.family.gaussian or problem.family.link is LOGIT


def _first_crossing(function: Callable[[Floats], Floats], x: Floats) -> float:
    """Find the first root at which a function rises to 0 along these x; NaN if there is none."""
    for _ in range(9):  # each pass narrows the bracket a hundredfold
        reached = np.flatnonzero(function(x) >= 0)
        if not len(reached):
            return np.nan
        if not reached[0]:
            return float(x[0])
        x = np.linspace(x[reached[0] - 1], x[reached[0]], 101)
    return float(x[-1])


def invert_by_group(
    problem: FittedModel,
    scaled: Floats,
    inference: Inference | None,
    readings: float | Sequence[float],
) -> list[Inverse]:
    """`invert` on the curve of each fitted group, or on the only one."""
    found, groups = [], _groups(problem)
    for index, (group, held) in enumerate(groups.items()):
        progress.report(index / len(groups))
        if held and can_invert(problem) and not _monotonic_branch(problem, scaled, held):
            none = Inverse(float(np.mean(readings)), np.nan, np.nan, np.nan, np.nan, True)
            found.append(none._replace(readings=np.size(readings), group=group))
        else:
            found.append(invert(problem, scaled, inference, readings, held)._replace(group=group))
    return found


@np.errstate(all="ignore")
def invert(
    problem: FittedModel,
    scaled: Floats,
    inference: Inference | None,
    readings: float | Sequence[float],
    held: Mapping[str, float] = NO_GROUP,
) -> Inverse:
    """Inverse prediction: estimate the x that gave one or several readings of y.

    The interval holds the neighbouring x at which the prediction band covers the readings' mean.
    For a straight line that is Fieller's interval. In a logistic fit, y is a probability, such as
    0.5 for an LD50. It has no noise, so the band is the confidence band. `held` selects a group.
    """
    branch, design = _monotonic_branch(problem, scaled, held), problem.design
    if branch is None:
        raise InputError(
            "x from y needs a sloping straight line, or a curve that only rises or only falls, "
            "with one numeric predictor."
        )
    measured = np.atleast_1d(np.asarray(readings, dtype=float))
    mean, count, of_probability = (
        float(measured.mean()),
        len(measured),
        problem.family.link is LOGIT,
    )
    if not of_probability:
        target = float(np.mean(design.transform.to_model(measured) if design.transform else mean))
    elif count == 1 and 0 < mean < 1:
        target = float(LOGIT.function(measured)[0])
    else:
        raise InputError("Here each y is one probability between 0 and 1, such as 0.5 for an LD50.")

    def curve(x: Floats) -> Floats:
        return problem.predictor_at(scaled, _points(branch.name, x, held))

    x = np.nan
    if branch.sign * (target - branch.y[0]) >= 0:
        x = _first_crossing(lambda at: branch.sign * (curve(at) - target), branch.x)
    low, high = _fitted_range(design, branch.name, held)
    found = Inverse(mean, x, np.nan, np.nan, np.nan, not low <= x <= high, count)
    if np.isnan(x) or inference is None or inference.obstacle or not has_inverse_interval(problem):
        return found

    here = _points(branch.name, np.array([x]), held)
    weights = new_weights(design, here, None, inference.new_weight, lambda: np.array([target]))
    weight = float(np.ravel(weights)[0])
    noise = np.divide(inference.covariance.dispersion, weight * count) if weight > 0 else np.nan
    noise = 0.0 if of_probability else noise

    def reading(at: Floats) -> Estimate:
        return estimate_predictor(
            problem, scaled, _points(branch.name, at, held), inference
        ).with_noise(noise)

    def uncovered(at: Floats) -> Floats:
        _, lower, upper = reading(at).interval(inference.level)
        return np.maximum(lower - target, target - upper)

    ends = [
        _first_crossing(uncovered, np.append(x, side))
        for side in (branch.x[branch.x < x][::-1], branch.x[branch.x > x])
    ]
    step = 1e-5 * max(high - low, abs(x - low))
    if is_straight_line(problem):
        # If the slope may be 0, x may be anything, or lie on either of two rays.
        ends = ends if np.isfinite(ends).all() else [np.nan, np.nan]
    elif x:
        step = min(step, 1e-4 * abs(x))
    near = reading(x + np.array([-step, 0, step]))
    error = near.std_error[1] * 2 * step / abs(near.value[2] - near.value[0])
    return found._replace(std_error=float(error), low=ends[0], high=ends[1])

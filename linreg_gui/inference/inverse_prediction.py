"""Inverse prediction: the x that gave some measured y, with its interval."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import format_number, listing
from linreg_gui.core.notes import Note, Remark
from linreg_gui.design.weights import new_weights
from linreg_gui.inference.calibration import invertible_predictor, is_straight_line
from linreg_gui.inference.quantity import Estimate
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.families.links import LOGIT
from linreg_gui.models.predictor import PredictorFunction

OPEN_INTERVAL = Remark(
    "Where an interval for x has no end, the fit is too flat on that side to rule out any x."
)


class Inverse(NamedTuple):
    """An inverse prediction. NaN marks what does not exist, such as an unbounded end."""

    y: float  # the mean of the readings
    x: float = np.nan
    std_error: float = np.nan
    low: float = np.nan
    high: float = np.nan
    extrapolated: bool = True
    readings: int = 1
    group: str | None = None  # of a curve for each group


class _Branch(NamedTuple):
    """Points on the interval around the fitted range on which a curve is monotonic."""

    x: Floats  # ascending
    h: Floats
    sign: float  # of the slope


@dataclass(frozen=True, eq=False)
class _Curve:
    """The predictor h as a function of one column, in one group if the model has several."""

    problem: PredictorFunction
    scaled: Floats
    name: str  # of the column
    group: str | None
    held: Mapping[str, float]  # the column and the value that select the group

    def points(self, x: Floats) -> dict[str, Floats]:
        """The predictor columns at these x."""
        return {self.name: x} | {column: np.full_like(x, at) for column, at in self.held.items()}

    def __call__(self, x: Floats) -> Floats:
        return self.problem.predictor_at(self.scaled, self.points(x))

    @cached_property
    def fitted_range(self) -> tuple[float, float]:
        values = self.problem.design.values
        x = values[self.name]
        for column, at in self.held.items():
            x = x[values[column] == at]
        return float(x.min()), float(x.max())

    @cached_property
    @np.errstate(all="ignore")
    def branch(self) -> _Branch | None:
        """Where the curve is monotonic. `None` unless that covers the whole fitted range."""
        low, high = self.fitted_range
        inside = np.linspace(low, high, 401)
        if low > 0:  # doses are often spread on a log scale
            inside = np.concatenate((inside, np.geomspace(low, high, 101).clip(low, high)))
        beyond = (high - low) * np.geomspace(1e-3, 1e9, 241)
        towards_zero = np.outer((low, high), np.append(np.geomspace(1e-15, 1, 76), 0)).ravel()
        x = np.unique(np.concatenate((inside, low - beyond, high + beyond, towards_zero)))
        h = self(x)
        first, last = np.searchsorted(x, (low, high))
        sign = float(np.sign(h[last] - h[first]))
        noise = 1e-13 * (np.abs(h[1:]) + abs(h[last] - h[first]))
        breaks = np.flatnonzero(~(sign * np.diff(h) >= -noise) | ~np.isfinite(h[1:] + h[:-1]))
        if not abs(sign) > 0 or ((first <= breaks) & (breaks < last)).any():
            return None
        start = breaks[breaks < first].max(initial=-1) + 1
        stop = breaks[breaks >= last].min(initial=len(x) - 1) + 1
        return _Branch(x[start:stop], h[start:stop], sign)


def _curves(problem: PredictorFunction, scaled: Floats) -> list[_Curve]:
    """The curve of each fitted group, or the only one. There is none with several predictors."""
    if (name := invertible_predictor(problem)) is None:
        return []
    if not (column := problem.design.formula.roles.get("by")):
        return [_Curve(problem, scaled, name, None, {})]
    category = problem.design.categories[column]
    return [
        _Curve(problem, scaled, name, category.labels[at], {column: category.values[at]})
        for at in np.flatnonzero(problem.estimable({column: category.values}))
    ]


@cache_last
def can_invert(problem: PredictorFunction) -> bool:
    """Whether the best fit gives one x for each y, in some group."""
    return any(curve.branch for curve in _curves(problem, problem.best_scaled))


def has_inverse_interval(problem: PredictorFunction) -> bool:
    return problem.family.gaussian or problem.family.link is LOGIT


@np.errstate(all="ignore")
def invert(
    problem: PredictorFunction,
    scaled: Floats,
    inference: Inference | None,
    unknowns: Sequence[float | Sequence[float]],
) -> list[Inverse]:
    """Estimate the x of each unknown, in each group, from its one or several readings of y.

    In a logistic fit, y is a probability, such as 0.5 for an LD50.
    """
    if not unknowns:
        return []
    curves = _curves(problem, scaled)
    # A group whose curve turns gets an empty row, as long as some group's can be inverted.
    if not (curves and (can_invert(problem) if curves[0].held else curves[0].branch)):
        raise InputError(
            "x from y needs a sloping straight line, or a curve that only rises or only falls, "
            "with one numeric predictor."
        )
    found = list[Inverse]()
    for readings in unknowns:
        for curve in curves:
            progress.report(len(found) / len(unknowns) / len(curves))
            found.append(_inverted(curve, inference, np.array(readings, dtype=float, ndmin=1)))
    return found


def _inverted(curve: _Curve, inference: Inference | None, readings: Floats) -> Inverse:
    """The inverse prediction for one unknown on one curve."""
    problem, branch = curve.problem, curve.branch
    found = Inverse(float(readings.mean()), readings=len(readings), group=curve.group)
    if branch is None:
        return found
    target, x = _on_predictor_scale(problem, readings), np.nan
    if branch.sign * (target - branch.h[0]) >= 0:
        x = _first_crossing(lambda at: branch.sign * (curve(at) - target), branch.x)
    low, high = curve.fitted_range
    found = found._replace(x=x, extrapolated=not low <= x <= high)
    if np.isnan(x) or inference is None or inference.obstacle or not has_inverse_interval(problem):
        return found
    return _with_interval(found, curve, branch, inference, target)


def _on_predictor_scale(problem: PredictorFunction, readings: Floats) -> float:
    """Convert the readings of y to the predictor h: their transformed mean, or a logit."""
    if problem.family.link is not LOGIT:
        transform = problem.design.transform
        return float(np.mean(transform.to_model(readings) if transform else readings))
    if len(readings) == 1 and 0 < readings[0] < 1:
        return float(LOGIT.function(readings)[0])
    raise InputError("Here each y is one probability between 0 and 1, such as 0.5 for an LD50.")


def _with_interval(
    found: Inverse, curve: _Curve, branch: _Branch, inference: Inference, target: float
) -> Inverse:
    """Add the standard error, and the neighbouring x at which the prediction band covers `target`.

    For a straight line that is Fieller's interval. A probability has no noise, so its band is the
    confidence band.
    """
    problem, x, noise = curve.problem, found.x, 0.0
    if problem.family.link is not LOGIT:
        here, given = curve.points(np.array([x])), inference.new_weight
        weights = new_weights(problem.design, here, None, given, lambda: np.array([target]))
        weight = float(np.ravel(weights)[0]) * found.readings
        noise = inference.covariance.dispersion / weight if weight > 0 else np.nan

    def reading(at: Floats) -> Estimate:
        return inference.estimate_predictor(curve.scaled, curve.points(at)).with_noise(noise)

    def uncovered(at: Floats) -> Floats:
        _, lower, upper = reading(at).interval(inference.level)
        return np.maximum(lower - target, target - upper)

    ends = [
        _first_crossing(uncovered, np.append(x, side))
        for side in (branch.x[branch.x < x][::-1], branch.x[branch.x > x])
    ]
    low, high = curve.fitted_range
    step = 1e-5 * max(high - low, abs(x - low))
    if is_straight_line(problem):
        # If the slope may be 0, x may be anything, or lie on either of two rays.
        ends = ends if np.isfinite(ends).all() else [np.nan, np.nan]
    elif x:
        step = min(step, 1e-4 * abs(x))
    near = reading(x + np.array([-step, 0, step]))
    error = near.std_error[1] * 2 * step / abs(near.value[2] - near.value[0])
    return found._replace(std_error=float(error), low=ends[0], high=ends[1])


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


def inverse_notes(inverses: Sequence[Inverse]) -> list[Note]:
    """Notes on readings that the curve never reaches, and on unbounded intervals."""
    notes = list[Note]()
    if unreached := [each.y for each in inverses if np.isnan(each.x) and not each.group]:
        values = listing(map(format_number, unreached), len(unreached))
        notes.append(Remark(f"The curve never reaches y = {values}, so there is no x for that."))
    if any(np.isfinite(each.std_error) and np.isnan(each.low + each.high) for each in inverses):
        notes.append(OPEN_INTERVAL)
    return notes

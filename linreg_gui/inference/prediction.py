"""Predictions with intervals, from the centred and scaled form of the model."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.core.errors import InputError
from linreg_gui.core.passes import for_blocks
from linreg_gui.data.table import Table, closest
from linreg_gui.design.matrix import Design
from linreg_gui.design.prepare import weights_for
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.inference.statistics import residual_variance
from linreg_gui.models.least_squares import LeastSquaresProblem
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem


class Band(NamedTuple):
    """`ci` is for the mean and `pi` for a new observation. NaN marks what does not exist."""

    value: Floats
    ci_low: Floats
    ci_high: Floats
    pi_low: Floats
    pi_high: Floats


class Inverse(NamedTuple):
    y: float
    x: float
    std_error: float
    low: float
    high: float
    extrapolated: bool


@np.errstate(all="ignore")
def predict(
    problem: Problem,
    values: Mapping[str, Floats],
    scaled: Floats,
    inference: Inference | None,
    weights: Floats | float = 1.0,
    *,
    quick: bool = False,
) -> Band:
    """Without `inference` there are no intervals. `quick` allows a local fit to be binned."""
    count = len(next(iter(values.values())))
    h, error = np.full((2, count), np.nan)
    if isinstance(problem, LocalProblem):
        smoother = problem.smoother
        smooth = (smoother.quick if quick else smoother.exact)(
            smoother.place(values), problem.kernel, problem.bandwidth, variance=bool(inference)
        )
        h = smooth.value
        if inference:
            error = np.sqrt(smooth.variance * residual_variance(problem))
    else:

        def fill(rows: slice) -> None:
            terms = problem.basis.expand({name: x[rows] for name, x in values.items()})
            h[rows] = scaled @ terms
            if inference:
                error[rows] = inference.error_at(terms)

        for_blocks(fill, count, len(scaled))
        for x in values.values():
            h[~np.isfinite(x)] = np.nan
    return band_round(problem, h, error, inference, weights)


@np.errstate(all="ignore")
def band_round(
    problem: Problem, h: Floats, error: Floats, inference: Inference | None, weights: Floats | float
) -> Band:
    """From θᵀx and its standard error."""
    quantile = inference.quantile if inference else np.nan
    mean_reach, new_reach = quantile * error, np.nan * error
    if inference and isinstance(problem, LeastSquaresProblem):
        new_reach = quantile * np.sqrt(error**2 + residual_variance(problem) / weights)
    edges = h, h - mean_reach, h + mean_reach, h - new_reach, h + new_reach
    return Band(*map(problem.mean, edges))


def values_for(design: Design, table: Table) -> dict[str, Floats]:
    """The predictors of new rows. A level that the fit did not see is NaN."""
    values = {}
    for name, known in design.values.items():
        column = table[name]
        x = column.values.copy()
        if column.kind == "text":
            levels = design.table[name].levels
            seen = {levels[code]: code for code in np.flatnonzero(np.bincount(known.astype(int)))}
            few = len(column.levels) * len(seen) < 100_000
            spelt = (closest(level, seen) if few else level for level in column.levels)
            codes = np.array([*(seen.get(level, np.nan) for level in spelt), np.nan])
            x = codes[np.nan_to_num(x, nan=-1).astype(int)]
        x[list(table.broken)] = np.nan
        values[name] = x
    return values


def new_weights(
    design: Design, values: Mapping[str, Floats], table: Table | None = None
) -> Floats | float:
    """The weights of new observations: 1/x or 1/x², their own column if they have it, or 1."""
    formula = design.formula
    if formula.weight_power(design.table):
        return weights_for(design.table, formula, values)
    if table is not None and formula.weights in table.by_name:
        return table[formula.weights].values
    return 1.0


def extrapolated(design: Design, values: Mapping[str, Floats]) -> Flags:
    """Whether any predictor lies outside the range that was fitted."""
    outside = [
        (values[name] < low) | (values[name] > high) for name, (low, high) in design.ranges.items()
    ]
    return np.any(outside, axis=0)


def is_straight_line(problem: Problem) -> bool:
    slopes = [term for term in problem.basis.terms if term.power]
    one = len(problem.design.values) == len(slopes) == 1 and slopes[0].level is None
    return (
        one and isinstance(problem, LeastSquaresProblem) and not isinstance(problem, LocalProblem)
    )


@np.errstate(all="ignore")
def invert(problem: Problem, scaled: Floats, inference: Inference | None, y: float) -> Inverse:
    """The x that gave one measured y. The interval holds every x whose prediction band covers y."""
    if not is_straight_line(problem) or not scaled[-1]:
        raise InputError("x from y needs a sloping straight line with one numeric predictor.")
    term, slope = problem.basis.terms[-1], scaled[-1]
    u = (y - scaled[:-1].sum()) / slope
    values = {term.column: np.array([term.centre + term.scale * u])}
    error = low = high = np.nan
    if inference and not inference.obstacle:
        # Fieller: (slope·δ)² = q²(σ²/w + var(fit at u + δ)), a quadratic in δ.
        at, tilt = inference.root.T @ problem.basis.expand(values)[:, 0], inference.root[-1]
        noise = residual_variance(problem) / np.ravel(new_weights(problem.design, values))[0]
        variance, q2 = noise + at.dot(at), inference.quantile**2
        error = np.sqrt(variance) / abs(slope)
        a, b = slope**2 - q2 * tilt.dot(tilt), q2 * at.dot(tilt)
        if a > 0:  # otherwise the slope may be 0, and x may be anything
            reach = np.sqrt(b**2 + a * q2 * variance)
            low, high = (b - reach) / a, (b + reach) / a
    x, outside = float(values[term.column][0]), bool(extrapolated(problem.design, values)[0])
    return Inverse(y, x, error * term.scale, x + low * term.scale, x + high * term.scale, outside)

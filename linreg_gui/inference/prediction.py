"""Predictions with intervals, from the centred and scaled form of the model."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.core.formatting import count
from linreg_gui.core.notes import Note, Remark
from linreg_gui.data.table import Table
from linreg_gui.design.matrix import Design
from linreg_gui.design.recoding import in_codes_of
from linreg_gui.design.weights import new_weights
from linreg_gui.inference.notes import NO_NEW_WEIGHT, NOT_ESTIMABLE
from linreg_gui.inference.scoring import Score, score, unseen_class_notes
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.problem import Problem, Values

CURVE_POINTS = 200


class Band(NamedTuple):
    """`ci` is for the mean and `pi` for a new observation. NaN marks what does not exist."""

    value: Floats
    ci_low: Floats
    ci_high: Floats
    pi_low: Floats
    pi_high: Floats


class Predictions(NamedTuple):
    columns: dict[str, Any]  # by their JSON keys; each is an array of (rows,)
    notes: list[Note]
    score: Score | None = None  # if the new rows hold the target


@np.errstate(all="ignore")
def predict(
    problem: Problem,
    values: Values,
    scaled: Floats,
    inference: Inference | None,
    weights: Floats | float = 1.0,
    *,
    offset: Floats | float = 0.0,
    quick: bool = False,
) -> Band:
    """On the model's scale. Without `inference` there are no intervals.

    `weights` are the new observations'. `quick` allows a result that is only good to draw.
    """
    h, error = problem.predict(scaled, values, inference.root if inference else None, quick=quick)
    return band_round(problem, h + offset, error, inference, weights)


@np.errstate(all="ignore")
def band_round(
    problem: Problem, h: Floats, error: Floats, inference: Inference | None, weights: Floats | float
) -> Band:
    """From θᵀx and its standard error."""
    quantile = inference.quantile if inference else np.nan
    mean_reach, new_reach = quantile * error, np.nan * error
    if inference and problem.family.gaussian:
        new_reach = quantile * np.sqrt(error**2 + problem.dispersion / weights)
    edges = h, h - mean_reach, h + mean_reach, h - new_reach, h + new_reach
    return Band(*map(problem.family.mean, edges))


@np.errstate(all="ignore")
def predict_rows(
    problem: Problem, table: Table, scaled: Floats, inference: Inference | None
) -> Predictions:
    design, notes = problem.design, list[Note]()
    values = values_for(design, table)
    given = inference.new_weight if inference else None
    weights = new_weights(design, values, table, given, lambda: problem.predict(scaled, values)[0])
    offset: Floats | float = 0.0
    if (exposure := design.formula.roles.get("exposure")) in table.by_name:
        offset = np.log(table[exposure].values)
    elif exposure:
        notes.append(
            Remark(f"The new rows have no “{exposure}”, so predictions are per unit of it.")
        )
    h, error = problem.predict(scaled, values, inference.root if inference else None)
    band = band_round(problem, h + offset, error, inference, weights)
    unknown = np.isnan(band.value if problem.outputs == 1 else band.value[0])
    inestimable = design.basis.defined(values) & ~problem.estimable(values)
    if inestimable.any():
        rows = count(int(inestimable.sum()), "row")
        notes.append(Remark(f"The prediction for {rows} is not estimable: {NOT_ESTIMABLE}."))
    if (undefined := unknown & ~inestimable).any():
        cause = "a category is new, or the model is not defined there"
        if problem.query is not None:
            cause = "or no row has weight there"
        rows = count(int(undefined.sum()), "row")
        notes.append(Remark(f"No prediction for {rows}: a value is missing, {cause}."))
    if inference and problem.family.gaussian and (np.isnan(weights) & ~unknown).any():
        notes.append(NO_NEW_WEIGHT)
    if design.transform:
        band = in_data_units(design, band)
        notes.append(Remark(f"Predictions are in the units of “{design.formula.y}”, as medians."))
    columns = band._asdict() if problem.outputs == 1 else _classes(design, band.value, unknown)
    columns["extrapolated"] = extrapolated(design, values)
    notes += unseen_class_notes(design, table)
    return Predictions(columns, notes, score(problem, table, h + offset))


def in_data_units(design: Design, band: Band) -> Band:
    """With any transform of the target undone, which turns means into medians."""
    if (transform := design.transform) is None:
        return band
    intervals = *transform.interval(*band[1:3]), *transform.interval(*band[3:])
    return Band(transform.to_data(band.value), *intervals)


def _classes(design: Design, probabilities: Floats, unknown: Flags) -> dict[str, Any]:
    """The likeliest class as the `value`, then its probability and every class's."""
    labels = np.array([*design.classes, None], dtype=object)
    return {
        "value": labels[np.where(unknown, -1, probabilities.argmax(axis=0))],
        "probability": probabilities.max(axis=0),
        **{f"P({label})": row for label, row in zip(design.classes, probabilities, strict=True)},
    }


def local_curve(problem: Problem, inference: Inference | None) -> dict[str, Floats]:
    assert problem.query is not None
    design = problem.design
    name = next(iter(design.values))
    grid = np.linspace(*design.ranges[name], CURVE_POINTS)
    values = {each: np.full_like(grid, at) for each, at in problem.query.items()} | {name: grid}
    weights = new_weights(
        design,
        values,
        given=inference.new_weight if inference else None,
        predicted=lambda: problem.predict(problem.best_scaled, values)[0],
    )
    band = predict(problem, values, problem.best_scaled, inference, weights)
    return {"x": grid, **in_data_units(design, band)._asdict()}


def values_for(design: Design, table: Table) -> dict[str, Floats]:
    """The predictors of new rows. A level that the fit did not see is NaN."""
    values = {}
    for name, known in design.values.items():
        x = in_codes_of(design.table[name], table[name])
        if table[name].kind == "text":
            x[~np.isin(x, np.flatnonzero(np.bincount(known.astype(int))))] = np.nan
        x[list(table.broken)] = np.nan
        values[name] = x
    return values


def extrapolated(design: Design, values: Mapping[str, Floats]) -> Flags:
    """Whether any predictor lies outside the range that was fitted."""
    outside = [
        (values[name] < low) | (values[name] > high) for name, (low, high) in design.ranges.items()
    ]
    return np.any(outside, axis=0)

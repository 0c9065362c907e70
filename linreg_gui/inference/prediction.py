"""Predictions, with confidence and prediction intervals."""

from collections.abc import Mapping
from dataclasses import replace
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
from linreg_gui.inference.quantity import Estimate
from linreg_gui.inference.scoring import Score, score
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.predictor import Values


class Band(NamedTuple):
    """Predictions with confidence (`ci`) and prediction (`pi`) intervals, or NaN for none."""

    value: Floats
    ci_low: Floats
    ci_high: Floats
    pi_low: Floats
    pi_high: Floats


class Predictions(NamedTuple):
    columns: dict[str, Any]  # by their JSON keys; each is an array of (rows,)
    notes: list[Note]
    score: Score | None  # if the new rows hold the target
    inestimable: Flags  # (rows,): those whose prediction the fitted rows do not determine


def estimate_predictor(
    problem: FittedModel,
    scaled: Floats,
    values: Values,
    inference: Inference | None,
    *,
    quick: bool = False,
) -> Estimate:
    """Estimate h at any number of points. Without `inference` there are no standard errors.

    `quick` allows an approximation for drawing.
    """
    if inference is None or problem.outputs > 1:
        h = problem.predictor_at(scaled, values, quick=quick)
        return Estimate(h, np.full_like(h, np.nan))
    return inference.estimate_predictor(scaled, values, quick=quick)


@np.errstate(all="ignore")
def band_of(
    problem: FittedModel, h: Estimate, inference: Inference | None, weights: Floats | float
) -> Band:
    """The mean of y with its intervals, on the model's scale. `weights` are of new observations."""
    mean = problem.family.mean(h.value)
    if inference is None:
        return Band(mean, *np.full((4, *mean.shape), np.nan))
    noise = inference.covariance.dispersion / weights if problem.family.gaussian else np.nan
    of_mean, of_new = (
        each.interval(inference.level).transformed(problem.family.mean)
        for each in (h, h.with_noise(noise))
    )
    return Band(mean, of_mean.low, of_mean.high, of_new.low, of_new.high)


def fitted_band(
    problem: FittedModel, values: Values, inference: Inference | None, *, quick: bool = False
) -> Band:
    """The optimum's band at some points, on the model's scale and without any offset."""
    h = estimate_predictor(problem, problem.best_scaled, values, inference, quick=quick)
    given = inference.new_weight if inference else None
    weights = new_weights(problem.design, values, None, given, lambda: h.value)
    return band_of(problem, h, inference, weights)


@np.errstate(all="ignore")
def predict_rows(
    problem: FittedModel, table: Table, scaled: Floats, inference: Inference | None, cause: str
) -> Predictions:
    """Predict new rows, in the units of y's column, and score them if they have a y.

    `cause` explains, for a note, why a row with no missing value may have no prediction.
    """
    design, notes = problem.design, list[Note]()
    values = values_for(design, table)
    given = inference.new_weight if inference else None
    h = estimate_predictor(problem, scaled, values, inference)
    weights = new_weights(design, values, table, given, lambda: h.value)
    if (exposure := design.formula.roles.get("exposure")) in table.by_name:
        h = replace(h, value=h.value + np.log(table[exposure].values))
    elif exposure:
        notes.append(
            Remark(f"The new rows have no “{exposure}”, so predictions are per unit of it.")
        )
    band = band_of(problem, h, inference, weights)
    unknown = np.isnan(band.value if problem.outputs == 1 else band.value[0])
    inestimable = unknown & design.basis.defined(values) & ~problem.estimable(values)
    if inestimable.any():
        rows = count(int(inestimable.sum()), "row")
        notes.append(Remark(f"The prediction for {rows} is not estimable: {NOT_ESTIMABLE}."))
    if (undefined := unknown & ~inestimable).any():
        rows = count(int(undefined.sum()), "row")
        notes.append(Remark(f"No prediction for {rows}: a value is missing, {cause}."))
    if inference and problem.family.gaussian and (np.isnan(weights) & ~unknown).any():
        notes.append(NO_NEW_WEIGHT)
    if design.transform:
        band = in_data_units(design, band)
        notes.append(Remark(f"Predictions are in the units of “{design.formula.y}”, as medians."))
    columns = (
        band._asdict() if problem.outputs == 1 else _class_columns(design, band.value, unknown)
    )
    columns["extrapolated"] = extrapolated(design, values)
    scored, on_classes = score(problem, table, h.value)
    return Predictions(columns, notes + on_classes, scored, inestimable)


def in_data_units(design: Design, band: Band) -> Band:
    """Back-transform a band to the units of y's column. This turns means into medians."""
    if (transform := design.transform) is None:
        return band
    intervals = *transform.interval(*band[1:3]), *transform.interval(*band[3:])
    return Band(transform.to_data(band.value), *intervals)


def _class_columns(design: Design, probabilities: Floats, unknown: Flags) -> dict[str, Any]:
    """Columns for the most probable class, its probability, and each class's probability."""
    labels = np.array([*design.classes, None], dtype=object)
    return {
        "value": labels[np.where(unknown, -1, probabilities.argmax(axis=0))],
        "probability": probabilities.max(axis=0),
        **{f"P({label})": row for label, row in zip(design.classes, probabilities, strict=True)},
    }


def values_for(design: Design, table: Table) -> dict[str, Floats]:
    """The predictors of new rows. A level that the fit did not see is NaN."""
    values = {}
    for name, known in design.values.items():
        x = in_codes_of(design.table[name], table[name])
        if table[name].kind == "text":
            x[~np.isin(x, np.flatnonzero(np.bincount(known.astype(int))))] = np.nan
        x[list(table.malformed_rows)] = np.nan
        values[name] = x
    return values


def extrapolated(design: Design, values: Mapping[str, Floats]) -> Flags:
    """Whether any predictor lies outside the range that was fitted."""
    outside = [
        (values[name] < low) | (values[name] > high) for name, (low, high) in design.ranges.items()
    ]
    return np.any(outside, axis=0)

"""Estimated marginal means, slopes by group, and their pairwise differences, as in R's emmeans."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.notes import Remark
from linreg_gui.design.expression import Apply, Name
from linreg_gui.inference.effects.grid import crossed, marginal_predictor
from linreg_gui.inference.effects.predictors import Grouping, Number
from linreg_gui.inference.effects.response import response_at
from linreg_gui.inference.effects.table import EstimateTable, Labels, for_each_class, wald_columns
from linreg_gui.inference.effects.tukey import tukey_critical_value, tukey_p_value
from linreg_gui.inference.quantity import Estimate, Interval, Quantity
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.families.links import LOG, LOGIT
from linreg_gui.models.fitted_model import FittedModel

MAX_MEANS = 2000
MAX_DIFFERENCES = 1225  # all pairs of 50 levels
LOGARITHMS = {"log": 1.0, "log10": math.log(10), "log2": math.log(2)}


class Compared(NamedTuple):
    """Means or slopes, and the differences between them."""

    estimates: EstimateTable
    differences: EstimateTable = EstimateTable("differences")


class Means(NamedTuple):
    """Predictions in y's units, with errors and intervals. Each array is (responses, points)."""

    interval: Interval
    std_error: Floats


def _chain(jacobian: Floats, h: Quantity) -> Floats:
    """Convert a (responses, outputs, points) gradient in h to one in the coefficients."""
    return np.asarray(np.einsum("kop,opc->kpc", jacobian, h.gradient))


def _probabilities(h: Quantity) -> Quantity:
    """Each class's probability as (classes, points), from the h of several outputs."""
    response = response_at(h.problem, h.value)
    return Quantity(h.problem, response.value, _chain(response.gradient, h))


@np.errstate(all="ignore")
def in_y_units(h: Quantity, inference: Inference) -> Means:
    """Back-transform h with its interval. For several classes, the interval is of the logit."""
    problem, covariance = h.problem, inference.covariance
    if problem.outputs > 1:
        p, error = (found := _probabilities(h).estimate(covariance)).value, found.std_error
        logit = Estimate(LOGIT.function(p), error / p / (1 - p), found.df)
        interval = logit.interval(inference.level).transformed(LOGIT.inverse)
        return Means(interval._replace(value=p), error)
    estimate = h[None].estimate(covariance)
    interval = estimate.interval(inference.level).transformed(
        lambda at: response_at(problem, at).value
    )
    slope = response_at(problem, estimate.value).gradient[0]
    return Means(interval, np.abs(slope) * estimate.std_error)


def ratio_exponent(problem: FittedModel) -> float | None:
    """k, if exp(k·Δh) is a ratio of means, of medians or of odds."""
    transform, link = problem.design.transform, problem.family.link
    if transform is None:
        return 1.0 if link in (LOG, LOGIT) else None
    node = transform.forward.expression
    plain = link.is_identity and isinstance(node, Apply) and isinstance(node.operands[0], Name)
    return LOGARITHMS.get(node.operation) if plain and isinstance(node, Apply) else None


def _check_size(*groupings: Grouping) -> None:
    """Raise `InputError` if there are more than `MAX_MEANS` combinations of levels."""
    if (cells := math.prod(map(len, groupings))) > MAX_MEANS:
        names = " and ".join(f"“{each.name}”" for each in groupings)
        raise InputError(f"{names} would give {cells:,} estimates. The limit is {MAX_MEANS:,}.")


@cache_last
def marginal_means(inference: Inference, levels: Grouping, group: Grouping | None) -> Compared:
    """The prediction at each level of a category, within each level of `group`."""
    problem, axes = inference.problem, (group, levels) if group else (levels,)
    _check_size(*axes)
    h = marginal_predictor(problem, crossed(*(each.values for each in axes)))
    (value, low, high), error = in_y_units(h, inference)
    columns = {"estimate": value, "std_error": error, "ci_low": low, "ci_high": high}
    groups = group.labels if group else [None]
    labels = [{"level": level, "group": within} for within in groups for level in levels.labels]
    table = EstimateTable(
        "means",
        for_each_class(problem.design.classes, labels),
        {key: values.ravel() for key, values in columns.items()},
        levels.name,
        group.name if group else "",
    )
    compared = _probabilities(h) if problem.outputs > 1 else h
    return Compared(
        table, _differences(inference, table, compared, levels, ratio_exponent(problem))
    )


@cache_last
@np.errstate(all="ignore")
def slopes_by_group(inference: Inference, number: Number, group: Grouping) -> Compared:
    """The slope of h at the number's mean, for each level of a category.

    For several classes it is the slope of each probability, which no baseline class affects.
    """
    _check_size(group)
    problem = inference.problem
    slopes = marginal_predictor(problem, group.values, number)
    if problem.outputs > 1:
        h = marginal_predictor(problem, group.values)
        response = response_at(problem, h.value)
        value, through_h = response.along(slopes.value)
        slopes = Quantity(problem, value, _chain(through_h, h) + _chain(response.gradient, slopes))
    table = EstimateTable(
        "slopes",
        for_each_class(problem.design.classes, [{"group": label} for label in group.labels]),
        wald_columns(slopes.estimate(inference.covariance), inference.level),
        number.name,
        group.name,
    )
    return Compared(table, _differences(inference, table, slopes, group, None))


@np.errstate(all="ignore")
def _differences(
    inference: Inference,
    table: EstimateTable,
    quantity: Quantity,
    levels: Grouping,
    exponent: float | None,
) -> EstimateTable:
    """Compare every pair of levels. Each block of `len(levels)` rows is one family of tests."""
    size, families = len(levels), len(table) // len(levels)
    empty = EstimateTable("differences", predictor=table.predictor, group=table.group)
    if (pairs := families * math.comb(size, 2)) > MAX_DIFFERENCES:
        note = (
            f"“{levels.name}” would give {pairs:,} pairwise differences, so they are left out. "
            f"The limit is {MAX_DIFFERENCES:,}."
        )
        return replace(empty, remarks=(Remark(note),))
    shape = families, size
    by_family = Quantity(
        quantity.problem, quantity.value.reshape(shape), quantity.gradient.reshape(*shape, -1)
    )
    first, second = np.triu_indices(size, 1)
    estimate = (by_family[:, first] - by_family[:, second]).estimate(inference.covariance)
    columns = wald_columns(estimate, inference.level)
    if size > 2 and not inference.obstacle:
        value, error = columns["estimate"], columns["std_error"]
        margin = tukey_critical_value(inference.level, size, estimate.df) * error
        p_value = tukey_p_value(value / error, size, estimate.df)
        columns |= {"ci_low": value - margin, "ci_high": value + margin, "p_value": p_value}
    if exponent:
        columns |= {
            key: np.exp(exponent * columns[key]) for key in ("estimate", "ci_low", "ci_high")
        }
        columns["std_error"] = exponent * columns["estimate"] * columns["std_error"]

    def label(family: Labels, one: int, other: int) -> Labels:
        return {
            **({"class": family["class"]} if "class" in family else {}),
            "level": levels.labels[one],
            "versus": levels.labels[other],
            "group": family["group"] if table.kind == "means" else None,
            "of": table.kind,
            "comparison": "ratio" if exponent else "difference",
        }

    pairs_of_levels = list(zip(first.tolist(), second.tolist(), strict=True))
    labels = [label(family, *pair) for family in table.labels[::size] for pair in pairs_of_levels]
    return replace(empty, labels=labels, columns=columns)

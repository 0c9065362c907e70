"""A cross-section of a model: some predictors vary, and the others are held at typical values."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from linreg_gui.charts.fit.layout import is_category, numeric_names
from linreg_gui.charts.fit.rows import row_sets
from linreg_gui.charts.primitives.colouring import Colouring, value_label
from linreg_gui.charts.primitives.figure import Axis, Key, jitter
from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.design.matrix import Design

POINTS = 300


@cache_last
def usual_values(design: Design) -> dict[str, float]:
    """Return each numeric predictor's weighted mean, and each category's most frequent level."""
    usual = {}
    for name, x in design.values.items():
        if is_category(design, name):
            levels, counts = np.unique(x, return_counts=True)
            usual[name] = float(levels[counts.argmax()])
        else:
            usual[name] = float(np.average(x, weights=design.weights))
    return usual


def holding(held: Mapping[str, float], varying: Mapping[str, Floats]) -> dict[str, Floats]:
    """Combine varying predictors with held ones, as arrays of equal length."""
    count = len(next(iter(varying.values())))
    rows = np.broadcast_to(np.array([*held.values()], dtype=float)[:, None], (len(held), count))
    return dict(zip(held, rows, strict=True)) | dict(varying)


def held_keys(design: Design, shown: set[str]) -> list[Key]:
    """Return a caption that says where the predictors that are not shown are held."""
    others = [name for name in design.values if name not in shown]
    numeric = set(numeric_names(design))
    categories = [name for name in others if name not in numeric]
    if not others:
        return []
    if len(categories) == len(others) == 1:
        (name,) = others
        return [Key(f"At {name} = {value_label(design.table[name], usual_values(design)[name])}.")]
    where = "means and most frequent levels" if categories else "means"
    return [Key(f"Other predictors are at their {where}.")]


def inestimable_keys(estimable: Flags) -> list[Key]:
    """A caption that says why the fit is not drawn at some points, if it is not."""
    text = "The fit is not drawn where it is not estimable: no rows have such values together."
    return [] if estimable.all() else [Key(text)]


@cache_last
def _levels(design: Design, name: str) -> Floats:
    return np.unique(design.values[name])


def predictor_axis(design: Design, name: str, *, logarithmic: bool = False) -> Axis:
    """Return a predictor's axis, with no range yet. A category's levels are at 0, 1, 2…"""
    column = design.table[name]
    if not is_category(design, name):
        axis = Axis(name, kind="log" if logarithmic else column.kind)
        if logarithmic:
            x = np.concatenate([rows.values[name] for rows in row_sets(design)])
            if np.nanmin(x) == 0 and len(positive := x[x > 0]):
                return axis.with_zero(positive.min(), positive.max())
        return axis
    labels = tuple(value_label(column, level) for level in _levels(design, name).tolist())
    return Axis(name, kind="text", levels=labels)


def positions(design: Design, axis: Axis, values: Floats, rows: Ints) -> Floats:
    """Return rows' positions on a `predictor_axis`, with jitter for a category."""
    if axis.kind != "text":
        return axis.place(values)
    levels = _levels(design, axis.label)
    places = np.where(np.isin(values, levels), np.searchsorted(levels, values), np.nan)
    return places + 0.5 * jitter(rows)


@dataclass(frozen=True, eq=False)
class Section:
    """Points along one predictor, for one line or for a line in each group of rows."""

    x: Floats  # (lines, points), as positions on the axis; NaN breaks a line
    values: Mapping[str, Floats]  # every predictor, as (lines × points,)
    groups: tuple[int, ...]  # of the colouring, one for each line; none if there is one line


@cache_last
def section_of(
    design: Design,
    axis: Axis,
    span: tuple[float, float],
    colouring: Colouring | None,
    extra: tuple[float, ...] = (),
) -> Section:
    """Return the points at which to draw the fit: evenly spaced ones, and the `extra` positions.

    If `colouring` is by a predictor, each level has a line over the range of its own rows.
    """
    name = axis.label
    groups, spans, varying = [], [span], {}
    if colouring and colouring.values and colouring.name in design.values.keys() - {name}:
        of_row = colouring.groups[design.rows]
        groups = np.flatnonzero(np.bincount(of_row)[: len(colouring.values)]).tolist()
        ends = (axis.place(design.values[name][of_row == group]) for group in groups)
        spans = [_overlap(span, each) for each in ends] or spans
    if axis.kind == "text":
        levels = _levels(design, name)
        marks = np.add.outer(np.arange(len(levels)), [-0.35, 0.35, np.nan]).ravel()
        x = np.tile(marks, (len(spans), 1))
        varying[name] = np.tile(np.repeat(levels, 3), len(spans))
    else:
        x = np.array([np.r_[np.linspace(*each, POINTS), np.clip(extra, *each)] for each in spans])
        x.sort(axis=1)
        if axis.zero_gap:
            x = np.maximum(x, axis.zero_gap[0])
        varying[name] = axis.values_at(x.ravel())
        if axis.break_span:
            x = np.where((axis.break_span[0] < x) & (x < axis.break_span[1]), np.nan, x)
    if colouring and groups:
        varying[colouring.name] = np.repeat(np.array(colouring.values)[groups], x.shape[1])
    return Section(x, holding(usual_values(design), varying), tuple(groups))


def _overlap(span: tuple[float, float], x: Floats) -> tuple[float, float]:
    """Return the part of `span` that the positions cover, with a small margin."""
    margin = 0.015 * (span[1] - span[0])
    low, high = np.clip([np.fmin.reduce(x) - margin, np.fmax.reduce(x) + margin], *span).tolist()
    return low, high

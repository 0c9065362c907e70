"""Colouring rows by a column: by value if it has few, and otherwise by quantile range."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from linreg_gui.charts.primitives.figure import Key, Points, legend_title
from linreg_gui.charts.primitives.palette import RAMP_COLOURS, RUN_COLOURS, nth_colour
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import format_number, shortened, signed
from linreg_gui.data.table import Column, format_value

PLAIN = OTHERS, MISSING = "data", "muted"


@dataclass(frozen=True, eq=False)
class Colouring:
    """Groups of a table's rows. The last group holds the rows with no value."""

    name: str
    groups: Ints  # for each row of the table
    labels: tuple[str, ...]
    colours: tuple[str, ...]
    values: tuple[float, ...] = ()  # of the first groups, each of which is one value


def value_label(column: Column, value: float) -> str:
    if column.kind == "text":
        return shortened(column.levels[int(value)], 24)
    return format_value(value, column.kind)


@cache_last
def colouring_of(column: Column) -> Colouring:
    values = column.values
    known = np.isfinite(values)
    distinct, counts = np.unique(values[known], return_counts=True)
    if column.kind == "text" or len(distinct) <= RUN_COLOURS:
        named = distinct[np.sort(np.argsort(-counts, kind="stable")[:RUN_COLOURS])]
        groups = np.where(np.isin(values, named), np.searchsorted(named, values), len(named))
        labels = [*(value_label(column, value) for value in named.tolist()), "others"]
        colours = [*map(nth_colour, range(len(named))), OTHERS]
    else:
        named, edges = distinct[:0], _edges(distinct, counts)
        groups = np.searchsorted(edges, values, "right")
        labels = _range_labels(column, edges)
        colours = [f"ramp{n:.0f}" for n in np.linspace(0, RAMP_COLOURS - 1, len(labels))]
    groups[~known] = len(labels)
    return Colouring(
        column.name, groups, (*labels, "missing"), (*colours, MISSING), tuple(named.tolist())
    )


def _edges(distinct: Floats, counts: Ints) -> Floats:
    """Return rounded quantiles that divide the values into ranges with similar numbers of rows."""
    shares = np.arange(1, RAMP_COLOURS) / RAMP_COLOURS
    places = np.searchsorted(np.cumsum(counts), shares * counts.sum(), "right")
    edges = distinct[np.unique(np.clip(places, 1, len(distinct) - 1))]
    gap = np.diff(np.r_[distinct[0], edges]).min()
    return np.round(edges, 1 - int(np.floor(np.log10(3 * gap))))


def _range_labels(column: Column, edges: Floats) -> list[str]:
    """Return a legend label for each range. A range includes its lower end."""
    texts = [
        signed(format_number(edge, 10)) if column.kind == "number" else value_label(column, edge)
        for edge in edges.tolist()
    ]
    return [f"< {texts[0]}", *(f"{a} to {b}" for a, b in pairwise(texts)), f"≥ {texts[-1]}"]


@cache_last
def coloured(points: Points, colouring: Colouring | None) -> tuple[dict[str, Points], list[Key]]:
    """Split a scatter into one mark for each colour group, and return them with their legend."""
    if colouring is None:
        return {"rows": points}, []
    groups = colouring.groups[points.rows]
    present = np.flatnonzero(np.bincount(groups)).tolist()
    marks = {
        f"rows {group}": replace(
            points.part(np.flatnonzero(groups == group)), colour=colouring.colours[group]
        )
        # The rows with no colour of their own go under the rest.
        for group in sorted(present, key=lambda each: colouring.colours[each] not in PLAIN)
    }
    return marks, colour_keys(colouring, present)


def colour_keys(colouring: Colouring, groups: Iterable[int]) -> list[Key]:
    keys = (Key(colouring.labels[group], colouring.colours[group], "circle") for group in groups)
    return [legend_title(shortened(colouring.name, 30)), *keys]

"""Charts with a cell for each pair of columns: the correlation map and the scatter matrix.

Cell (i, j) is centred on x = j and y = size − 1 − i, so that the first column is at the top left.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from linreg_gui.charts.data.pairs import HINT, r_text
from linreg_gui.charts.data.scales import Scale, backdrop, rectangles, scale_of
from linreg_gui.charts.primitives.figure import (
    Axis,
    Box,
    Figure,
    Key,
    Label,
    Line,
    Mark,
    Points,
    Shade,
    message,
    separated,
)
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import shortened
from linreg_gui.data.correlations import MAX_COLUMNS, correlate, correlations_of
from linreg_gui.data.table import Column, Table

MAX_LABELLED = 8  # columns whose correlations are written in the cells
MAX_SCATTERED = 6
FILL = 0.86  # of a cell, by its marks
MAP_HINT = "Click a cell to see its two columns together. Scroll to zoom."


def _axes(names: Sequence[str]) -> tuple[Axis, Axis]:
    """The x and y axes of a matrix chart, labelled with the column names."""
    levels = tuple(shortened(name, 20) for name in names)
    x = Axis("", -0.5, len(names) - 0.5, "text", levels)
    return x, x._replace(levels=levels[::-1])


def pair_at(table: Table, x: float, y: float) -> tuple[str, str, float] | None:
    """The two column names and their correlation at a point of the correlation map."""
    found = correlations_of(table)
    size = len(found.names)
    if not (0 <= round(x) < size and 0 <= round(y) < size):
        return None
    i, j = found.order[size - 1 - round(y)], found.order[round(x)]
    return found.names[i], found.names[j], float(found.r[i, j])


@cache_last
def correlation_map(table: Table) -> Figure:
    found = correlations_of(table)
    if (size := len(found.names)) < 2:
        return message("Correlations need two numeric columns. Click a heading to chart a column.")
    r = found.r[np.ix_(found.order[::-1], found.order)]
    box, labelled = Box(-0.5, size - 0.5, -0.5, size - 0.5), size <= MAX_LABELLED
    depth = (190 if labelled else 255) * np.nan_to_num(r)
    marks: dict[str, Mark] = {"backdrop": backdrop(box)}
    marks |= {
        colour: Shade(
            np.maximum(sign * depth, 0).round().astype(np.uint8), box, colour, smooth=False
        )
        for colour, sign in (("positive", 1), ("negative", -1))
    }
    for (y, x), value in np.ndenumerate(r) if labelled else ():
        marks[f"r {x} {y}"] = Label(x, y, r_text(value), "ink", (0.5, 0.5), small=True)
    keys = [Key("Positive r", "positive", "area"), Key("Negative r", "negative", "area")]
    keys.append(Key("Related columns are together"))
    if size == MAX_COLUMNS:
        keys.append(Key(f"The first {MAX_COLUMNS:,} numeric columns"))
    axes = _axes([found.names[index] for index in found.order])
    return Figure(*axes, marks, tuple(keys), hint=MAP_HINT, title="Pearson correlations")


def _in_cell(scale: Scale, positions: Floats, centre: int) -> Floats:
    """Rescale positions to fit inside the matrix cell at `centre`."""
    low, high = scale.edges[[0, -1]]
    return centre + FILL * ((positions - low) / (high - low or 1) - 0.5)


@cache_last
def scatter_matrix(table: Table, names: tuple[str, ...]) -> Figure:
    """Histograms on the diagonal, scatter plots below it, and correlations above it."""
    columns: list[Column] = [table[name] for name in names[:MAX_SCATTERED]]
    scales, size = [scale_of(column) for column in columns], len(columns)
    lines = np.arange(-0.5, size, dtype=float)
    low, high = np.full(size + 1, lines[0]), np.full(size + 1, lines[-1])
    x, y = separated(lines, lines), separated(low, high)
    marks: dict[str, Mark] = {
        "backdrop": backdrop(Box(-0.5, size - 0.5, -0.5, size - 0.5)),
        "cells": Line(np.r_[x, y], np.r_[y, x], "muted", 1.0, opacity=0.4),
    }
    for i, scale in enumerate(scales):
        edges, floor = _in_cell(scale, scale.edges, i), size - 1 - i - FILL / 2
        tops = floor + FILL * scale.bars / scale.bars.max(initial=1)
        marks[f"bars {i}"] = rectangles(edges[:-1], edges[1:], 0 * tops + floor, tops, "run0")
    spread = [scale.jittered(seed) for seed, scale in enumerate(scales)]
    for j, i in combinations(range(size), 2):
        rows = np.flatnonzero(np.isfinite(spread[i]) & np.isfinite(spread[j]))
        x = _in_cell(scales[j], spread[j][rows], j)
        y = _in_cell(scales[i], spread[i][rows], size - 1 - i)
        marks[f"points {i} {j}"] = Points(x, y, rows=rows, size=3.5, opacity=0.6)
        if "text" not in (columns[i].kind, columns[j].kind):
            text = r_text(correlate([columns[i], columns[j]]).r[0, 1])
            marks[f"r {j} {i}"] = Label(i, size - 1 - j, text, "ink", (0.5, 0.5))
    keys = [Key("Above the diagonal: the correlation r")]
    if len(names) > size:
        keys.append(Key(f"The first {size} of the {len(names):,} chosen columns"))
    return Figure(*_axes(names[:size]), marks, tuple(keys), hint=HINT, title="Scatter matrix")

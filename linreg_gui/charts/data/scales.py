"""The axis that a column is drawn on, and where its rows and its bars lie along it."""

from typing import NamedTuple

import numpy as np

from linreg_gui.charts.primitives.figure import Axis, Box, Polygon, separated
from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import shortened
from linreg_gui.data.summaries import summarise
from linreg_gui.data.table import Column

MAX_LEVELS = 30
"""Of a category with more levels, only the most common are drawn."""


class Scale(NamedTuple):
    """A column's axis, its rows' positions, and its histogram's bin edges and counts."""

    axis: Axis
    positions: Floats  # for each row; NaN if it is missing or its level is not drawn
    edges: Floats
    bars: Ints
    caption: str = ""  # says what is not drawn

    def rows_in_bars(self, low: float, high: float) -> Flags:
        """The rows of every bar that overlaps the interval from `low` to `high`."""
        first, last = self.edges.searchsorted([low, high], "right")
        start, stop = self.edges[np.clip([first - 1, last], 0, len(self.bars))]
        return (self.positions >= start) & (self.positions < stop)

    def jittered(self, seed: int = 0) -> Floats:
        """The positions, spread out at random within each level of a category."""
        if self.axis.kind != "text":
            return self.positions
        return self.positions + np.random.default_rng(seed).uniform(-0.3, 0.3, len(self.positions))


@cache_last
def scale_of(column: Column) -> Scale:
    summary = summarise(column)
    if column.kind != "text":
        axis = Axis(column.name, kind=column.kind).including(np.array(summary.quantiles))
        return Scale(axis, column.values, summary.edges, summary.bars)
    drawn = np.sort(np.argsort(-summary.bars, kind="stable")[:MAX_LEVELS])
    places = np.full(len(summary.bars) + 1, np.nan)
    places[drawn] = np.arange(len(drawn))
    positions = places[np.nan_to_num(column.values, nan=-1).astype(np.intp)]
    levels = tuple(shortened(level, 22) for level in column.level_series.gather(drawn))
    axis = Axis(column.name, -0.6, max(len(drawn), 1) - 0.4, "text", levels)
    caption = f"The {MAX_LEVELS} most common of {len(summary.bars):,} levels of {column.name}"
    edges = np.arange(-0.5, len(drawn), dtype=float)
    return Scale(
        axis, positions, edges, summary.bars[drawn], caption * (summary.distinct > MAX_LEVELS)
    )


def backdrop(box: Box) -> Polygon:
    """A blank sheet over the grid lines, which would run through the middle of every cell."""
    left, right, bottom, top = np.array(box)[:, None]
    return rectangles(left, right, bottom, top, "paper", 1.0)


def rectangles(
    left: Floats, right: Floats, bottom: Floats, top: Floats, colour: str, opacity: float = 0.85
) -> Polygon:
    x = separated(left, left, right, right, left)
    return Polygon(x, separated(bottom, top, top, bottom, bottom), colour, opacity)

"""The distribution of one column: a histogram, or a bar for each level of a category."""

import numpy as np

from linreg_gui.charts.data.scales import Scale, rectangles, scale_of
from linreg_gui.charts.primitives.figure import Axis, Figure, Key, Mark, Polygon, message, segment
from linreg_gui.charts.scene import Selection
from linreg_gui.core.arrays import Ints
from linreg_gui.data.summaries import summarise
from linreg_gui.data.table import Column

HINT = "Click a bar, or Shift-drag across several, to select its rows."


def bars_of(scale: Scale, heights: Ints, colour: str) -> Polygon:
    """Draw a bar of the given height in each bin of `scale`."""
    gap = np.diff(scale.edges) * (0.12 if scale.axis.kind == "text" else 0.04)
    left, right = scale.edges[:-1] + gap, scale.edges[1:] - gap
    return rectangles(left, right, np.zeros(len(heights)), heights.astype(float), colour)


def distribution(column: Column, selection: Selection | None = None) -> Figure:
    """Draw a column's histogram or bar chart, with the selected rows highlighted."""
    summary, scale = summarise(column), scale_of(column)
    if not summary.count:
        return message(f"“{column.name}” has no values.")
    marks: dict[str, Mark] = {"bars": bars_of(scale, scale.bars, "run0")}
    keys, top = [Key(scale.caption)] if scale.caption else [], 1.06 * scale.bars.max()
    if selection:
        chosen = np.sort(scale.positions[selection.rows])
        marks["selected"] = bars_of(scale, np.diff(chosen.searchsorted(scale.edges)), "selected")
        keys.append(Key("Selected rows", "selected", "area"))
    x = scale.axis
    if column.kind != "text":
        x, median = x.including(scale.edges, margin=0.02), summary.quantiles[2]
        marks["median"] = segment((median, median), (0, top), "ink")
        keys.insert(0, Key("Median", "ink", "dashed"))
    title = f"Distribution of {column.name}"
    return Figure(x, Axis("Rows", 0, top, "whole"), marks, tuple(keys), hint=HINT, title=title)

"""Two columns together: a scatter plot, box plots or a table of counts, as suits their kinds."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.data.scales import Scale, backdrop, rectangles, scale_of
from linreg_gui.charts.primitives.figure import (
    Box,
    Figure,
    Key,
    Label,
    Line,
    Mark,
    Points,
    Shade,
    message,
    point_size,
    separated,
)
from linreg_gui.charts.primitives.summaries import smoothed
from linreg_gui.charts.scene import Selection
from linreg_gui.core.arrays import Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import count, signed
from linreg_gui.data.correlations import correlate
from linreg_gui.data.summaries import five_numbers
from linreg_gui.data.table import Column

HINT = "Click or Shift-drag to select rows. They are then selected in every table and chart."
MIN_SMOOTHED = 20  # rows
MAX_LABELLED = 12  # levels along each axis


def r_text(r: float) -> str:
    """Format a correlation coefficient to two decimals."""
    return signed(f"{round(r, 2) + 0.0:.2f}") if np.isfinite(r) else "–"


def pair(y: Column, x: Column, selection: Selection | None = None) -> Figure:
    """Plot y against x. The selection is drawn here only for a table of counts."""
    return _pair_figure(y, x, selection if y.kind == x.kind == "text" else None)


@cache_last
def _pair_figure(y: Column, x: Column, selection: Selection | None) -> Figure:
    up, across = scale_of(y), scale_of(x)
    rows = np.flatnonzero(np.isfinite(up.positions) & np.isfinite(across.positions))
    if not len(rows):
        return message(f"The chart needs a row with both “{x.name}” and “{y.name}”.")
    if y.kind == x.kind == "text":
        marks, keys = _counts(up, across, rows, selection), [Key("Number of rows")]
    else:
        at = across.jittered()[rows], up.jittered()[rows]
        opacity = 0.85 if len(rows) <= 100 else 0.55
        points = Points(*at, rows=rows, size=point_size(len(rows)), opacity=opacity)
        marks, keys = {"points": points}, [Key(count(len(rows), "row"))]
        if "text" in (x.kind, y.kind):
            marks |= _boxes(up, across, rows)
            keys.append(Key("Median and quartiles", "accent", "line"))
        else:
            keys.insert(0, Key(f"r = {r_text(correlate([y, x]).r[0, 1])}", "ink"))
            if len(rows) >= MIN_SMOOTHED and np.ptp(points.x):
                marks["smooth"] = Line(*smoothed(*at), "accent")
                keys.append(Key("Lowess", "accent", "line"))
    keys += [Key(each.caption) for each in (up, across) if each.caption]
    title = f"{y.name} against {x.name}"
    return Figure(across.axis, up.axis, marks, tuple(keys), hint=HINT, title=title)


def _boxes(up: Scale, across: Scale, rows: Ints) -> dict[str, Mark]:
    """A box from the first to the third quartile for each level, with a line at the median."""
    upright = across.axis.kind == "text"
    category, number = (across, up) if upright else (up, across)
    levels, values = category.positions[rows], number.positions[rows]
    at = np.flatnonzero(np.bincount(levels.astype(np.intp))).astype(float)
    _, low, median, high, _ = np.array([five_numbers(np.sort(values[levels == i])) for i in at]).T
    left, right = at - 0.38, at + 0.38
    outline = rectangles(left, right, low, high, "accent")
    lines = {
        "boxes": Line(outline.x, outline.y, "accent", 1.2),
        "medians": Line(separated(left, right), separated(median, median), "accent", 2.5),
    }
    return {n: line if upright else replace(line, x=line.y, y=line.x) for n, line in lines.items()}


def _counts(up: Scale, across: Scale, rows: Ints, selection: Selection | None) -> dict[str, Mark]:
    """Draw the contingency table of two categories as shaded cells."""
    height, width = len(up.bars), len(across.bars)
    cells = (up.positions[rows] * width + across.positions[rows]).astype(np.intp)
    counts = np.bincount(cells, minlength=height * width).reshape(height, width)
    opacity = np.where(counts, 25 + 150 * counts / counts.max(), 0).astype(np.uint8)
    box = Box(-0.5, width - 0.5, -0.5, height - 0.5)
    marks: dict[str, Mark] = {
        "backdrop": backdrop(box),
        "counts": Shade(opacity, box, "run0", smooth=False),
    }
    if selection:
        y, x = np.divmod(np.unique(cells[selection.rows[rows]]), width)
        outline = rectangles(x - 0.48, x + 0.48, y - 0.48, y + 0.48, "selected")
        marks["selected"] = Line(outline.x, outline.y, "selected")
    if max(height, width) <= MAX_LABELLED:
        for (i, j), number in np.ndenumerate(counts):
            marks[f"count {i} {j}"] = Label(j, i, f"{number:,}", "ink", (0.5, 0.5), small=True)
    return marks

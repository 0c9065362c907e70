"""Preparing a chart's marks for drawing in one viewport."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.primitives.clipping import clipped
from linreg_gui.charts.primitives.density import MAX_POINTS, thinned
from linreg_gui.charts.primitives.figure import Area, Box, Figure, Line, Mark, Points
from linreg_gui.charts.scene import Scene, Selection
from linreg_gui.core.cache import cache_last

REACH = 1000
"""Lines are cut off this many viewports away. Painters choke on coordinates such as 1e300."""

FEW_POINTS = 400
"""A scatter of no more than this is drawn point by point, even beside a large one."""


def drawable(figure: Figure, scene: Scene) -> dict[str, Mark]:
    """Ring the selected rows, turn large scatters into images, and clip far parts of marks."""
    box, marks = scene.zoom or figure.box, dict(figure.marks)
    rows = {n: m for n, m in marks.items() if isinstance(m, Points) and m.rows is not None}
    if scene.selection:
        marks |= {f"{name} selected": _selected(m, scene.selection) for name, m in rows.items()}
    crowd = {name: m for name, m in rows.items() if len(m.x) > FEW_POINTS and not m.hollow}
    if sum(len(mark.x) for mark in crowd.values()) > MAX_POINTS:
        first, *others = crowd.values()
        marks |= zip(crowd, thinned(first, tuple(others), box, scene.pixels), strict=True)
    for name, mark in marks.items():
        if isinstance(mark, Points) and len(mark.x) > MAX_POINTS:
            (marks[name],) = thinned(mark, (), box, scene.pixels)
        elif isinstance(mark, Line | Area | Points):
            marks[name] = _within_reach(mark, box) or mark
    return marks


@cache_last
def _selected(points: Points, selection: Selection) -> Points:
    """Draw a ring around each selected point."""
    chosen = selection.rows[points.rows]
    x, y = points.x[chosen], points.y[chosen]
    return Points(x, y, "selected", size=points.size + 6, hollow=True, opacity=1.0)


@cache_last
@np.errstate(all="ignore")
def _within_reach(mark: Line | Area | Points, box: Box) -> Mark | None:
    """Return a copy clipped to `REACH` viewports around `box`, or `None` if none is needed."""
    across, up = REACH * box.width, REACH * box.height
    far = Box(box.left - across, box.right + across, box.bottom - up, box.top + up)
    cut = {}
    for name in ("x", "low", "high") if isinstance(mark, Area) else ("x", "y"):
        values, (low, high) = getattr(mark, name), far[:2] if name == "x" else far[2:]
        if ((values < low) | (values > high)).any():
            cut[name] = np.clip(values, low, high)
    if cut and isinstance(mark, Line):
        cut["x"], cut["y"] = clipped(mark.x, mark.y, far)
    return replace(mark, **cut) if cut else None

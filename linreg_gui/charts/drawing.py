"""From a chart's marks to what is drawn in one viewport."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.density import MOST_POINTS, thinned
from linreg_gui.charts.figure import Area, Box, Figure, Line, Mark, Points
from linreg_gui.charts.scene import Scene, Selection
from linreg_gui.core.cache import cache_last

REACH = 1000
"""Lines are cut off this many viewports away. Painters choke on coordinates such as 1e300."""


def drawable(figure: Figure, scene: Scene) -> dict[str, Mark]:
    """With the selection marked, large scatters as images, and nothing astronomically far."""
    box, marks = scene.zoom or figure.box, dict(figure.marks)
    for name, mark in figure.marks.items():
        if scene.selection and isinstance(mark, Points) and mark.rows is not None:
            marks[f"{name} selected"] = _selected(mark, scene.selection)
    for name, mark in marks.items():
        if isinstance(mark, Points) and len(mark.x) > MOST_POINTS:
            marks[name] = thinned(mark, box, scene.pixels)
        elif isinstance(mark, Line | Area | Points):
            marks[name] = _within_reach(mark, box) or mark
    return marks


@cache_last
def _selected(points: Points, selection: Selection) -> Points:
    chosen = selection.rows[points.rows]
    x, y = points.x[chosen], points.y[chosen]
    return Points(x, y, "selected", size=points.size + 6, hollow=True, opacity=1.0)


@cache_last
@np.errstate(all="ignore")
def _within_reach(mark: Line | Area | Points, box: Box) -> Mark | None:
    """A copy that is cut off, or nothing if the mark is near enough as it is."""
    cut = {}
    for name in ("x", "low", "high") if isinstance(mark, Area) else ("x", "y"):
        low, high = box[:2] if name == "x" else box[2:]
        values, reach = getattr(mark, name), REACH * (high - low)
        if ((values < low - reach) | (values > high + reach)).any():
            cut[name] = np.clip(values, low - reach, high + reach)
    return replace(mark, **cut) if cut else None

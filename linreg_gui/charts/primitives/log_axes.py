"""Logarithmic axes for any figure, by transforming its marks."""

from dataclasses import replace
from typing import Any

import numpy as np

from linreg_gui.charts.primitives.figure import Area, Axis, Figure, Label, Line, Mark, Points
from linreg_gui.core.arrays import Floats

FAR_BELOW = 1e-300  # stands for 0, to which a line or a band runs off the plot
SHORT_LINE, PIECES = 20, 64


def _data(figure: Figure, axis: str) -> Floats:
    """Return the finite values that an axis must show: of the points, or else of the lines."""
    marks = figure.marks.values()
    chosen: list[Any] = [each for each in marks if isinstance(each, Points) and len(each.x) > 1]
    chosen = chosen or [each for each in marks if isinstance(each, Line) and len(each.x) > 2]
    values = np.concatenate([np.empty(0), *(getattr(each, axis) for each in chosen)])
    return values[np.isfinite(values)]


def can_be_logarithmic(figure: Figure, axis: str) -> bool:
    """Check that the "x" or "y" axis is numeric, and that a log scale would hide no data."""
    if figure.panels:
        return all(can_be_logarithmic(panel, axis) for panel in figure.panels)
    if figure.projected or getattr(figure, axis).kind not in ("number", "whole"):
        return False
    if not all(isinstance(mark, Line | Points | Area | Label) for mark in figure.marks.values()):
        return False
    return bool(len(values := _data(figure, axis)) and values.min() > 0)


def _subdivided(line: Line) -> Line:
    """Add vertices to a line that has few, as its straight segments become curves."""
    if not 1 < len(line.x) < SHORT_LINE:
        return line
    x, y = (np.linspace(each[:-1], each[1:], PIECES, axis=1).ravel() for each in (line.x, line.y))
    return replace(line, x=x, y=y)


def _transformed(mark: Mark, axis: str) -> Mark:
    """Replace a mark's "x" or "y" coordinates by their base-10 logarithms."""
    names = ("low", "high") if isinstance(mark, Area) and axis == "y" else (axis,)
    mark = _subdivided(mark) if isinstance(mark, Line) else mark
    logs: Any = {name: np.log10(np.maximum(getattr(mark, name), FAR_BELOW)) for name in names}
    return mark._replace(**logs) if isinstance(mark, Label) else replace(mark, **logs)


@np.errstate(all="ignore")
def logarithmic(figure: Figure, axis: str) -> Figure:
    """Return the figure with a log scale on its "x" or "y" axis."""
    if figure.panels:
        panels = [logarithmic(panel, axis) for panel in figure.panels]
        if len({getattr(panel, axis) for panel in figure.panels}) == 1:
            axes = [getattr(panel, axis) for panel in panels]
            shared: Any = {
                axis: axes[0].including(*(np.array(each[1:3]) for each in axes), margin=0)
            }
            panels = [replace(panel, **shared) for panel in panels]
        return replace(figure, panels=tuple(panels))
    new = Axis(getattr(figure, axis).label, kind="log").including(np.log10(_data(figure, axis)))
    marks = {name: _transformed(mark, axis) for name, mark in figure.marks.items()}
    return (
        replace(figure, marks=marks, x=new) if axis == "x" else replace(figure, marks=marks, y=new)
    )

"""An inset: a magnified part of a plot, drawn in one of its corners."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from linreg_gui.charts.primitives.clipping import clipped
from linreg_gui.charts.primitives.figure import Box, Label, Line, Mark, Points, Polygon
from linreg_gui.core.arrays import Floats

SHARE = 0.4
"""The inset's size, as a fraction of the plot's width and height."""


def magnification(gap: Floats, box: Box) -> int:
    """Return the largest of 3, 10, 30, 100… that keeps a point `gap` from the centre in view."""
    most = max(0.45 * SHARE / float((np.abs(gap) / box.size).max()), 3)
    tens: int = 10 ** int(np.log10(most))
    return 3 * tens if 3 * tens <= most else tens


def magnified_part(centre: Floats, power: int, box: Box) -> Box:
    """The rectangle around `centre` that an inset of `box` shows at magnification `power`."""
    return Box.around(centre, SHARE / 2 * box.size / power)


def inset(
    marks: Mapping[str, Line | Points | Polygon], part: Box, box: Box, taken: Floats
) -> dict[str, Mark]:
    """Return the marks within `part`, magnified into a corner of `box`.

    The corner is the one furthest from the points in `taken`, which is points × 2.
    """
    near, far = SHARE / 2 + 0.015, 1 - SHARE / 2 - 0.015
    corners = np.array([[far, far], [far, near], [near, far], [near, near]])
    origin = np.array([box.left, box.bottom])
    room = np.abs(corners[:, None] - (taken - origin) / box.size).max(axis=2).min(axis=1)
    frame = Box.around(origin + box.size * corners[room.round(2).argmax()], SHARE / 2 * box.size)
    power = frame.width / part.width

    outline = np.array(frame)[[[0, 1, 1, 0, 0], [2, 2, 3, 3, 2]], ...]
    drawn: dict[str, Mark] = {"paper": Polygon(outline[0], outline[1], "paper")}
    for name, mark in marks.items():
        if isinstance(mark, Line):
            x, y = clipped(mark.x, mark.y, part)
        elif isinstance(mark, Polygon):  # filled contours, which are computed within `part`
            x, y = mark.x, mark.y
        else:
            seen = part.contains(mark.x, mark.y)
            x, y = mark.x[seen], mark.y[seen]
        x, y = frame.left + (x - part.left) * power, frame.bottom + (y - part.bottom) * power
        drawn[name] = replace(mark, x=x, y=y)
    drawn["frame"] = Line(outline[0], outline[1], "muted", 1.2)
    text = f"{float(f'{power:.1g}'):,.0f}× zoom"
    drawn["label"] = Label(frame.left, frame.top, text, anchor=(-0.03, -0.1))
    return {f"inset {name}": mark for name, mark in drawn.items()}

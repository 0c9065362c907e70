"""The layout of a figure that is a grid of panels."""

import math
from typing import NamedTuple

from linreg_gui.charts.primitives.figure import Figure

# The smallest panels, in pixels with their titles. Panels with the same axes need less room.
SMALLEST, SMALLEST_SHARED = (170, 140), (90, 75)
ASPECT = 1.35


class Grid(NamedTuple):
    rows: int
    columns: int
    height: float  # in pixels: what was offered, or more if the panels need it
    shared: bool  # every panel has the same axes, so only the outer ones need labels


def grid_of(figure: Figure, width: float, height: float, *, shared: bool = True) -> Grid:
    """Choose the rows and columns that give the largest panels in `width` × `height` pixels."""
    count = len(figure.panels)
    shared = shared and len({(panel.x, panel.y) for panel in figure.panels}) == 1
    least_width, least_height = SMALLEST_SHARED if shared else SMALLEST

    def size(columns: int) -> float:
        return min(width / columns / ASPECT, height / math.ceil(count / columns))

    most = max(1, min(count, int(width // least_width)))
    columns = figure.columns or max(range(1, most + 1), key=size)
    rows = math.ceil(count / columns)
    return Grid(rows, columns, max(height, rows * least_height), shared)

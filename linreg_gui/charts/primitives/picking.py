"""Hit testing: finding the rows under the pointer or inside a selection rectangle."""

from collections.abc import Iterator

import numpy as np

from linreg_gui.charts.primitives.figure import Box, Figure, Points
from linreg_gui.core.arrays import Flags, Floats, Ints

RADIUS = 9  # pixels


def _pickable(figure: Figure, box: Box) -> Iterator[tuple[Floats, Floats, Ints]]:
    """Yield the x, y and table rows of each scatter's points inside `box`."""
    for mark in figure.marks.values():
        if isinstance(mark, Points) and mark.rows is not None:
            near = np.flatnonzero((mark.x >= box.left) & (mark.x <= box.right))
            near = near[(mark.y[near] >= box.bottom) & (mark.y[near] <= box.top)]
            yield mark.x[near], mark.y[near], mark.rows[near]


def rows_within(figure: Figure, box: Box, total: int) -> Flags:
    chosen = np.zeros(total, dtype=bool)
    for _, _, rows in _pickable(figure, box):
        chosen[rows] = True
    return chosen


def row_near(figure: Figure, at: tuple[float, float], pixel: tuple[float, float]) -> int | None:
    """Return the nearest row within `RADIUS`. `pixel` is a pixel's size in the plot's units."""
    across, up = RADIUS * pixel[0], RADIUS * pixel[1]
    best, found = 1.0, None
    box = Box(at[0] - across, at[0] + across, at[1] - up, at[1] + up)
    for x, y, rows in _pickable(figure, box):
        distances = np.hypot((x - at[0]) / across, (y - at[1]) / up)
        if len(rows) and distances.min() <= best:
            best, found = float(distances.min()), int(rows[distances.argmin()])
    return found

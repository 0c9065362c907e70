"""Many points as an image of all of them, in which a lone point still shows."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.figure import Box, Points, Shade
from linreg_gui.core import progress
from linreg_gui.core.cache import cache_last

MOST_POINTS = 3000
"""Up to this many points in view are drawn one by one."""

CELL = 2.5  # pixels
CHUNK = 2**15


@cache_last
@np.errstate(all="ignore")
def thinned(points: Points, box: Box, pixels: tuple[int, int]) -> Points | Shade:
    """What to draw of `points` within `box`."""
    width, height = (max(1, int(size / CELL)) for size in pixels)
    counts = np.zeros((height + 2) * (width + 2), dtype=np.intp)
    across, up = width / (box.right - box.left), height / (box.top - box.bottom)
    for start in range(0, len(points.x), CHUNK):
        progress.report(start / len(points.x))
        cells = []
        for values, low, scale, size in (
            (points.x, box.left, across, width),
            (points.y, box.bottom, up, height),
        ):
            # A border of cells takes whatever is out of view. fmax sends NaN there too.
            place = (values[start : start + CHUNK] - low) * scale
            place += 1
            cells.append(np.minimum(np.fmax(place, 0, out=place), size + 1).astype(np.intp))
        np.add.at(counts, cells[1] * (width + 2) + cells[0], 1)
    inside = counts.reshape(height + 2, width + 2)[1:-1, 1:-1]
    if inside.sum() <= MOST_POINTS:
        x, y = points.x, points.y
        seen = (x >= box.left) & (x <= box.right) & (y >= box.bottom) & (y <= box.top)
        return replace(points, x=x[seen], y=y[seen], rows=None, size=min(points.size, 6))
    depth = np.log(np.maximum(inside, 1), dtype=np.float32)
    opacity = (inside > 0) * (135 + depth * (105 / max(float(depth.max()), 2)))
    return Shade(opacity.astype(np.uint8), box, points.colour, smooth=False)

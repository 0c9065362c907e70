"""Density images for large scatters, in which a single outlying point is still visible."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.primitives.figure import Box, Points, Shade
from linreg_gui.core import progress
from linreg_gui.core.arrays import Ints
from linreg_gui.core.cache import cache_last

MAX_POINTS = 3000
"""Up to this many points in view are drawn one by one."""

CHUNK = 2**15


@np.errstate(all="ignore")
def _counts(points: Points, box: Box, width: int, height: int) -> Ints:
    """Return the 2D histogram of the points within `box`, as height × width."""
    counts = np.zeros((height + 2) * (width + 2), dtype=np.intp)
    for start in range(0, len(points.x), CHUNK):
        progress.report(start / len(points.x))
        cells = []
        for values, low, scale, size in (
            (points.x, box.left, width / box.width, width),
            (points.y, box.bottom, height / box.height, height),
        ):
            # A border of cells takes whatever is out of view. fmax sends NaN there too.
            place = (values[start : start + CHUNK] - low) * scale
            place += 1
            cells.append(np.minimum(np.fmax(place, 0, out=place), size + 1).astype(np.intp))
        np.add.at(counts, cells[1] * (width + 2) + cells[0], 1)
    return counts.reshape(height + 2, width + 2)[1:-1, 1:-1]


def _in_view(points: Points, box: Box) -> Points:
    seen = points.part(box.contains(points.x, points.y))
    return replace(seen, rows=None, size=min(points.size, 6))


@cache_last
def thinned(
    first: Points, others: tuple[Points, ...], box: Box, pixels: tuple[int, int]
) -> list[Points | Shade]:
    """Return each scatter as a density image, or as points if few are within `box`.

    A cell that several scatters share is given to one at random, in proportion to their counts
    there, so that none hides another.
    """
    scatters = first, *others
    cell = 2.5 if sum(len(each.x) for each in scatters) > 30_000 else 3.5  # pixels
    width, height = (max(1, int(size / cell)) for size in pixels)
    running = np.cumsum([_counts(each, box, width, height) for each in scatters], axis=0)
    total = running[-1]
    if total.sum() <= MAX_POINTS:
        return [_in_view(each, box) for each in scatters]
    depth = np.log(np.maximum(total, 1), dtype=np.float32)
    opacity = (160 + depth * (90 / max(float(depth.max()), 2))).astype(np.uint8)
    lots = total * np.random.default_rng(0).random(total.shape) if others else 0
    winner = (running <= lots).sum(axis=0)  # past the last scatter where the cell is empty
    return [
        Shade(opacity * (winner == index), box, each.colour, smooth=False)
        for index, each in enumerate(scatters)
    ]

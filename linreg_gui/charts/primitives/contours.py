"""Contour lines and filled contours of values on a grid."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from linreg_gui.charts.primitives.figure import Box
from linreg_gui.core.arrays import Floats


def grid(box: Box, size: int) -> tuple[Floats, Floats]:
    """The centres of size × size cells, row by row from the bottom."""
    share = (np.arange(size) + 0.5) / size
    x, y = np.meshgrid(box.left + share * box.width, box.bottom + share * box.height)
    return x.ravel(), y.ravel()


def covering(box: Box, size: int) -> Box:
    """The box whose `grid` has its outermost points on the edges of `box`."""
    return Box.around(box.centre, box.size / 2 * size / (size - 1))


def level_curves(box: Box, values: Floats, levels: Iterable[float]) -> tuple[Floats, Floats]:
    """Contour lines of `values` on `grid(box, size)`, with NaN around each curve."""
    from contourpy import contour_generator

    generator = contour_generator(z=values, line_type="ChunkCombinedNan")
    curves = (generator.lines(level)[0][0] for level in levels)
    return _joined(box, len(values), [np.asarray(each) for each in curves if each is not None])


def filled_bands(box: Box, values: Floats, levels: Sequence[float]) -> list[tuple[Floats, Floats]]:
    """The outlines of the region between each pair of consecutive levels, for a `Polygon`."""
    from contourpy import contour_generator

    generator = contour_generator(z=values, fill_type="ChunkCombinedOffset")
    bands = []
    for low, high in pairwise(levels):
        points, offsets = (part[0] for part in generator.filled(low, high))
        outlines = [] if points is None else np.split(np.asarray(points), np.asarray(offsets)[1:-1])
        bands.append(_joined(box, len(values), outlines))
    return bands


def _joined(box: Box, size: int, curves: list[Floats]) -> tuple[Floats, Floats]:
    """Join curves with NaN, and convert their grid indices to the plot's units."""
    gap = np.full((1, 2), np.nan)
    pieces = [gap, *(piece for curve in curves for piece in (curve, gap))]
    across, up = (np.concatenate(pieces).T + 0.5) / size
    return box.left + across * box.width, box.bottom + up * box.height


def interpolate(box: Box, values: Floats, x: Floats, y: Floats) -> Floats:
    """Bilinear interpolation of `values` on `grid(box, size)`. Outside the grid it extrapolates."""
    size = len(values)
    places = np.array([(x - box.left) / box.width, (y - box.bottom) / box.height]) * size - 0.5
    column, row = cells = np.clip(np.nan_to_num(places), 0, size - 2).astype(int)
    across, up = places - cells
    lower, upper = (
        values[each, column] * (1 - across) + values[each, column + 1] * across
        for each in (row, row + 1)
    )
    return lower * (1 - up) + upper * up

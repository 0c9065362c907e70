"""Level curves of values on a grid."""

from collections.abc import Iterable

import numpy as np

from linreg_gui.charts.primitives.figure import Box
from linreg_gui.core.arrays import Floats


def grid(box: Box, size: int) -> tuple[Floats, Floats]:
    """The centres of size × size cells, row by row from the bottom."""
    share = (np.arange(size) + 0.5) / size
    x, y = np.meshgrid(
        box.left + share * (box.right - box.left), box.bottom + share * (box.top - box.bottom)
    )
    return x.ravel(), y.ravel()


def level_curves(box: Box, values: Floats, levels: Iterable[float]) -> tuple[Floats, Floats]:
    """One line, broken between curves, through `values` taken on `grid(box, size)`."""
    from contourpy import contour_generator

    size = len(values)
    generator = contour_generator(z=values, line_type="ChunkCombinedNan")
    pieces = [np.full((1, 2), np.nan)]
    for level in levels:
        if (curves := generator.lines(level)[0][0]) is not None:
            pieces += [np.asarray(curves), pieces[0]]
    across, up = (np.concatenate(pieces).T + 0.5) / size
    return box.left + across * (box.right - box.left), box.bottom + up * (box.top - box.bottom)

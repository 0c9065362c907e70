"""Line simplification: dropping the points that make no visible difference."""

import numpy as np

from linreg_gui.core.arrays import Floats

MIN_POINTS = 16
CHORD, TURN = 24.0, 0.04
"""Points are skipped for at most this many pixels and radians, so the error is about ¼ pixel."""


@np.errstate(all="ignore")
def simplified(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return a line that looks the same with fewer points. Units are pixels, and gaps are kept."""
    if len(x) < MIN_POINTS:
        return x, y
    points = x + 1j * y
    cells = np.rint(2 * points)
    moved = np.ones(len(points), dtype=bool)
    np.not_equal(cells[1:-1], cells[:-2], out=moved[1:-1])
    points = points[moved]
    segments = points[1:] - points[:-1]
    turns = np.abs(np.angle(segments[1:] * segments[:-1].conj()))
    # A point beside a gap costs NaN, which counts as 1, and so it is kept.
    costs = np.fmin(turns / TURN + np.abs(segments[1:]) / CHORD, 1.0)
    kept = np.ones(len(points), dtype=bool)
    total = costs.cumsum()
    kept[1:-1] = (costs == 1) | (total % 1 < costs)  # where the total passes a whole number
    return points.real[kept], points.imag[kept]

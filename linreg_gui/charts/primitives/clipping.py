"""Line clipping to a rectangle."""

import numpy as np

from linreg_gui.charts.primitives.figure import Box
from linreg_gui.core.arrays import Floats


@np.errstate(all="ignore")
def clipped(x: Floats, y: Floats, box: Box) -> tuple[Floats, Floats]:
    """Return the parts of a line that lie in the box, separated by NaN (Liang–Barsky)."""
    points = np.array([x, y], dtype=float)
    low, high = np.array([[box.left], [box.bottom]]), np.array([[box.right], [box.top]])
    inside = box.contains(x, y)
    first, last = points[:, :-1], points[:, 1:]

    def entry(outer: Floats, inner: Floats) -> Floats:
        """Find where each segment enters. It is measured from `inner`, as `outer` may be 1e300."""
        edge = np.clip(outer, low, high)
        share = np.where(edge == outer, 1.0, (edge - inner) / (outer - inner))
        return inner + np.clip(share.min(axis=0), 0, 1) * (outer - inner)

    starts = np.where(inside[:-1], first, entry(first, last))
    ends = np.where(inside[1:], last, entry(last, first))
    slack = 1e-9 * (high - low)
    seen = np.all(
        [(each >= low - slack) & (each <= high + slack) for each in (starts, ends)], (0, 1)
    )
    # A segment that goes on from the one before needs neither a break nor its start.
    joined = np.r_[False, seen[:-1]][: len(seen)] & inside[:-1]
    wanted = np.column_stack([seen & ~joined, seen & ~joined, seen])
    across, up = np.stack([np.full_like(starts, np.nan), starts, ends], axis=2)[:, wanted]
    return across, up

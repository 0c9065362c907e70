"""Summaries of a scatter: binned means and a lowess smoother."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.passes import over_blocks

SPAN = 2 / 3
"""The fraction of the points that each local fit uses, as in R's lowess."""

MAX_KNOTS = 500
MAX_PLACES = 80


class Bins(NamedTuple):
    x: Floats
    y: Floats
    weight: Floats


def binned(x: Floats, y: Floats, edges: Floats, weights: Floats | None = None) -> Bins:
    """Return the weighted means of x and y in each non-empty bin, including the two open ends."""

    def sums(rows: slice) -> Floats:
        places = np.searchsorted(edges, x[rows])
        w = np.ones(len(places)) if weights is None else weights[rows]
        columns = w, w * x[rows], w * y[rows]
        return np.array([np.bincount(places, each, len(edges) + 1) for each in columns])

    total, across, up = sum(over_blocks(sums, len(x), 4), np.zeros((3, len(edges) + 1)))
    filled = total > 0
    return Bins(across[filled] / total[filled], up[filled] / total[filled], total[filled])


@np.errstate(all="ignore")
def smoothed(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Lowess: local linear fits with tricube weights. Large data is binned first."""
    knots = Bins(x, y, np.ones(len(x)))
    if len(x) > MAX_KNOTS:
        knots = binned(x, y, np.sort(x)[:: len(x) // MAX_KNOTS])
    # Between a few replicated values a line may rest on one of them alone, and jump.
    if len(at := np.unique(knots.x)) > MAX_PLACES:
        at = np.linspace(at[0], at[-1], MAX_PLACES)
    offsets = (knots.x - at[:, None]) / (at[-1] - at[0])
    distances = np.abs(offsets)
    order = np.argsort(distances, axis=1)
    last = (np.cumsum(knots.weight[order], axis=1) < int(SPAN * len(x))).sum(axis=1, keepdims=True)
    reach = np.take_along_axis(distances, np.take_along_axis(order, last, axis=1), axis=1)
    reach = np.maximum(reach, 1e-9)  # most of the points may be at one place
    weights = knots.weight * np.maximum(1 - (distances / reach) ** 3, 0) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    centre = np.vecdot(weights, offsets)
    offsets -= centre[:, None]
    spread = np.vecdot(weights, offsets**2)
    slope = np.where(spread > 1e-6 * reach[:, 0] ** 2, (weights * offsets) @ knots.y / spread, 0)
    return at, weights @ knots.y - slope * centre

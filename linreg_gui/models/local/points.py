"""The distinct points of the data, and the local line that follows from weighted sums over them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.models.local.kernels import Kernel


class Smooth(NamedTuple):
    """One entry for each query; NaN where no row has weight."""

    value: Floats
    leverage: Floats  # of a row of weight 1 at the query
    variance: Floats  # of the value, in units of σ²; 0 unless it was asked for


@dataclass(frozen=True, eq=False)
class WeightedPoints(ABC):
    """Rows that share an x are one point, with their summed weight and their mean y.

    That changes no local line, and it lets cross-validation leave them out together.
    """

    x: Floats  # predictors × points
    y: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.y)

    @abstractmethod
    def smooth(
        self, queries: Floats, kernel: Kernel, bandwidth: float, *, variance: bool = False
    ) -> Smooth:
        """The local line's value at each of predictors × queries."""

    @abstractmethod
    def at_points(self, kernel: Kernel, bandwidth: float) -> Smooth:
        """The same at every point of the data."""

    @abstractmethod
    def left_out(self, indices: Ints, kernel: Kernel, bandwidth: float) -> Floats:
        """The value at each of these points, from all the others."""


class Merged(NamedTuple):
    """Rows as distinct points, in ascending order of the first predictor."""

    x: Floats
    y: Floats
    weights: Floats
    order: Ints  # sorts the rows
    counts: Ints | None  # of the rows at each point; None if each has one
    pure_error: Floats | None  # Σw(y − ȳ)² at each point; None likewise


def merge_rows(x: Floats, y: Floats, weights: Floats | None) -> Merged:
    """`x` is predictors × rows."""
    order, ordered = _sorted_by_first(x)
    if len(x) > 1 and (ordered[0, 1:] == ordered[0, :-1]).any():
        order = np.lexsort(x[::-1])
        ordered = x.take(order, axis=1)
    y, weights = y.take(order), np.ones(len(y)) if weights is None else weights.take(order)
    differs = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
    if differs.all():
        return Merged(ordered, y, weights, order, None, None)
    starts = np.flatnonzero(np.concatenate(([True], differs)))
    counts, totals = np.diff(starts, append=len(y)), np.add.reduceat(weights, starts)
    means = np.add.reduceat(weights * y, starts) / totals
    pure_error = np.add.reduceat(weights * (y - np.repeat(means, counts)) ** 2, starts)
    return Merged(ordered.take(starts, axis=1), means, totals, order, counts, pure_error)


def _sorted_by_first(x: Floats) -> tuple[Ints, Floats]:
    """The order of the rows by the first predictor, and `x` in that order.

    Sorting numbers is several times quicker than `argsort`, so each row's index rides in the last
    bits of its key. The few rows that those bits misplace are put right by a sort that merges runs.
    """
    mask = 2 ** x.shape[1].bit_length() - 1
    keys = (x[0] - x[0].min()).view(np.int64)
    keys &= ~mask
    keys |= np.arange(len(keys))
    keys.sort()
    keys &= mask
    ordered = x.take(keys, axis=1)
    if (ordered[0, 1:] >= ordered[0, :-1]).all():
        return keys, ordered
    again = np.argsort(ordered[0], kind="stable")
    return keys[again], ordered.take(again, axis=1)


class Lines(NamedTuple):
    """Local lines, solved."""

    smooth: Floats  # the three parts of a `Smooth` × queries
    least_spread: Floats  # the smallest eigenvalue of the offsets' covariance over their sizes


@np.errstate(all="ignore")
def solve_lines(sums: Floats, squared_sums: Floats, gaps: Floats) -> Lines:
    """Each local line at its query. A direction in which the weighted rows do not vary is flat.

    With p predictors, and offsets in bandwidths from any origin, `sums` is queries × (p + 1) ×
    (p + 2): [1, offsets] times [1, offsets, y] under the kernel's weights. `squared_sums` is the
    same under their squares. `gaps` is queries × p: each query's own offset.
    """
    total = sums[:, :1, 0]
    moments = np.nan_to_num(sums / total[:, None])
    means, mean_y = moments[:, 0, 1:-1], moments[:, 0, -1]
    covariance = moments[:, 1:, 1:] - means[:, :, None] * moments[:, None, 0, 1:]
    squares = np.einsum("qii->qi", moments[:, 1:, 1:-1])
    sizes = np.sqrt(np.maximum(squares, 0)) + 1e-100
    correlations = covariance[:, :, :-1] / sizes[:, :, None] / sizes[:, None]
    np.einsum("qii->qi", correlations)[(squares == 0) & (gaps == 0)] = 1  # it plays no part
    if gaps.shape[1] == 1:
        values, vectors = correlations[:, 0], np.ones_like(correlations)
    else:
        values, vectors = np.linalg.eigh(correlations)
    reach = (gaps - means) / sizes
    along = np.where(values > 1e-12, np.vecmat(reach, vectors) / values, 0)
    lever = np.matvec(vectors, along) / sizes
    value = mean_y + np.vecdot(lever, covariance[:, :, -1])
    leverage = (1 + np.vecdot(lever, gaps - means)) / total[:, 0]
    # Row i enters the value with weightᵢ · recipe · [1, offsetsᵢ].
    recipe = np.column_stack((1 - np.vecdot(lever, means), lever)) / total
    variance = np.vecdot(recipe, np.matvec(squared_sums[:, :, :-1], recipe))
    smooth = np.where(total[:, 0] > 0, [value, leverage, np.maximum(variance, 0)], np.nan)
    return Lines(smooth, values[:, 0])

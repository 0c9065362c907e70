"""The data's distinct points, and local linear fits from kernel-weighted sums over them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.models.local.kernels import Kernel


class Smooth(NamedTuple):
    """The local fit at each query point; NaN where no row has weight."""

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
        """The local fit at query points, given as (predictors, queries)."""

    @abstractmethod
    def at_points(self, kernel: Kernel, bandwidth: float) -> Smooth:
        """The local fit at every point of the data."""

    @abstractmethod
    def left_out(self, indices: Ints, kernel: Kernel, bandwidth: float) -> Floats:
        """The leave-one-out prediction at each of these points."""


class Lines(NamedTuple):
    """Local linear fits, with a measure of their conditioning."""

    smooth: Floats  # the three parts of a `Smooth` × queries
    least_spread: Floats  # the smallest eigenvalue of the offsets' covariance over their sizes


@np.errstate(all="ignore")
def solve_lines(sums: Floats, squared_sums: Floats, gaps: Floats) -> Lines:
    """Evaluate each local line at its query. It is flat where the weighted rows do not vary.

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

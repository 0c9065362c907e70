"""Weighted points, and the kernel-weighted line through them at any number of queries."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.passes import BLOCK_CELLS, mapped
from linreg_gui.models.local.kernels import Kernel


class Smooth(NamedTuple):
    """One entry for each query; NaN where no row has weight."""

    value: Floats
    leverage: Floats  # of a row of weight 1 at the query
    variance: Floats  # of the value, in units of σ²


@dataclass(frozen=True, eq=False)
class WeightedPoints:
    """Rows, or bins of rows with their spread inside. Sorted when there is one predictor."""

    x: Floats  # predictors × points
    y: Floats
    weights: Floats | None
    inside: Floats | None = None  # each bin's mean of δx·δx and of δx·δy

    def __len__(self) -> int:
        return len(self.y)

    def part(self, rows: slice | Ints) -> WeightedPoints:
        weights = None if self.weights is None else self.weights[rows]
        return WeightedPoints(np.array([x[rows] for x in self.x]), self.y[rows], weights)

    def binned(self, width: float) -> WeightedPoints:
        """Neighbours merged. A bin keeps its first two moments, so a line is kept exactly."""
        x, weights = self.x[0], np.ones(len(self)) if self.weights is None else self.weights
        cells = np.floor(x / width)
        starts = np.flatnonzero(np.concatenate(([True], cells[1:] != cells[:-1])))
        totals = np.add.reduceat(weights, starts)

        def mean(values: Floats) -> Floats:
            return np.add.reduceat(weights * values, starts, axis=-1) / totals

        offsets = x - np.repeat(x[starts], np.diff(starts, append=len(self)))
        shift, y = mean(offsets), mean(self.y)
        inside = np.array([mean(offsets**2) - shift**2, mean(offsets * self.y) - shift * y])
        if self.inside is not None:
            inside += mean(self.inside)
        return WeightedPoints((x[starts] + shift)[None], y, totals, inside)

    def nearest(self, queries: Floats) -> Ints:
        if len(self.x) == 1:
            x, query = self.x[0], queries[0]
            right = np.minimum(np.searchsorted(x, query), len(x) - 1)
            left = np.maximum(right - 1, 0)
            return np.where(query - x[left] < x[right] - query, left, right)
        halves = np.einsum("ij,ij->j", self.x, self.x) / 2
        return np.array([(halves - query @ self.x).argmin() for query in queries.T], dtype=np.intp)

    @np.errstate(all="ignore")
    def smooth(
        self, queries: Floats, kernel: Kernel, bandwidth: float, *, variance: bool = False
    ) -> Smooth:
        """`queries` is predictors × queries."""
        order = np.argsort(queries[0])
        queries = queries[:, order]
        # Offsets from the nearest point keep the sums exact where one x carries all the weight.
        anchors = self.x[:, self.nearest(queries)]
        gaps = (queries - anchors) / bandwidth
        smooth = np.full((3, len(order)), np.nan)
        batch = max(1, min(2**20 // (len(self.x) + 2) ** 2, 2**28 // len(self)))
        for start in range(0, len(order), batch):
            some = slice(start, start + batch)
            with progress.stage(start // batch, -(-len(order) // batch)):
                sums = self._sums(anchors[:, some], gaps[:, some], kernel, bandwidth, variance)
            smooth[:, order[some]] = _solve(sums[0], sums[1], gaps[:, some].T)
        return Smooth(*smooth)

    def _sums(
        self, anchors: Floats, gaps: Floats, kernel: Kernel, bandwidth: float, variance: bool
    ) -> Floats:
        """[1, offsets] times [1, offsets, y] under the weights, and under their squares."""
        size = len(self.x) + 2
        sums = np.zeros((2, gaps.shape[1], size - 1, size))
        nearest = (gaps**2).sum(axis=0)[:, None]

        def part(window: tuple[slice, slice]) -> Floats:
            some, points = window
            terms = np.empty((some.stop - some.start, size, points.stop - points.start))
            offsets = terms[:, 1:-1]
            terms[:, 0], terms[:, -1] = 1, self.y[points]
            np.subtract(self.x[:, points], anchors.T[some, :, None], out=offsets)
            offsets *= 1 / bandwidth
            apart = offsets - gaps.T[some, :, None]
            apart *= apart
            closeness = kernel.weights(apart.sum(1) if size > 3 else apart[:, 0], nearest[some])
            weights = closeness if self.weights is None else closeness * self.weights[points]
            weighted = terms[:, :-1] * weights[:, None]
            found = np.zeros((2, len(terms), size - 1, size))
            found[0] = weighted @ terms.mT
            if self.inside is not None:
                found[0, :, 1, 1:] += weights @ self.inside[:, points].T / (bandwidth**2, bandwidth)
            if variance:
                weighted *= closeness[:, None]
                found[1] = weighted @ terms.mT
            return found

        windows = list(self._windows(anchors, gaps, kernel.reach, bandwidth))
        outcomes = mapped(part, windows, together=size < 8)
        for (some, _), found in zip(windows, outcomes, strict=True):
            sums[:, some] += found
        return sums

    def _windows(
        self, anchors: Floats, gaps: Floats, reach: float, bandwidth: float
    ) -> Iterator[tuple[slice, slice]]:
        """Runs of queries, each with the runs of points that can weigh on them."""
        count, chunk = gaps.shape[1], max(BLOCK_CELLS // (len(self.x) + 2), 4096)
        first, last = np.zeros(count, dtype=np.intp), np.full(count, len(self))
        if len(self.x) == 1:
            queries, radius = anchors[0] + gaps[0] * bandwidth, np.hypot(gaps[0], reach) * bandwidth
            first = np.searchsorted(self.x[0], queries - radius)
            last = np.maximum.accumulate(np.searchsorted(self.x[0], queries + radius, "right"))
        start = 0
        while start < count:
            width = int(last[start] - first[start]) * 3 // 2 + 128
            overlapping = int(np.searchsorted(last, first[start] + width, "right"))
            stop = max(start + 1, min(overlapping, start + chunk // width))
            end = int(last[stop - 1])
            for begin in range(int(first[start:stop].min()), end, chunk):
                yield slice(start, stop), slice(begin, min(begin + chunk, end))
            start = stop


def _solve(sums: Floats, squared_sums: Floats, gaps: Floats) -> Floats:
    """Each local line at its query. A direction in which the weighted rows do not vary is flat."""
    total = sums[:, :1, 0]
    moments = np.nan_to_num(sums / total[:, None])
    means, mean_y = moments[:, 0, 1:-1], moments[:, 0, -1]
    covariance = moments[:, 1:, 1:] - means[:, :, None] * moments[:, None, 0, 1:]
    sizes = np.sqrt(np.einsum("qii->qi", moments[:, 1:, 1:-1])) + 1e-100
    correlations = covariance[:, :, :-1] / sizes[:, :, None] / sizes[:, None]
    values, vectors = np.linalg.eigh(correlations)
    reach = (gaps - means) / sizes
    along = np.where(values > 1e-12, np.vecmat(reach, vectors) / values, 0)
    lever = np.matvec(vectors, along) / sizes
    value = mean_y + np.vecdot(lever, covariance[:, :, -1])
    leverage = (1 + np.vecdot(lever, gaps - means)) / total[:, 0]
    # Row i enters the value with weightᵢ · recipe · [1, offsetsᵢ].
    recipe = np.column_stack((1 - np.vecdot(lever, means), lever)) / total
    variance = np.vecdot(recipe, np.matvec(squared_sums[:, :, :-1], recipe))
    return np.where(total[:, 0] > 0, [value, leverage, np.maximum(variance, 0)], np.nan)

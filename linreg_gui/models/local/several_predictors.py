"""Local linear regression on several predictors, by direct sums over the points in range.

Queries that lie close together share an origin, so that their distances and their sums are each
one matrix product. A query that loses digits that way is recomputed from its own origin.
"""

from collections.abc import Iterator

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.passes import mapped
from linreg_gui.models.local.kernels import Kernel
from linreg_gui.models.local.points import Smooth, WeightedPoints, solve_lines

QUERIES_A_GROUP = 256
POINTS_A_PRODUCT = 192  # with a group, this fits the cache and keeps BLAS on one core
CELLS_A_BLOCK = 2**16

SHARED_REACH = 8.0
"""In bandwidths. Past it a Gaussian is under 1e-13, which no trusted query's sums can notice."""

MIN_SPREAD = 1e-5
"""A covariance that is this share of the squared offsets has lost five digits."""

MAX_EXTRAPOLATION = 1e4
"""Past this squared distance from the weighted mean, in deviations, even tiny weights matter."""


class ScatteredPoints(WeightedPoints):
    """The distinct points of several predictors."""

    def smooth(
        self, queries: Floats, kernel: Kernel, bandwidth: float, *, variance: bool = False
    ) -> Smooth:
        @np.errstate(all="ignore")
        def part(group: Ints) -> Floats:
            at = queries[:, group]
            near = self._within_reach(at, min(kernel.reach, SHARED_REACH) * bandwidth)
            found, trusted = near._shared_origin(at, kernel, bandwidth, variance)
            if not trusted.all():
                found[:, ~trusted] = self._own_origins(at[:, ~trusted], kernel, bandwidth)
            return found

        smooth = np.empty((3, queries.shape[1]))
        groups = list(_close_groups(queries, np.arange(queries.shape[1])))
        outcomes = mapped(part, groups, together=len(self.x) < 6)
        for group, found in zip(groups, outcomes, strict=True):
            smooth[:, group] = found
        return Smooth(*smooth)

    def at_points(self, kernel: Kernel, bandwidth: float) -> Smooth:
        return self.smooth(self.x, kernel, bandwidth)

    def left_out(self, indices: Ints, kernel: Kernel, bandwidth: float) -> Floats:
        def part(some: Ints) -> Floats:
            return self._own_origins(self.x[:, some], kernel, bandwidth, leave_out=True)[0]

        parts = np.array_split(indices, len(indices) // QUERIES_A_GROUP + 1)
        return np.concatenate(list(mapped(part, parts, together=False)))

    def _within_reach(self, queries: Floats, radius: float) -> "ScatteredPoints":
        """The points within this distance of the queries' bounding box."""
        squares = np.zeros(len(self))
        for x, at in zip(self.x, queries, strict=True):
            squares += (x - x.clip(at.min(), at.max())) ** 2
        near = np.flatnonzero(squares <= radius**2)
        if len(near) == len(self):
            return self
        return ScatteredPoints(self.x.take(near, axis=1), self.y[near], self.weights[near])

    def _shared_origin(
        self, queries: Floats, kernel: Kernel, bandwidth: float, variance: bool
    ) -> tuple[Floats, np.ndarray]:
        """Fit from one shared origin. Returns a (3, queries) `Smooth`, and which are accurate."""
        size, count = len(self.x) + 1, queries.shape[1]
        # Each coordinate is a query's own, so that a predictor with few values has exact zeros.
        origin = np.sort(queries, axis=1)[:, count // 2, None]
        gaps = ((queries - origin) / bandwidth).T
        # |u − g|² is [|g|², −2g, 1] · [1, u, |u|²].
        left = np.column_stack((np.vecdot(gaps, gaps), -2 * gaps, np.ones(count)))
        first, second = np.triu_indices(size, m=size + 1)
        totals = np.zeros((2, count, len(first)))
        block = POINTS_A_PRODUCT * max(1, CELLS_A_BLOCK // POINTS_A_PRODUCT // len(first))
        for start in range(0, len(self), block):
            points = slice(start, start + block)
            terms = _terms(self.x[:, points], self.y[points], origin, bandwidth)
            products, weighted = (
                np.empty((len(first), terms.shape[1])),
                terms * self.weights[points],
            )
            for product, one, other in zip(products, first, second, strict=True):
                np.multiply(weighted[one], terms[other], out=product)
            terms[-1] = np.einsum("ij,ij->j", terms[1:-1], terms[1:-1])
            for begin in range(0, terms.shape[1], POINTS_A_PRODUCT):
                some = slice(begin, begin + POINTS_A_PRODUCT)
                closeness = kernel.weigh(left @ terms[:, some])
                totals[0] += closeness @ products[:, some].T
                if variance:
                    totals[1] += np.square(closeness, out=closeness) @ products[:, some].T
        sums = np.empty((2, count, size + 1, size + 1))
        sums[:, :, first, second] = sums[:, :, second, first] = totals
        lines = solve_lines(sums[0, :, :-1], sums[1, :, :-1], gaps)
        total = totals[0, :, 0]
        trusted = (lines.least_spread > MIN_SPREAD) & (total > 1e-2 * self.weights.max(initial=0))
        return lines.smooth, trusted & (lines.smooth[1] * total < MAX_EXTRAPOLATION)

    @np.errstate(all="ignore")
    def _own_origins(
        self, queries: Floats, kernel: Kernel, bandwidth: float, *, leave_out: bool = False
    ) -> Floats:
        """Fit each query from its own origin. Returns a `Smooth` as (3, queries).

        Offsets from the nearest point keep the sums exact where one x carries all the weight.
        """
        size, count = len(self.x) + 1, queries.shape[1]
        sums, gaps = np.zeros((2, count, size, size + 1)), np.zeros((count, size - 1))
        for index, query in enumerate(queries.T):
            apart = (self.x - query[:, None]) / bandwidth
            squares = np.einsum("ij,ij->j", apart, apart)
            if leave_out:
                squares[squares.argmin()] = np.inf
            nearest = squares.argmin()
            near = np.flatnonzero(squares <= squares[nearest] + kernel.reach**2)
            closeness = kernel.weights(squares[near], squares[nearest, None])
            terms = _terms(self.x[:, near], self.y[near], self.x[:, nearest, None], bandwidth)
            weighted = terms[:-1] * (closeness * self.weights[near])
            sums[:, index] = weighted @ terms.T, (weighted * closeness) @ terms.T
            gaps[index] = -apart[:, nearest]
        return solve_lines(sums[0], sums[1], gaps).smooth


def _terms(x: Floats, y: Floats, origin: Floats, bandwidth: float) -> Floats:
    """The rows [1, offsets in bandwidths, y], as (predictors + 2, points)."""
    terms = np.empty((len(x) + 2, len(y)))
    terms[0], terms[1:-1], terms[-1] = 1, (x - origin) / bandwidth, y
    return terms


def _close_groups(queries: Floats, indices: Ints) -> Iterator[Ints]:
    """Split the queries into groups, at the widest predictor's median, as in a k-d tree."""
    if len(indices) <= QUERIES_A_GROUP:
        yield indices
        return
    at = queries[:, indices]
    side = at[at.std(axis=1).argmax()]
    middle = np.median(side)
    lower = min(side < middle, side <= middle, key=lambda half: abs(half.mean() - 0.5))
    if lower.all() or not lower.any():
        lower = np.arange(len(indices)) < len(indices) // 2
    yield from _close_groups(queries, indices[lower])
    yield from _close_groups(queries, indices[~lower])

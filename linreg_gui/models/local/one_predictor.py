"""Local linear regression on one predictor, in logarithmic time for each query.

Over a run of points on which the kernel is smooth, Σ wᵢf(xᵢ) is a sum over eight Chebyshev nodes,
with weights that do not depend on f. Runs of 64 nodes are condensed likewise, level upon level.
A query takes the widest runs that hold none of the kernel's kinks, and the points themselves
round those.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.passes import for_blocks, mapped
from linreg_gui.models.local.kernels import Kernel
from linreg_gui.models.local.points import Smooth, WeightedPoints, solve_lines

RUN = 8
NODES = -np.cos(np.pi * (np.arange(RUN) + 0.5) / RUN)
MOMENTS_TO_WEIGHTS = np.linalg.inv(np.vander(NODES, increasing=True))

EXACT_POINTS = 1000
"""Up to this many distinct x, no fitted value is interpolated."""

INTERPOLATION = 4e-4
"""The share of y's range by which interpolation may miss where it is checked."""

QUERIES_A_PASS = 256


class Level(NamedTuple):
    """One level of the tree, as (runs, 8) nodes. Run r summarises runs 8r to 8r + 7 below."""

    low: Floats  # the first point of each run
    high: Floats  # and its last
    x: Floats
    weights: Floats
    weighted_y: Floats


def _in_runs(values: Floats, length: int, padding: float) -> Floats:
    """Reshape the values to rows of this length, and pad the last row."""
    if short := -values.size % length:
        values = np.concatenate((values.ravel(), np.full(short, padding)))
    return values.reshape(-1, length)


def _condensed(level: Level) -> Level:
    """Build the next, coarser level. A short last run is padded with nodes of weight 0."""
    end = level.high[-1]
    low, high = level.low[::RUN].copy(), _in_runs(level.high, RUN, end)[:, -1].copy()
    x = _in_runs(level.x, RUN**2, end)
    parts = [_in_runs(part, RUN**2, 0) for part in (level.weights, level.weighted_y)]
    middle, half = (low + high)[:, None] / 2, (high - low)[:, None] / 2
    moments = np.empty((2, len(x), RUN))
    for start in range(0, len(x), 256):  # in blocks that stay in the cache
        runs = slice(start, start + 256)
        offsets = (x[runs] - middle[runs]) / np.where(half[runs] > 0, half[runs], 1)
        power, some = np.ones_like(offsets), np.array([part[runs] for part in parts])
        for degree in range(RUN):
            moments[:, runs, degree] = np.vecdot(some, power)
            power *= offsets
    return Level(low, high, middle + half * NODES, *(moments @ MOMENTS_TO_WEIGHTS))


class SortedPoints(WeightedPoints):
    """The distinct points of a single predictor, in ascending order."""

    @cached_property
    def _levels(self) -> list[Level]:
        """The levels of the tree, from the points themselves up to eight runs or fewer."""
        x = _in_runs(self.x[0], RUN, self.x[0, -1])
        products = self.y if (self.weights == 1).all() else self.weights * self.y
        weights, weighted_y = _in_runs(self.weights, RUN, 0), _in_runs(products, RUN, 0)
        levels = [Level(x[:, 0], x[:, -1], x, weights, weighted_y)]
        while len(levels[-1].x) > RUN:
            levels.append(_condensed(levels[-1]))
        return levels

    def smooth(
        self, queries: Floats, kernel: Kernel, bandwidth: float, *, variance: bool = False
    ) -> Smooth:
        x, at = self.x[0], queries[0]
        right = np.minimum(np.searchsorted(x, at), len(x) - 1)
        anchors = _nearer(at, x[np.maximum(right - 1, 0)], x[right])
        return Smooth(*self._lines(at, anchors, kernel, bandwidth, variance=variance))

    def left_out(self, indices: Ints, kernel: Kernel, bandwidth: float) -> Floats:
        x, last = self.x[0], len(self) - 1
        if not last:
            return np.full(len(indices), np.nan)
        before, after = x[np.abs(indices - 1)], x[last - np.abs(last - indices - 1)]
        anchors = _nearer(x[indices], before, after)
        return self._lines(x[indices], anchors, kernel, bandwidth, leave_out=True)[0]

    def at_points(self, kernel: Kernel, bandwidth: float) -> Smooth:
        """Fit exactly at some points, and interpolate where checks at the midpoints agree.

        The check is against y's range, and against the residuals so that their size holds too.
        """
        x = self.x[0]
        if len(x) <= EXACT_POINTS:
            return self.smooth(self.x, kernel, bandwidth)
        # Six digits of the kernel are plenty beside the interpolation.
        kernel = kernel._replace(smooth_width=4 * kernel.smooth_width)
        known, figures = [], np.empty((2, len(x)))

        def evaluate(indices: Ints) -> None:
            known.append(indices)
            figures[:, indices] = self._lines(x[indices], x[indices], kernel, bandwidth)[:2]

        knots = _cell_ends(x, bandwidth / 2 if kernel.compact else bandwidth)
        evaluate(knots)
        spread = float(np.ptp(self.y))
        typical = float(np.median(np.abs(self.y[knots] - figures[0, knots])))
        allowed = np.clip(0.02 * typical, 1e-9 * spread, INTERPOLATION * spread)
        left, right = knots[:-1], knots[1:]
        unchecked = np.ones(len(left), dtype=bool)
        while (wide := right - left > 1).any():
            left, right, unchecked = left[wide], right[wide], unchecked[wide]
            middle = np.searchsorted(x, (x[left] + x[right]) / 2).clip(left + 1, right - 1)
            evaluate(middle)
            share = (x[middle] - x[left]) / (x[right] - x[left])
            guess = figures[:, left] + share * (figures[:, right] - figures[:, left])
            miss = np.abs(guess - figures[:, middle])
            # Near an end of its interval, a point shows only part of the bend.
            shown = 4 * share * (1 - share)
            failed = (miss[0] > allowed * shown) | (miss[1] > 0.01 * guess[1] * shown)
            # Where a few points decide the fit, it has corners that one check can miss.
            failed |= guess[1] * self.weights[middle] > 0.01
            # A check can pass by chance, so an interval and then its halves must pass.
            split = failed | unchecked
            left = np.concatenate((left[split], middle[split]))
            right = np.concatenate((middle[split], right[split]))
            unchecked = np.tile(failed[split], 2)
        knots = np.sort(np.concatenate(known))
        at, exact = x[knots], figures[:, knots]

        def interpolate(rows: slice) -> None:
            for part, values in zip(figures, exact, strict=True):
                part[rows] = np.interp(x[rows], at, values)

        for_blocks(interpolate, len(x), 4)
        return Smooth(figures[0], figures[1], np.zeros(len(x)))

    @np.errstate(all="ignore")
    def _lines(
        self,
        queries: Floats,
        anchors: Floats,
        kernel: Kernel,
        bandwidth: float,
        *,
        variance: bool = False,
        leave_out: bool = False,
    ) -> Floats:
        """Fit the local line at each query. Returns a `Smooth` as (3, queries).

        `anchors` is the nearest point to each query. Offsets from it keep the sums exact where
        one x carries all the weight.
        """
        gaps, levels = (queries - anchors) / bandwidth, self._levels

        def part(some: slice) -> Floats:
            at, gap = queries[some], gaps[some]
            sums = np.zeros((8, len(at)))
            for level, owner, runs in _runs_for(levels, at, gap, kernel, bandwidth):
                x = level.x[runs]
                offsets = (x - anchors[some][owner, None]) / bandwidth
                own_gap = gap[owner, None]
                closeness = kernel.weights((offsets - own_gap) ** 2, own_gap**2)
                if leave_out:
                    closeness[x == at[owner, None]] = 0
                weights = closeness * level.weights[runs]
                products = _power_sums(weights, offsets, 3)
                products += _power_sums(closeness * level.weighted_y[runs], offsets, 2)
                if variance:
                    products += _power_sums(weights * closeness, offsets, 3)
                for total, product in zip(sums, products, strict=False):
                    total += np.bincount(owner, product, len(at))
            plain, squared = sums.T[:, [[0, 1, 3], [1, 2, 4]]], sums.T[:, [[5, 6, 0], [6, 7, 0]]]
            return solve_lines(plain, squared, gap[:, None]).smooth

        size = QUERIES_A_PASS * (4 if kernel.compact else 1)
        passes = [slice(start, start + size) for start in range(0, len(queries), size)]
        return np.hstack([np.zeros((3, 0)), *mapped(part, passes)])


def _nearer(queries: Floats, first: Floats, second: Floats) -> Floats:
    """Whichever of `first` and `second` is nearer to each query."""
    return np.where(np.abs(queries - first) < np.abs(queries - second), first, second)


def _cell_ends(x: Floats, width: float) -> Ints:
    """The first point in each cell of this width, and the last one too before a wider gap."""
    if (x[-1] - x[0]) / width < len(x) / 50:  # then a search for each edge is quicker
        starts = np.searchsorted(x, np.arange(x[0], x[-1], width)).clip(1, len(x) - 1)
    else:
        cells = np.floor((x - x[0]) / width)
        starts = np.flatnonzero(cells[1:] != cells[:-1]) + 1
    before_gaps = starts[x[starts] - x[starts - 1] > width] - 1
    return np.unique(np.concatenate(([0, len(x) - 1], starts, before_gaps)))


def _power_sums(weights: Floats, offsets: Floats, count: int) -> list[Floats]:
    """Σ weights · offsetsᵏ along each run, for k below `count`. `weights` is kept."""
    ones, sums = np.ones(RUN), []
    for power in range(count):
        weights = weights * offsets if power else weights
        sums.append(weights @ ones)
    return sums


def _runs_for(
    levels: list[Level], queries: Floats, gaps: Floats, kernel: Kernel, bandwidth: float
) -> list[tuple[Level, Ints, Ints]]:
    """Find the runs of points that have weight at each query, as (level, queries, runs)."""
    if kernel.compact:
        radius, widest = np.ones_like(gaps), np.full_like(gaps, kernel.smooth_width)
    else:
        # Far from every point, the Gaussian falls more steeply.
        radius, widest = np.hypot(gaps, kernel.reach), kernel.smooth_width / (1 + np.abs(gaps))
    found = []
    owner, parents = np.arange(len(queries)), np.zeros(len(queries), dtype=np.intp)
    for level in reversed(levels):
        owner, runs = np.repeat(owner, RUN), (RUN * parents[:, None] + np.arange(RUN)).ravel()
        low = (level.low.take(runs, mode="clip") - queries[owner]) / bandwidth
        high = (level.high.take(runs, mode="clip") - queries[owner]) / bandwidth
        reach = radius[owner]
        near = (runs < len(level.low)) & (low <= reach) & (high >= -reach)
        whole = near
        if level is not levels[0]:
            whole = near & (high - low <= widest[owner]) & ((low > 0) | (high < 0))
            if kernel.compact:
                whole &= (low > -1) & (high < 1)
        if whole.any():
            found.append((level, owner[whole], runs[whole]))
        split = near & ~whole
        owner, parents = owner[split], runs[split]
    return found

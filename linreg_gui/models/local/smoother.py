"""Local regression on one design, at any kernel and bandwidth."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.core.sampling import sample_rows
from linreg_gui.design.matrix import Design
from linreg_gui.design.replicates import merge_rows
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.one_predictor import SortedPoints
from linreg_gui.models.local.points import Smooth, WeightedPoints
from linreg_gui.models.local.several_predictors import ScatteredPoints

MAX_POINT_FITS = 50_000
"""With several predictors, fitting at every point takes quadratic time, so this is its limit."""

MAX_PLOTTED = 15_000
"""Past that limit, residual plots show a sample that takes as long as fitting this many points."""


class Smoother:
    """A kernel smoother. `points` holds the distinct, scaled x, with y less `design.y_centre`."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.single = len(design.values) == 1
        columns = list(design.values.values())
        self._scales = np.array([[1.0 if self.single else x.std() or 1.0] for x in columns])
        # Any value of a column would do, since offsets are taken again from a nearby point.
        self._centres = np.array([[0.0 if self.single else x[0]] for x in columns])
        self.x = self.place(design.values)
        self.merged = merge_rows(self.x, design.y, design.weights, design.y_centre)
        kind = SortedPoints if self.single else ScatteredPoints
        self.points: WeightedPoints = kind(*self.merged[:3])

    def place(self, values: Mapping[str, Floats]) -> Floats:
        """Scale predictor values to the units of distance, as (predictors, points)."""
        columns = [np.asarray(values[name], dtype=float) for name in self.design.values]
        return (
            columns[0][None] if self.single else (np.array(columns) - self._centres) / self._scales
        )

    def scale_of(self, name: str) -> float:
        """The length, in this predictor's units, of a distance of 1."""
        return float(self._scales[list(self.design.values).index(name), 0])

    @cached_property
    def medians(self) -> tuple[float, ...]:
        """The median of each predictor, over all the rows."""
        first, *others = self.design.values.values()
        middle = self.merged.order[(len(first) - 1) // 2 : len(first) // 2 + 1]
        return float(first[middle].mean()), *(float(np.median(x)) for x in others)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The range of bandwidths to search."""
        if not self.single:
            return 0.1, 8 * len(self.x) ** 0.5
        x = self.points.x[0]
        if len(x) == 1:
            raise InputError(
                f"“{next(iter(self.design.values))}” is constant, so a local fit is not possible."
            )
        middle = float(x[len(x) * 3 // 4] - x[len(x) // 4])
        return middle / min(len(x), 1000), 2 * float(x[-1] - x[0])

    @property
    def _effort(self) -> float:
        """The relative cost of one local fit, which grows as the square of the predictors."""
        return max(1, ((len(self.x) + 2) / 10) ** 2)

    @property
    def max_points(self) -> float:
        """The limit on the number of points, for fitting and scoring at every one."""
        return np.inf if self.single else int(MAX_POINT_FITS / self._effort**0.5)

    @property
    def too_large(self) -> bool:
        """Whether there are too many points to fit at every one."""
        return len(self.points) > self.max_points

    def sample_for_chart(self, count: int, *, most: int, least: int) -> slice | Ints:
        """Sample the `count` points, so that fitting at them is quick enough for a chart."""
        if self.single:
            return slice(None)
        return sample_rows(count, max(40, int(max(least, most**2 / count) / self._effort)))

    @cached_property
    def thinned(self) -> WeightedPoints:
        """The points or, for charts of large data, a sample with the same total weight."""
        if self.single or len(self.points) <= MAX_POINT_FITS:
            return self.points
        some, points = sample_rows(len(self.points), MAX_POINT_FITS), self.points
        multiple = len(points) / MAX_POINT_FITS
        x = np.ascontiguousarray(points.x[:, some])
        return ScatteredPoints(x, points.y[some], points.weights[some] * multiple)

    def exact(self, queries: Floats, kernel: str, bandwidth: float, *, variance: bool) -> Smooth:
        """The fit at scaled points, given as (predictors, queries)."""
        return self._smooth(self.points, queries, kernel, bandwidth, variance)

    def quick(self, queries: Floats, kernel: str, bandwidth: float, *, variance: bool) -> Smooth:
        """An approximate fit at scaled points, from the `thinned` points, for a chart."""
        return self._smooth(self.thinned, queries, kernel, bandwidth, variance)

    def _smooth(
        self, points: WeightedPoints, queries: Floats, kernel: str, bandwidth: float, variance: bool
    ) -> Smooth:
        """Fit `points` at the queries, in y's own units. NaN at a query that is not finite."""
        known = np.isfinite(queries).all(axis=0)
        smooth = np.full((3, queries.shape[1]), np.nan)
        if known.any():
            at = queries[:, known]
            smooth[:, known] = points.smooth(at, KERNELS[kernel], bandwidth, variance=variance)
        smooth[0] += self.design.y_centre
        return Smooth(*smooth)

    @cache_last
    def at_points(self, kernel: str, bandwidth: float) -> Smooth:
        """The fit at every point, with y centred as in `points`."""
        if self.too_large:
            raise InputError(
                f"With {len(self.x)} predictors, a local fit at every row needs "
                f"{self.max_points:,} distinct rows or fewer."
            )
        return self.points.at_points(KERNELS[kernel], bandwidth)

    def at_rows(self, kernel: str, bandwidth: float) -> Smooth:
        """The fit at every row, without its variance."""
        return self._for_rows(self.at_points(kernel, bandwidth))

    def at_plotted_rows(self, kernel: str, bandwidth: float) -> Smooth:
        """The fit at each row, for residual plots. If `too_large`, it is NaN outside a sample."""
        if not self.too_large:
            return self.at_rows(kernel, bandwidth)
        points, smooth = self.points, np.full((3, len(self.points)), np.nan)
        some = self.sample_for_chart(len(points), most=MAX_PLOTTED, least=500)
        smooth[:, some] = points.smooth(points.x[:, some], KERNELS[kernel], bandwidth)
        return self._for_rows(Smooth(*smooth))

    def _for_rows(self, at_points: Smooth) -> Smooth:
        """Expand the fit at the distinct points to every row, and add y's centre back."""
        order, counts, points = self.merged.order, self.merged.counts, np.arange(len(self.points))
        point_of_row = np.empty_like(order)
        point_of_row[order] = points if counts is None else points.repeat(counts)
        value, leverage, variance = (part[point_of_row] for part in at_points)
        return Smooth(value + self.design.y_centre, leverage, variance)

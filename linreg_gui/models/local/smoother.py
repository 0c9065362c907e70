"""Local regression on one design, at any kernel and bandwidth."""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.errors import InputError
from linreg_gui.core.sampling import sample_rows
from linreg_gui.design.matrix import Design
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.points import Smooth, WeightedPoints

EXACT_ROWS = 1000
"""Up to this many rows, nothing is binned, interpolated or sampled."""

BINS_A_BANDWIDTH = 16
SEVERAL_ROWS = 20_000
"""With several predictors, the screen and cross-validation use about this many rows."""

MOST_ROW_FITS = 50_000
"""With several predictors, fitting at every row takes time as the square of the rows."""


class Smoother:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.single = len(design.values) == 1
        columns = list(design.values.values())
        self._centres = np.array([[term.centre] for term in design.basis.terms[1:]])
        self._scales = np.ones_like(self._centres)
        if not self.single:
            self._scales = np.array([[column.std() or 1.0] for column in columns])
        self.x = self.place(design.values)
        self.cloud = WeightedPoints(self.x, design.y - design.y_centre, design.weights)
        if self.single:
            self.cloud = self.cloud.part(np.argsort(self.x[0]))
        self._bins: dict[int, WeightedPoints] = {}
        self._suggested: dict[str, float] = {}

    def place(self, values: Mapping[str, Floats]) -> Floats:
        """Points in the space where distance is measured."""
        placed = np.array([values[name] for name in self.design.values], dtype=float)
        placed -= self._centres
        placed /= self._scales
        return placed

    def scale_of(self, name: str) -> float:
        """A distance of 1 in this predictor's units."""
        return float(self._scales[list(self.design.values).index(name), 0])

    @cached_property
    def span(self) -> tuple[float, float]:
        """The narrowest and the widest bandwidth worth trying."""
        if not self.single:
            return 0.1, 8 * len(self.x) ** 0.5
        x = self.cloud.x[0]
        whole = float(x[-1] - x[0])
        if not whole:
            raise InputError(f"“{self.design.formula.x[0]}” is constant, so no row is nearer.")
        middle = float(x[len(x) * 3 // 4] - x[len(x) // 4]) or whole
        return middle / min(len(x), 1000), 2 * whole

    def exact(self, points: Floats, kernel: str, bandwidth: float, *, variance: bool) -> Smooth:
        return self._smooth(self.cloud, points, kernel, bandwidth, variance)

    def quick(self, points: Floats, kernel: str, bandwidth: float, *, variance: bool) -> Smooth:
        """Within a pixel of exact for one predictor; from a sample of the rows for several."""
        return self._smooth(self._coarse(bandwidth), points, kernel, bandwidth, variance)

    def _smooth(
        self, cloud: WeightedPoints, points: Floats, kernel: str, bandwidth: float, variance: bool
    ) -> Smooth:
        known = np.isfinite(points).all(axis=0)
        smooth = np.full((3, points.shape[1]), np.nan)
        if known.any():
            queries = points[:, known]
            smooth[:, known] = cloud.smooth(queries, KERNELS[kernel], bandwidth, variance=variance)
        smooth[0] += self.design.y_centre
        return Smooth(*smooth)

    def _coarse(self, bandwidth: float) -> WeightedPoints:
        if len(self.cloud) <= EXACT_ROWS:
            return self.cloud
        if not self.single:
            return self._sample
        level = math.floor(math.log2(bandwidth / BINS_A_BANDWIDTH))
        if level not in self._bins:
            # One pass over the rows serves every bandwidth that the slider reaches.
            finest = min(level, math.floor(math.log2(self.span[0] / BINS_A_BANDWIDTH)))
            if finest not in self._bins:
                self._bins[finest] = self.cloud.binned(2.0**finest)
            self._bins[level] = self._bins[finest].binned(2.0**level)
        return self._bins[level]

    @cached_property
    def _sample(self) -> WeightedPoints:
        part = self.cloud.part(sample_rows(len(self.cloud), SEVERAL_ROWS))
        weights = np.ones(len(part)) if part.weights is None else part.weights
        multiple = len(self.cloud) / len(part)
        return WeightedPoints(part.x, part.y.copy(), weights * multiple)

    def at_rows(self, rows: slice | Ints, kernel: str, bandwidth: float) -> Smooth:
        """The fit at the data's own rows: interpolated on large data with one predictor."""
        points = self.x[:, rows]
        if not self.single and points.shape[1] > MOST_ROW_FITS:
            raise InputError(
                "With several predictors, a local fit at every row needs "
                f"{MOST_ROW_FITS:,} rows or fewer."
            )
        if not self.single or len(self.cloud) <= EXACT_ROWS:
            return self.exact(points, kernel, bandwidth, variance=False)
        knots = np.concatenate(
            (self.cloud.x[0, :1], self._coarse(bandwidth).x[0], self.cloud.x[0, -1:])
        )
        if len(knots) >= points.shape[1]:
            return self.quick(points, kernel, bandwidth, variance=False)
        smooth = self.quick(knots[None], kernel, bandwidth, variance=False)
        value, leverage = (np.interp(points[0], knots, part) for part in smooth[:2])
        return Smooth(value, leverage, np.zeros(0))

    def scored(self, kernel: str, bandwidth: float) -> tuple[Floats, Floats, Floats, Floats]:
        """y, weight, fitted value and leverage, at all rows or at a sample that time allows."""
        design = self.design
        if self.single or len(design) <= EXACT_ROWS // 2:
            rows = sample_rows(len(design), 20_000)
            y, weights = design.y[rows], design.weights_at(rows)
            smooth = self.at_rows(rows, kernel, bandwidth)
            return y, np.broadcast_to(weights, y.shape), smooth.value, smooth.leverage * weights
        cloud = self._sample
        affordable = 10**8 // (len(cloud) * (len(cloud.x) + 2) * (len(cloud.x) + 20))
        part = cloud.part(sample_rows(len(cloud), max(40, min(affordable, 1000))))
        smooth = self._smooth(cloud, part.x, kernel, bandwidth, variance=False)
        assert part.weights is not None
        weights = part.weights * len(cloud) / len(design)
        return part.y + design.y_centre, weights, smooth.value, smooth.leverage * part.weights

    def cross_validated(self, kernel: str, bandwidth: float) -> float:
        """The root mean square of the leave-one-out errors."""
        return leave_one_out(*self.scored(kernel, bandwidth))

    def suggest(self, kernel: str) -> float:
        """The best of a ladder of bandwidths: every third rung, then those beside the best."""
        if kernel not in self._suggested:
            ladder = np.geomspace(*self.span, 25 if self.single else 13).tolist()
            errors = np.full(len(ladder), np.inf)
            noise, total = 1e-9 * float(self.cloud.y.std()), len(ladder) // 3 + 5

            def best_after(rungs: range) -> int:
                for rung in rungs:
                    if 0 <= rung < len(ladder) and errors[rung] == np.inf:
                        with progress.stage(int(np.isfinite(errors).sum()), total):
                            errors[rung] = self.cross_validated(kernel, ladder[rung])
                # Among equals take the widest, so that rounding does not decide.
                return int(np.flatnonzero(errors <= errors.min() * (1 + 1e-6) + noise)[-1])

            rough = best_after(range(0, len(ladder), 3))
            self._suggested[kernel] = ladder[best_after(range(rough - 2, rough + 3))]
        return self._suggested[kernel]


def leave_one_out(y: Floats, weights: Floats, fitted: Floats, leverage: Floats) -> float:
    """A row that has no neighbours to predict it is predicted by the mean."""
    alone = ~(leverage < 1 - 1e-6)
    errors = (y - fitted) / np.where(alone, 1, 1 - leverage)
    errors[alone] = y[alone] - np.average(y, weights=weights)
    return float(np.average(errors**2, weights=weights)) ** 0.5

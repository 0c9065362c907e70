"""How well a local fit does, and the bandwidth at which it predicts best."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.notes import Note
from linreg_gui.core.passes import over_blocks
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.points import Smooth, WeightedPoints
from linreg_gui.models.local.smoother import Smoother

MAX_COMPARED = 5000
"""With several predictors and more points than this, bandwidths are compared at a sample."""


class Scores(NamedTuple):
    r_squared: float
    residual_sd: float
    effective_terms: float
    residual_df: float
    cv_error: float  # a root mean square; rows that share an x are left out together
    sampled_rows: int  # the figures are estimates from this many rows; 0 if they are of all


class ErrorCurve(NamedTuple):
    """Root mean square errors, one for each bandwidth."""

    bandwidths: Floats
    training: Floats
    validated: Floats
    sampled_rows: int  # as in `Scores`


@dataclass(frozen=True)
class SampledScores(Note):
    rows: int

    def __str__(self) -> str:
        return (
            "R², the residual SD, the degrees of freedom, the cross-validated error and the widths "
            f"of intervals are estimates, from the fit at {self.rows:,} random rows."
        )


@dataclass(frozen=True)
class SampledBandwidth(Note):
    rows: int

    def __str__(self) -> str:
        return (
            "τ was chosen by an estimate of the cross-validated error, "
            f"at {self.rows:,} random rows."
        )


class _Squares(NamedTuple):
    """Weighted sums of squares over the rows that were scored."""

    residual: float
    validated: float
    total: float
    leverage: float
    weight: float
    rows: int


def _squares(
    smoother: Smoother,
    points: WeightedPoints,
    some: slice | Ints,
    smooth: Smooth,
    kernel: str,
    bandwidth: float,
) -> _Squares:
    """`smooth` is the fit to `points`, which may be thinned, at `some` of them."""
    merged, y, weights = smoother.merged, points.y[some], points.weights[some]
    weight = float(weights.sum())
    mean = float(weights @ y) / weight

    def part(block: slice) -> tuple[Floats, Ints]:
        residuals, leverage = (
            y[block] - smooth.value[block],
            smooth.leverage[block] * weights[block],
        )
        errors = residuals / (1 - leverage)
        # That identity divides by almost nothing where a point decides its own fit.
        alone = np.flatnonzero(~(leverage < 0.99))
        errors[alone] = 0
        squares = [weights[block] * each @ each for each in (residuals, errors, y[block] - mean)]
        return np.array([*squares, leverage.sum()]), alone + block.start

    sums, places = zip(*over_blocks(part, len(y), 8), strict=True)
    residual, validated, total, leverage = np.sum(sums, axis=0).tolist()
    if len(alone := np.concatenate(places)):
        indices, own = alone if isinstance(some, slice) else some[alone], weights[alone]
        predicted = points.left_out(indices, KERNELS[kernel], bandwidth)
        # A point that no other can reach is predicted by the mean of the others.
        others = (points.weights @ points.y - own * y[alone]) / (points.weights.sum() - own)
        validated += float(own @ (y[alone] - np.where(np.isnan(predicted), others, predicted)) ** 2)
    within, rows = 0.0, len(y)
    if merged.pure_error is not None and merged.counts is not None:
        within = float(merged.pure_error.sum()) * weight / float(merged.weights.sum())
        rows = round(len(y) * float(merged.counts.mean()))
    return _Squares(residual + within, validated + within, total + within, leverage, weight, rows)


@cache_last
@np.errstate(all="ignore")
def scores(smoother: Smoother, kernel: str, bandwidth: float) -> Scores:
    """Of the whole curve."""
    smooth, rows = smoother.at_scored_points(kernel, bandwidth), len(smoother.design)
    sums = _squares(smoother, smoother.points, smoother.scored_points, smooth, kernel, bandwidth)
    share = sums.leverage / sums.rows
    free = 1 - share if share < 1 - 1e-9 else np.nan
    return Scores(
        r_squared=float(1 - np.divide(sums.residual, sums.total)),
        residual_sd=(sums.residual / sums.rows / free) ** 0.5,
        effective_terms=rows * share,
        residual_df=rows * free,
        cv_error=(sums.validated / sums.weight) ** 0.5,
        sampled_rows=sums.rows if smoother.sampled else 0,
    )


class _Ladder:
    """The errors at a fixed series of bandwidths, each worked out when it is first needed."""

    def __init__(self, smoother: Smoother, kernel: str) -> None:
        self._smoother, self._kernel = smoother, kernel
        self.bandwidths = np.geomspace(*smoother.span, 25 if smoother.single else 13)
        self.training, self.validated = np.full((2, len(self.bandwidths)), np.inf)
        self.sampled_rows = 0

    @np.errstate(all="ignore")
    def climb(self, rungs: range) -> None:
        smoother, kernel, points = self._smoother, self._kernel, self._smoother.thinned
        some = smoother.affordable(len(points), most=MAX_COMPARED, least=1000)
        wanted = [r for r in rungs if 0 <= r < len(self.bandwidths) and self.training[r] == np.inf]
        for done, rung in enumerate(wanted):
            bandwidth = float(self.bandwidths[rung])
            with progress.stage(done, len(wanted)):
                if isinstance(some, slice):
                    smooth = points.at_points(KERNELS[kernel], bandwidth)
                else:
                    smooth = points.smooth(points.x[:, some], KERNELS[kernel], bandwidth)
                sums = _squares(smoother, points, some, smooth, kernel, bandwidth)
            self.sampled_rows = 0 if isinstance(some, slice) else sums.rows
            self.validated[rung] = np.nan_to_num(sums.validated / sums.weight, nan=np.inf) ** 0.5
            self.training[rung] = (sums.residual / sums.weight) ** 0.5

    def best(self, rungs: range) -> int:
        """Among equals the widest, so that rounding does not decide."""
        self.climb(rungs)
        tried = np.array([rung for rung in rungs if 0 <= rung < len(self.bandwidths)])
        errors, noise = self.validated[tried], 1e-8 * float(np.ptp(self._smoother.points.y))
        return int(tried[errors <= errors.min() * (1 + 1e-6) + noise][-1])


@cache_last
def _ladder(smoother: Smoother, kernel: str) -> _Ladder:
    return _Ladder(smoother, kernel)


def suggested_bandwidth(smoother: Smoother, kernel: str) -> float:
    """The best of the ladder. On large data: of every third rung, then of those beside the best."""
    ladder = _ladder(smoother, kernel)
    rungs = range(len(ladder.bandwidths))
    if len(smoother.points) > 500:
        with progress.stage(0, 2):
            rough = ladder.best(rungs[::3])
        rungs = range(rough - 2, rough + 3)
    with progress.stage(1, 2):
        return float(ladder.bandwidths[ladder.best(rungs)])


def bandwidth_notes(smoother: Smoother, kernel: str) -> list[Note]:
    """What must be said of a suggested bandwidth."""
    suggested_bandwidth(smoother, kernel)
    rows = _ladder(smoother, kernel).sampled_rows
    return [SampledBandwidth(rows)] if rows else []


def errors_by_bandwidth(smoother: Smoother, kernel: str) -> ErrorCurve:
    """The training and the cross-validated error at every rung of the ladder."""
    ladder = _ladder(smoother, kernel)
    ladder.climb(range(len(ladder.bandwidths)))
    return ErrorCurve(ladder.bandwidths, ladder.training, ladder.validated, ladder.sampled_rows)

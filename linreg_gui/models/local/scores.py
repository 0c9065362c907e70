"""A local fit's statistics: R², the residual SD and the leave-one-out error."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.passes import over_blocks
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.points import Smooth, WeightedPoints
from linreg_gui.models.local.smoother import Smoother


class Scores(NamedTuple):
    r_squared: float
    residual_sd: float
    effective_terms: float
    cv_error: float  # an RMS error; rows that share an x are left out together


class SumsOfSquares(NamedTuple):
    """Weighted sums over the rows of the points that were fitted."""

    residual: float
    validated: float  # of the leave-one-out errors
    leverage: float
    weight: float
    by_point: Floats  # each point's weighted, squared leave-one-out error


def sums_of_squares(
    smoother: Smoother,
    points: WeightedPoints,
    some: slice | Ints,
    smooth: Smooth,
    kernel: str,
    bandwidth: float,
) -> SumsOfSquares:
    """Score `smooth`, which is the fit to `points` at `some` of them."""
    y, weights = points.y[some], points.weights[some]
    by_point = np.empty(len(y))

    def part(block: slice) -> tuple[tuple[float, float], Ints]:
        squares = weights[block] * (y[block] - smooth.value[block]) ** 2
        leverage = smooth.leverage[block] * weights[block]
        by_point[block] = squares / (1 - leverage) ** 2
        return (squares.sum(), leverage.sum()), np.flatnonzero(~(leverage < 0.99)) + block.start

    sums, places = zip(*over_blocks(part, len(y), 8), strict=True)
    residual, leverage = np.sum(sums, axis=0).tolist()
    # Near a leverage of 1 that formula loses its digits, so these points are refitted.
    if len(alone := np.concatenate(places)):
        indices, own = alone if isinstance(some, slice) else some[alone], weights[alone]
        predicted = points.left_out(indices, KERNELS[kernel], bandwidth)
        # A point that no other can reach is predicted by the mean of the others.
        others = (points.weights @ points.y - own * y[alone]) / (points.weights.sum() - own)
        by_point[alone] = own * (y[alone] - np.where(np.isnan(predicted), others, predicted)) ** 2
    weight, within = float(weights.sum()), 0.0
    if (pure_error := smoother.merged.pure_error) is not None:  # of replicates about their means
        within = float(pure_error.sum() * weight / smoother.points.weights.sum())
    validated = float(by_point.sum()) + within
    return SumsOfSquares(residual + within, validated, leverage, weight, by_point)


@cache_last
@np.errstate(all="ignore")
def scores(smoother: Smoother, kernel: str, bandwidth: float) -> Scores:
    """The statistics of the whole curve, from all the rows. NaN if there are too many."""
    if smoother.too_large:
        return Scores(np.nan, np.nan, np.nan, np.nan)
    design, points, rows = smoother.design, smoother.points, len(smoother.design)
    smooth = smoother.at_points(kernel, bandwidth)
    sums = sums_of_squares(smoother, points, slice(None), smooth, kernel, bandwidth)
    mean = design.total(lambda some: design.y[some]) / sums.weight
    total = design.total(lambda some: (design.y[some] - mean) ** 2)
    residual_df = rows - sums.leverage if sums.leverage < rows * (1 - 1e-9) else np.nan
    return Scores(
        r_squared=float(1 - sums.residual / total),
        residual_sd=(sums.residual / residual_df) ** 0.5,
        effective_terms=sums.leverage,
        cv_error=(sums.validated / sums.weight) ** 0.5,
    )

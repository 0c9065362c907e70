"""Choosing the bandwidth τ by leave-one-out cross-validation."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.points import WeightedPoints
from linreg_gui.models.local.scores import SumsOfSquares, sums_of_squares
from linreg_gui.models.local.smoother import Smoother
from linreg_gui.optim.suggest import tidy

MAX_CHARTED = 5000
"""With several predictors and more points than this, the validation curve is of a sample."""

FIRST_ROUND = 2000
"""The number of points at which a race first compares the bandwidths."""


class ValidationCurve(NamedTuple):
    """RMS errors, one for each bandwidth."""

    bandwidths: Floats
    training: Floats
    validated: Floats
    sampled_points: int  # the errors are estimates from this many points; 0 if they are exact


def _grid(smoother: Smoother) -> Floats:
    return np.geomspace(*smoother.span, 25 if smoother.single else 13)


@np.errstate(all="ignore")
def _sums_at(
    smoother: Smoother, points: WeightedPoints, some: slice | Ints, kernel: str, bandwidth: float
) -> SumsOfSquares:
    """Fit with this bandwidth at `some` of the points, and return the sums of squares."""
    if isinstance(some, slice):
        smooth = points.at_points(KERNELS[kernel], bandwidth)
    else:
        smooth = points.smooth(points.x[:, some], KERNELS[kernel], bandwidth)
    return sums_of_squares(smoother, points, some, smooth, kernel, bandwidth)


@cache_last
def _known_errors(smoother: Smoother, kernel: str) -> dict[float, tuple[float, float]]:
    """A cache of the exact training and leave-one-out errors, by bandwidth."""
    return {}


def _errors(smoother: Smoother, kernel: str, bandwidths: Floats, some: slice | Ints) -> Floats:
    """(2, bandwidths): the training and leave-one-out RMS errors, at `some` thinned points."""
    known = _known_errors(smoother, kernel) if isinstance(some, slice) else {}
    for index, bandwidth in enumerate(bandwidths.tolist()):
        if bandwidth not in known:
            with progress.stage(index, len(bandwidths)):
                sums = _sums_at(smoother, smoother.thinned, some, kernel, bandwidth)
            known[bandwidth] = sums.residual / sums.weight, sums.validated / sums.weight
    return np.sqrt([known[bandwidth] for bandwidth in bandwidths.tolist()]).T


@cache_last
def validation_curve(smoother: Smoother, kernel: str) -> ValidationCurve:
    """The training and leave-one-out errors over the whole grid, for a chart."""
    grid = _grid(smoother)
    some = smoother.sample_for_chart(len(smoother.thinned), most=MAX_CHARTED, least=1000)
    training, validated = _errors(smoother, kernel, grid, some)
    return ValidationCurve(grid, training, validated, 0 if isinstance(some, slice) else len(some))


@cache_last
def suggested_bandwidth(smoother: Smoother, kernel: str) -> float:
    """The τ of the grid with the lowest leave-one-out error, or Scott's rule if data is too large.

    Past 500 points, every third τ is tried, and then the neighbours of the best.
    """
    if smoother.too_large:
        # A compact kernel is about 2.4 times as wide as the Gaussian that smooths as much.
        width = 2.4 if KERNELS[kernel].compact else 1.0
        return tidy(width * len(smoother.points) ** (-1 / (len(smoother.x) + 4)))
    grid = _grid(smoother)
    best = _lowest if smoother.single or len(smoother.points) <= FIRST_ROUND else _race
    if len(smoother.points) > 500:
        with progress.stage(0, 2):
            rough = 3 * best(smoother, kernel, grid[::3])
        grid = grid[max(rough - 2, 0) : rough + 3]
    with progress.stage(1, 2):
        return float(grid[best(smoother, kernel, grid)])


def _lowest(smoother: Smoother, kernel: str, bandwidths: Floats) -> int:
    """The index of the lowest error. A tie goes to the widest, so that rounding does not decide."""
    errors = np.nan_to_num(_errors(smoother, kernel, bandwidths, slice(None))[1], nan=np.inf)
    noise = 1e-8 * float(np.ptp(smoother.points.y))
    return int(np.flatnonzero(errors <= errors.min() * (1 + 1e-6) + noise)[-1])


def _race(smoother: Smoother, kernel: str, bandwidths: Floats) -> int:
    """The index of the lowest error, by racing (Maron and Moore, 1993).

    The bandwidths are scored at more and more of the points. One drops out once a paired test, at
    four standard errors, shows that it cannot beat the leader's RMS error in the fourth digit.
    """
    points, total = smoother.points, len(smoother.points)
    # The outermost points can have huge errors that a sample would miss, so they all come first.
    radii = np.linalg.norm(points.x - points.x.mean(axis=1, keepdims=True), axis=0)
    order, outer = np.argsort(-radii), FIRST_ROUND // 4
    np.random.default_rng(0).shuffle(order[outer:])
    racing, squares = np.arange(len(bandwidths))[::-1], np.zeros((len(bandwidths), 0))
    while len(racing) > 1:
        some = order[(done := squares.shape[1]) : max(2 * done, FIRST_ROUND)]
        progress.report(done / total)
        more = [_sums_at(smoother, points, some, kernel, τ).by_point for τ in bandwidths[racing]]
        squares = np.hstack((squares, np.nan_to_num(more, nan=1e150, posinf=1e150)))
        sums = squares[:, :outer].sum(axis=1) + (total - outer) * squares[:, outer:].mean(axis=1)
        leader, seen = int(sums.argmin()), squares.shape[1]
        spread = (squares[:, outer:] - squares[leader, outer:]).std(axis=1)
        error = spread * ((total - outer) * (total - seen) / (seen - outer)) ** 0.5
        stays = sums - 4 * error < sums[leader] * (1 - 1e-3)
        stays[leader] = True
        racing, squares = racing[stays], squares[stays]
    return int(racing[0])

"""Choice of the two parameters that the contours show, and of their axis ranges."""

import numpy as np

from linreg_gui.charts.primitives.figure import Box
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.models.problem import Problem
from linreg_gui.study.view import View

Pair = tuple[int, int]

MAX_STRETCH = 15
"""Equal scales are readable while a contour is at most this much longer one way."""

MAX_CANDIDATES = 400
"""Among more parameters, the default pair comes from the largest and the smallest."""


@cache_last
def _hessian(problem: Problem) -> Floats:
    """Return the Hessian at the optimum, or at θ = 0 if the loss has no minimum."""
    objective = problem.objective
    return objective.hessian(np.zeros(problem.size) if problem.no_optimum else objective.optimum)


@cache_last
@np.errstate(all="ignore")
def _worst_conditioned_pair(problem: Problem) -> Pair:
    """Return the two parameters whose 2 × 2 block of the Hessian is worst conditioned."""
    order, half = np.argsort(np.abs(problem.standard_optimum)), MAX_CANDIDATES // 2
    candidates = np.union1d(order[:half], order[-half:])
    hessian = _hessian(problem)[np.ix_(candidates, candidates)]
    diagonal = hessian.diagonal()
    # 4 det / trace² of each 2 × 2 block: 1 for a round bowl, and about 4 / condition for a valley.
    trace = diagonal + diagonal[:, None]
    roundness = 4 * (diagonal / trace * diagonal[:, None] / trace - (hessian / trace) ** 2)
    scores = np.round(np.log(np.maximum(np.nan_to_num(roundness, nan=1), 1e-30)), 6)
    scores[np.tril_indices(len(candidates))] = np.inf
    if penalties := problem.penalties:
        # Prefer two penalised parameters, of which one is zero, to show the constraint region.
        acted_on = penalties[0].scales[candidates] > 0
        zero = problem.objective.optimum[candidates] == 0
        scores -= 1000 * (acted_on & acted_on[:, None]) + 100 * (zero != zero[:, None])
    across, up = np.unravel_index(scores.argmin(), scores.shape)
    return int(candidates[across]), int(candidates[up])


def pair_of(problem: Problem, view: View) -> Pair:
    """Return the indices of the two plotted parameters. The first call may pass over the rows."""
    across, up = (index if 0 <= index < problem.size else None for index in (view.across, view.up))
    if across is not None and up not in (None, across):
        return view.across, view.up
    worst = _worst_conditioned_pair(problem) if problem.size > 2 else (0, 1)
    if across is None:
        across = worst[1] if worst[0] == up else worst[0]
    if up is None or up == across:
        up = worst[0] if worst[1] == across else worst[1]
    return across, up


def _proportions(problem: Problem, pair: Pair, pixels: tuple[int, int]) -> Floats:
    """Return the box's relative width and height: equal scales, or a contour's shape."""
    extent = np.abs(_hessian(problem).diagonal()[list(pair)]) ** -0.5
    if np.isfinite(extent).all() and extent.max() > MAX_STRETCH * extent.min():
        return extent
    return np.array(pixels, dtype=float)


def _destination(problem: Problem, pair: Pair, paths: list[Floats]) -> Floats:
    """Return the optimum or, if there is none, a point beyond the paths in their direction."""
    best = problem.objective.optimum[list(pair)]
    if not problem.no_optimum or problem.size > 2:
        return best
    come = max(float(path[-1] @ best / (best @ best)) for path in paths)
    return best * next((share for share in (1 / 8, 1 / 4, 1 / 2) if come < share), 1)


def hand_fitting_corners(problem: Problem, pair: Pair) -> Floats:
    """Return opposite corners, as 2 × 2, of a box that covers any line drawn through the data.

    The axes then stay still while the user drags the line.
    """
    spread = np.sqrt(problem.null_deviance / problem.divisor)
    half = 1.3 * spread * np.abs(_hessian(problem).diagonal()[list(pair)]) ** -0.5
    corners = problem.objective.optimum[list(pair)] + np.array([-half, half])
    return corners if np.isfinite(corners).all() else corners[:0]


def home_box(
    problem: Problem, pair: Pair, paths: list[Floats], landmarks: Floats, pixels: tuple[int, int]
) -> Box:
    """Return a box that holds the optimum, each path's start and the landmarks (points × 2).

    The first path is the current run's, and the box grows further for it than for the others.
    """
    best, shape = _destination(problem, pair, paths), _proportions(problem, pair, pixels)
    points = np.vstack([best, landmarks, *(path[0] for path in paths)])
    # Nearer to the optimum than halfway, which leaves room to overshoot it.
    centre = best + 0.6 * ((points.min(axis=0) + points.max(axis=0)) / 2 - best)
    reach = float((np.abs(points - centre) / shape).max())
    least = max(1e-6 * float(np.abs(best / shape).max()), 1e-300)
    half = 1.25 * shape * (max(reach, least) if reach else 1 / shape[0])
    # It grows in jumps to hold a path that overshoots, but does not follow one that diverges.
    reaches = [float((np.abs(path - centre) / half).max()) for path in paths]
    furthest = max([reaches[0], *(min(each, 1.8) for each in reaches[1:])])
    half *= next((jump for jump in (1, 1.4, 2, 2.8) if furthest < 0.93 * jump), 4)
    return Box.around(centre, half)

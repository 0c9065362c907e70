"""The loss over a part of the plane of two parameters, as contours and shading."""

from collections import deque
from dataclasses import replace

import numpy as np

from linreg_gui.charts.optimisation.framing import Pair
from linreg_gui.charts.primitives.contours import grid, level_curves
from linreg_gui.charts.primitives.figure import Box, Key, Line, Mark, Shade
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.models.problem import Problem

Terrain = tuple[dict[str, Mark], list[Key]]

FINEST = 219
MAX_CELLS = 8e6
"""The grid has about this many points × rows, where each point is a pass over rows."""


def _excess(problem: Problem, pair: Pair, box: Box, size: int) -> Floats:
    """The loss above the optimum's, on `grid(box, size)`."""
    offsets = np.column_stack(grid(box, size)) - problem.objective.optimum[list(pair)]
    directions = (np.arange(problem.size) == np.array(pair)[:, None]).astype(float)
    return problem.surface(directions, offsets).reshape(size, size)


def _contours(box: Box, excess: Floats, count: int, least: float = 0.0) -> Line:
    """Levels are spaced by the area under them, so that a steep wall does not take them all.

    None is drawn under an excess of `least`.
    """
    # The root of a quadratic is a cone, on which straight interpolation is nearly exact.
    height = np.sqrt(np.maximum(excess, 0))
    known = height[np.isfinite(height)]
    shares = np.linspace(0.06, 1, count + 2)[1:-1] ** 2.5
    levels = np.unique(np.sort(known)[(shares * len(known)).astype(int)]) if len(known) else known
    return Line(*level_curves(box, height, levels[levels**2 >= least]), "data", 1, opacity=0.55)


def _grid_size(problem: Problem) -> int:
    if problem.objective.quadratic:
        return FINEST
    cells = (problem.surface_rows or len(problem.design)) * problem.outputs
    return int(np.clip(np.sqrt(MAX_CELLS / cells), 50, FINEST))


def _penalty(problem: Problem, pair: Pair, points: Floats) -> Floats | None:
    """What the two parameters add to the loss at points × 2, if a penalty acts on both."""
    penalties = problem.terms.penalties_in(problem.coordinates) if problem.terms else []
    parts = [replace(each, scales=each.scales[list(pair)]) for each in penalties]
    if not parts or not parts[0].scales.all():
        return None
    return np.sum([each.value(points) for each in parts], axis=0) / problem.divisor


@cache_last
def penalty_corners(problem: Problem, pair: Pair) -> Floats:
    """Two corners of a box round the points with the optimum's penalty, or none; points × 2."""
    best = problem.objective.optimum[list(pair)]
    level = _penalty(problem, pair, best[None])
    if level is None or not level[0] > 0:
        return np.zeros((0, 2))
    lengths = np.abs(best).max() * np.geomspace(1e-12, 1e12, 400)
    along_axes = (_penalty(problem, pair, np.outer(lengths, unit)) for unit in np.eye(2))
    corner = np.array([np.interp(level[0], np.asarray(each), lengths) for each in along_axes])
    return np.array([-corner, corner])


@cache_last
def _recent(problem: Problem, pair: Pair) -> deque[tuple[Box, Terrain]]:
    """The window and an export each ask for their own boxes, in turn, at every frame."""
    return deque(maxlen=4)


def terrain(problem: Problem, pair: Pair, box: Box) -> Terrain:
    recent = _recent(problem, pair)
    if (found := dict(recent.copy()).get(box)) is None:
        found = _terrain(problem, pair, box)
        recent.append((box, found))
    return found


def _terrain(problem: Problem, pair: Pair, box: Box) -> Terrain:
    size = _grid_size(problem)
    # With no optimum the loss only levels off, and its lowest contours would draw a false hollow.
    least = 1e-6 * problem.objective.baseline if problem.no_optimum else 0.0
    excess = _excess(problem, pair, box, size)
    coarse = excess[1::3, 1::3] if size == FINEST else excess
    depth = (1 - np.sqrt(np.searchsorted(np.sort(coarse, axis=None), coarse) / coarse.size)) ** 2
    marks: dict[str, Mark] = {
        "depth": Shade((70 * depth).astype(np.uint8), box, "data"),
        "contours": _contours(box, excess, 13, least),
    }
    keys = []
    if len(penalty_corners(problem, pair)):
        points = np.vstack(
            (problem.objective.optimum[list(pair)], np.column_stack(grid(box, size)))
        )
        penalty = np.asarray(_penalty(problem, pair, points))
        above = (penalty[1:] - penalty[0]).reshape(size, size)
        marks["penalty"] = Line(*level_curves(box, above, [0.0]), "run2", 2.2)
        marks["unpenalised"] = Line(*level_curves(box, excess - above, [0.0]), "accent", 1.6, True)
        keys.append(Key("the optimum's penalty", "run2", "line"))
        keys.append(Key("its loss without the penalty", "accent", "dashed"))
    if problem.surface_rows:
        keys.append(Key(f"Contours are estimated from {problem.surface_rows:,} rows."))
    return marks, keys


@cache_last
def close_up(problem: Problem, pair: Pair, box: Box) -> Line:
    """A few contours, for an inset."""
    return _contours(box, _excess(problem, pair, box, _grid_size(problem) // 2), 6)

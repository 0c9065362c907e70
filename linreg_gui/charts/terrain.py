"""The loss over a part of the plane of two parameters, as contours and shading."""

import numpy as np

from linreg_gui.charts.contours import grid, level_curves
from linreg_gui.charts.figure import Box, Line, Mark, Shade
from linreg_gui.charts.framing import Pair
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.models.problem import Problem


def _excess(problem: Problem, pair: Pair, box: Box, size: int) -> Floats:
    """The loss above the optimum's, on `grid(box, size)`."""
    offsets = np.column_stack(grid(box, size)) - problem.objective.optimum[list(pair)]
    directions = (np.arange(problem.size) == np.array(pair)[:, None]).astype(float)
    return problem.surface(directions, offsets).reshape(size, size)


def _contours(box: Box, excess: Floats, count: int) -> Line:
    """Levels are spaced by the area under them, so that a steep wall does not take them all."""
    # The root of a quadratic is a cone, on which straight interpolation is nearly exact.
    height = np.sqrt(np.maximum(excess, 0))
    known = height[np.isfinite(height)]
    shares = np.linspace(0.06, 1, count + 2)[1:-1] ** 2.5
    levels = np.unique(np.quantile(known, shares)) if len(known) else known
    return Line(*level_curves(box, height, levels), "data", 1, opacity=0.55)


@cache_last
def terrain(problem: Problem, pair: Pair, box: Box) -> dict[str, Mark]:
    excess = _excess(problem, pair, box, 70 if problem.design.classes else 220)
    ordered = np.sort(excess, axis=None)
    depth = (1 - np.sqrt(np.searchsorted(ordered, excess) / excess.size)) ** 2
    return {
        "depth": Shade((70 * depth).astype(np.uint8), box, "data"),
        "contours": _contours(box, excess, 13),
    }


@cache_last
def close_up(problem: Problem, pair: Pair, box: Box) -> Line:
    """A few contours, for an inset."""
    return _contours(box, _excess(problem, pair, box, 40 if problem.design.classes else 120), 6)

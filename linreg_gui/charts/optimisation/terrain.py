"""The loss over a rectangle in the plane of two parameters, as filled and labelled contours."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linreg_gui.charts.optimisation.framing import Pair
from linreg_gui.charts.primitives.contours import (
    covering,
    filled_bands,
    grid,
    interpolate,
    level_curves,
)
from linreg_gui.charts.primitives.figure import Box, Key, Label, Line, Mark, Polygon
from linreg_gui.charts.primitives.palette import loss_colour
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import format_number, rounded_to, signed
from linreg_gui.models.problem import Problem

MAX_GRID = 219
MAX_CELLS = 8e6
"""The limit on grid points × rows, for losses that need a pass over the rows at each point."""

LEVELS = 9


@dataclass(frozen=True, eq=False)
class Terrain:
    """The loss on a grid over `box`. Parameters outside `pair` are held at their optimum."""

    problem: Problem
    pair: Pair
    box: Box
    size: int

    @cached_property
    def grid_box(self) -> Box:
        return covering(self.box, self.size)

    @property
    def floor(self) -> float:
        """The minimum of the loss."""
        return self.problem.objective.floor

    @property
    def lowest(self) -> Floats:
        """The two parameters at that minimum."""
        return self.problem.objective.optimum[list(self.pair)]

    @cached_property
    def excess(self) -> Floats:
        """The loss above the minimum, as size × size."""
        problem, pair = self.problem, self.pair
        points = np.column_stack(grid(self.grid_box, self.size))
        directions = (np.arange(problem.size) == np.array(pair)[:, None]).astype(float)
        excess = problem.surface(directions, points - self.lowest)
        return np.clip(excess, 0, 1e300).reshape(self.size, self.size)

    @cached_property
    def _root(self) -> Floats:
        """The square root of the excess, on which interpolation is nearly exact for a quadratic."""
        return np.sqrt(self.excess)

    def excess_at(self, x: Floats, y: Floats) -> Floats:
        """Interpolate the loss above the minimum at some points."""
        return interpolate(self.grid_box, self._root, x, y) ** 2

    @cached_property
    def _sorted_excess(self) -> Floats:
        return np.sort(self.excess[np.isfinite(self.excess)])

    def quantiles(self, shares: Floats) -> Floats:
        """The values of the excess under which these shares of the box's area lie."""
        known = self._sorted_excess
        return known[(shares * (len(known) - 1)).astype(int)] if len(known) else 0 * shares

    @cached_property
    def levels(self) -> list[float]:
        """The excess at each contour, chosen so that the loss there is a round number.

        Levels are spaced by the area that they enclose, so that a steep wall does not take all.
        """
        objective = self.problem.objective
        levels = np.unique(self.quantiles(np.linspace(0.04, 1, LEVELS + 2)[1:-1] ** 2.2))
        # With no optimum the loss only levels off, and low contours would show a false minimum.
        levels = levels[levels > (1e-6 * objective.baseline if self.problem.no_optimum else 0)]
        gaps = np.diff(np.r_[0, levels])
        gaps = np.minimum(gaps, np.r_[gaps[1:], np.inf])
        rounded = (
            rounded_to(self.floor + level, 0.6 * gap) - self.floor
            for level, gap in zip(levels.tolist(), gaps.tolist(), strict=True)
        )
        return sorted({level for level in rounded if level > 0})

    def contours(self, levels: list[float]) -> tuple[Floats, Floats]:
        return level_curves(self.grid_box, self._root, np.sqrt(levels))

    def bands(self, levels: list[float]) -> list[tuple[Floats, Floats]]:
        """The outlines of the region under the first level, and between each level and the next."""
        return filled_bands(self.grid_box, self._root, [-1.0, *np.sqrt(levels)])

    @cached_property
    def penalty(self) -> Floats | None:
        """The penalty on the grid minus that of the optimum, if one acts on both parameters."""
        if not len(penalty_corners(self.problem, self.pair)):
            return None
        points = np.vstack((self.lowest, np.column_stack(grid(self.grid_box, self.size))))
        values = np.asarray(_penalty(self.problem, self.pair, points))
        return (values[1:] - values[0]).reshape(self.size, self.size)


@dataclass(frozen=True, eq=False)
class _Unpenalised(Terrain):
    """The loss without its penalty. Its minimum is the lowest point of the grid."""

    loss: Floats

    @cached_property
    def floor(self) -> float:
        return float(np.nanmin(self.loss))

    @property
    def lowest(self) -> Floats:
        return np.column_stack(grid(self.grid_box, self.size))[int(np.nanargmin(self.loss))]

    @cached_property
    def excess(self) -> Floats:
        return self.loss - self.floor


@cache_last
def without_penalty(terrain: Terrain) -> Terrain:
    """The unpenalised loss on the same grid. A penalty must act on both parameters."""
    problem = terrain.problem
    assert terrain.penalty is not None
    penalty = sum(float(each.value(problem.objective.optimum)) for each in problem.penalties)
    at_optimum = terrain.floor - penalty / problem.divisor
    loss = at_optimum + terrain.excess - terrain.penalty
    return _Unpenalised(problem, terrain.pair, terrain.box, terrain.size, loss)


@cache_last
def _recent(problem: Problem, pair: Pair) -> deque[Terrain]:
    """A cache of recent terrains, as the window, its inset and an export each have a box."""
    return deque(maxlen=6)


def terrain_of(problem: Problem, pair: Pair, box: Box, *, coarse: bool = False) -> Terrain:
    """Return the cached or new loss grid over `box`. It is coarser if the loss is costly."""
    size = MAX_GRID
    if not problem.objective.quadratic:
        cells = (problem.surface_rows or len(problem.design)) * problem.outputs
        size = int(np.clip(np.sqrt(MAX_CELLS / cells), 50, MAX_GRID))
    size //= 2 if coarse else 1
    recent = _recent(problem, pair)
    found = next((each for each in recent.copy() if (each.box, each.size) == (box, size)), None)
    if found is None:
        recent.append(found := Terrain(problem, pair, box, size))
    return found


def _penalty(problem: Problem, pair: Pair, points: Floats) -> Floats | None:
    """The two parameters' penalty at points × 2, or `None` unless one acts on both."""
    parts = [replace(each, scales=each.scales[list(pair)]) for each in problem.penalties]
    if not parts or not parts[0].scales.all():
        return None
    return np.sum([each.value(points) for each in parts], axis=0) / problem.divisor


@cache_last
def penalty_corners(problem: Problem, pair: Pair) -> Floats:
    """Opposite corners of the constraint region's bounding box, as 2 × 2; 0 × 2 if it has none."""
    best = problem.objective.optimum[list(pair)]
    level = _penalty(problem, pair, best[None])
    if level is None or not level[0] > 0:
        return np.zeros((0, 2))
    lengths = np.abs(best).max() * np.geomspace(1e-12, 1e12, 400)
    along_axes = (_penalty(problem, pair, np.outer(lengths, unit)) for unit in np.eye(2))
    corner = np.array([np.interp(level[0], np.asarray(each), lengths) for each in along_axes])
    return np.array([-corner, corner])


def contour_line(x: Floats, y: Floats) -> Line:
    return Line(x, y, "contour", 1, opacity=0.4)


@cache_last
def filled_contours(terrain: Terrain) -> dict[str, Polygon | Line]:
    levels = terrain.levels
    marks: dict[str, Polygon | Line] = {
        f"band {index}": Polygon(x, y, loss_colour(index / max(len(levels), 1)))
        for index, (x, y) in enumerate(terrain.bands([*levels, np.inf]))
    }
    return marks | {"contours": contour_line(*terrain.contours(levels))}


@cache_last
def labelled_contours(terrain: Terrain, pixels: tuple[int, int]) -> dict[str, Mark]:
    """Filled contours, with the loss written in a gap in each line that has room for it."""
    box = terrain.box
    origin, pixel = np.array([box.left, box.bottom]), box.size / pixels
    best = (terrain.lowest - origin) / pixel
    # The box extends towards the start of the run, so labels go to one side of that direction.
    start = complex(*(np.array(pixels) / 2 - best))
    side = 1j if abs(start.real) > 0.7 * abs(start.imag) else np.exp(0.8j)
    x, y = terrain.contours(terrain.levels)
    labels: dict[str, Mark] = {}
    taken = [(best, 8.0)]  # the centre and half-width of the optimum's marker, and of each label
    for index, level in enumerate(terrain.levels):
        loss = terrain.floor + level
        text = signed(format_number(loss))
        if abs(float(f"{loss:.6g}") - loss) > 0.01 * level:  # too many digits
            text = f"min + {format_number(level, 2)}"
        half = 3.2 * len(text) + 3
        points = np.column_stack(terrain.contours([level]))
        at = (points - origin) / pixel
        free = ((at > (half + 2, 10)) & (at < np.array(pixels) - (half + 2, 10))).all(axis=1)
        for centre, width in taken:
            free &= (np.abs(at - centre) > (half + width + 5, 17)).any(axis=1)
        if free.any():
            turns = np.abs(np.angle(((at - best) @ (1, 1j))[free] / side))
            point = points[free][turns.argmin()]
            taken.append(((point - origin) / pixel, half))
            labels[f"level {index}"] = Label(point[0], point[1], text, "contour", (0.5, 0.5), True)
            x = np.where(Box.around(point, (half, 7) * pixel).contains(x, y), np.nan, x)
    return {**filled_contours(terrain), "contours": contour_line(x, y), **labels}


@cache_last
def penalty_marks(terrain: Terrain) -> tuple[dict[str, Line | Polygon], list[Key]]:
    """The constraint region, and the contour of the unpenalised loss that touches it."""
    box, penalty = terrain.grid_box, terrain.penalty
    if penalty is None:
        return {}, []
    marks: dict[str, Line | Polygon] = {
        "region": Polygon(*filled_bands(box, penalty, [-np.inf, 0.0])[0], "negative", 0.16),
        "penalty": Line(*level_curves(box, penalty, [0.0]), "negative", 2.2),
        "unpenalised": Line(*level_curves(box, terrain.excess - penalty, [0.0]), "ink", 1.6, True),
    }
    keys = [
        Key("constraint region", "negative", "area"),
        Key("contour of the unpenalised loss", "ink", "dashed"),
    ]
    return marks, keys

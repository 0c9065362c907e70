"""The loss surface in 3D, with each run's path and a ball at the current step.

The surface is a stack of thin filled contours, each lifted to its height. Seen from above, a higher
point is nearer than any lower point behind it, so they are drawn from the bottom up at every angle.
"""

from dataclasses import dataclass, replace

import numpy as np

from linreg_gui.charts.optimisation.framing import Pair
from linreg_gui.charts.optimisation.parameter_axes import parameter_axes, units_of
from linreg_gui.charts.optimisation.paths import (
    ball_marks,
    box_of,
    equation_keys,
    local_minima,
    minimum_marks,
    path_marks,
    paths_of,
    plane_keys,
)
from linreg_gui.charts.optimisation.terrain import (
    Terrain,
    contour_line,
    penalty_marks,
    terrain_of,
)
from linreg_gui.charts.primitives.figure import Axis, Box, Figure, Key, Line, Mark, Polygon
from linreg_gui.charts.primitives.palette import loss_colour
from linreg_gui.charts.primitives.projection import Camera, Projection
from linreg_gui.charts.primitives.simplifying import simplified
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last

BANDS = 28
MESH_LINES = 13
RIM_SHARES = 0.03, 0.74
"""The least and the most of the floor that the surface covers, unless a run starts higher."""


@dataclass(frozen=True, eq=False)
class _Solid:
    """Marks in the axes' units, each with the loss at its points, in drawing order."""

    marks: dict[str, tuple[Line | Polygon, Floats]]


@cache_last
def _solid(terrain: Terrain, top: float) -> _Solid:
    """The surface up to `top` above the minimum."""
    box, floor = terrain.box, terrain.floor
    units = units_of(terrain.problem, terrain.pair)
    marks: dict[str, tuple[Line | Polygon, Floats]] = {}

    def add(name: str, mark: Line | Polygon, low: float = 0.0, high: float = top) -> None:
        """Simplify a mark and lift it to the surface, at a height between `low` and `high`."""
        across, up = 90 / box.size  # it need only be accurate to about a pixel
        x, y = simplified((mark.x - box.left) * across, (mark.y - box.bottom) * up)
        x, y = box.left + x / across, box.bottom + y / up
        z = floor + np.clip(terrain.excess_at(x, y), low, high)
        marks[name] = replace(mark, x=x * units[0], y=y * units[1]), z

    heights = (top * np.linspace(0, 1, BANDS + 1) ** 1.5).tolist()
    contours = [contour_line(*terrain.contours([level])) for level in heights[4::4]]
    for index, line in enumerate(contours[::2]):
        add(f"floor contour {index}", replace(line, opacity=0.22), high=0.0)
    for index, (x, y) in enumerate(terrain.bands(heights[1:])):
        band = Polygon(x, y, loss_colour(0.62 * index / BANDS), 0.8)
        add(f"band {index}", band, *heights[index : index + 2])
        if index % 4 == 3:
            add(f"contour {index // 4}", contours[index // 4], *[heights[index + 1]] * 2)
    x, y, z = _mesh(terrain, top)
    marks["mesh"] = Line(x * units[0], y * units[1], "contour", 1, opacity=0.2), floor + z
    for name, mark in penalty_marks(terrain)[0].items():
        add(name, mark, high=0.0)
    return _Solid(marks)


def _mesh(terrain: Terrain, top: float) -> tuple[Floats, Floats, Floats]:
    """Lines on the surface parallel to each axis: x, y and the loss above the minimum."""
    box = terrain.box
    along, fixed = np.meshgrid(np.r_[np.linspace(0, 1, 90), np.nan], np.linspace(0, 1, MESH_LINES))
    x = box.left + box.width * np.r_[along.ravel(), fixed.ravel()]
    y = box.bottom + box.height * np.r_[fixed.ravel(), along.ravel()]
    z = terrain.excess_at(x, y)
    return x, y, np.where(z <= top, z, np.nan)


@cache_last
def _projected(solid: _Solid, projection: Projection) -> dict[str, Mark]:
    """Project the surface's marks to pixels."""
    marks: dict[str, Mark] = {}
    for name, (mark, z) in solid.marks.items():
        x, y = projection.project(mark.x, mark.y, z)
        marks[name] = replace(mark, x=x, y=y)
    return marks


def _top(terrain: Terrain, paths: list[Floats]) -> float:
    """The height above the minimum at which the surface is cut off.

    It is above the paths' starts, and doubles as they climb, so that they fill the picture.
    """
    low, high = terrain.quantiles(np.array(RIM_SHARES)).tolist()
    start = 1.1 * float(np.fmax.reduce(terrain.excess_at(*np.array([p[0] for p in paths]).T)))
    points = np.vstack(paths)
    points = points[terrain.box.contains(*points.T)]
    highest = np.fmax.reduce(terrain.excess_at(*points.T), initial=0)
    if start > low and not len(terrain.problem.other_minima):
        high = min(high, 1.5 * start * 2 ** np.ceil(np.log2(max(highest / (1.5 * start), 1))))
    return float(np.fmax(high, start)) or 1.0


def surface_3d_figure(scene: Scene, pair: Pair) -> Figure:
    study, problem, view = scene.study, scene.study.problem, scene.view
    paths, best = paths_of(scene, pair), problem.objective.optimum[list(pair)]
    box = box_of(scene, pair, paths, (1, 1))
    if not (problem.no_optimum or len(problem.other_minima)):  # show the whole bowl
        offset = (box.centre - best) / box.size
        starts = np.array([paths[run].points[0] for run in study.playing_runs if run in paths])
        radius = np.hypot(*((starts - best) / box.size).T).max()
        box = Box.around(best, box.size * max(0.45 + np.abs(offset).max(), 1.25 * radius))
    terrain, floor = terrain_of(problem, pair, box), problem.objective.floor
    top = _top(terrain, [paths[run].points for run in study.playing_runs if run in paths])
    up = Axis("loss", floor, floor + max(top, 1e-12 * abs(floor)))
    axes = *parameter_axes(problem, pair, box), up
    projection = Projection(
        axes, Camera(view.surface_azimuth, view.surface_elevation), scene.pixels
    )

    def place(points: Floats, lift: float = 1.0) -> Floats:
        """Project n × 2 parameters to pixels: on the surface, or with no `lift` on the floor."""
        x, y = (points * units_of(problem, pair)).T
        z = floor + lift * terrain.excess_at(*points.T)
        return np.column_stack(projection.project(x, y, z))

    marks = dict(_projected(_solid(terrain, top), projection))
    balls: dict[str, Mark] = {}
    for run, (points, _, stroke) in paths.items():
        # Outside the floor the height is not known, so the path stops at the edge.
        points = np.where(box.contains(*points.T)[:, None], points, np.nan)
        placed = place(points)
        if run is study.run:
            shadow = place(points, lift=0)
            drop = np.array([placed[-1], shadow[-1]])
            marks["shadow"] = Line(shadow[:, 0], shadow[:, 1], stroke.colour, 1, opacity=0.35)
            marks["drop"] = Line(drop[:, 0], drop[:, 1], stroke.colour, 1, dashed=True)
        marks |= path_marks(run, stroke, placed, np.ones(2))
        balls |= ball_marks(run, stroke, placed[-1], 15)
    minima = local_minima(problem, pair, paths, box)
    stars = minimum_marks(None if problem.no_optimum else place(best[None])[0], place(minima))
    keys = equation_keys(scene) + penalty_marks(terrain)[1] + plane_keys(scene, paths, minima)
    if not all(box.contains(*path.points[-1:].T)[0] for path in paths.values()):
        keys.append(Key("A run has left the plot."))
    return projection.figure({**marks, **balls, **stars}, keys, "The loss surface")

"""The fit over two numeric predictors in 3D: the rows, the fitted surface and the residuals."""

from dataclasses import dataclass, replace

import numpy as np

from linreg_gui.charts.fit import section
from linreg_gui.charts.fit.curve import fitted
from linreg_gui.charts.fit.equation import headline
from linreg_gui.charts.fit.layout import FitLayout, applied
from linreg_gui.charts.fit.overlays import MAX_RESIDUALS
from linreg_gui.charts.fit.rows import Rows, in_data_units, row_sets
from linreg_gui.charts.fit.scatter import adjusted_target, showing_start
from linreg_gui.charts.optimisation.runs import rival_keys, rival_lines
from linreg_gui.charts.primitives.colouring import Colouring, colour_keys, coloured
from linreg_gui.charts.primitives.contours import filled_bands, interpolate
from linreg_gui.charts.primitives.figure import (
    Axis,
    Box,
    Figure,
    Key,
    Line,
    Mark,
    Points,
    Polygon,
    point_size,
    separated,
)
from linreg_gui.charts.primitives.projection import Camera, Projection
from linreg_gui.charts.scene import Scene
from linreg_gui.charts.targets import target_style
from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import shortened
from linreg_gui.core.sampling import sample_rows
from linreg_gui.design.matrix import Design
from linreg_gui.models.predictor import Values
from linreg_gui.models.problem import Problem

MAX_ROWS = 1500
"""More rows than this are sampled, so that a frame costs the same for any data."""

GRID = 25
MESH_EVERY = 3


@dataclass(frozen=True, eq=False)
class _Cloud:
    """The parts of the chart that are the same at every step and from every angle."""

    axes: tuple[Axis, Axis, Axis]
    rows: Ints  # in the table
    at_rows: Values  # the two predictors at those rows, and the others at their usual values
    z: Floats
    at_grid: Values  # the same at GRID × GRID points


@cache_last
def _cloud(problem: Problem, names: tuple[str, str]) -> _Cloud:
    """Compute the axes, the sampled rows and the surface's grid for two predictors."""
    design, used = problem.design, row_sets(problem.design).used
    chosen = sample_rows(len(design), MAX_ROWS)
    rows = Rows(used.indices[chosen], design.part(chosen), used.y[chosen])
    label, y = target_style(design).label(), rows.y
    if problem.family.link.is_identity and len(design.values) > 2:
        label, y = f"{label}, adjusted", adjusted_target(problem, rows, names)
    across, deep = (
        section.predictor_axis(design, name).including(rows.values[name]) for name in names
    )
    # The surface stays within the data's ranges, since a curve may be undefined outside them.
    grid = np.meshgrid(*(np.linspace(*design.ranges[name], GRID) for name in names))
    across, deep = across.including(grid[0].ravel()), deep.including(grid[1].ravel())
    usual = section.usual_values(design)
    at_rows = section.holding(usual, {name: rows.values[name] for name in names})
    at_grid = section.holding(usual, {n: g.ravel() for n, g in zip(names, grid, strict=True)})
    z = in_data_units(design, y)
    up = target_style(design).axis(label).including(z)
    slack = (up.high - up.low) / 4
    best = np.clip(fitted(problem, problem.best_scaled, at_grid), up.low - slack, up.high + slack)
    return _Cloud((across, deep, up.including(z, best)), rows.indices, at_rows, z, at_grid)


@cache_last
def _class_colouring(design: Design) -> Colouring | None:
    """Colour the fitted rows by their classes, if they have any."""
    if not (colours := tuple(style.colour for style in target_style(design).class_styles)):
        return None
    groups = np.zeros(len(design.table), dtype=np.intp)
    groups[design.rows] = design.y
    labels = tuple(shortened(name, 24) for name in design.classes)
    return Colouring(design.formula.target_name, groups, labels, colours)


@np.errstate(all="ignore")
def fit_3d_figure(scene: Scene, layout: FitLayout) -> Figure:
    problem, view, names = scene.study.problem, scene.view, (layout.against, layout.second)
    design, cloud, colour = problem.design, _cloud(problem, names), scene.fit_colour
    across, deep, up = cloud.axes
    up = showing_start(scene, up, lambda scaled: fitted(problem, scaled, cloud.at_grid))
    camera = Camera(view.fit_azimuth, view.fit_elevation)
    projection = Projection((across, deep, up), camera, scene.pixels)

    def place(values: Values, z: Floats) -> tuple[Floats, Floats]:
        return projection.project(values[names[0]], values[names[1]], z)

    def surface(model: Problem, scaled: Floats) -> Floats:
        """Project the fitted surface to 2 × GRID × GRID pixels, without parts far off the axes."""
        z = fitted(model, scaled, cloud.at_grid)
        z = np.where(np.abs(z - (up.low + up.high) / 2) < up.high - up.low, z, np.nan)
        return np.array(place(cloud.at_grid, z)).reshape(2, GRID, GRID)

    now = surface(problem, scene.result.scaled)
    sheet: dict[str, Mark] = {
        "surface": _filled(now, colour),
        "mesh": Line(*_mesh(now, MESH_EVERY), colour, 1, opacity=0.4),
    }
    sheet |= rival_lines(scene, lambda *fit: _mesh(surface(*fit), GRID - 1))
    sheet["now"] = Line(*_mesh(now, GRID - 1), colour, 2)
    if scene.shows_optimum:
        best = surface(problem, problem.best_scaled)
        sheet["exact"] = Line(*_mesh(best, GRID - 1), "ink", 1.1, dashed=True, opacity=0.7)

    at_rows = fitted(problem, scene.result.scaled, cloud.at_rows)
    (x, y), (_, feet) = place(cloud.at_rows, cloud.z), place(cloud.at_rows, at_rows)
    points = Points(x, y, rows=cloud.rows, size=0.85 * point_size(len(x)))
    colouring = layout.colouring(design) or _class_colouring(design)
    sampled, sticks = len(x) < len(design), np.zeros(len(x), dtype=bool)
    sticks[sample_rows(len(x), MAX_RESIDUALS)] = "residuals" in applied(problem, view)

    def side(name: str, chosen: Flags) -> dict[str, Mark]:
        """The rows on one side of the surface, with their residuals."""
        ends = chosen & sticks
        at, heights = separated(x[ends], x[ends]), separated(y[ends], feet[ends])
        line = Line(at, heights, "muted", 1, opacity=0.6)
        groups = coloured(points.part(chosen), colouring)[0]
        # A selection made in a sample would silently miss rows.
        marks = {n: replace(m, rows=None) if sampled else m for n, m in groups.items()}
        return {f"residuals {name}": line, **{f"{n} {name}": m for n, m in marks.items()}}

    above = cloud.z > at_rows
    keys = headline(scene) + rival_keys(scene) + section.held_keys(design, set(names))
    keys += section.inestimable_keys(problem.estimable(cloud.at_grid))
    if colouring:
        keys += colour_keys(colouring, np.unique(colouring.groups[cloud.rows]).tolist())
    if sampled:
        keys.append(Key(f"{len(x):,} random rows are shown."))
    if 0 < sticks.sum() < len(x):
        keys.append(Key(f"residuals of {sticks.sum()} random rows", "muted", "line"))
    title = f"{design.formula.y} against {names[0]} and {names[1]}"
    return projection.figure(side("below", ~above) | sheet | side("above", above), keys, title)


def _mesh(surface: Floats, every: int) -> tuple[Floats, Floats]:
    """The wireframe of a projected grid, with a line at every `every`th row and column."""
    x, y = (separated(*np.vstack((each[::every], each.T[::every])).T) for each in surface)
    return x, y


def _filled(surface: Floats, colour: str) -> Polygon:
    """Fill a projected grid from the outlines of the parts whose top or underside is seen.

    The underside's outlines are reversed, so that a fold leaves no hole.
    """
    (x_row, x_column), (y_row, y_column) = (np.gradient(each) for each in surface)
    facing, box = x_column * y_row - x_row * y_column, Box(0, 1, 0, 1)
    under, top = filled_bands(box, facing, [-np.inf, 0, np.inf])
    outlines = np.hstack((np.array(under)[:, ::-1], top))
    x, y = (interpolate(box, np.nan_to_num(each), *outlines) for each in surface)
    return Polygon(x, y, colour, 0.24)

"""The loss over two parameters, with each run's path: as contours, or as a surface in 3D."""

from functools import partial

import numpy as np

from linreg_gui.charts.optimisation.angle_test import angle_test
from linreg_gui.charts.optimisation.framing import Pair, pair_of
from linreg_gui.charts.optimisation.parameter_axes import in_axis_units, parameter_axes, units_of
from linreg_gui.charts.optimisation.paths import (
    Path,
    arrow,
    ball_marks,
    box_of,
    covering,
    equation_keys,
    first_step,
    is_direct,
    local_minima,
    minimum_marks,
    path_marks,
    paths_of,
    plane_keys,
)
from linreg_gui.charts.optimisation.runs import OLDER_OPACITY
from linreg_gui.charts.optimisation.surface_3d import surface_3d_figure
from linreg_gui.charts.optimisation.terrain import (
    filled_contours,
    labelled_contours,
    penalty_marks,
    terrain_of,
    without_penalty,
)
from linreg_gui.charts.primitives.figure import Box, Figure, Key, Label, Line, Mark, Points, message
from linreg_gui.charts.primitives.inset import inset, magnification, magnified_part
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.core.formatting import format_number, signed
from linreg_gui.models.problem import Problem
from linreg_gui.optim.state import Status
from linreg_gui.optim.suggest import tidy
from linreg_gui.study.runs.run import Run
from linreg_gui.study.view import View

NEAR_OPTIMUM = 24
"""Within this many pixels of the optimum, a run looks as if it had converged."""

INSET_STEPS = 20
"""The inset shows only the latest steps, since a noisy run would fill it."""

REVERSAL = np.radians(174)
"""After a turn sharper than this, a straight step would hide the step before it."""

ZIGZAG_WIDTH = 7
"""A zigzag whose steps open by this many pixels can be seen as it is."""

ARC_HEIGHT = 0.16  # as a share of the step's length
ARC_POINTS = 16


def start_at(problem: Problem, view: View, x: float, y: float) -> tuple[float, ...]:
    """The raw coefficients at a point of the contours. Other parameters are at the optimum."""
    theta, pair = problem.objective.optimum.copy(), pair_of(problem, view)
    theta[list(pair)] = (x, y) / units_of(problem, pair)
    return tuple(np.nan_to_num(problem.raw(theta)).tolist())


@np.errstate(all="ignore")
def surface_chart(scene: Scene) -> Figure:
    problem = scene.study.problem
    if problem.size < 2:
        return message("Contours need two parameters, and this model has one.")
    figure = surface_3d_figure if scene.view.surface_3d else _contours_figure
    return figure(scene, pair_of(problem, scene.view))


def _contours_figure(scene: Scene, pair: Pair) -> Figure:
    """Draw the contour plot, working in solver coordinates, where gradients are normal to it."""
    study, problem = scene.study, scene.study.problem
    paths, units = paths_of(scene, pair), units_of(problem, pair)
    home = box_of(scene, pair, paths, scene.pixels)
    box = scene.zoom.scaled(1 / units) if scene.zoom else home
    pixel, terrain = box.size / scene.pixels, terrain_of(problem, pair, box)
    minima = local_minima(problem, pair, paths, box)

    penalty, penalty_keys = penalty_marks(terrain)
    # A path descends the penalised loss. With no path, the textbook's picture is clearer.
    if penalty and all(map(is_direct, paths)):
        terrain = without_penalty(terrain)
        penalty_keys = [penalty_keys[0], Key("contours of the unpenalised loss", "ink", "dashed")]
    marks = {**labelled_contours(terrain, scene.pixels), **penalty}
    if penalty:
        marks["zero"] = _zero_lines(box)
    angle, angle_keys = angle_test(scene, pair, box) if scene.view.angle_test else ({}, [])
    marks |= angle or _readout(scene, study.state.theta[list(pair)], units, box)
    marks |= _run_marks(scene, pair, paths, minima, pixel)
    if scene.view.follow and not (scene.zoom or problem.no_optimum):
        marks |= _inset(scene, pair, paths, box)

    keys = equation_keys(scene) + penalty_keys + angle_keys + plane_keys(scene, paths, minima)
    if any(_reversals(path.points / pixel).any() for path in paths.values()):
        keys.append(Key("Arcs are overshoots."))
    if (stretch := float(pixel.max() / pixel.min())) > 1.15:
        fold = format_number(tidy(stretch))
        keys.append(Key(f"The scales differ {fold}-fold, which distorts angles."))
    return Figure(
        *parameter_axes(problem, pair, home),
        {name: in_axis_units(mark, units) for name, mark in marks.items()},
        tuple(keys),
        hint="Each point is one fit, and the contours give its loss. Click to start from there.",
        title="Contours of the loss",
    )


def _zero_lines(box: Box) -> Line:
    """The two lines on which one of the parameters is 0."""
    x, y = [box.left, box.right, np.nan, 0, 0], [0, 0, np.nan, box.bottom, box.top]
    return Line(np.array(x), np.array(y), "ink", 1, opacity=0.45)


def _readout(scene: Scene, point: Floats, units: Floats, box: Box) -> dict[str, Mark]:
    """Dashed lines from the current step to both axes, labelled with its coordinates."""
    if not box.contains(point[:1], point[1:])[0]:
        return {}
    (x, y), colour = point.tolist(), scene.fit_colour
    across, up = (signed(format_number(value, 4)) for value in point * units)
    corner = np.array([box.left, x, x]), np.array([y, y, box.bottom])
    return {
        "readout": Line(*corner, colour, 1, dashed=True, opacity=0.7),
        "readout x": Label(x, box.bottom, across, colour, (0.0, 1.0), small=True),
        "readout y": Label(box.left, y, up, colour, (0.0, 1.0), small=True),
    }


def _reversals(points: Floats) -> Flags:
    """Flag each step between n × 2 points in pixels that retraces a neighbouring step."""
    steps = np.diff(points @ (1, 1j))
    turns = np.abs(np.angle(steps[1:] * steps[:-1].conj()))
    overlap = np.minimum(np.abs(steps[1:]), np.abs(steps[:-1]))
    sharp = (turns > REVERSAL) & (overlap > 8) & (overlap * np.sin(turns) < ZIGZAG_WIDTH)
    return (np.r_[False, sharp] | np.r_[sharp, False])[: len(steps)]


def with_arcs(points: Floats, pixel: Floats) -> Floats:
    """A line through n × 2 points, in which steps that retrace each other bow out as arcs."""
    curved = np.flatnonzero(_reversals(points / pixel))
    steps = (points[curved + 1] - points[curved]) / pixel @ (1, 1j)
    t = np.linspace(0, 1, ARC_POINTS + 2)[1:-1]
    arcs = np.outer(steps, t + 4j * ARC_HEIGHT * t * (1 - t)).ravel()
    starts = np.repeat(curved, ARC_POINTS)
    between = points[starts] + np.column_stack([arcs.real, arcs.imag]) * pixel
    return np.insert(points, starts + 1, between, axis=0)


def _run_marks(
    scene: Scene, pair: Pair, paths: dict[Run, Path], minima: Floats, pixel: Floats
) -> dict[str, Line | Points]:
    """The paths, the minima and the current step. `pixel` is a pixel's width and height."""
    study, problem = scene.study, scene.study.problem
    marks: dict[str, Line | Points] = {}
    balls: dict[str, Points] = {}
    behind, join = covering(paths, study.run, pixel), partial(with_arcs, pixel=pixel)
    for run, (points, _, stroke) in (behind | paths).items():
        in_front = bool(behind) and run is study.run
        faded = stroke._replace(opacity=OLDER_OPACITY) if run in behind else stroke
        marks |= path_marks(run, faded, points, pixel, join, in_front=in_front)
        balls |= ball_marks(run, stroke, points[-1], 12)
    if not (study.before or is_direct(study.run)):
        tail, tip = first_step(study.run)[:, list(pair)]
        marks["step"] = arrow(tail, tip, pixel, scene.fit_colour)
    best = None if problem.no_optimum else problem.objective.optimum[list(pair)]
    return {**marks, **balls, **minimum_marks(best, minima)}


def _inset(scene: Scene, pair: Pair, paths: dict[Run, Path], box: Box) -> dict[str, Mark]:
    """A close-up of the optimum, while a playing run looks as if it had converged but has not."""
    problem, pixel = scene.study.problem, box.size / scene.pixels
    best = problem.objective.optimum[list(pair)]
    playing = [paths[run] for run in scene.study.playing_runs if run in paths]
    recent = (p.points[-INSET_STEPS:] - best for p in playing if p.status is not Status.CONVERGED)
    gaps = [np.quantile(np.abs(each), 0.7, axis=0) for each in recent]  # steady under noise
    near = [gap for gap in gaps if 1e-7 < np.hypot(*(gap / pixel)) < NEAR_OPTIMUM]
    if not near:
        return {}
    power = min(magnification(gap, box) for gap in near)
    part = magnified_part(best, power, box)
    latest = {run: path._replace(points=path.points[-INSET_STEPS:]) for run, path in paths.items()}
    marks = _run_marks(scene, pair, latest, np.zeros((0, 2)), pixel / power)
    contours = filled_contours(terrain_of(problem, pair, part, coarse=True))
    taken = np.vstack([best, *(path.points[:100] for path in paths.values())])
    return inset({**contours, **marks}, part, box, taken)

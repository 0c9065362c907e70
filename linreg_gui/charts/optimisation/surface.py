"""Contours of the loss over two parameters, with each run's path."""

from typing import NamedTuple

import numpy as np

from linreg_gui.charts.fit.layout import applied
from linreg_gui.charts.optimisation.framing import Pair, home_box, pair_of, reach_by_hand
from linreg_gui.charts.optimisation.runs import run_keys, strokes, theta_path
from linreg_gui.charts.optimisation.terrain import close_up, penalty_corners, terrain
from linreg_gui.charts.primitives.figure import (
    Axis,
    Box,
    Figure,
    Key,
    Line,
    Mark,
    Points,
    dot,
    message,
)
from linreg_gui.charts.primitives.inset import inset, magnification, magnified_part
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import format_number
from linreg_gui.models.problem import Problem
from linreg_gui.optim.state import Status
from linreg_gui.optim.step import step
from linreg_gui.optim.suggest import tidy
from linreg_gui.study.runs.run import Run
from linreg_gui.study.view import View

LANDED = 14
"""Within this many pixels of the optimum, a run looks as if it had arrived."""

INSET_STEPS = 20
"""The inset shows only the latest steps, since a run that bounces would fill it."""


class Path(NamedTuple):
    points: Floats  # kept steps × 2, up to the step on show
    status: Status


def start_at(problem: Problem, view: View, x: float, y: float) -> tuple[float, ...]:
    """The raw coefficients at a point of the slice. The other parameters are at the optimum."""
    theta = problem.objective.optimum.copy()
    theta[list(pair_of(problem, view))] = x, y
    return tuple(np.nan_to_num(problem.raw(theta)).tolist())


def _paths(scene: Scene, pair: Pair) -> dict[Run, Path]:
    """Of the runs that have these parameters, in the present run's coordinates."""
    study, problem, paths = scene.study, scene.study.problem, {}
    for run, state in [*scene.compared(), (study.run, study.state)]:
        if run.problem.names == problem.names:
            steps, thetas = theta_path(run)
            thetas = np.vstack((thetas[steps < state.iteration], state.theta))
            if run.problem is not problem:
                thetas = thetas @ problem.carry_from(run.problem).T
            if np.isfinite(thetas[0]).all():  # it is not, if they mean something else there
                paths[run] = Path(thetas[:, list(pair)], state.status)
    # A run with long steps goes under the others, which it would cover as it bounces.
    return dict(sorted(paths.items(), key=lambda each: -np.ptp(each[1].points[:2], axis=0).sum()))


@np.errstate(all="ignore")
def surface_chart(scene: Scene) -> Figure:
    study, problem = scene.study, scene.study.problem
    if problem.size < 2:
        return message("Contours need two parameters, and this model has one.")
    pair = pair_of(problem, scene.view)
    paths, best = _paths(scene, pair), problem.objective.optimum[list(pair)]
    walked = [path.points for path in paths.values()]
    minima = problem.other_minima[:, list(pair)]
    landmarks = np.vstack((penalty_corners(problem, pair), _nearby(problem, minima, walked)))
    if "handles" in applied(problem, scene.view):
        landmarks = np.vstack((landmarks, reach_by_hand(problem, pair)))
    elif not study.before:  # so that the first arrow is whole, and the frame stays when it is taken
        walked.append(np.array(_first_step(study.run))[:, list(pair)])
    home = home_box(problem, pair, walked, landmarks, scene.pixels)
    box = scene.zoom or home
    pixel = box.size / scene.pixels

    ground, legend = terrain(problem, pair, box)
    marks = ground | _run_marks(scene, pair, paths, pixel)
    keys = run_keys(study, paths) if study.others else []
    if not problem.no_optimum:
        keys.append(Key("best found" if problem.at_local_minimum else "optimum", "ink", "star"))
    if "step" in marks:
        keys.append(Key("this step" if study.before else "first step", "selected", "line"))
    keys += legend
    stuck = [path.points[-1] for path in paths.values() if path.status is Status.LOCAL_MINIMUM]
    x, y = np.vstack((minima, *stuck)).T
    if problem.size == 2 and box.contains(x, y).any():
        marks["other minima"] = Points(x, y, "accent", size=11, symbol="star", opacity=1.0)
        keys.append(Key("worse minima found", "accent", "star"))
    if scene.view.follow and not (scene.zoom or problem.no_optimum):
        marks |= _inset(scene, pair, paths, box, best)
    if problem.size > 2:
        where = "far out" if problem.no_optimum else "at their optimum"
        keys.append(Key(f"The other parameters are {where}."))
    if (stretch := float(pixel.max() / pixel.min())) > 1.15:
        fold = format_number(tidy(stretch))
        keys.append(Key(f"The scales differ {fold}-fold, which distorts angles."))
    kind = " (standardised)" if problem.options.standardize else ""
    across, up = (f"{problem.names[index]}{kind}" for index in pair)
    return Figure(
        Axis(across, *home[:2]),
        Axis(up, *home[2:]),
        marks,
        tuple(keys),
        hint="Click to start from there.",
        title="Contours of the loss",
    )


def _nearby(problem: Problem, minima: Floats, paths: list[Floats]) -> Floats:
    """The nearest other minimum, if it is in this plane and would not dwarf the paths."""
    best = problem.objective.optimum
    if problem.size > 2 or not len(minima):
        return minima[:0]
    shape = np.abs(problem.to_standard.diagonal())
    distances = np.linalg.norm((minima - best) * shape, axis=1)
    reach = max(np.linalg.norm((path[0] - best) * shape) for path in paths)
    return minima[(distances == distances.min()) & (distances < 8 * reach)]


def _jumps(run: Run) -> bool:
    """Whether it goes straight to the answer, so that a line from its start would mean nothing."""
    return all(segment.settled.solver == "exact" for segment in run.segments)


def _run_marks(
    scene: Scene, pair: Pair, paths: dict[Run, Path], pixel: Floats
) -> dict[str, Line | Points]:
    """The paths, the optimum and the step. `pixel` is a pixel's width and height."""
    problem = scene.study.problem
    marks: dict[str, Line | Points] = {}
    heads: dict[str, Line | Points] = {}
    for run, stroke in strokes(paths).items():
        x, y = paths[run].points[-1 if _jumps(run) else 0 :].T
        marks[f"path {run.number}"] = stroke.line(x, y)
        marks[f"steps {run.number}"] = stroke.dots(x[:100], y[:100], size=4.5)
        heads[f"at {run.number}"] = stroke.dots(x[-1:], y[-1:], size=9)
    marks |= heads
    if not problem.no_optimum:
        x, y = problem.objective.optimum[list(pair)]
        marks["optimum"] = dot(x, y, "ink", 12, "star")
    study = scene.study
    if _jumps(study.run):
        return marks
    ends = (study.before.theta, study.state.theta) if study.before else _first_step(study.run)
    tail, tip = (theta[list(pair)] for theta in ends)
    arrow = {"step": _arrow(tail, tip, pixel)}
    # A step right across the plot would cover the paths that it runs along.
    return arrow | marks if np.hypot(*((tip - tail) / pixel)) > min(scene.pixels) else marks | arrow


@cache_last
def _first_step(run: Run) -> tuple[Floats, Floats]:
    start = run.checkpoints[0]
    return start.theta, step(run.problem.objective, run.segments[0].method, start).theta


def _arrow(tail: Floats, tip: Floats, pixel: Floats) -> Line:
    """Its head is of a fixed size on screen, unless the arrow is too short for that."""
    along = np.complex128(complex(*((tip - tail) / pixel)))
    barbs = np.array([-1 + 0.5j, 0, -1 - 0.5j]) * along * min(11 / abs(along), 0.6)
    x = np.r_[tail[0], tip[0], np.nan, tip[0] + barbs.real * pixel[0]]
    y = np.r_[tail[1], tip[1], np.nan, tip[1] + barbs.imag * pixel[1]]
    return Line(x, y, "selected", 2.2)


def _inset(
    scene: Scene, pair: Pair, paths: dict[Run, Path], box: Box, best: Floats
) -> dict[str, Mark]:
    """A close-up of the optimum, while a run looks as if it were there and is not."""
    pixel = box.size / scene.pixels
    ends = (path.points[-1] for path in paths.values() if path.status is not Status.CONVERGED)
    gaps = [end - best for end in ends]
    powers = [magnification(gap, box) for gap in gaps if 1e-7 < np.hypot(*(gap / pixel)) < LANDED]
    if not powers:
        return {}
    part = magnified_part(best, min(powers), box)
    latest = {run: path._replace(points=path.points[-INSET_STEPS:]) for run, path in paths.items()}
    marks = _run_marks(scene, pair, latest, pixel / min(powers))
    taken = np.vstack([best, *(path.points[:100] for path in paths.values())])
    return inset({"contours": close_up(scene.study.problem, pair, part), **marks}, part, box, taken)

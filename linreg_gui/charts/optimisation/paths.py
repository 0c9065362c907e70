"""The runs' paths in the plane of two parameters, and the part of the plane that shows them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.fit.equation import stated
from linreg_gui.charts.fit.layout import applied
from linreg_gui.charts.optimisation.framing import Pair, hand_fitting_corners, home_box
from linreg_gui.charts.optimisation.runs import Stroke, run_keys, strokes, theta_path
from linreg_gui.charts.optimisation.terrain import penalty_corners
from linreg_gui.charts.primitives.figure import Box, Key, Line, Points, dot
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.models.problem import Problem
from linreg_gui.optim.state import Status
from linreg_gui.optim.step import step
from linreg_gui.study.runs.run import Run

DOT_SPACING = 4
"""A step gets a dot only if it is this many pixels long, since closer dots merge into a bar."""

MAX_DOTS, MAX_LENGTH = 60, 8
"""A path with more dots, or more than this many times as long as it is wide, covers itself.

It is then drawn faintly, apart from its latest steps.
"""

RECENT_STEPS, RECENT_LENGTH = 12, 2


class Path(NamedTuple):
    points: Floats  # steps × 2, up to the current step
    status: Status
    stroke: Stroke


def is_direct(run: Run) -> bool:
    """Whether a run uses only the exact solver, so that it has no path to draw."""
    return all(segment.resolved.solver == "exact" for segment in run.segments)


def paths_of(scene: Scene, pair: Pair) -> dict[Run, Path]:
    """The paths of the runs that have these parameters, in the current run's coordinates."""
    study, problem, paths = scene.study, scene.study.problem, {}
    states = dict([*scene.compared(), (study.run, study.state)])
    for run, stroke in strokes(study).items():
        if run in states and run.problem.names == problem.names:
            (steps, thetas), state = theta_path(run), states[run]
            thetas = np.vstack((thetas[steps < state.iteration], state.theta))
            if run.problem is not problem:
                thetas = thetas @ problem.carry_from(run.problem).T
            if np.isfinite(thetas[0]).all():  # NaN if its parameters do not carry over
                paths[run] = Path(thetas[:, list(pair)], state.status, stroke)
    return paths


@cache_last
def first_step(run: Run) -> Floats:
    """θ before and after a run's first step, as 2 × parameters, even if it is not yet taken."""
    start = run.checkpoints[0]
    return np.array([start.theta, step(run.problem.objective, run.segments[0].method, start).theta])


def box_of(scene: Scene, pair: Pair, paths: dict[Run, Path], pixels: tuple[int, int]) -> Box:
    """The axis ranges that suit the current run and any runs that race it."""
    study, problem = scene.study, scene.study.problem
    playing = [paths[run].points for run in study.playing_runs if run in paths]
    minimum = _nearest_other_minimum(problem, pair, playing)
    landmarks = np.vstack((penalty_corners(problem, pair), minimum))
    if "handles" in applied(problem, scene.view):
        landmarks = np.vstack((landmarks, hand_fitting_corners(problem, pair)))
    elif not study.before:  # so that the axes do not move when the first step is taken
        playing[:1] = [first_step(study.run)[:, list(pair)]]
    return home_box(problem, pair, playing, landmarks, pixels)


def _nearest_other_minimum(problem: Problem, pair: Pair, paths: list[Floats]) -> Floats:
    """Return the nearest other local minimum, as 1 × 2.

    It is 0 × 2 if that is outside this plane, or so far that the paths would be tiny.
    """
    best, minima = problem.objective.optimum, problem.other_minima[:, list(pair)]
    if problem.size > 2 or not len(minima):
        return minima[:0]
    best, shape = best[list(pair)], np.abs(problem.to_standard.diagonal())[list(pair)]
    distances = np.linalg.norm((minima - best) * shape, axis=1)
    reach = max(np.linalg.norm((path[0] - best) * shape) for path in paths)
    return minima[(distances == distances.min()) & (distances < 8 * reach)]


def local_minima(problem: Problem, pair: Pair, paths: dict[Run, Path], box: Box) -> Floats:
    """The other known minima within `box`, as minima × 2. Only two parameters have them drawn."""
    stuck = [path.points[-1] for path in paths.values() if path.status is Status.LOCAL_MINIMUM]
    minima = np.vstack((problem.other_minima[:, list(pair)], *stuck))
    return minima[box.contains(*minima.T) & (problem.size == 2)]


def minimum_marks(best: Floats | None, others: Floats) -> dict[str, Points]:
    """Stars at the optimum, if there is one, and at the local minima, which are minima × 2."""
    marks = {} if best is None else {"optimum": dot(best[0], best[1], "ink", 13, "star")}
    if len(others):
        x, y = others.T
        marks["other minima"] = Points(x, y, "ink", size=13, symbol="star", hollow=True)
    return marks


def _lengths_and_extent(points: Floats, pixel: Floats) -> tuple[Floats, float]:
    """The length of each step between n × 2 points, and the diagonal of them all, in pixels."""
    extent = np.hypot(*((np.fmax.reduce(points) - np.fmin.reduce(points)) / pixel))
    return np.hypot(*(np.diff(points, axis=0) / pixel).T), float(extent)


def covering(paths: dict[Run, Path], current: Run, pixel: Floats) -> dict[Run, Path]:
    """The paths that would hide the current run's, as they are tangled and far longer."""
    if current not in paths:
        return {}
    own = np.nansum(_lengths_and_extent(paths[current].points, pixel)[0])
    found = {}
    for run, path in paths.items():
        lengths, extent = _lengths_and_extent(path.points, pixel)
        if np.nansum(lengths) > max(MAX_LENGTH * extent, 2 * own):
            found[run] = path
    return found


def path_marks(
    run: Run,
    stroke: Stroke,
    points: Floats,
    pixel: Floats,
    join: Callable[[Floats], Floats] = np.asarray,
    *,
    in_front: bool = False,
) -> dict[str, Line | Points]:
    """A run's line through n × 2 points, with a dot at each step.

    `pixel` is the width and height of a pixel, and `join` gives the line through some points.
    A path that is `in_front` of a tangled one is never faint, as it would be lost in it.
    """
    if is_direct(run):
        return {}
    stroke = stroke._replace(width=min(stroke.width, 2.0))
    marks: dict[str, Line | Points] = {f"path {run.number}": stroke.line(*join(points).T)}
    lengths, extent = _lengths_and_extent(points, pixel)
    dotted = points[np.r_[True, lengths > DOT_SPACING]]
    tangled = len(dotted) > MAX_DOTS or np.nansum(lengths) > MAX_LENGTH * extent
    if tangled and in_front:
        return marks
    if tangled:
        recent = (lengths[::-1][:RECENT_STEPS].cumsum() <= RECENT_LENGTH * extent).sum()
        faint, dotted = Stroke(stroke.colour, 1.2, 0.5 * stroke.opacity), points[-recent - 1 :]
        marks[f"path {run.number}"] = faint.line(*join(points).T)
        marks[f"recent {run.number}"] = stroke.line(*join(dotted).T)
    return marks | {f"steps {run.number}": stroke.dots(dotted[:, 0], dotted[:, 1], size=6)}


def arrow(tail: Floats, tip: Floats, pixel: Floats, colour: str) -> Line:
    """An arrow whose head has a fixed size on screen, unless the arrow is too short for that."""
    along = np.complex128(complex(*((tip - tail) / pixel)))
    barbs = np.array([-1 + 0.5j, 0, -1 - 0.5j]) * along * min(10 / abs(along), 0.6)
    x = np.r_[tail[0], tip[0], np.nan, tip[0] + barbs.real * pixel[0]]
    y = np.r_[tail[1], tip[1], np.nan, tip[1] + barbs.imag * pixel[1]]
    return Line(x, y, colour, 2)


def ball_marks(run: Run, stroke: Stroke, point: Floats, size: float) -> dict[str, Points]:
    """A ball with a pale rim, at a run's current step."""
    x, y = point[:, None]
    return {
        f"rim {run.number}": stroke._replace(colour="paper").dots(x, y, size + 3.5),
        f"at {run.number}": stroke.dots(x, y, size),
    }


def equation_keys(scene: Scene) -> list[Key]:
    """The equation of the fit that the ball stands for, if there is only one run."""
    if scene.study.problem.size != 2 or scene.study.others:
        return []
    return [Key(text, scene.fit_colour, "circle", equation=True) for text in stated(scene)]


def plane_keys(scene: Scene, paths: dict[Run, Path], minima: Floats) -> list[Key]:
    """The legend entries that the contours and the 3D surface share."""
    study, problem = scene.study, scene.study.problem
    keys = run_keys(study, paths) if study.others else []
    if not problem.no_optimum:
        best = "minimum with the penalty" if problem.options.penalties else "minimum"
        keys.append(
            Key("best found" if problem.convergence.at_local_minimum else best, "ink", "star")
        )
    if len(minima):
        keys.append(Key("☆ local minimum", "ink"))
    if problem.size > 2:
        where = "far along the descent direction" if problem.no_optimum else "at their optimum"
        keys.append(Key(f"The other parameters are {where}."))
    if problem.surface_rows:
        keys.append(Key(f"The loss is estimated from {problem.surface_rows:,} rows."))
    return keys

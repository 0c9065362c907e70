"""Contours of the loss over two parameters, with each run's path."""

import numpy as np

from linreg_gui.charts.contours import grid, level_curves
from linreg_gui.charts.convergence import theta_path
from linreg_gui.charts.figure import Axis, Box, Figure, Key, Line, Mark, Points, Shade, dot, message
from linreg_gui.charts.palette import run_colour
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.models.problem import Problem
from linreg_gui.study.view import View


def pair_of(problem: Problem, view: View) -> tuple[int, int]:
    """The two parameters on show."""
    across, up = (index if 0 <= index < problem.size else 0 for index in (view.across, view.up))
    return across, up if up != across else int(across == 0)


def start_at(problem: Problem, view: View, x: float, y: float) -> tuple[float, ...]:
    """The raw coefficients at a point of the slice. The other parameters are at the optimum."""
    theta = problem.objective.optimum.copy()
    theta[list(pair_of(problem, view))] = x, y
    return tuple(np.nan_to_num(problem.raw(theta)).tolist())


@cache_last
def _metric(problem: Problem) -> Floats:
    return problem.objective.hessian(np.zeros(problem.size))


def _home(
    problem: Problem, pair: tuple[int, int], paths: list[Floats], pixels: tuple[int, int]
) -> Box:
    """A box that holds every start, in the proportions of a contour, so that a valley fills it."""
    both = list(pair)
    best, shape = problem.objective.optimum[both], _metric(problem).diagonal()[both] ** -0.5
    if problem.options.standardize:  # the same scale both ways, so that a round bowl looks round
        shape = np.array(pixels, dtype=float)
    offsets = np.max([np.abs(path[0, both] - best) for path in paths], axis=0)
    least = max(1e-6 * float(np.abs(best / shape).max()), 1e-300)
    half = (
        1.3
        * shape
        * (max(float((offsets / shape).max()), least) if offsets.any() else 1 / shape[0])
    )
    # It grows in jumps for a path that swings wide, but does not chase one that runs away.
    furthest = max(float((np.abs(path[:, both] - best) / half).max()) for path in paths)
    half *= next((jump for jump in (1, 1.4, 2, 2.8) if furthest < 0.98 * jump), 4)
    (left, bottom), (right, top) = best - half, best + half
    return Box(float(left), float(right), float(bottom), float(top))


@cache_last
def _terrain(problem: Problem, pair: tuple[int, int], box: Box) -> dict[str, Mark]:
    size = 70 if problem.design.classes else 220
    offsets = np.column_stack(grid(box, size)) - problem.objective.optimum[list(pair)]
    directions = (np.arange(problem.size) == np.array(pair)[:, None]).astype(float)
    excess = np.nan_to_num(problem.surface(directions, offsets)).reshape(size, size)
    # The root of a quadratic is a cone, on which straight interpolation is nearly exact.
    height = np.sqrt(np.maximum(excess, 0))
    low, high = float(height.min()), float(height.max())
    levels = low + (high - low) * np.linspace(0, 1, 17)[1:-1] ** 2
    depth = (1 - (height - low) / (high - low or 1)) ** 3
    return {
        "depth": Shade((70 * depth).astype(np.uint8), box, "data"),
        "contours": Line(*level_curves(box, height, levels), "data", 1, opacity=0.55),
    }


@np.errstate(all="ignore")
def surface_chart(scene: Scene) -> Figure:
    study, problem = scene.study, scene.study.problem
    if problem.size < 2:
        return message("Contours need two parameters, and this model has one.")
    pair = pair_of(problem, scene.view)
    paths = {}
    for run in (*study.others, study.run):
        if run.problem.names == problem.names:
            steps, thetas = theta_path(run)
            if run is study.run:
                thetas = np.vstack((thetas[steps < study.state.iteration], study.state.theta))
            else:
                thetas = thetas[steps <= study.clock]
            same = run.problem is problem
            paths[run.number] = thetas if same else thetas @ problem.carry_from(run.problem).T
    home = _home(problem, pair, list(paths.values()), scene.pixels)
    box = scene.zoom or home
    marks = dict(_terrain(problem, pair, box))
    for number, path in paths.items():
        x, y, colour = path[:, pair[0]], path[:, pair[1]], run_colour(number)
        marks[f"path {number}"] = Line(x, y, colour, 1.8 if number == study.run.number else 1.3)
        marks[f"steps {number}"] = Points(x[:100], y[:100], colour, size=4.5, opacity=1.0)
        marks[f"at {number}"] = dot(x[-1], y[-1], colour, 10)
    keys = []
    if not problem.separated:
        best = problem.objective.optimum
        marks["optimum"] = dot(best[pair[0]], best[pair[1]], "ink", 12, "star")
        keys.append(Key("optimum", "ink", "star"))
    if arrow := _heading(scene, pair, box):
        marks["direction"] = arrow
        keys.append(Key("direction" if study.before else "−∇J", "selected", "line"))
    if problem.size > 2:
        keys.append(Key("A slice, with the other parameters at their optimum."))
    kind = " (standardised)" if problem.options.standardize else ""
    across, up = (f"{problem.names[index]}{kind}" for index in pair)
    hint = "Click to start from there."
    return Figure(Axis(across, *home[:2]), Axis(up, *home[2:]), marks, tuple(keys), hint=hint)


def _heading(scene: Scene, pair: tuple[int, int], box: Box) -> Line | None:
    """An arrow of fixed length on screen, along the direction of the step on show."""
    state = scene.study.state
    direction = (state.direction if state.iteration else -state.gradient)[list(pair)]
    pixel = np.array([box.right - box.left, box.top - box.bottom]) / scene.pixels
    along = complex(*(direction / pixel))
    if not 0 < abs(along) < np.inf or scene.study.result.converged:
        return None
    shape = np.array([0, 38, np.nan, 30 + 5j, 38, 30 - 5j]) * along / abs(along)
    x, y = state.theta[list(pair)]
    return Line(x + shape.real * pixel[0], y + shape.imag * pixel[1], "selected", 2)

"""A logistic fit over two predictors: shaded probabilities and the decision boundary."""

from typing import NamedTuple

import numpy as np

from linreg_gui.charts.contours import grid, level_curves
from linreg_gui.charts.figure import Axis, Box, Figure, Line, Mark, Points, Shade, Symbol
from linreg_gui.charts.fit import section
from linreg_gui.charts.palette import run_colour
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.design.matrix import Design
from linreg_gui.inference.classification import logit
from linreg_gui.models.problem import Problem

SIZE = 120


class Plane(NamedTuple):
    across: Axis
    up: Axis
    marks: dict[str, Mark]


@cache_last
def _plane(design: Design, names: tuple[str, str]) -> Plane:
    x, y = (design.values[name] for name in names)
    excluded = section.hollow(design, *(section.excluded_values(design)[name] for name in names))
    size, positive = section.point_size(len(x)), design.y == 1

    def points(rows: Flags, colour: str, symbol: Symbol) -> Points:
        return Points(x[rows], y[rows], colour, design.rows[rows], size, symbol, opacity=0.95)

    marks: dict[str, Mark] = {
        "negative": points(~positive, "negative", "circle"),
        "positive": points(positive, "positive", "triangle"),
    }
    across = section.axis_of(design, names[0], x, excluded.x)
    up = section.axis_of(design, names[1], y, excluded.y)
    return Plane(across, up, marks | {"excluded": excluded})


@cache_last
def _edge_terms(problem: Problem, names: tuple[str, str], box: Box) -> tuple[Floats, Floats]:
    x, y = grid(box, SIZE)
    return (
        section.terms_along(problem, {names[0]: x[:SIZE]}),
        section.terms_along(problem, {names[1]: y[::SIZE]}),
    )


def _scores(problem: Problem, scaled: Floats, names: tuple[str, str], box: Box) -> Floats:
    """θᵀx on the grid. No term mixes two predictors, so it is a sum of a row and a column."""
    across, up = (scaled @ terms for terms in _edge_terms(problem, names, box))
    return across + up[:, None] - scaled @ section.mean_terms(problem)


@np.errstate(all="ignore")
def plane_figure(scene: Scene, names: tuple[str, str]) -> Figure:
    study, problem = scene.study, scene.study.problem
    design, plane = problem.design, _plane(problem.design, names)
    box = scene.zoom or Figure(plane.across, plane.up).box
    cut = logit(study.settings.threshold)

    def boundary(model: Problem, scaled: Floats) -> tuple[Floats, Floats]:
        return level_curves(box, _scores(model, scaled, names, box), [cut])

    lean = 2 * np.nan_to_num(problem.mean(_scores(problem, study.result.scaled, names, box))) - 1
    marks: dict[str, Mark] = {
        f"{colour} side": Shade((64 * np.maximum(sign * lean, 0)).astype(np.uint8), box, colour)
        for colour, sign in (("negative", -1), ("positive", 1))
    }
    marks |= plane.marks
    marks |= section.batch_marks(scene, design.values[names[0]], design.values[names[1]])
    for run, state in scene.compared():
        curve = boundary(run.problem, run.problem.scaled(state.theta))
        marks[f"run {run.number}"] = Line(*curve, run_colour(run.number), 1.5)
    marks["now"] = Line(*boundary(problem, study.result.scaled), run_colour(study.run.number), 2.5)
    if not problem.separated:
        marks["exact"] = Line(*boundary(problem, problem.best_scaled), "ink", 1.3, dashed=True)
    return Figure(plane.across, plane.up, marks)

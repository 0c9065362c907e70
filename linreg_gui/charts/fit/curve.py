"""y against one predictor, with any others adjusted for."""

from typing import NamedTuple

import numpy as np

from linreg_gui.charts.density import MOST_POINTS
from linreg_gui.charts.figure import Area, Axis, Box, Figure, Label, Line, Mark, Points
from linreg_gui.charts.fit import section
from linreg_gui.charts.palette import run_colour
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.design.matrix import Design
from linreg_gui.inference.influence import linear_predictor
from linreg_gui.inference.prediction import Band, band_round, new_weights
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.problem import Problem

GRID = 300


class Scatter(NamedTuple):
    across: Axis
    up: Axis
    used: Points
    excluded: Points


def _scatter(design: Design, name: str, y: Floats, excluded_y: Floats, label: str) -> Scatter:
    x = section.position(design, name, design.values[name], design.rows)
    excluded_x = section.excluded_values(design)[name]
    left_out = section.hollow(
        design, section.position(design, name, excluded_x, design.excluded), excluded_y
    )
    return Scatter(
        section.axis_of(design, name, x, left_out.x),
        Axis(label).round(y, left_out.y, margin=0.08),
        Points(x, y, rows=design.rows, size=section.point_size(len(y))),
        left_out,
    )


@cache_last
def plain_scatter(design: Design, name: str) -> Scatter:
    label = design.formula.y
    excluded = section.excluded_values(design)[label]
    if design.classes:
        positive = design.table[label].values[design.rows[design.y.argmax()]]
        excluded = np.where(np.isnan(excluded), np.nan, excluded == positive)
        label = f"P({label} = {design.classes[1]})"
    return _scatter(design, name, design.y, excluded, label)


@cache_last
def _adjusted_scatter(problem: Problem, name: str) -> Scatter:
    """Each y less what the other predictors add to it in the exact fit."""
    design = problem.design
    others = problem.best_scaled * [term.column != name for term in problem.basis.terms]
    usual = others @ section.mean_terms(problem)
    y = design.y + usual - linear_predictor(problem, others)
    values = section.excluded_values(design)
    excluded = values[design.formula.y] + usual - others @ problem.basis.expand(values)
    return _scatter(design, name, y, excluded, f"{design.formula.y}, adjusted for the others")


def grid_across(scene: Scene, axis: Axis, points: int = GRID) -> tuple[Floats, Floats]:
    """Where to draw a curve, and the predictor's values there."""
    if axis.kind == "text":
        codes = np.arange(np.ceil(axis.low), axis.high)[:, None]
        return np.ravel(codes + np.array([-0.35, 0.35, np.nan])), np.ravel(
            codes + np.array([0, 0, np.nan])
        )
    x = np.linspace(*(scene.zoom or (axis.low, axis.high))[:2], points)
    return x, x


def band_marks(x: Floats, band: Band) -> dict[str, Mark]:
    return {
        "prediction band": Area(x, band.pi_low, band.pi_high, "data", 0.12),
        "confidence band": Area(x, band.ci_low, band.ci_high, "data", 0.22),
    }


def _band(inference: Inference, name: str, values: Floats) -> Band:
    problem, design = inference.problem, inference.problem.design
    terms = section.terms_along(problem, {name: values})
    held = {each: np.full_like(values, np.median(x[:1000])) for each, x in design.values.items()}
    weights = new_weights(design, held | {name: values})
    h, error = problem.best_scaled @ terms, inference.error_at(terms)
    return band_round(problem, h, error, inference, weights)


@np.errstate(all="ignore")
def curve_figure(scene: Scene, name: str) -> Figure:
    study, problem = scene.study, scene.study.problem
    design = problem.design
    plain = len(design.values) == 1 or design.classes
    scatter = plain_scatter(design, name) if plain else _adjusted_scatter(problem, name)
    x, values = grid_across(scene, scatter.across)

    def along(model: Problem, scaled: Floats) -> Floats:
        return model.mean(scaled @ section.terms_along(model, {name: values}))

    marks: dict[str, Mark] = {}
    if scene.view.bands and not study.inference.obstacle:
        marks |= band_marks(x, _band(study.inference, name, values))
    marks |= {"rows": scatter.used, "excluded": scatter.excluded}
    marks |= section.batch_marks(scene, scatter.used.x, scatter.used.y)
    for run, state in scene.compared():
        y = along(run.problem, run.problem.scaled(state.theta))
        marks[f"run {run.number}"] = Line(x, y, run_colour(run.number), 1.5)
    marks["now"] = now = Line(
        x, along(problem, study.result.scaled), run_colour(study.run.number), 2.5
    )
    if not problem.separated:
        marks["exact"] = Line(x, along(problem, problem.best_scaled), "ink", 1.3, dashed=True)
    up = scatter.up
    if not (design.classes or study.result.exact):
        up = _with_start(up, along(problem, problem.scaled(study.run.checkpoints[0].theta)))
    marks |= _whereabouts(now, scene.zoom or Figure(scatter.across, up).box)
    return Figure(scatter.across, up, marks, movable=movable(design, name))


def _whereabouts(line: Line, box: Box) -> dict[str, Mark]:
    """A pointer to a fit that is wholly off the plot."""
    middle, y = (box.left + box.right) / 2, line.y[~np.isnan(line.y)]
    if (y > box.top).all():
        return {"away": Label(middle, box.top, "▲ the fit is above", line.colour, (0.5, 0))}
    if (y < box.bottom).all():
        return {"away": Label(middle, box.bottom, "▼ the fit is below", line.colour)}
    return {}


def _with_start(axis: Axis, start: Floats) -> Axis:
    """Stretched to show a run's first line, unless that would squash the data."""
    span, start = axis.high - axis.low, start[np.isfinite(start)]
    if not len(start):
        return axis
    low = min(axis.low, float(start.max()) - 0.04 * span)
    high = max(axis.high, float(start.min()) + 0.04 * span)
    return axis._replace(low=low, high=high) if high - low < 2 * span else axis


def movable(design: Design, name: str) -> tuple[str, str] | None:
    """Points can be dragged where they are few and their position is just their two cells."""
    plain = len(design.values) == 1 and not design.classes and design.table[name].kind != "text"
    return (name, design.formula.y) if plain and len(design.table) <= MOST_POINTS else None

"""A classifier's decision regions over two predictors, and its probability curves along one."""

from dataclasses import dataclass, replace

import numpy as np

from linreg_gui.charts.fit import overlays, section
from linreg_gui.charts.fit.equation import headline
from linreg_gui.charts.fit.layout import FitLayout
from linreg_gui.charts.fit.rows import row_sets
from linreg_gui.charts.fit.scatter import Drawn, Scatter, axes_of, layered, other_rows, scatter_of
from linreg_gui.charts.optimisation.runs import rival_lines
from linreg_gui.charts.primitives.contours import grid, interpolate, level_curves
from linreg_gui.charts.primitives.figure import (
    Axis,
    Box,
    Figure,
    Key,
    Line,
    Mark,
    Shade,
    jitter,
    legend_title,
)
from linreg_gui.charts.scene import Scene
from linreg_gui.charts.targets import target_style
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import shortened
from linreg_gui.design.matrix import Design
from linreg_gui.models.families.links import LOGIT
from linreg_gui.models.problem import Problem

GRID_CELLS = 3_000_000
"""The plane's grid has about this many points × terms, within bounds."""

MAX_KEYS = 12


@cache_last
def _by_class(scatter: Scatter, design: Design) -> Drawn:
    """Draw the fitted rows by class, and the held-out rows with hollow markers."""
    marks: dict[str, Mark] = {}
    keys = [legend_title(shortened(design.formula.target_name, 30))]
    held_out = row_sets(design).held_out.y
    for code, (name, colour, symbol) in enumerate(target_style(design).class_styles):
        points = scatter.used.part(design.y == code)
        marks[name] = replace(points, colour=colour, symbol=symbol, opacity=0.95)
        if len(held_out):
            points = scatter.held_out.part(held_out == code)
            marks[f"held out {name}"] = replace(points, colour=colour, symbol=symbol, hollow=True)
        if code < MAX_KEYS:
            keys.append(Key(shortened(design.classes[code], 24), colour, symbol))
    if len(held_out):
        keys.append(Key("Hollow markers are held out."))
    return Drawn(marks, keys)


def _row_marks(scene: Scene, scatter: Scatter) -> Drawn:
    """Draw the rows by class, with the excluded rows and the current mini-batch."""
    return layered(_by_class(scatter, scene.study.problem.design), other_rows(scene, scatter))


@cache_last
def _plane(design: Design, names: tuple[str, str]) -> Scatter:
    """The scatter of the rows over two predictors."""
    sets = row_sets(design)
    across, up = (section.predictor_axis(design, name) for name in names)
    x, y = ([rows.values[name] for rows in sets] for name in names)
    return scatter_of(across, up, sets, x, y)


@dataclass(frozen=True, eq=False)
class _Grid:
    size: int
    terms: Floats  # terms × size² points; NaN where the fit is not estimable


@cache_last
def _grid(problem: Problem, names: tuple[str, str], box: Box) -> _Grid:
    """Evaluate the model's terms on a grid over two predictors, with the others held fixed."""
    design = problem.design
    size = int(np.clip(np.sqrt(GRID_CELLS / len(design.basis)), 40, 120))
    varying = dict(zip(names, grid(box, size), strict=True))
    values = section.holding(section.usual_values(design), varying)
    return _Grid(size, np.where(problem.estimable(values), design.basis.expand(values), np.nan))


def _margins(problem: Problem, scaled: Floats, terms: _Grid, threshold: float) -> Floats:
    """Return each class's score minus the highest other score, as classes × size × size."""
    scores = np.atleast_2d(scaled @ terms.terms).reshape(-1, terms.size, terms.size)
    # A baseline class has no coefficients. Its score is 0, or what a threshold makes it.
    baseline = LOGIT.function(np.array(threshold)) if problem.outputs == 1 else 0.0
    shape = len(problem.design.classes) - len(scores), terms.size, terms.size
    scores = np.concatenate((np.full(shape, baseline), scores))
    second, first = np.sort(scores, axis=0)[-2:]
    return scores - np.where(scores == first, second, first)


def _boundary(box: Box, margins: Floats) -> tuple[Floats, Floats]:
    """Return the decision boundaries. Each is traced once, or its dashes would fill each other."""
    x, y = level_curves(box, margins[1], [0.0])  # the other classes share the first one's edges
    traced = margins[1] > 0
    for margin in margins[2:]:
        across, up = level_curves(box, margin, [0.0])
        shared = interpolate(box, 1.0 * traced, across, up) > 1e-6
        repeated = shared & np.roll(shared, 1) & np.roll(shared, -1)  # the ends join the others
        x = np.r_[x, np.where(repeated, np.nan, across)]
        y = np.r_[y, np.where(repeated, np.nan, up)]
        traced |= margin > 0
    return x, y


@cache_last
def _best_boundary(problem: Problem, terms: _Grid, box: Box, threshold: float) -> Line:
    margins = _margins(problem, problem.best_scaled, terms, threshold)
    return Line(*_boundary(box, margins), "ink", 1.3, dashed=True)


@np.errstate(all="ignore")
def plane_figure(scene: Scene, layout: FitLayout) -> Figure:
    """Draw a classifier's decision regions and boundaries over two predictors."""
    problem, threshold = scene.study.problem, scene.study.settings.threshold
    design, names = problem.design, (layout.against, layout.second)
    scatter, several = _plane(design, names), problem.outputs > 1
    across, up = axes_of(scene, scatter)
    box = scene.box(across, up)
    terms = _grid(problem, names, box)
    margins = _margins(problem, scene.result.scaled, terms, threshold)

    marks: dict[str, Mark] = {}
    for style, margin in zip(target_style(design).class_styles, margins, strict=True):
        depth = np.where(margin > 0, 14 + 50 * np.tanh(margin / 2), 0)
        marks[f"{style.name} side"] = Shade(depth.astype(np.uint8), box, style.colour)
    rows = _row_marks(scene, scatter)
    marks |= rows.marks

    def boundary(model: Problem, scaled: Floats) -> tuple[Floats, Floats]:
        return _boundary(box, _margins(model, scaled, _grid(model, names, box), threshold))

    marks |= rival_lines(scene, boundary)
    marks["now"] = Line(*_boundary(box, margins), "ink" if several else scene.fit_colour, 2.8)
    if scene.shows_optimum:
        marks["exact"] = _best_boundary(problem, terms, box, threshold)
    keys = headline(scene, grouped=several) + rows.keys + section.held_keys(design, set(names))
    keys += section.inestimable_keys(~np.isnan(terms.terms[0]))
    title = f"{design.formula.y} by {names[0]} and {names[1]}"
    return Figure(across, up, marks, tuple(keys), title=title)


@cache_last
def _rug_plots(design: Design, name: str) -> Scatter:
    """Return a rug plot for each class, below the probability curves."""
    sets, across = row_sets(design), section.predictor_axis(design, name)
    height = min(0.06, 0.3 / len(design.classes))
    x = [section.positions(design, across, rows.values[name], rows.indices) for rows in sets]
    y = [-0.02 - height * (rows.y + 0.5 + 0.6 * jitter(rows.indices)) for rows in sets]
    up = Axis(f"probability of each {design.formula.y}", kind="share")
    scatter = scatter_of(across, up, sets, x, y)
    return replace(scatter, up=scatter.up.including(*y, 1.0, margin=0.03))


@cache_last
def _class_proportions(scatter: Scatter, design: Design) -> dict[str, Mark]:
    x, axis = scatter.used.x, scatter.across
    return {
        f"proportions {code}": overlays.proportions(
            x, 1.0 * (design.y == code), design.weights, axis, style.colour
        )
        for code, style in enumerate(target_style(design).class_styles)
    }


@np.errstate(all="ignore")
def class_curves_figure(scene: Scene, layout: FitLayout) -> Figure:
    """Plot the probability of each class against one predictor."""
    problem, name = scene.study.problem, layout.against
    design, scatter = problem.design, _rug_plots(problem.design, name)
    line = section.section_of(design, scatter.across, (scene.zoom or scatter.across[1:3])[:2], None)
    marks, keys = _row_marks(scene, scatter)
    if len(design) >= overlays.MIN_FOR_BINS and len(design.values) == 1:
        marks |= _class_proportions(scatter, design)
        keys.append(Key("observed proportion", "ink", "diamond"))
    estimable = problem.estimable(line.values)
    now, best = (
        np.where(estimable, problem.family.mean(problem.predictor(scaled, line.values)), np.nan)
        for scaled in (scene.result.scaled, problem.best_scaled)
    )
    for code, style in enumerate(target_style(design).class_styles):
        marks[f"now {code}"] = Line(line.x[0], now[code], style.colour, 2.5)
        if scene.shows_optimum:
            marks[f"exact {code}"] = Line(line.x[0], best[code], style.colour, 1.3, dashed=True)
    keys = headline(scene, grouped=True) + keys + section.held_keys(design, {name})
    keys += section.inestimable_keys(estimable)
    title = f"{design.formula.y} against {name}"
    return Figure(scatter.across, scatter.up, marks, tuple(keys), title=title)

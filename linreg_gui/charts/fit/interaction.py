"""The interaction plot: the fitted mean of each combination of two categories."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.effects.panels import dodged, mean_marks
from linreg_gui.charts.fit.curve import LOGS, fitted, joined
from linreg_gui.charts.fit.equation import headline
from linreg_gui.charts.fit.layout import FitLayout, applied
from linreg_gui.charts.fit.rows import in_data_units
from linreg_gui.charts.fit.scatter import Scatter, plain_scatter, row_marks, showing_start
from linreg_gui.charts.fit.section import inestimable_keys
from linreg_gui.charts.optimisation.runs import rival_keys, rival_lines
from linreg_gui.charts.primitives.colouring import Colouring, colouring_of
from linreg_gui.charts.primitives.figure import Figure, Key, Line, Points
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.inference.effects.grid import crossed
from linreg_gui.inference.prediction import fitted_band
from linreg_gui.inference.quantity import Interval
from linreg_gui.models.problem import Problem

FAINT = 0.3


@cache_last
def _beside_their_means(scatter: Scatter, colouring: Colouring) -> Scatter:
    """Move each row to its own group's side of its level, and fade it so that the means show."""
    lines = len(colouring.values)

    def moved(points: Points) -> Points:
        level, group = points.x.round(), np.minimum(colouring.groups[points.rows], lines - 1)
        return replace(points, x=dodged(level, group, lines) + (points.x - level) / lines**1.8)

    used = replace(moved(scatter.used), opacity=FAINT, size=0.75 * scatter.used.size)
    across = scatter.across._replace(low=-0.5, high=len(scatter.across.levels) - 0.5)
    others = moved(scatter.held_out), moved(scatter.excluded)
    return Scatter(across, scatter.up, used, *others, scatter.remarks)


@np.errstate(all="ignore")
def interaction_figure(scene: Scene, layout: FitLayout) -> Figure:
    problem, name = scene.study.problem, layout.against
    design, switches = problem.design, applied(problem, scene.view)
    colouring = colouring_of(design.table[layout.colour])
    scatter = _beside_their_means(plain_scatter(design, name, switches & LOGS), colouring)
    levels, groups = design.categories[name].values, np.array(colouring.values)
    cells = crossed({layout.colour: groups}, {name: levels})
    x = dodged(np.arange(len(levels), dtype=float), np.arange(len(groups))[:, None], len(groups))

    def placed(y: Floats) -> Floats:
        return scatter.up.place(y).reshape(x.shape)

    def means(model: Problem, scaled: Floats) -> Floats:
        return placed(np.where(design.basis.defined(cells), fitted(model, scaled, cells), np.nan))

    now, rows = means(problem, scene.result.scaled), row_marks(scene, scatter, colouring)
    low = high = np.full_like(now, np.nan)
    marks, keys = dict(rows.marks), [*headline(scene, grouped=True), *rival_keys(scene), *rows.keys]
    keys.append(Key(f"fitted {'median' if design.transform else 'mean'}", "ink", "diamond"))
    if "bands" in switches and not (inference := scene.study.inference).obstacle:
        band = fitted_band(problem, cells, inference)
        low, high = (placed(in_data_units(design, end)) for end in (band.ci_low, band.ci_high))
        keys.append(Key(f"Bars are {100 * inference.level:g}% confidence intervals."))
    marks |= rival_lines(scene, lambda *fit: (joined(x), joined(means(*fit))))
    for group, colour in enumerate(colouring.colours[: len(groups)]):
        y_and_ends = Interval(now[group], low[group], high[group])
        marks |= mean_marks(str(group), x[group], y_and_ends, colour, joined=True)
    if scene.shows_optimum:
        best = means(problem, problem.best_scaled)
        marks["exact"] = Line(joined(x), joined(best), "ink", 1.3, dashed=True)
    keys += inestimable_keys(problem.estimable(cells))
    up = showing_start(scene, scatter.up, lambda scaled: means(problem, scaled))
    title = f"{design.formula.y} by {name} and {layout.colour}"
    return Figure(scatter.across, up, marks, tuple(keys), title=title)

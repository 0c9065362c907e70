"""A small chart for each group's curve, all on the same axes."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.fit.equation import headline
from linreg_gui.charts.fit.error_bars import Bars, bars_of, including_bars, with_error_bars
from linreg_gui.charts.fit.layout import FitLayout, applied
from linreg_gui.charts.fit.rows import in_data_units
from linreg_gui.charts.fit.scatter import Drawn, Scatter, plain_scatter
from linreg_gui.charts.primitives.colouring import Colouring
from linreg_gui.charts.primitives.figure import Figure, Key, Line, Mark
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import shortened
from linreg_gui.models.curve.grouped_problem import GroupedCurveProblem

POINTS = 80
POINT_SIZE = 4


@cache_last
def _grouping(problem: GroupedCurveProblem) -> Colouring:
    """Every row's group, all in one colour. The last group holds the rows of no fitted level."""
    groups, count = problem.groups, len(problem.groups.labels)
    column = {groups.column: problem.design.table[groups.column].values}
    numbers = np.where(groups.known(column), groups.of_rows(column), count)
    values = tuple(groups.values.tolist())
    return Colouring(groups.column, numbers, (*groups.labels, ""), ("data",) * (count + 1), values)


@cache_last
def _rows(scatter: Scatter, grouping: Colouring) -> list[dict[str, Mark]]:
    """Each group's fitted, held-out and excluded rows."""
    panels: list[dict[str, Mark]] = [{} for _ in grouping.values]
    kinds = {"rows": scatter.used, "held out": scatter.held_out, "excluded": scatter.excluded}
    for name, points in kinds.items():
        groups, small = grouping.groups[points.rows], replace(points, size=POINT_SIZE)
        parts = np.split(np.argsort(groups), np.bincount(groups, minlength=len(panels)).cumsum())
        for marks, part in zip(panels, parts, strict=False):
            if len(part):
                marks[name] = small.part(part)
    return panels


def _bars_of_group(bars: Bars | None, group: int) -> Bars | None:
    if bars is None or not (own := bars.groups == group).any():
        return None
    means = None if bars.means is None else bars.means[own]
    return Bars(bars.x[own], bars.low[own], bars.high[own], bars.groups[own], bars.text, means)


@np.errstate(all="ignore")
def panels_figure(scene: Scene, problem: GroupedCurveProblem, layout: FitLayout) -> Figure:
    name, groups, grouping = layout.against, problem.groups, _grouping(problem)
    logs = applied(problem, scene.view) & {"log_x", "log_y"}
    bars = bars_of(scene, lambda logs: plain_scatter(problem.design, name, logs), grouping)
    scatter = plain_scatter(problem.prepared, name, logs)
    across, up = scatter.across, including_bars(scatter.up, bars)
    x = np.linspace(np.nanmin(scatter.used.x), np.nanmax(scatter.used.x), POINTS)
    values = {
        name: np.tile(across.values_at(x), len(groups.values)),
        groups.column: groups.values.repeat(POINTS),
    }

    def curves(scaled: Floats) -> Floats:
        y = in_data_units(problem.design, problem.predictor(scaled, values))
        return up.place(y).reshape(-1, POINTS)

    now, panels, box = curves(scene.result.scaled), [], Figure(across, up).box
    best = curves(problem.best_scaled) if scene.shows_optimum else None
    for group, rows in enumerate(_rows(scatter, grouping)):
        own = _bars_of_group(bars, group)
        marks = dict(with_error_bars(Drawn(rows, []), own, None, up, box, 2 * POINTS).marks)
        if problem.fitted[group]:
            marks["now"] = Line(x, now[group], scene.fit_colour, 1.8)
            if best is not None:
                marks["exact"] = Line(x, best[group], "ink", 1.0, True)
        title = shortened(groups.labels[group], 24) + ("" if problem.fitted[group] else " (no fit)")
        panels.append(Figure(across, up, marks, title=title))
    keys = [*headline(scene), *([Key(bars.text)] if bars else []), *scatter.remarks]
    title = f"{problem.design.formula.y} against {name}, for each {groups.column}"
    return Figure(keys=tuple(keys), title=title, panels=tuple(panels))

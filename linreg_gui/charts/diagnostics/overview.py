"""Grids of residual plots: the four standard ones, and the residuals against each predictor."""

from dataclasses import replace

import numpy as np

from linreg_gui.charts.diagnostics import residuals
from linreg_gui.charts.diagnostics.binned import binned_residuals_against
from linreg_gui.charts.diagnostics.roc import has_roc, roc_chart
from linreg_gui.charts.fit.layout import UNCOLOURED
from linreg_gui.charts.fit.section import positions, predictor_axis
from linreg_gui.charts.primitives.figure import (
    Axis,
    Figure,
    Key,
    Label,
    Mark,
    Points,
    message,
    point_size,
    segment,
)
from linreg_gui.charts.primitives.summaries import binned
from linreg_gui.charts.scene import Scene
from linreg_gui.charts.support import support_for
from linreg_gui.charts.targets import target_style
from linreg_gui.core import progress
from linreg_gui.core.cache import cache_last
from linreg_gui.inference.influence import influence
from linreg_gui.models.problem import Problem

MAX_PREDICTORS = 60
MAX_POINT_SIZE = 5.0
SHORT_TITLES = {"residuals": "Residuals", "leverage": "Leverage"}


def _small_mark(mark: Mark) -> Mark:
    if isinstance(mark, Points) and mark.rows is not None:
        return replace(mark, size=min(mark.size - 1, MAX_POINT_SIZE))
    return mark._replace(small=True) if isinstance(mark, Label) else mark


def _small(figure: Figure) -> Figure:
    """Shrink the rows' markers and labels to suit a small panel."""
    return replace(figure, marks={name: _small_mark(mark) for name, mark in figure.marks.items()})


def overview_chart(scene: Scene) -> Figure:
    """Draw the model's standard residual plots in a grid."""
    small = replace(
        scene, pixels=(max(scene.pixels[0] // 2 - 70, 50), max(scene.pixels[1] // 2 - 60, 50))
    )

    # The ROC curve and the binned residuals use the same colours, and share the legend.
    colour = UNCOLOURED if has_roc(scene.study.problem) else scene.view.colour

    def panel(name: str) -> Figure:
        if name == "roc":
            figure = roc_chart(small)
        else:
            view = replace(scene.view, diagnostic=name, colour=colour)
            figure = residuals.diagnostic_chart(replace(small, view=view))
        return replace(_small(figure), title=SHORT_TITLES.get(name, figure.title))

    first, *others = map(panel, support_for(scene.study.problem).overview)
    if not (first.marks and (others := [each for each in others if each.marks])):
        return first
    return Figure(panels=(first, *others), columns=2, title="Residual plots")


def _residuals_against_predictor(problem: Problem, name: str) -> Figure:
    design, rows = problem.design, influence(problem, True)
    across, values = predictor_axis(design, name), design.values[name]
    x = positions(design, across, values, design.rows)
    levels = x.round() if across.levels else x  # without the jitter
    if "binned" in support_for(problem).diagnostics:
        return binned_residuals_against(problem, rows, levels, across)
    y, label = target_style(design).residuals(problem, rows)
    across, up = across.including(x), Axis(label).including(y, 0.0, margin=0.08)
    marks: dict[str, Mark] = {
        "guide": segment(across[1:3], (0, 0), "ink"),
        "rows": Points(x, y, rows=design.rows, size=point_size(len(x))),
    }
    if not across.levels:
        return _small(residuals.with_smooth(Figure(across, up, marks), x, y))
    known = np.isfinite(y)
    means = binned(levels[known], y[known], np.arange(len(across.levels), dtype=float))
    marks["means"] = Points(means.x, means.y, "selected", symbol="diamond", size=9, opacity=1.0)
    return _small(Figure(across, up, marks, (Key("mean", "selected", "diamond"),)))


@cache_last
@np.errstate(all="ignore")
def _residual_panels(problem: Problem) -> Figure:
    if problem.no_optimum or problem.outputs > 1:
        return message("This fit has no residuals to plot against its predictors.")
    every, panels = list(problem.design.values), []
    for index, name in enumerate(names := every[:MAX_PREDICTORS]):
        with progress.stage(index, len(names)):
            panels.append(_residuals_against_predictor(problem, name))
    keys = [Key(f"The first {len(names)} of {len(every):,} predictors.")] * (names != every)
    return Figure(keys=tuple(keys), panels=tuple(panels), title="Residuals against each predictor")


def by_predictor_chart(scene: Scene) -> Figure:
    """Plot the residuals against each predictor, one panel for each."""
    return _residual_panels(scene.study.problem)

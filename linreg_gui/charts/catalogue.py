"""The charts that examine a fit, for a report or a choice of figures."""

from dataclasses import replace
from typing import NamedTuple

from linreg_gui.charts.diagnostics.penalty_path import penalty_path_chart
from linreg_gui.charts.diagnostics.residuals import DIAGNOSTICS, diagnostic_chart, diagnostics_for
from linreg_gui.charts.diagnostics.roc import roc_chart
from linreg_gui.charts.diagnostics.validation import validation_chart
from linreg_gui.charts.scene import Chart, Scene


class Entry(NamedTuple):
    title: str
    chart: Chart
    scene: Scene


def examining_charts(scene: Scene) -> list[Entry]:
    """Those that apply to the scene's model, besides the fit itself. None is worked out yet."""
    problem, entries = scene.study.problem, []
    scene = replace(scene, view=replace(scene.view, validation=""))
    if len(problem.design.classes) == 2:
        entries.append(Entry("ROC curve", roc_chart, scene))
    if problem.options.penalties:
        entries.append(Entry("Coefficients against λ", penalty_path_chart, scene))
        entries.append(Entry("Errors against λ", validation_chart, scene))
    for name in diagnostics_for(problem):
        shown = replace(scene, view=replace(scene.view, diagnostic=name))
        entries.append(Entry(DIAGNOSTICS[name][0], diagnostic_chart, shown))
    return entries

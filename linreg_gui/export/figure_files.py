"""A result's charts by name, for the command and Python. Only drawing loads matplotlib."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from linreg_gui.charts.catalogue import chart_named
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.fit.error_bars import check_error_bars
from linreg_gui.charts.scene import Scene
from linreg_gui.charts.styling import first_plot
from linreg_gui.core.errors import InputError
from linreg_gui.study.results.result import Result
from linreg_gui.study.settings.figure_style import style_of
from linreg_gui.study.study import Study

if TYPE_CHECKING:
    from linreg_gui.export.figures.drawing import Drawing


def scene_of(study: Study, result: Result) -> Scene:
    """Return the scene of the step that `result` describes, without the study's other runs."""
    alone = replace(study, others=(), racing=frozenset())
    bands = study.view.answer_bands
    view = replace(study.view, bands=bands, residuals="", noise=False, quantity="loss")
    design = result.problem.design
    if len(design.values) > 3 and not (design.classes or view.layout or view.against):
        view = replace(view, layout="observed")  # no single predictor represents so many
    return Scene(alone.showing(result.run, result.iterations), view, answer=result.exact)


def draw_chart(study: Study, result: Result, name: str, options: Mapping[str, Any]) -> Drawing:
    """Draw a chart in the study's saved style, with `options` applied on top of it."""
    entry, saved = chart_named(name, scene_of(study, result)), style_of(study.figures, name)
    if options and name in study.figures:
        plot = first_plot(entry.chart(entry.scene))
        saved = saved.for_axes(plot.x.label, plot.y.label)
    style = saved.changed(options)
    if options.get("error_bars") not in (None, "", "none"):
        if entry.chart is not fit_chart:
            raise InputError(f"The chart “{name}” has no error bars.")
        check_error_bars(result.problem, entry.scene.view, style.error_bars)

    from linreg_gui.export.figures import drawing, fonts

    if "font" in options:
        fonts.check_installed(style.font)
    drawn = drawing.draw(entry, style)
    for axis in "xy":
        wanted = f"log_{axis}" in options and getattr(style, f"log_{axis}")
        if wanted and getattr(first_plot(drawn.chart.figure), axis).kind != "log":
            raise InputError(f"The {axis} axis of the chart “{name}” cannot be logarithmic.")
    return drawn

"""The catalogue of charts. A chart that is listed here can be exported by its name."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from linreg_gui.charts.data import chart as data
from linreg_gui.charts.diagnostics.coefficients import coefficients_chart, has_slopes
from linreg_gui.charts.diagnostics.overview import by_predictor_chart, overview_chart
from linreg_gui.charts.diagnostics.penalty_path import penalty_path_chart
from linreg_gui.charts.diagnostics.residuals import DIAGNOSTICS, diagnostic_chart
from linreg_gui.charts.diagnostics.roc import has_roc, roc_chart
from linreg_gui.charts.diagnostics.validation import validation_chart
from linreg_gui.charts.effects.panels import effects_chart
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.fit.layout import layout_of, offers
from linreg_gui.charts.fit.predictions import predictions_chart
from linreg_gui.charts.optimisation.convergence import convergence_chart
from linreg_gui.charts.optimisation.search import search_chart
from linreg_gui.charts.optimisation.surface import surface_chart
from linreg_gui.charts.scene import Chart, Scene
from linreg_gui.charts.support import support_for
from linreg_gui.core.errors import InputError
from linreg_gui.study.results.effects import has_effects

Group = Literal["fit", "check", "run", "data"]


class ChartType(NamedTuple):
    """A catalogue entry. The report shows "check" charts, and "run" charts show solver steps."""

    title: str
    chart: Chart
    group: Group
    applies: Callable[[Scene], object] = lambda scene: True  # quick, as menus call it
    view: Mapping[str, Any] = {}  # the fields of the `View` that select this chart
    # For "x" and "y", the field of the `View` with which the chart makes its own log axis.
    # Without this, exports transform the chart's marks.
    log_fields: Callable[[Scene], Mapping[str, str]] | None = None


class Entry(NamedTuple):
    """A chart with the scene that it draws. `name` is its key in `CHARTS`, if it has one."""

    title: str
    chart: Chart
    scene: Scene
    name: str = ""


def _is_penalised(scene: Scene) -> bool:
    return bool(scene.study.problem.options.penalties)


def _has_steps(scene: Scene) -> bool:
    return not scene.study.result.exact


def _has_layout(kind: str) -> Callable[[Scene], bool]:
    return lambda scene: kind in layout_of(scene.study.problem, scene.view).kinds


def _fit_log_fields(scene: Scene) -> dict[str, str]:
    offered = offers(scene.study.problem, scene.view)
    return {axis: f"log_{axis}" for axis in "xy" if f"log_{axis}" in offered}


def _loss_log_fields(scene: Scene) -> dict[str, str]:
    return {} if scene.view.quantity == "coefficients" else {"y": "logarithmic"}


def _diagnostic(name: str) -> ChartType:
    def applies(scene: Scene) -> bool:
        return name in support_for(scene.study.problem).diagnostics

    return ChartType(DIAGNOSTICS[name][0], diagnostic_chart, "check", applies, {"diagnostic": name})


# fmt: off
CHARTS: dict[str, ChartType] = {
    "fit": ChartType("Fit", fit_chart, "fit", log_fields=_fit_log_fields),
    "observed": ChartType("Observed against fitted", fit_chart, "fit", _has_layout("observed"),
                          {"layout": "observed"}, _fit_log_fields),
    "groups": ChartType("A panel for each group", fit_chart, "fit", _has_layout("panels"),
                        {"layout": "panels"}, _fit_log_fields),
    "fit-3d": ChartType("Fit in 3D", fit_chart, "fit", _has_layout("3d"), {"layout": "3d"}),
    "effects": ChartType("Effect of each predictor", effects_chart, "fit",
                         lambda scene: has_effects(scene.study.problem)),
    "coefficients": ChartType("Coefficients", coefficients_chart, "fit",
                              lambda scene: has_slopes(scene.study.problem)),
    "predictions": ChartType("Fit with predictions", predictions_chart, "fit"),
    "diagnostics": ChartType("Standard residual plots", overview_chart, "fit"),
    "residuals-by-predictor": ChartType("Residuals against each predictor", by_predictor_chart,
                                        "fit", lambda scene: scene.study.problem.outputs == 1),
    "roc": ChartType("ROC curve", roc_chart, "check", lambda scene: has_roc(scene.study.problem)),
    "penalty-path": ChartType("Coefficients against λ", penalty_path_chart, "check", _is_penalised,
                              {"validation": ""}),
    "validation": ChartType("Errors against λ", validation_chart, "check", _is_penalised,
                            {"validation": ""}),
    **{name.replace("_", "-"): _diagnostic(name) for name in DIAGNOSTICS},
    "loss": ChartType("Loss at each step", convergence_chart, "run", _has_steps,
                      log_fields=_loss_log_fields),
    "contours": ChartType("Contours of the loss", surface_chart, "run", view={"surface_3d": False}),
    "surface-3d": ChartType("Loss surface in 3D", surface_chart, "run", view={"surface_3d": True}),
    "line-search": ChartType("Line search", search_chart, "run", _has_steps),
    "distribution": ChartType("Distribution", data.distribution_chart, "data"),
    "pair": ChartType("Two columns", data.pair_chart, "data", data.has_two_columns),
    "scatter-matrix": ChartType("Scatter matrix", data.scatter_matrix_chart, "data",
                                data.has_two_columns),
    "correlations": ChartType("Correlation map", data.correlations_chart, "data"),
}
# fmt: on


def _entry(name: str, scene: Scene) -> Entry:
    """Pair a named chart with a copy of the scene whose view selects that chart."""
    kind = CHARTS[name]
    view, answer = replace(scene.view, **kind.view), scene.answer and kind.group != "run"
    return Entry(kind.title, kind.chart, replace(scene, view=view, answer=answer), name)


def charts_for(scene: Scene, *groups: Group) -> list[Entry]:
    """List the charts that apply to the scene, of all groups by default. None is computed yet."""
    kinds = ((name, kind) for name, kind in CHARTS.items() if kind.group in groups or not groups)
    return [_entry(name, scene) for name, kind in kinds if kind.applies(scene)]


def chart_named(name: str, scene: Scene) -> Entry:
    if name in CHARTS and CHARTS[name].applies(scene):
        return _entry(name, scene)
    names = ", ".join(entry.name for entry in charts_for(scene))
    raise InputError(f"This fit has no chart called “{name}”. Its charts are {names}.")


def name_of(chart: Chart, scene: Scene) -> str:
    """Find the name of a chart that the window shows, or "" if it is not in the catalogue."""
    kinds = {name: kind for name, kind in CHARTS.items() if kind.chart is chart}
    applying = [name for name, kind in kinds.items() if kind.applies(scene)] or list(kinds)
    selected = (name for name in applying if _entry(name, scene).scene.view == scene.view)
    # Of those that the view selects, the last is the most specific.
    return [applying[0] if applying else "", *selected][-1]

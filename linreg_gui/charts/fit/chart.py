"""The chart of the fit, in the layout that suits the model."""

from dataclasses import replace

from linreg_gui.charts.fit.classes import class_curves_figure, plane_figure
from linreg_gui.charts.fit.curve import curve_figure
from linreg_gui.charts.fit.fit_3d import fit_3d_figure
from linreg_gui.charts.fit.interaction import interaction_figure
from linreg_gui.charts.fit.layout import is_interaction_plot, layout_of
from linreg_gui.charts.fit.local import local_figure
from linreg_gui.charts.fit.observed import local_observed_figure, observed_figure
from linreg_gui.charts.fit.panels import panels_figure
from linreg_gui.charts.primitives.figure import Figure
from linreg_gui.charts.scene import Scene
from linreg_gui.models.curve.grouped_problem import GroupedCurveProblem
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.study.actions.canvas import HOW_TO_ADD


def fit_chart(scene: Scene) -> Figure:
    problem = scene.study.problem
    layout = layout_of(problem, scene.view)
    if isinstance(problem, LocalProblem):
        draw = local_observed_figure if layout.kind == "observed" else local_figure
        figure = draw(scene, problem, layout)
    elif layout.kind == "observed":
        figure = observed_figure(scene, layout)
    elif layout.kind == "panels" and isinstance(problem, GroupedCurveProblem):
        figure = panels_figure(scene, problem, layout)
    elif layout.kind == "3d":
        figure = fit_3d_figure(scene, layout)
    elif layout.kind == "plane":
        figure = plane_figure(scene, layout)
    elif problem.outputs > 1:
        figure = class_curves_figure(scene, layout)
    elif is_interaction_plot(problem.design, layout):
        figure = interaction_figure(scene, layout)
    else:
        figure = curve_figure(scene, layout)
    if scene.study.canvas and not figure.projected:
        return replace(figure, hint=HOW_TO_ADD["class" in scene.study.source.by_name])
    return figure

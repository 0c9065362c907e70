"""Choosing the layout of the fit."""

from dataclasses import replace
from typing import NamedTuple

from linreg_gui.charts.figure import Figure, Key
from linreg_gui.charts.fit.curve import curve_figure
from linreg_gui.charts.fit.equation import headline
from linreg_gui.charts.fit.local import local_figure
from linreg_gui.charts.fit.observed import observed_figure
from linreg_gui.charts.fit.plane import plane_figure
from linreg_gui.charts.scene import Scene
from linreg_gui.design.matrix import Design
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.study.view import View


class Layout(NamedTuple):
    kind: str
    against: str
    second: str
    planar: tuple[str, ...]  # the predictors that a plane may use; none if there is no plane


def layout_of(design: Design, view: View) -> Layout:
    """The view's wishes, as far as this model allows them."""
    names = design.formula.x
    numeric = tuple(name for name in names if design.table[name].kind != "text")
    planar = numeric if design.classes and len(numeric) > 1 else ()
    kind = view.layout or "plane"
    if (kind == "plane" and not planar) or (kind == "observed" and len(names) == 1):
        kind = "curve"
    allowed = planar if kind == "plane" else names
    against = view.against if view.against in allowed else (numeric or names)[0]
    seconds = [name for name in planar if name != against] or [""]
    return Layout(kind, against, view.second if view.second in seconds else seconds[0], planar)


def fit_chart(scene: Scene) -> Figure:
    problem, design = scene.study.problem, scene.study.problem.design
    layout = layout_of(design, scene.view)
    keys, shown, held = list(headline(scene.study, scene.bandwidth)), 1, "their means"
    if layout.kind == "observed":
        figure, shown = observed_figure(scene), len(design.values)
    elif layout.kind == "plane":
        figure, shown = plane_figure(scene, (layout.against, layout.second)), 2
        keys += [
            Key(f"{design.formula.y} = {design.classes[0]}", "negative", "circle"),
            Key(f"{design.formula.y} = {design.classes[1]}", "positive", "triangle"),
        ]
    elif isinstance(problem, LocalProblem):
        figure, held = local_figure(scene, problem, layout.against), "the query point"
    else:
        figure = curve_figure(scene, layout.against)
    if "batch" in figure.marks:
        keys.append(Key("this batch", "accent", "diamond"))
    if "confidence band" in figure.marks:
        bands = "confidence band" if design.classes else "confidence and prediction bands"
        keys.append(Key(f"{100 * scene.study.settings.level:g}% {bands}", "data", "area"))
    if len(design.values) > shown:
        keys.append(Key(f"Other predictors are held at {held}."))
    return replace(figure, keys=tuple(keys))

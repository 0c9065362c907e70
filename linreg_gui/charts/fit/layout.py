"""The fit chart's layout, and the view options that apply to it. These are quick at any size."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.primitives.colouring import Colouring, colouring_of
from linreg_gui.charts.primitives.palette import RUN_COLOURS
from linreg_gui.charts.support import OPTIONS, support_for
from linreg_gui.charts.targets import target_style
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.sampling import sample_of
from linreg_gui.data.uncertainty_names import named_like_deviation
from linreg_gui.design.matrix import Design
from linreg_gui.models.curve.gallery import is_dose_response
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.problem import Problem
from linreg_gui.study.view import View

OVER_TWO = "plane", "3d"
"""The layouts that show the fit over two numeric predictors."""

LAYOUT_OPTIONS = {
    "curve": OPTIONS,
    "observed": frozenset({"colour", "residuals", "log_y"}),
    "panels": frozenset({"log_x", "log_y", "error_bars"}),
    "3d": frozenset({"colour", "residuals"}),
    "plane": frozenset[str](),
}
"""The view options that each layout can draw."""

MAX_MEANS = 300
"""With more distinct x than this, equal ones are not taken for replicates."""

MAX_DEFAULT_BARS = 500


class FitLayout(NamedTuple):
    kind: str  # "curve", "panels", "plane", "3d" or "observed"
    against: str
    second: str
    planar: tuple[str, ...]  # the numeric predictors, if there are at least two
    colour: str  # the column that colours the points, or nothing
    kinds: tuple[str, ...]  # those that this model can have

    def colouring(self, design: Design) -> Colouring | None:
        return colouring_of(design.table[self.colour]) if self.colour else None


def is_category(design: Design, name: str) -> bool:
    return name in design.categories or design.table[name].kind == "text"


@cache_last
def numeric_names(design: Design) -> tuple[str, ...]:
    return tuple(name for name in design.values if not is_category(design, name))


def layout_of(problem: Problem, view: View) -> FitLayout:
    """Resolve the layout that the view asks for, with defaults for what does not apply."""
    design, support = problem.design, support_for(problem)
    names = tuple(design.values)
    numeric = numeric_names(design)
    planar = numeric if len(numeric) > 1 else ()
    possible = {"plane": planar, "curve": True, "3d": planar, "observed": len(names) > 1}
    if problem.outputs == 1 and len(names) > 2:  # a boundary would ignore the other predictors
        possible = {"curve": True} | possible
    kinds = tuple(kind for kind in possible if possible[kind] and kind in support.layouts)
    if (by := design.formula.roles.get("by")) and len(names) == 2 and numeric:
        many = len(design.categories[by].levels) > RUN_COLOURS
        kinds = ("panels", *kinds[1:]) if many else (*kinds, "panels")
    kind = view.layout if view.layout in kinds else kinds[0]
    allowed = planar if kind in OVER_TWO else numeric if kind == "panels" else names
    against = view.against if view.against in allowed else _default_x_predictor(design, kind)
    seconds = [name for name in planar if name != against] or [""]
    second = view.second if view.second in seconds else seconds[0]
    by_class = kind == "plane" or "colour" not in support.options
    colour = "" if by_class else colour_column(design, view, against)
    aliased = problem.aliased_predictors()
    hidden = aliased if kind == "plane" else aliased - {against, colour}
    if hidden and view.layout not in kinds and "observed" in kinds:
        return layout_of(problem, replace(view, layout="observed"))
    return FitLayout(kind, against, second, planar, colour, kinds)


@cache_last
def _default_x_predictor(design: Design, kind: str) -> str:
    """A numeric predictor, or else the category with the most levels."""
    if not (numeric := numeric_names(design)):
        sizes = {name: len(category.levels) for name, category in design.categories.items()}
        return max(design.values, key=lambda name: sizes.get(name, 0))
    return target_style(design).default_predictor(numeric) if kind == "curve" else numeric[0]


def is_interaction_plot(design: Design, layout: FitLayout) -> bool:
    """Whether the only predictors are two categories: one along the x axis, and one in colours."""
    pair = {layout.against, layout.colour}
    if not (len(pair) == 2 and pair == design.values.keys() == design.categories.keys()):
        return False
    return layout.kind == "curve" and len(design.categories[layout.colour].levels) <= RUN_COLOURS


UNCOLOURED = "(none)"


def colour_column(design: Design, view: View, besides: str = "") -> str:
    """Return the view's colour column, or by default the model's first category with few levels.

    A name that is not a column turns colouring off.
    """
    if view.colour:
        return view.colour if view.colour in design.table.by_name else ""
    few = (name for name, each in design.categories.items() if len(each.levels) <= RUN_COLOURS)
    return next((name for name in few if name != besides), "")


def offers(problem: Problem, view: View) -> frozenset[str]:
    """Return the names of the view options that apply to this fit's chart."""
    design, layout = problem.design, layout_of(problem, view)
    grouped = layout.colour in design.categories
    unadjusted = set(design.values) <= {layout.against, layout.colour if grouped else ""}
    in_place = unadjusted and not is_interaction_plot(design, layout)
    has_heights = in_place or layout.kind == "observed"  # each row is drawn over its fitted value
    numeric = not is_category(design, layout.against)
    line = numeric and len(design.values) == 1
    plain = problem.family.gaussian and design.weights is None and not design.formula.target
    suits_data = {
        "bands": not problem.options.penalties,
        "residuals": layout.kind == "3d" or (problem.family.link.is_identity and has_heights),
        "noise": line and plain,
        "handles": line and problem.size == len(design.basis) == 2,
        "log_x": numeric and design.table[layout.against].kind == "number",
        "error_bars": error_bar_kinds(problem, view),
    }
    supported = support_for(problem).options & LAYOUT_OPTIONS[layout.kind]
    return frozenset(name for name in supported if suits_data.get(name, True))


def applied(problem: Problem, view: View) -> frozenset[str]:
    """Return the names of the view options that apply and are turned on."""
    if view.log_x is None:
        against = layout_of(problem, view).against
        is_dose = isinstance(problem, CurveProblem) and is_dose_response(problem.equation, against)
        view = replace(view, log_x=is_dose and spans_decades(problem.design, against))
    return frozenset(name for name in offers(problem, view) if getattr(view, name))


@cache_last
def _distinct(design: Design, name: str) -> tuple[Floats, bool]:
    """The distinct values in a sample of a predictor, and whether they are few and replicated."""
    x = sample_of(design.values[name])
    values = np.unique(x)
    return values, len(values) <= MAX_MEANS and len(values) <= 0.8 * len(x)


@cache_last
def spans_decades(design: Design, name: str) -> bool:
    """Whether a predictor is like a dilution series: over two decades, and crowded near 0."""
    if is_category(design, name) or design.values[name].min() < 0:
        return False
    doses = (values := _distinct(design, name)[0])[values > 0]
    return len(doses) > 2 and bool(doses[-1] >= max(100 * doses[0], 5 * np.median(doses)))


def error_bar_kinds(problem: Problem, view: View) -> tuple[str, ...]:
    """The values of `View.error_bars` to offer for this fit's chart, if there are any."""
    design, layout = problem.design, layout_of(problem, view)
    if "error_bars" not in support_for(problem).options & LAYOUT_OPTIONS[layout.kind]:
        return ()
    kinds = ["sigma"] if "sigma" in design.roles else []
    if _distinct(design, layout.against)[1]:
        kinds += ["sd", "sem", "ci"]
    used = {*design.values, design.formula.y, design.formula.roles.get("sigma"), *kinds}
    spare = (each for each in design.table.columns if each.name not in used)
    kinds += [
        each.name for each in spare if each.kind == "number" and named_like_deviation(each.name)
    ]
    return ("none", *kinds) if kinds else ()


def error_bars_of(problem: Problem, view: View) -> str:
    """The kind of error bars to draw. By default it is a known σ, unless the bars would merge."""
    kinds = error_bar_kinds(problem, view)
    if view.error_bars in kinds:
        return view.error_bars
    known = kinds and "sigma" in problem.design.roles
    return "sigma" if known and len(problem.design) <= MAX_DEFAULT_BARS else "none"

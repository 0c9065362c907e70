"""The fit chart's layout, and the view options that apply to it. Nothing here reads the rows."""

from dataclasses import replace
from typing import NamedTuple

from linreg_gui.charts.primitives.palette import RUN_COLOURS
from linreg_gui.design.matrix import Design
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.study.view import View

OVER_TWO = "plane", "3d"
"""The layouts that show the fit over two numeric predictors."""


class FitLayout(NamedTuple):
    kind: str  # "curve", "plane", "3d" or "observed"
    against: str
    second: str
    planar: tuple[str, ...]  # the numeric predictors, if there are at least two
    colour: str  # the column that colours the points, or nothing
    kinds: tuple[str, ...]  # those that this model can have


def is_category(design: Design, name: str) -> bool:
    return name in design.categories or design.table[name].kind == "text"


def has_class_rows(design: Design) -> bool:
    """Whether each row has one class label, rather than a count of successes."""
    return bool(design.classes) and design.trials is None


def layout_of(problem: Problem, view: View) -> FitLayout:
    """Resolve the layout that the view asks for, with defaults for what does not apply."""
    design = problem.design
    names = tuple(design.values)
    numeric = tuple(name for name in names if not is_category(design, name))
    planar = numeric if len(numeric) > 1 else ()
    kinds: tuple[str, ...] = ("plane", "curve") if planar and has_class_rows(design) else ("curve",)
    if planar and problem.outputs == 1 and not isinstance(problem, LocalProblem):
        kinds += ("3d",)
    if len(names) > 1 and len(design.classes) <= 2:
        kinds += ("observed",)
    kind = view.layout if view.layout in kinds else kinds[0]
    allowed = planar if kind in OVER_TWO else names
    against = view.against if view.against in allowed else (numeric or names)[0]
    seconds = [name for name in planar if name != against] or [""]
    second = view.second if view.second in seconds else seconds[0]
    by_class = kind == "plane" or len(design.classes) > 2
    colour = "" if by_class else colour_column(design, view, against)
    aliased = _aliased_predictors(problem)
    hidden = aliased if kind == "plane" else aliased - {against, colour}
    if hidden and view.layout not in kinds and "observed" in kinds:
        return layout_of(problem, replace(view, layout="observed"))
    return FitLayout(kind, against, second, planar, colour, kinds)


def _aliased_predictors(problem: Problem) -> set[str]:
    """The predictors in aliased terms. With one held fixed, the fit may not be estimable."""
    if not isinstance(problem, TermsProblem) or not (null_space := problem.reduction.null_space):
        return set()
    design = problem.design
    terms = (design.basis.terms[index] for index in null_space.cleaned.nonzero()[0])
    return {name for term in terms for name in term.columns if len(set(design.ranges[name])) > 1}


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
    design, family = problem.design, problem.family
    layout = layout_of(problem, view)
    if layout.kind == "plane" or len(design.classes) > 2:
        return frozenset()
    if layout.kind == "3d":
        return frozenset({"colour"} if design.classes else {"colour", "residuals"})
    curve, whole = layout.kind == "curve", not isinstance(problem, LocalProblem)
    grouped = layout.colour in design.categories
    unadjusted = set(design.values) <= {layout.against, layout.colour if grouped else ""}
    numeric = not is_category(design, layout.against)
    line = curve and whole and numeric and len(design.values) == 1 and family.link.is_identity
    applying = {
        "colour": True,
        "bands": curve and not problem.options.penalties,
        "residuals": whole and family.link.is_identity and (unadjusted or not curve),
        "noise": line and family.gaussian and design.weights is None and not design.formula.target,
        "handles": line
        and isinstance(problem, TermsProblem)
        and problem.size == len(design.basis) == 2,
        "log_x": curve and numeric and design.table[layout.against].kind == "number",
        "log_y": not design.classes,
    }
    return frozenset(name for name, applies in applying.items() if applies)


def applied(problem: Problem, view: View) -> frozenset[str]:
    """Return the names of the view options that apply and are turned on."""
    return frozenset(name for name in offers(problem, view) if getattr(view, name))

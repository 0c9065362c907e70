"""Keeping the settings consistent when the user changes one of them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from linreg_gui.data.defaults import default_target
from linreg_gui.data.table import Table
from linreg_gui.design.roles import ROLES
from linreg_gui.models.catalogue import MODELS, model_for
from linreg_gui.models.curve.gallery import CURVES, DEFAULT_CURVE
from linreg_gui.models.problem import Problem
from linreg_gui.optim import suggest
from linreg_gui.optim.catalogue import SOLVERS, SolverEntry, solvers_for
from linreg_gui.study.settings.declarations import SETTINGS, STANDARD_ERRORS, Settings
from linreg_gui.study.settings.problems import (
    REPLACED_BY_FORMULA,
    unsuited,
    with_columns,
)

TERMS = {
    *("y", "x", "formula", "baseline", "model", "curve", "peaks", "share", "degree", "intercept"),
    *("exclude", "where", "holdout", *ROLES),
}
"""A change in one of these may change which coefficients there are."""

PER_PARAMETER = ("fixed", "bounds", "share")


def choose_solver(settings: Settings, solver: str) -> Settings:
    """Change the solver. A chosen line search and learning rate stay if they still apply."""
    old, new = SOLVERS[settings.solver], SOLVERS[SETTINGS["solver"].kind.convert(solver)]
    search = settings.search if settings.search in new.searches else None
    if new.searches and _meaning_of_alpha(new) == _meaning_of_alpha(old):
        return replace(settings, solver=solver, search=search)
    return replace(settings, solver=solver, search=search, alpha=None, decay=None)


def _meaning_of_alpha(solver: SolverEntry) -> tuple[str, bool]:
    """The setting's symbol, and whether it is a fraction of a full step, as in Newton's method."""
    return solver.symbol, solver.alpha is suggest.unit


def with_usable_solver(problem: Problem, settings: Settings) -> Settings:
    """Switch to the first iterative solver that suits the problem, if this one does not."""
    usable = solvers_for(problem.objective)
    if settings.solver in usable:
        return settings
    return choose_solver(settings, next(name for name in usable if SOLVERS[name].searches))


def with_report_of(current: Settings, settings: Settings) -> Settings:
    """Copy the `current` report settings into an earlier run's `settings`, where they apply."""
    report = current.part("report")
    if settings.sigma or settings.cluster:  # another kind of standard errors would clear these
        report = {name: value for name, value in report.items() if name not in STANDARD_ERRORS}
    new = settings.changed(report)
    return new.changed(unsuited(new))


def reconcile(table: Table, old: Settings, changes: Mapping[str, Any]) -> Settings:
    """Apply `changes`, and reset any other settings that they make invalid."""
    if changes.get("solver") not in (None, old.solver):
        old = choose_solver(old, changes["solver"])
    changes = {name: value for name, value in changes.items() if getattr(old, name) != value}
    new = old.changed(changes)
    new = new.changed(_matching_curve(old, new, changes))
    if changes.get("formula") and new.suits_model("formula"):
        new = with_columns(table, new)
        changes |= {"y": new.y} if new.y != old.y else {}
    elif changes.keys() & {"y", *REPLACED_BY_FORMULA}:
        new = new.changed({"formula": None})
    new = new.changed(_matching_target_and_model(table, new, changes))
    if (new.y, new.model) != (old.y, old.model):
        new = new.changed({n: value for n, value in unsuited(new).items() if n not in changes})
        takes_text = MODELS[new.model].takes_text
        kept = [n for n in new.x or () if n != new.y and (takes_text or table[n].kind != "text")]
        follow = {"x": kept or None, "positive": changes.get("positive")}
        follow |= {role: None for role in ROLES if getattr(new, role) == new.y}
        new = with_columns(table, new.changed(follow), just_one=True)
    elif taken := {changes.get(n) for n in ROLES if ROLES[n].divides_target} & set(new.x or ()):
        kept = [name for name in new.x or () if name not in taken]
        new = with_columns(table, new.changed({"x": kept or None}), just_one=True)
    if new.suits_model("curve") and not new.formula:
        texts = [name for name in new.x or () if table[name].kind == "text"]
        if texts and not new.by and changes.keys() & {"x", "model"}:
            new = new.changed({"by": texts[-1]})
        numbers = [name for name in new.x or () if name not in (*texts, new.by)]
        # A ready curve has one predictor, so one that is ticked takes the place of the other.
        added = [name for name in numbers if name not in (old.x or ())]
        ready = {"curve": new.curve or DEFAULT_CURVE, "x": (added or numbers)[:1] or None}
        new = with_columns(table, new.changed(ready), just_one=True)
    stale: dict[str, Any] = {"query": None, "bandwidth": None} if new.x != old.x else {}
    if (new.formula, new.curve) != (old.formula, old.curve) or new.peaks < old.peaks:
        stale |= dict.fromkeys(PER_PARAMETER)
    elif not new.by:
        stale["share"] = None
    if TERMS & changes.keys() and not isinstance(new.start, str):
        stale["start"] = "zeros"
    return new.changed(stale | {name: changes[name] for name in stale if name in changes})


def _matching_curve(old: Settings, new: Settings, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Clear the formula or the gallery's curve when the other, or the model, replaces it."""
    follow: dict[str, Any] = {}
    if MODELS[new.model].read_formula is not MODELS[old.model].read_formula or changes.get("curve"):
        follow["formula"] = None
    if changes.get("formula") and new.suits_model("curve"):
        follow |= dict.fromkeys(("curve", "peaks", *PER_PARAMETER))
    elif changes.get("curve") and not CURVES[str(new.curve)].peak:
        follow["peaks"] = None
    return {name: value for name, value in follow.items() if name not in changes}


def _matching_target_and_model(
    table: Table, new: Settings, changes: Mapping[str, Any]
) -> dict[str, Any]:
    """If the target and the model do not suit each other, change the one that was not chosen."""
    family = MODELS[new.model].family
    if not new.y or new.trials or ("y" in changes) == ("model" in changes):
        return {}
    if family.suits(table[new.y]):
        return {}
    if "y" in changes:
        return {"model": model_for(table[new.y], by_kind=True) or new.model}
    if family.response == "class":
        return {"y": default_target(table, suits=family.suits), "formula": None}
    if table[new.y].kind == "text":
        return {"y": default_target(table, new.x or ()), "formula": None}
    return {}

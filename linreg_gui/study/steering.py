"""Changing the settings of a study from the step on show."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.data.defaults import default_target, two_valued
from linreg_gui.data.table import Table
from linreg_gui.inference.penalty_path import ridge_path
from linreg_gui.models.problem import Problem
from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.optim.state import Status
from linreg_gui.study.problems import PLAIN_LOCAL, build_problem, with_columns
from linreg_gui.study.run import Run
from linreg_gui.study.settings import Settings
from linreg_gui.study.study import Edits, Shelf, Study, revised

SUBJECT = ("y", "x", "model", "positive", "exclude")
"""Runs can be drawn together only while these, and the data, stay the same."""

TERMS = {"y", "x", "model", "degree", "intercept", "exclude", "weights"}


def steer(study: Study, changes: Mapping[str, Any], edits: Edits | None = None) -> Study:
    """A new method goes on from the step on show. A new objective starts a new run there."""
    old, edits = study.settings, study.edits if edits is None else edits
    table = study.table if edits == study.edits else revised(study.source, edits)
    new = reconcile(table, old, changes)
    if table is not study.table or new.part("objective") != old.part("objective"):
        return _new_objective(study, new, table, edits)
    run, at = study.run, study.state.iteration
    if new.start != old.start or (new.start == "random" and not at and new.seed != old.seed):
        number = study.next_number if run.head.iteration else run.number
        return study.keeping_run().showing(Run.begin(run.problem, new, number=number), 0, new)
    if new.part("method") == old.part("method"):
        return study.showing(run, study.clock, new)
    if at < run.head.iteration:
        run, study = run.cut(study.state, study.next_number), study.keeping_run()
    return study.showing(run.steered(new), study.clock if run is study.run else at, new)


def _subject(settings: Settings, edits: Edits) -> tuple[object, ...]:
    return (edits, *(getattr(settings, name) for name in SUBJECT))


def _shelving(study: Study, subject: tuple[object, ...]) -> Study:
    """With a comparison set aside, and with the one that was made on `subject` back."""
    returning = study.shelf.runs if study.shelf.subject == subject else ()
    shelf = Shelf() if returning else study.shelf
    if study.others:
        shelf = Shelf(_subject(study.settings, study.edits), study.keeping_run().others)
    return replace(study, others=returning, shelf=shelf)


def _new_objective(study: Study, new: Settings, table: Table, edits: Edits) -> Study:
    old, run = study.settings, study.run
    problem = build_problem(table, new, [each.problem for each in study.runs])
    number = run.number
    if (subject := _subject(new, edits)) != _subject(old, study.edits):
        study = replace(_shelving(study, subject), edits=edits)
        number = max((each.number for each in study.others), default=0) + 1
    elif study.state.iteration < run.head.iteration or (
        run.head.iteration and (new.standardize, new.loss) != (old.standardize, old.loss)
    ):
        study, number = study.keeping_run(), study.next_number
    fresh = Run.begin(problem, new, _carried(study, problem, new), number)
    if new.solver == "exact" and study.state.iteration:
        fresh = fresh.completed()
    return replace(study, racing=frozenset()).showing(fresh, fresh.head.iteration, new)


@np.errstate(all="ignore")
def _carried(study: Study, problem: Problem, new: Settings) -> Floats | None:
    """The coefficients on show in the new problem's terms, where they still mean something."""
    old, state = study.settings, study.state
    same_question = all(getattr(new, n) == getattr(old, n) for n in ("y", "model", "positive"))
    moved = state.iteration or study.run.carried
    if not (same_question and moved) or state.status in (Status.DIVERGED, Status.SEPARATED):
        return None
    theta = problem.carry_from(study.problem) @ state.theta
    return theta if np.isfinite(problem.objective.evaluate(theta)[0]) else None


def choose_solver(settings: Settings, solver: str) -> Settings:
    """The search stays if the user chose it and it fits. So does a typed α."""
    searches = SOLVERS[solver].searches
    search = settings.search if settings.search in searches else None
    return replace(
        settings, solver=solver, search=search, alpha=settings.alpha if searches else None
    )


def reconcile(table: Table, old: Settings, changes: Mapping[str, Any]) -> Settings:
    """Apply `changes`, and alter whatever else they would leave meaningless."""
    changes = {name: value for name, value in changes.items() if getattr(old, name) != value}
    new = choose_solver(old, changes["solver"]) if "solver" in changes else old
    new = new.changed(changes)
    follow: dict[str, Any] = {}
    if "y" in changes and new.y and "model" not in changes:
        if table[new.y].kind == "text":
            follow["model"] = "logistic"
        elif new.model == "logistic" and not two_valued(table[new.y]):
            follow["model"] = "linear"
    elif "model" in changes and "y" not in changes and new.y:
        if new.model == "logistic" and not two_valued(table[new.y]):
            follow["y"] = default_target(table, classes=True)
        elif new.model != "logistic" and table[new.y].kind == "text":
            follow["y"] = default_target(table, new.x or ())
    new = new.changed(follow)
    if (new.y, new.model) != (old.y, old.model):
        local = new.model == "local"
        kept = [n for n in new.x or () if n != new.y and not (local and table[n].kind == "text")]
        follow = {"x": kept or None, "positive": None, **(PLAIN_LOCAL if local else {})}
        if new.weights == new.y:
            follow["weights"] = None
        new = with_columns(table, new.changed(follow), just_one=True)
    stale: dict[str, Any] = {"query": None, "bandwidth": None} if new.x != old.x else {}
    if TERMS & changes.keys() and not isinstance(new.start, str):
        stale["start"] = "zeros"
    return new.changed(stale | {name: changes[name] for name in stale if name in changes})


def with_suggested_ridge(study: Study) -> Study:
    if study.settings.model == "local":
        return study
    return steer(study, {"ridge": ridge_path(study.problem).suggestion})

"""Changing the settings or the data of a study, from the step on show, without losing a run."""

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.data.table import Table
from linreg_gui.models.problem import Problem
from linreg_gui.optim.state import Status
from linreg_gui.study.data import Data
from linreg_gui.study.runs.run import Run
from linreg_gui.study.runs.stored import StoredRun, problem_for, restore_runs, subject_of
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.mistakes import refuse_new_mistake
from linreg_gui.study.settings.problems import build_problem, check_against
from linreg_gui.study.settings.reconcile import reconcile, with_fitting_curve, with_usable_solver
from linreg_gui.study.study import MAX_RUNS, Study

DRAGGED = {"ridge", "lasso", "bandwidth", "query"}
"""Settings that pass through many values on the way to the one that is meant."""


def steer(
    study: Study, changes: Mapping[str, Any], data: Data | None = None, *, dragging: bool = False
) -> Study:
    """Apply `changes`, with whatever else they entail, and other `data` if it is given."""
    data = data or study.data
    table = study.table if data == study.data else data.table()
    new = reconcile(table, study.settings, changes)
    refuse_new_mistake(table, new, study.settings)
    if new.curve and not (study.settings.curve or changes.get("curve")):
        new = with_fitting_curve(table, new, study.problem)
    dragging = dragging or bool(changes and changes.keys() <= DRAGGED)
    steered = with_settings(study, new, data, table=table, dragging=dragging)
    if changes.get("against"):
        check_against(steered.problem, new)
    return steered


def with_settings(
    study: Study,
    new: Settings,
    data: Data,
    *,
    table: Table | None = None,
    carry: bool = True,
    dragging: bool = False,
) -> Study:
    """A new method goes on from the step on show. A new objective starts a new run there.

    `table` is `data.table()`, if that is at hand. Without `carry`, a new run is from the start.
    """
    old, run, at = study.settings, study.run, study.state.iteration
    if data != study.data or new.part("objective") != old.part("objective"):
        if table is None:
            table = study.table if data == study.data else data.table()
        return _with_objective(study, new, data, table, carry=carry, dragging=dragging)
    if new.start != old.start or (new.start == "random" and not at and new.seed != old.seed):
        return restarted(study, new, data)
    if new.part("method") == old.part("method"):
        return study.showing(run, study.step, new)
    if at < run.head.iteration:
        branch = run.cut(study.state, study.next_number).steered(new)
        return study.with_others(*study.others, run).showing(branch, at, new)
    return study.showing(run.steered(new), study.step, new)


def restarted(study: Study, new: Settings, data: Data) -> Study:
    """With a new run on show, from the start that these settings give."""
    if data == study.data and new.part("objective") == study.settings.part("objective"):
        if problem_for(study.table, new, [study.run]) is study.problem:
            return study.with_new_run(new)
        return _with_objective(study, new, data, study.table, carry=False, dragging=False)
    return with_settings(study, new, data, carry=False)


def worth_keeping(study: Study) -> bool:
    """Whether the run on show is the user's work, or only follows from the settings."""
    run = study.run
    if run.name or (study.others and run.number in study.racing and run.head.iteration):
        return True
    if not run.head.iteration or (run.automatic and len(run.segments) == 1):
        return False
    return bool(study.others) or len(run.segments) > 1 or run.used.settled.solver != "exact"


def _with_objective(
    study: Study, new: Settings, data: Data, table: Table, *, carry: bool, dragging: bool
) -> Study:
    """Runs on another subject are set aside, and those that were made on this one come back."""
    run, subject = study.run, subject_of(data, new)
    same_subject = subject == study.subject
    racer = len(study.playing_runs) > 1
    keep = worth_keeping(study) or (racer and not same_subject)
    kept = (*study.others, run) if keep else study.others
    if same_subject:
        changed = study.with_others(*kept)
    else:
        returning = [each for each in study.hidden_runs if each.subject == subject][1 - MAX_RUNS :]
        aside = [each for each in study.hidden_runs if each not in returning]
        aside += [StoredRun.of(each, study.data) for each in kept]
        back = restore_runs(returning, table)
        changed = replace(
            study,
            source=data.source,
            edits=data.edits,
            others=tuple(back),
            hidden_runs=tuple(aside),
        )
        if carry and back and _same_run(back[-1].segments[-1].asked, new):
            changed = replace(changed, others=changed.others[:-1])
            return changed.showing(back[-1], back[-1].head.iteration, new)
    problem = build_problem(table, new, [each.problem for each in (run, *changed.others)])
    new = with_usable_solver(problem, new)
    number = study.next_number if keep else run.number
    theta = _carried(study, problem, new) if carry else None
    fresh = Run.begin(problem, new, theta, number)
    if new.solver == "exact" and study.state.iteration:
        fresh = fresh.completed()
    arrived = study.state.status is Status.CONVERGED
    automatic = fresh.carried and (dragging or arrived or (run.automatic and not run.finished))
    changed = replace(changed, racing=study.racing - {number})
    return changed.showing(replace(fresh, automatic=automatic), fresh.head.iteration, new)


def _same_run(one: Settings, other: Settings) -> bool:
    return all(one.part(part) == other.part(part) for part in ("objective", "method", "start"))


@np.errstate(all="ignore")
def _carried(study: Study, problem: Problem, new: Settings) -> Floats | None:
    """The coefficients on show in the new problem's terms, where they still mean something."""
    old, state = study.settings, study.state
    same_question = all(getattr(new, n) == getattr(old, n) for n in ("y", "model", "positive"))
    same_question &= problem.design.formula.target == study.problem.design.formula.target
    moved = state.iteration or study.run.carried
    if not (same_question and moved) or state.status in (Status.DIVERGED, Status.SEPARATED):
        return None
    theta = problem.carry_from(study.problem) @ state.theta
    return theta if np.isfinite(problem.objective.evaluate(theta)[0]) else None


def with_run_restored(study: Study, stored: StoredRun) -> Study:
    """With a stored run among those that are drawn if it can be, and set aside if not."""
    aside = tuple(each for each in study.hidden_runs if each is not stored)
    if stored.subject != study.subject:
        return replace(study, hidden_runs=(*aside, stored))
    run = stored.restored(study.table, study.runs)
    return replace(study, hidden_runs=aside).with_others(*study.others, run)


def with_runs_deleted(study: Study, numbers: Set[int]) -> Study:
    """With just these runs deleted. Any others that were deleted come back."""
    if numbers == {run.number for run in study.deleted}:
        return study
    for stored in study.deleted:
        if stored.number not in numbers:
            study = with_run_restored(study, stored)
    drawn = [StoredRun.of(run, study.data) for run in study.runs]
    everything = (*study.deleted, *study.hidden_runs, *drawn)
    run, step, settings = study.run, study.step, study.settings
    others = [each for each in study.others if each.number not in numbers]
    if run.number in numbers and others:
        run = others.pop()
        settings = run.segments[-1].asked.changed(settings.part("report"))
        step = run.head.iteration
    elif run.number in numbers:
        run, step = Run.begin(run.problem, settings, number=study.next_number), 0
    study = replace(
        study,
        run=run,
        others=tuple(others),
        hidden_runs=tuple(each for each in study.hidden_runs if each.number not in numbers),
        deleted=tuple(each for each in everything if each.number in numbers),
    )
    return study.showing(run, min(step, study.last_step), settings)

"""Changing the settings or the data of a study at the current step, without losing a run."""

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.data.table import Table
from linreg_gui.models.problem import Problem
from linreg_gui.optim.state import Status
from linreg_gui.study.data import Data
from linreg_gui.study.runs.run import Run
from linreg_gui.study.runs.stored import StoredRun, comparison_key, problem_for, restore_runs
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.first_curve import with_first_curve
from linreg_gui.study.settings.mistakes import refuse_new_mistake
from linreg_gui.study.settings.problems import (
    build_problem,
    check_against,
    check_suits_model,
    with_columns,
)
from linreg_gui.study.settings.reconcile import reconcile, with_usable_solver
from linreg_gui.study.study import MAX_RUNS, Study

DRAGGED = {"ridge", "lasso", "bandwidth", "query"}
"""Settings that are set by dragging. The runs at their intermediate values are not kept."""

MAX_WARM_RISE = 100
"""A run whose loss has grown by this factor gives no warm start, even if it has not diverged."""


def steer(
    study: Study, changes: Mapping[str, Any], data: Data | None = None, *, dragging: bool = False
) -> Study:
    """Apply `changes` and the changes that they imply, and switch to `data` if it is given."""
    data = data or study.data
    if study.unfitted:
        return _first_fit(study, study.settings.changed(changes), data)
    table = study.table_of(data)
    new = reconcile(table, study.settings, changes)
    check_suits_model(table, new)  # a change that keeps the problem is checked nowhere else
    refuse_new_mistake(table, new, study.settings)
    if new.curve and not (study.settings.curve or changes.get("curve")):
        new = with_first_curve(table, new, study.problem)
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
    warm_start: bool = True,
    dragging: bool = False,
) -> Study:
    """Apply new settings. A new method continues the run; a new objective starts another.

    With `warm_start`, the new run begins at the current coefficients. `table` is
    `data.table()`, if the caller already has it.
    """
    if study.unfitted:
        return fitted_if_possible(study, new, data)
    old, run, at = study.settings, study.run, study.state.iteration
    if data != study.data or new.part("objective") != old.part("objective"):
        table = study.table_of(data) if table is None else table
        return _with_objective(study, new, data, table, warm_start=warm_start, dragging=dragging)
    if new.start != old.start or (new.start == "random" and not at and new.seed != old.seed):
        return restarted(study, new)
    if new.part("method") == old.part("method"):
        return study.showing(run, study.step, new)
    if at < run.head.iteration:
        branch = run.cut(study.state, study.next_number).steered(new)
        return study.with_others(*study.others, run).showing(branch, at, new)
    return study.showing(run.steered(new), study.step, new)


def fitted_if_possible(study: Study, new: Settings, data: Data) -> Study:
    """Switch to these settings and data. If they cannot be fitted, the study has no fit."""
    table = data.table()
    try:
        if study.unfitted or not len(table):
            return _first_fit(study, new, data)
        new = with_columns(table, new, just_one=True)
        return with_settings(study, new, data, table=table, warm_start=False)
    except InputError as error:
        return _started_again(study, Study.without_fit(table, new, str(error)), data)


def _first_fit(study: Study, new: Settings, data: Data) -> Study:
    """Start the run of a study that has no fit yet, or raise an `InputError`."""
    if not len(table := data.table()):
        raise InputError("The table is empty.")
    return _started_again(study, Study.begin(table, new, just_one=True, check=True), data)


def _started_again(study: Study, fresh: Study, data: Data) -> Study:
    """Give the study the run of `fresh`. Its own runs are hidden if they are worth keeping."""
    kept = study.runs if worth_keeping(study) else study.others
    return replace(
        study.with_data(data),
        settings=fresh.settings,
        run=replace(fresh.run, number=study.next_number if kept else study.run.number),
        state=fresh.state,
        before=None,
        inference=fresh.inference,
        step=0,
        others=(),
        hidden_runs=(*study.hidden_runs, *(StoredRun.of(run, study.data) for run in kept)),
        defaults=fresh.defaults,
        unfitted=fresh.unfitted,
    )


def restarted(study: Study, new: Settings) -> Study:
    """Start a new run from the starting point in these settings."""
    same = new.part("objective") == study.settings.part("objective")
    if same and problem_for(study.table, new, [study.run]) is study.problem:
        return study.with_new_run(new)
    return _with_objective(study, new, study.data, study.table, warm_start=False, dragging=False)


def worth_keeping(study: Study) -> bool:
    """Whether the current run is the user's work, rather than a by-product of the settings."""
    run = study.run
    if run.name or (study.others and run.number in study.racing and run.head.iteration):
        return True
    if not run.head.iteration or (run.automatic and len(run.segments) == 1):
        return False
    return bool(study.others) or len(run.segments) > 1 or run.used.resolved.solver != "exact"


def _with_objective(
    study: Study, new: Settings, data: Data, table: Table, *, warm_start: bool, dragging: bool
) -> Study:
    """Start a run on a new objective. Hide incomparable runs, and show comparable ones."""
    run, key = study.run, comparison_key(data, new)
    comparable = key == study.comparison_key
    racer = len(study.playing_runs) > 1
    keep = worth_keeping(study) or (racer and not comparable)
    kept = (*study.others, run) if keep else study.others
    if comparable:
        changed = study.with_others(*kept)
    else:
        returning = [each for each in study.hidden_runs if each.comparison_key == key]
        returning = returning[1 - MAX_RUNS :]
        hidden = [each for each in study.hidden_runs if each not in returning]
        hidden += [StoredRun.of(each, study.data) for each in kept]
        back = restore_runs(returning, table)
        changed = replace(study.with_data(data), others=tuple(back), hidden_runs=tuple(hidden))
        if warm_start and back and _same_run_settings(back[-1].segments[-1].given, new):
            changed = replace(changed, others=changed.others[:-1])
            return changed.showing(back[-1], back[-1].head.iteration, new)
    problem = build_problem(table, new, [each.problem for each in (run, *changed.others)])
    new = with_usable_solver(problem, new)
    number = study.next_number if keep else run.number
    theta = _warm_start_point(study, problem, new) if warm_start else None
    fresh = Run.begin(problem, new, theta, number)
    if new.solver == "exact" and study.state.iteration:
        fresh = fresh.completed()
    following = study.state.status is Status.CONVERGED or (run.automatic and not run.finished)
    automatic = fresh.warm_started and (dragging or following)
    changed = replace(changed, racing=study.racing - {number})
    return changed.showing(replace(fresh, automatic=automatic), fresh.head.iteration, new)


def _same_run_settings(one: Settings, other: Settings) -> bool:
    return all(one.part(part) == other.part(part) for part in ("objective", "method", "start"))


@np.errstate(all="ignore")
def _warm_start_point(study: Study, problem: Problem, new: Settings) -> Floats | None:
    """The current coefficients in the new problem's coordinates, or None if they do not apply."""
    old, state = study.settings, study.state
    same_response = all(getattr(new, n) == getattr(old, n) for n in ("y", "model", "positive"))
    same_response &= problem.design.formula.target == study.problem.design.formula.target
    moved = state.iteration or study.run.warm_started
    if not (same_response and moved) or state.status in (Status.DIVERGED, Status.SEPARATED):
        return None
    start = max(study.run.checkpoints[0].excess, study.problem.objective.baseline)
    if state.excess > MAX_WARM_RISE * start:
        return None
    theta = problem.carry_from(study.problem) @ state.theta
    return theta if np.isfinite(problem.objective.evaluate(theta)[0]) else None


def with_run_restored(study: Study, stored: StoredRun) -> Study:
    """Draw a stored run if it is comparable with the current one, or else keep it hidden."""
    hidden = tuple(each for each in study.hidden_runs if each is not stored)
    if stored.comparison_key != study.comparison_key:
        return replace(study, hidden_runs=(*hidden, stored))
    run = stored.restored(study.table, study.runs)
    return replace(study, hidden_runs=hidden).with_others(*study.others, run)


def with_runs_deleted(study: Study, numbers: Set[int]) -> Study:
    """Delete exactly these runs, and bring back any others that were deleted."""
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
        settings = run.segments[-1].given.changed(settings.part("report"))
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

"""Stepping through a study's runs. Each function takes a study and returns the next."""

import math
from collections.abc import Sequence
from dataclasses import replace

from linreg_gui.core import progress
from linreg_gui.core.errors import Fix
from linreg_gui.study.actions.steering import steer, worth_keeping
from linreg_gui.study.runs.run import Run
from linreg_gui.study.runs.segment import suggested_alpha
from linreg_gui.study.runs.stored import problem_for
from linreg_gui.study.settings.declarations import MAX_STEPS, Settings
from linreg_gui.study.settings.reconcile import choose_solver
from linreg_gui.study.study import Study


def seek(study: Study, iteration: int) -> Study:
    """Go to a step that has been taken, and restore the method settings of that step."""
    step = min(max(iteration, 0), study.last_step)
    method = study.run.segment_from(step).given.part("method")
    same = method == study.settings.part("method")
    return study.showing(study.run, step, None if same else study.settings.changed(method))


def back(study: Study) -> Study:
    return seek(study, study.step - 1)


def forward(study: Study, steps: float = 1, seconds: float = math.inf) -> Study:
    """Advance by replaying earlier steps, then by taking new ones, for up to `seconds`."""
    goal, playing = study.step + steps, study.playing_runs
    moved = {}
    for run in playing:
        if goal > run.head.iteration:
            run = run.advanced(goal - run.head.iteration, seconds / len(playing))
        moved[run.number] = run
    # Racers stay level: the current step waits for the slowest.
    step = min([goal, *(run.head.iteration for run in moved.values() if not run.finished)])
    others = tuple(moved.get(run.number, run) for run in study.others)
    study = replace(study, run=moved[study.run.number], others=others)
    return seek(study, int(min(step, study.last_step)))


def finish(study: Study) -> Study:
    """Take the current run to its end."""
    run = study.run.completed()
    return seek(replace(study, run=run), run.head.iteration)


def finish_race(study: Study) -> Study:
    """Take every playing run to its end."""
    while not study.ended:
        progress.report()
        study = forward(study, math.inf, seconds=0.05)
    return study


def reset(study: Study) -> Study:
    """Go back to step 0 with the current settings. A run with other settings is kept."""
    run, first = study.run, study.run.segments[0].given
    same = first.part("method") == study.settings.part("method")
    unsteered = len(run.segments) == 1 and not run.warm_started
    if same and unsteered and first.start == study.settings.start:
        return seek(study, 0)
    return study.with_new_run(study.settings)


def restart_if_ended(study: Study) -> Study:
    """Prepare to play. On the canvas, gradient descent replaces the exact solver's single step."""
    if study.canvas and study.settings.solver == "exact":
        return race(study, ["gradient"])
    return reset(study) if study.ended else study


def playing_rate(study: Study, speed: float) -> float:
    """Steps a second at the current step. A run starts slowly, since its first steps move most.

    At the default speed of 15 it starts at 2 steps a second, and reaches full speed at step 12.
    """
    if study.run.warm_started:  # it only follows a change to the data or the model
        return speed
    return min(speed, max(2.0, speed / 7.5) * 1.2 ** min(study.step, 12))


def race(study: Study, solvers: Sequence[str]) -> Study:
    """Start a new run for each solver, with its own defaults, from the same starting point."""
    defaults = {"search": None, "alpha": None, "decay": None}
    return race_of(study, [choose_solver(study.settings, s).changed(defaults) for s in solvers])


def race_of(study: Study, entrants: Sequence[Settings]) -> Study:
    """Start a run for each of these settings, on the same data. The first becomes current."""
    run, racers = study.run, list[Run]()
    keep = worth_keeping(study)
    reused = not keep and run.number + 1 == study.next_number
    for number, settings in enumerate(entrants, run.number if reused else study.next_number):
        problem = problem_for(study.table, settings, [run, *racers])
        racers.append(Run.begin(problem, settings, number=number))
    study = study.with_others(*study.others, *([run] if keep else []), *racers[1:])
    study = replace(study, racing=frozenset(racer.number for racer in racers))
    return study.showing(racers[0], 0, entrants[0])


def apply_fix(study: Study, fix: Fix, rewind: int | None) -> Study:
    """Apply a diagnosis's fix, from the step at which things went wrong if there is one."""
    settings = study.settings
    changes_objective = not fix.changes.keys().isdisjoint(settings.part("objective"))
    if rewind is not None:
        study = seek(study, rewind)
        if changes_objective:  # the new run keeps the current method
            study = replace(study, settings=settings)
    changes = dict(fix.changes)
    alpha = changes.get("alpha")
    if alpha and changes == {"alpha": suggested_alpha(study.problem, study.settings)}:
        changes["alpha"] = None  # it stays a suggestion, so another solver gets its own
    if study.step >= settings.max_iter and not changes_objective:
        changes.setdefault("max_iter", min(study.step + Settings().max_iter, MAX_STEPS))
    return steer(study, changes)

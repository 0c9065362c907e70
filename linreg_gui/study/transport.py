"""Moving through a study's runs. Each function takes a study and gives the next."""

import math
from collections.abc import Sequence
from dataclasses import replace

from linreg_gui.core.errors import Fix
from linreg_gui.study.run import Run
from linreg_gui.study.settings import MAX_STEPS, Settings
from linreg_gui.study.steering import choose_solver, steer
from linreg_gui.study.study import MOST_RUNS, Shelf, Study


def seek(study: Study, iteration: int) -> Study:
    """Show a step that has been taken, with the settings that were in force there."""
    clock = min(max(iteration, 0), study.length)
    method = study.run.segment_from(clock).asked.part("method")
    same = method == study.settings.part("method")
    return study.showing(study.run, clock, None if same else study.settings.changed(method))


def back(study: Study) -> Study:
    return seek(study, study.clock - 1)


def forward(study: Study, steps: float = 1, seconds: float = math.inf) -> Study:
    """Through steps that were taken before, then into new ones, as far as time allows."""
    goal, movers = study.clock + steps, study.movers
    moved = {}
    for run in movers:
        if goal > run.head.iteration:
            run = run.advanced(goal - run.head.iteration, seconds / len(movers))
        moved[run.number] = run
    # Racers stay level: the clock waits for the slowest.
    clock = min([goal, *(run.head.iteration for run in moved.values() if not run.finished)])
    others = tuple(moved.get(run.number, run) for run in study.others)
    study = replace(study, run=moved[study.run.number], others=others)
    return seek(study, int(min(clock, study.length)))


def finish(study: Study) -> Study:
    run = study.run.completed()
    return seek(replace(study, run=run), run.head.iteration)


def reset(study: Study) -> Study:
    """Back to step 0 with the present settings. A run that went another way is kept."""
    run, first = study.run, study.run.segments[0].asked
    same = first.part("method") == study.settings.part("method")
    if same and len(run.segments) == 1 and not run.carried and first.start == study.settings.start:
        return seek(study, 0)
    number = study.next_number if run.head.iteration else run.number
    fresh = Run.begin(run.problem, study.settings, number=number)
    return study.keeping_run().showing(fresh, 0)


def race(study: Study, solvers: Sequence[str]) -> Study:
    """A new run for each solver, with its own defaults, from the settings' start."""
    racers = []
    for number, solver in enumerate(solvers, study.next_number):
        defaults = {"search": None, "alpha": None, "decay": None}
        settings = choose_solver(study.settings, solver).changed(defaults)
        racers.append(Run.begin(study.problem, settings, number=number))
    others = (*study.keeping_run().others, *racers[1:])[1 - MOST_RUNS :]
    study = replace(study, others=others, racing=frozenset(run.number for run in racers))
    return study.showing(racers[0], 0, racers[0].segments[0].asked)


def select(study: Study, number: int) -> Study:
    """Put a kept run on show, at its last step."""
    chosen = next((run for run in study.others if run.number == number), None)
    if chosen is None:
        return study
    others = (*(run for run in study.others if run is not chosen), study.run)
    settings = chosen.segments[-1].asked.changed(study.settings.part("report"))
    return replace(study, others=others).showing(chosen, chosen.head.iteration, settings)


def forget_others(study: Study) -> Study:
    return seek(replace(study, others=(), racing=frozenset(), shelf=Shelf()), study.clock)


def apply_fix(study: Study, fix: Fix, rewind: int | None) -> Study:
    """Apply a diagnosis's fix, from the step at which things went wrong if there is one."""
    settings = study.settings
    renewing = bool(fix.changes.keys() & settings.part("objective"))  # the method goes with it
    if rewind is not None:
        study = seek(study, rewind)
        study = replace(study, settings=settings) if renewing else study
    changes = dict(fix.changes)
    if study.clock >= settings.max_iter and not renewing:
        changes.setdefault("max_iter", min(study.clock + Settings().max_iter, MAX_STEPS))
    return steer(study, changes)

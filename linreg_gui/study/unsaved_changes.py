"""A summary of the work that closing a study would lose, to compare with the last save."""

from typing import NamedTuple

from linreg_gui.study.runs.stored import StoredRun
from linreg_gui.study.study import Revision, Study

ONLY_FOR_WATCHING = {"standardize", "query"}
"""Settings of the objective that change a solver's path, but not the exact fit."""


class Work(NamedTuple):
    revision: Revision
    runs: tuple[object, ...]
    settings: dict[str, object]


def work_in(study: Study) -> Work:
    """Summarise the user's work. Steered, named and compared runs count; one plain run does not."""
    drawn = (StoredRun.of(run, study.data) for run in study.runs)
    runs = [run for run in (*drawn, *study.hidden_runs) if _is_user_run(run, study)]
    if len(runs) == 1 and not runs[0].name and len(runs[0].segments) == 1:
        runs = []
    runs.sort(key=lambda run: run.number)
    return Work(
        study.revision,
        tuple((run.number, run.name, [each[:2] for each in run.segments[1:]]) for run in runs),
        _own_settings(study),
    )


def settings_that_count(study: Study) -> set[str]:
    """The settings that change the exact fit or its report, except those that a lesson offers."""
    names = {*study.settings.part("objective"), *study.settings.part("report")}
    return names - ONLY_FOR_WATCHING - {step.view.control for step in study.lesson.steps}


def _own_settings(study: Study) -> dict[str, object]:
    """The values of the settings that count, or nothing if a step of the lesson gives them all."""
    own = {name: getattr(study.settings, name) for name in settings_that_count(study)}
    given = ({name: getattr(step.settings, name) for name in own} for step in study.lesson.steps)
    return {} if own in given else own


def _is_user_run(run: StoredRun, study: Study) -> bool:
    if run.name or run.number in study.racing or len(run.segments) > 1:
        return True
    return bool(run.head.iteration) and not run.automatic

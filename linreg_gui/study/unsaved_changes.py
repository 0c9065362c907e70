"""A summary of the work that closing a study would lose, to compare with the last save."""

from typing import NamedTuple

from linreg_gui.study.runs.stored import StoredRun
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.study import Revision, Study

TYPED = {name for name, each in SETTINGS.items() if each.kind.form in ("text", "mapping")}
"""Settings such as a formula or a condition, which take some thought to write again."""


class Work(NamedTuple):
    revision: Revision
    runs: tuple[object, ...]
    settings: dict[str, object]


def work_in(study: Study, *, every_setting: bool = False) -> Work:
    """Summarise the user's work. Steered, named and compared runs count; one plain run does not.

    Typed settings count too and, with `every_setting`, so does any that changes the exact fit.
    """
    drawn = (StoredRun.of(run, study.data) for run in study.runs)
    runs = [run for run in (*drawn, *study.hidden_runs) if _is_user_run(run, study)]
    if len(runs) == 1 and not runs[0].name and len(runs[0].segments) == 1:
        runs = []
    runs.sort(key=lambda run: run.number)
    settings = study.settings.part("objective") | study.settings.part("report")
    return Work(
        study.revision,
        tuple((run.number, run.name, [each[:2] for each in run.segments[1:]]) for run in runs),
        {name: value for name, value in settings.items() if every_setting or name in TYPED},
    )


def _is_user_run(run: StoredRun, study: Study) -> bool:
    if run.name or run.number in study.racing or len(run.segments) > 1:
        return True
    return bool(run.head.iteration) and not run.automatic

"""Choosing, naming and deleting a study's runs, whether they are drawn or hidden."""

from dataclasses import replace
from typing import Any

from linreg_gui.study.actions.revising import record, returned_to
from linreg_gui.study.actions.steering import with_run_restored
from linreg_gui.study.settings.reconcile import with_report_of
from linreg_gui.study.study import Study

MAX_NAME_LENGTH = 80


def select(study: Study, number: int) -> Study:
    """Make a run current, at its last step. A hidden run brings back its data and settings."""
    current, placeholder = study.settings, None
    if stored := next((run for run in study.hidden_runs if run.number == number), None):
        if stored.comparison_key != study.comparison_key:
            before = {run.number for run in study.hidden_runs}
            study = returned_to(study, stored.data, with_report_of(current, stored.settings))
            placeholder = None if study.run.number in before else study.run  # created by the switch
        if stored in study.hidden_runs:
            study = with_run_restored(study, stored)
    chosen = next((run for run in study.others if run.number == number), None)
    if chosen is None:
        return study
    others = tuple(run for run in (*study.others, study.run) if run not in (chosen, placeholder))
    settings = with_report_of(current, chosen.segments[-1].given)
    return replace(study, others=others).showing(chosen, chosen.head.iteration, settings)


def rename(study: Study, number: int, name: str) -> Study:
    """Name a run. With an empty name, it is described by its settings again."""

    def named(run: Any) -> Any:
        tidy = " ".join(name.split())[:MAX_NAME_LENGTH]
        return replace(run, name=tidy) if run.number == number else run

    others, hidden = (tuple(map(named, runs)) for runs in (study.others, study.hidden_runs))
    return replace(study, run=named(study.run), others=others, hidden_runs=hidden)


def delete(study: Study, *numbers: int) -> Study:
    """Delete runs by number. Undo brings them back."""
    return record(study, deleted=study.revision.deleted | set(numbers))


def delete_others(study: Study) -> Study:
    """Delete every run but the current one, including hidden runs."""
    drawn = (run.number for run in study.others)
    return delete(study, *drawn, *(run.number for run in study.hidden_runs))

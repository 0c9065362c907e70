"""Choosing, naming and deleting a study's runs, whether they are drawn or set aside."""

from dataclasses import replace

from linreg_gui.study.actions.revising import record, returned_to
from linreg_gui.study.actions.steering import with_run_restored
from linreg_gui.study.study import Study

LONGEST_NAME = 80


def select(study: Study, number: int) -> Study:
    """Put a run on show, at its last step. One that was set aside brings its data back."""
    report, stand_in = study.settings.part("report"), None
    if stored := next((run for run in study.hidden_runs if run.number == number), None):
        if stored.subject != study.subject:
            before = {run.number for run in study.hidden_runs}
            study = returned_to(study, stored.data, stored.settings.changed(report))
            stand_in = None if study.run.number in before else study.run  # made on the way back
        if stored in study.hidden_runs:
            study = with_run_restored(study, stored)
    chosen = next((run for run in study.others if run.number == number), None)
    if chosen is None:
        return study
    others = tuple(run for run in (*study.others, study.run) if run not in (chosen, stand_in))
    settings = chosen.segments[-1].asked.changed(report)
    return replace(study, others=others).showing(chosen, chosen.head.iteration, settings)


def rename(study: Study, number: int, name: str) -> Study:
    """An empty name gives the run its description again."""
    name = " ".join(name.split())[:LONGEST_NAME]
    return replace(
        study,
        run=replace(study.run, name=name) if study.run.number == number else study.run,
        others=tuple(replace(r, name=name) if r.number == number else r for r in study.others),
        hidden_runs=tuple(
            replace(r, name=name) if r.number == number else r for r in study.hidden_runs
        ),
    )


def delete(study: Study, *numbers: int) -> Study:
    """Undo brings them back."""
    return record(study, deleted=study.revision.deleted | set(numbers))


def delete_others(study: Study) -> Study:
    """Every run but the one on show, with those that are set aside."""
    drawn = (run.number for run in study.others)
    return delete(study, *drawn, *(run.number for run in study.hidden_runs))

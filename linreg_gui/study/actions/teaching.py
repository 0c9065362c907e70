"""Following a lesson's steps, and writing them."""

from dataclasses import replace

from linreg_gui.study.actions import playback
from linreg_gui.study.actions.revising import record, undoable
from linreg_gui.study.actions.steering import with_settings
from linreg_gui.study.lesson import Lesson, LessonStep
from linreg_gui.study.runs.stored import StoredRun
from linreg_gui.study.study import Study
from linreg_gui.study.view import View


def take_step(study: Study, step: LessonStep) -> Study:
    """Apply a lesson step. Playing is left to the window.

    Runs that it clears from the chart are hidden, and Undo restores edits that it replaces.
    """
    data = study.data._replace(edits=step.edits)
    same_problem = data == study.data and (
        step.settings.part("objective") == study.settings.part("objective")
    )
    if step.restart:
        after = study
        if not same_problem:
            after = with_settings(study, step.settings, data, warm_start=False)
    else:  # the learner may have placed the start by hand
        start = (study.settings if same_problem else step.settings).start
        after = with_settings(study, replace(step.settings, start=start), data)
    if not after.unfitted:
        after = _with_runs_of(step, after)
    return undoable(study, replace(after, view=step.view))


def _with_runs_of(step: LessonStep, study: Study) -> Study:
    """Start the step's runs if it restarts, and advance them as its action says."""
    if step.restart:
        study = _only_playing_runs(playback.race_of(study, [step.settings, *step.rivals]))
    if step.action == "step":
        return playback.forward(study)
    return playback.finish_race(study) if step.action == "finish" else study


def _only_playing_runs(study: Study) -> Study:
    """Hide every run but the playing ones."""
    playing = study.playing_runs
    rest = (run for run in study.others if run not in playing and (run.head.iteration or run.name))
    return replace(
        study,
        others=tuple(playing[1:]),
        hidden_runs=(*study.hidden_runs, *(StoredRun.of(run, study.data) for run in rest)),
    )


def set_up_like(step: LessonStep, study: Study, view: View) -> LessonStep:
    """Return the step with the study's current settings, edits and race, and this view.

    If the view shows every pane, the step keeps its own choice of panes.
    """
    if not view.panes:
        view = replace(view, panes=step.view.panes, control=step.view.control)
    rivals = tuple(run.segments[0].given for run in study.playing_runs[1:])
    return replace(step, settings=study.settings, view=view, edits=study.edits, rivals=rivals)


def with_lesson(study: Study, lesson: Lesson, *, typing: bool = False) -> Study:
    """Replace the lesson. With `typing`, consecutive changes are undone as one."""
    before = study.undo_stack[-1] if study.undo_stack else None
    merge = typing and before and replace(before, lesson=study.lesson) == study.revision
    return record(study, merge=bool(merge), lesson=lesson)

"""The notes that accompany a result."""

from __future__ import annotations

from linreg_gui.core.cache import cache_last
from linreg_gui.core.notes import Note, Remark
from linreg_gui.design.weights import weights_follow_predictors
from linreg_gui.inference.calibration import calibration_notes
from linreg_gui.inference.checks import check_obstacle
from linreg_gui.inference.inverse_prediction import has_inverse_interval, inverse_notes
from linreg_gui.inference.notes import NO_NEW_WEIGHT, unscored_rows
from linreg_gui.inference.violations import quick_violations, violations
from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.optim.state import Status
from linreg_gui.study.results.effects import notes_on_estimates
from linreg_gui.study.results.step_fit import StepFit
from linreg_gui.study.settings.mistakes import likely_mistake


@cache_last
def notes_on(result: StepFit) -> list[Note]:
    """The notes in order of importance: on the fit itself, its errors, what was asked, the rows."""
    problem, design, inference = result.problem, result.problem.design, result.inference
    # A note on reading that has a fix may mean that the data is not what the file meant.
    misread = [note for note in design.table.notes if note.fixes]
    notes: list[Note | None] = [likely_mistake(design.table, result.given), *misread]
    notes += [*problem.notes, *_notes_on_run(result), inference.obstacle]
    if result.converged and not inference.obstacle:
        violated = violations if result.given.checks else quick_violations
        notes += [inference.covariance.caution(), *violated(inference)]
        notes += calibration_notes(inference)
        notes += inference.notes_on_intervals()
    if result.given.checks and result.converged and not inference.obstacle:
        notes.append(check_obstacle(inference))
    notes += notes_on_estimates(result)
    notes += inverse_notes(result.inverses)
    if result.comparison and result.comparison.obstacle is not inference.obstacle:
        notes.append(result.comparison.obstacle)
    if result.given.robust and not result.given.suits_model("robust"):
        notes.append(Remark("This model has no robust (HC3) errors, so its own are given."))
    if result.new_rows is not None:
        notes += result.predicted(result.new_rows).notes
    by_column = problem.family.gaussian and not weights_follow_predictors(design)
    unweighted = by_column and not inference.new_weight and NO_NEW_WEIGHT not in notes
    if result.measured and not has_inverse_interval(problem):
        notes.append(Remark("x from y has an interval only in least squares and logistic fits."))
    elif unweighted and result.intervals and (result.measured or result.curve):
        notes.append(NO_NEW_WEIGHT)
    notes += [note for note in design.table.notes if not note.fixes]
    notes += [*design.notes, *result.column_notes]
    notes += [result.cross_validation.cause, unscored_rows(problem)]
    return [note for note in notes if note]


def _notes_on_run(result: StepFit) -> list[Note]:
    notes: list[Note] = []
    if result.status is Status.RUNNING:
        notes.append(Remark(f"This is step {result.iterations:,} of a run that has not converged."))
    if diagnosis := result.diagnosis:
        notes.append(Remark(diagnosis.message))
    if result.run.warm_started:
        notes.append(Remark("The run began at the coefficients of the run before it."))
    asked = result.run.segment_to(result.iterations).given
    if not SOLVERS[asked.solver].searches:
        notes += result.problem.notes_on_start(asked.start, asked.seed)
    if not SOLVERS[asked.solver].searches and (asked.search or asked.alpha):
        notes.append(Remark(f"The {asked.solver} solver uses no learning rate α or line search."))
    return notes

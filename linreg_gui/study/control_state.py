"""The state of the controls for a study. It is computed on a worker, as some of it is slow."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from linreg_gui.core.cache import cache_last
from linreg_gui.data.table import Table
from linreg_gui.design.formula import MAX_DEGREE
from linreg_gui.design.roles import ROLES
from linreg_gui.models.curve.gallery import MAX_PEAKS
from linreg_gui.optim.catalogue import SEARCHES, SOLVERS, solvers_for
from linreg_gui.study.runs.diagnosis import Diagnosis, diagnose_answer
from linreg_gui.study.runs.segment import is_plain_descent, suggested_alpha
from linreg_gui.study.settings.declarations import SETTINGS, Settings
from linreg_gui.study.study import Study


class ControlState(NamedTuple):
    study: Study
    resolved: Settings  # with the automatic choices filled in, for the next step
    diagnosis: Diagnosis | None  # of the run, or else of the exact fit
    answer_diagnosis: Diagnosis | None
    suggested_alpha: float
    stable_limit: float | None  # of the fixed learning rate, for gradient descent
    spans: Mapping[str, tuple[float, float]]  # the useful range of each setting that has a slider
    parameter_ranges: Mapping[str, tuple[float, float]]  # the same, of a curve's coefficients
    choices: Mapping[str, Mapping[Any, str]]  # labels by value, where they depend on the study


def control_state(study: Study) -> ControlState:
    problem, run, at = study.problem, study.run, study.state.iteration
    segment = run.segment_from(at)
    resolved = segment.resolved
    # Once the user has changed the method, a diagnosis of the previous one is out of date.
    of_run = study.result.diagnosis if segment is run.segment_to(at) else None
    of_answer = diagnose_answer(study.inference)
    spans, alpha = dict(problem.spans), 1.0
    if resolved.search:
        alpha = suggested_alpha(problem, resolved)
        spans["alpha"] = alpha / 1000, alpha * 30
    return ControlState(
        study,
        resolved,
        diagnosis=of_run or of_answer,
        answer_diagnosis=of_answer,
        suggested_alpha=alpha,
        stable_limit=problem.curvature.stable_limit if is_plain_descent(resolved) else None,
        spans=spans,
        parameter_ranges=problem.parameter_ranges,
        choices=_choices(study),
    )


def _choices(study: Study) -> dict[str, Mapping[Any, str]]:
    """The values and labels that each drop-down list offers for this study, by setting."""
    settings = study.settings
    choices: dict[str, Mapping[Any, str]] = {
        "solver": {name: SOLVERS[name].label for name in solvers_for(study.problem.objective)},
        "search": {name: SEARCHES[name].label for name in SOLVERS[settings.solver].searches},
        "positive": {name: name for name in sorted(study.problem.design.classes)},
        "degree": {degree: str(degree) for degree in range(1, MAX_DEGREE + 1)},
        "peaks": {count: str(count) for count in range(1, MAX_PEAKS + 1)},
        "start": {**SETTINGS["start"].kind.choices, **study.problem.start_labels},
    }
    if not isinstance(settings.start, str):
        choices["start"] = {**choices["start"], settings.start: "The chosen point"}
    return choices | _role_choices(study.table, settings.y)


@cache_last
def _role_choices(table: Table, target: str | None) -> dict[str, Mapping[Any, str]]:
    """The columns that each role, such as weights, can take."""
    columns = [each for each in table.columns if each.name != target]
    choices: dict[str, Mapping[Any, str]] = {}
    for role in ROLES:
        offered: dict[Any, str] = {None: "None"}
        offered |= SETTINGS[role].kind.choices
        offered |= {each.name: each.name for each in columns if each.kind in ROLES[role].kinds}
        choices[role] = offered
    return choices

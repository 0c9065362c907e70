"""What the controls need to know about a study. Some of it takes time to work out."""

from typing import NamedTuple

from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import Fix
from linreg_gui.data.defaults import two_valued
from linreg_gui.design.matrix import Design
from linreg_gui.inference.penalty_path import ridge_span
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.study.diagnosis import Diagnosis, collinearity
from linreg_gui.study.segment import suggested_alpha
from linreg_gui.study.settings import Settings
from linreg_gui.study.study import Study


class ControlState(NamedTuple):
    study: Study
    settled: Settings  # for the step that comes next
    diagnosis: Diagnosis | None
    suggested_alpha: float
    stable_limit: float | None  # of a fixed α on the gradient
    span: tuple[float, float]  # of λ, or of a local model's τ


@cache_last
def _hint(design: Design) -> Diagnosis | None:
    target = design.table[design.formula.y]
    if design.classes or len(design.table) < 10 or not two_valued(target):
        return None
    message = f"“{target.name}” has just two values, which a logistic model suits better."
    return Diagnosis("two values", message, (Fix("Fit a logistic model", {"model": "logistic"}),))


def control_state(study: Study) -> ControlState:
    problem, run, at = study.problem, study.run, study.state.iteration
    segment = run.segment_from(at)
    # Once the user has changed the method, a verdict on the one before is stale.
    judged = segment is run.segment_to(at) or problem.separated
    diagnosis = (
        (study.result.diagnosis if judged else None)
        or collinearity(problem)
        or _hint(problem.design)
    )
    plain = (segment.settled.solver, segment.settled.search) == ("gradient", "fixed")
    return ControlState(
        study,
        segment.settled,
        diagnosis,
        suggested_alpha(problem, segment.settled) if segment.settled.search else 1.0,
        problem.curvature.stable_limit if plain else None,
        problem.smoother.span if isinstance(problem, LocalProblem) else ridge_span(problem),
    )

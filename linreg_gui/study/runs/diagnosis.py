"""Diagnoses of runs that do not converge, with suggested fixes."""

import math
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import Fix
from linreg_gui.core.formatting import count, format_number
from linreg_gui.core.notes import Note
from linreg_gui.data.defaults import two_valued
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.catalogue import MODELS, model_for
from linreg_gui.models.problem import Problem
from linreg_gui.models.solver_problem import SIX_DIGITS, SolverProblem
from linreg_gui.optim import suggest
from linreg_gui.optim.catalogue import SOLVERS, solvers_for
from linreg_gui.optim.objective import Capability
from linreg_gui.optim.state import State, Status
from linreg_gui.study.runs.run import Run
from linreg_gui.study.runs.segment import RunSegment, above_limit, is_plain_descent, suggested_alpha
from linreg_gui.study.settings.declarations import MAX_STEPS

PATIENCE = 100
"""The number of steps with one method before its rate of convergence is judged."""

AUTO = Fix("Use auto α", {"solver": "gradient", "search": "auto"})
SAFE_NEWTON = Fix(
    "Use modified Newton", {"solver": "modified-newton", "search": "armijo", "alpha": 1.0}
)
DAMPED = Fix(
    "Use Levenberg–Marquardt", {"solver": "levenberg-marquardt", "search": None, "alpha": None}
)
ACCELERATED = Fix("Use FISTA", {"solver": "fista", "search": None, "alpha": None})
UPHILL = (
    "The Hessian is indefinite (it has a negative eigenvalue), and Newton's direction points "
    "uphill."
)


class Diagnosis(NamedTuple):
    kind: str
    message: str
    fixes: tuple[Fix, ...] = ()
    rewind: int | None = None  # the step from which a fix should apply, if not the present one

    @classmethod
    def of_note(cls, kind: str, note: Note) -> "Diagnosis":
        return cls(kind, str(note), note.fixes)

    @property
    def serious(self) -> bool:
        return self.kind in ("diverged", "separated", "overshooting", "uphill", "local_minimum")


def diagnose(run: Run, state: State) -> Diagnosis | None:
    """Explain why the run has not converged at `state`, with suggested fixes."""
    problem, segment = run.problem, run.segment_to(state.iteration)
    if problem.no_optimum:
        return Diagnosis.of_note("separated", problem.no_optimum)
    if own := problem.convergence.explain(state):
        return Diagnosis.of_note(state.status.value, own)._replace(rewind=0)
    if state.status is Status.CONVERGED:
        return _diagnose_single_step(problem, segment, state)
    newton = Capability.HESSIAN in SOLVERS[segment.resolved.solver].needs
    unguarded = newton and segment.resolved.search == "fixed" and not problem.objective.quadratic
    diverged = state.status is Status.DIVERGED
    if unguarded and (state.excess > state.reference or diverged):
        return _uphill(run, state) or _overshooting(problem, state)
    if newton and state.status is Status.STALLED and state.direction.dot(state.gradient) > 0:
        return Diagnosis("uphill", f"{UPHILL} No line search can find a step.", (SAFE_NEWTON,))
    if diverged:
        return _diagnose_divergence(problem, segment, state)
    steps = state.iteration - state.since
    if state.status is Status.RUNNING and steps < PATIENCE:
        return None
    recent = run.trace["excess"][state.iteration - steps // 2 : state.iteration + 1]
    recent = recent[:: max(1, len(recent) // 1000) | 1]
    settling = state.status is Status.RUNNING and segment.method.decay
    if segment.resolved.search == "fixed" and not settling and _oscillates(recent, segment):
        gap = float(recent[len(recent) // 2 :].mean())
        return _diagnose_oscillation(problem, segment, state, gap)
    return _slow_convergence(run, segment, state)


@cache_last
def diagnose_answer(inference: Inference) -> Diagnosis | None:
    """Describe a problem with the model or the data that no solver would avoid."""
    problem = inference.problem
    if problem.no_optimum:
        return Diagnosis.of_note("separated", problem.no_optimum)
    if problem.notes:
        return Diagnosis.of_note("model", problem.notes[0])
    no_likelihood = problem.family.likelihood_obstacle(problem.design)
    if no_likelihood and inference.obstacle == no_likelihood:
        return Diagnosis.of_note("model", no_likelihood)
    if inference.covariance.overdispersion:
        return Diagnosis.of_note("overdispersed", inference.covariance.overdispersion)
    design = problem.design
    target = design.table[design.formula.y]
    if design.classes or len(design.table) < 10 or not two_valued(target):
        return None
    name = model_for(target)
    assert name is not None
    label = MODELS[name].label.lower()
    message = f"“{target.name}” has just two values, which a {label} model suits better."
    return Diagnosis("two values", message, (Fix(f"Fit a {label} model", {"model": name}),))


def _oscillates(gaps: Floats, segment: RunSegment) -> bool:
    """Whether the loss above the minimum oscillates without decreasing overall."""
    if len(gaps) < 20 or np.mean(np.diff(gaps) > 1e-9 * gaps[1:]) < 0.1:
        return False
    earlier, later = (part.mean() for part in np.array_split(gaps, 2))
    if segment.method.batch is None:
        return bool(later > 0.9 * earlier)
    return bool(later > 0.4 * earlier and gaps.std() > 0.25 * gaps.mean())


def _diagnose_single_step(problem: Problem, segment: RunSegment, state: State) -> Diagnosis | None:
    """Explain convergence in one step, where the loss has a condition number of 1."""
    searched = segment.resolved.search in ("bisection", "quadratic", "wolfe")
    quick = state.iteration - state.since == 1 and SOLVERS[segment.resolved.solver].steepest
    if searched and quick and problem.options.standardize and problem.curvature.condition < 1.001:
        return Diagnosis(
            "round",
            "Standardised, this loss is a round bowl: −∇J points straight at the optimum, so an "
            "exact line search ends in one step. The searches differ in raw units.",
            (Fix("Use raw units", {"standardize": False}),),
            rewind=0,
        )
    return None


def _uphill(run: Run, state: State) -> Diagnosis | None:
    """Diagnose the first step that raised the loss, if its direction was not a descent one."""
    excess = run.trace["excess"][state.since : state.iteration + 1]
    if not len(rises := np.flatnonzero(np.diff(excess) > 0)):
        return None
    before, after = (run.at(state.since + int(rises[0]) + step) for step in (0, 1))
    if not after.direction.dot(before.gradient) > 0:
        return None
    losses = [format_number(run.problem.objective.floor + s.excess, 3) for s in (before, after)]
    rise = f"Step {after.iteration:,} raised the loss from {losses[0]} to {losses[1]}."
    return Diagnosis("uphill", f"{UPHILL} {rise}", (SAFE_NEWTON,), state.since)


def _overshooting(problem: Problem, state: State) -> Diagnosis:
    """Diagnose a full Newton step that overshoots."""
    floor = problem.objective.floor
    outcome = f"the loss went from {format_number(floor + state.reference, 3)} to "
    outcome += format_number(floor + state.excess, 3)
    if not np.isfinite(state.direction).all():
        outcome = f"at a loss of {format_number(floor + state.excess, 3)} the Hessian is singular"
    return Diagnosis(
        "overshooting",
        "Far from the optimum, Newton's quadratic approximation is poor, so the full step "
        f"overshoots: {outcome}.",
        (SAFE_NEWTON,),
        state.since,
    )


def _usable(problem: Problem, *fixes: Fix) -> list[Fix]:
    """The fixes whose solver can minimise this objective."""
    return [fix for fix in fixes if fix.changes["solver"] in solvers_for(problem.objective)]


def _alpha_fixes(problem: Problem, segment: RunSegment) -> list[Fix]:
    """Offer the suggested learning rate, unless it is already in use."""
    alpha = suggested_alpha(problem, segment.resolved)
    if alpha == segment.resolved.alpha:
        return []
    return [Fix(f"Use α = {format_number(alpha)}", {"alpha": alpha})]


def _standardise(segment: RunSegment) -> list[Fix]:
    """Offer to standardise. The fix also clears a learning rate that was typed for raw units."""
    if segment.resolved.standardize:
        return []
    changes = {"standardize": True, **({"alpha": None} if segment.given.alpha else {})}
    return [Fix("Standardise", changes)]


def _too_large(problem: Problem, segment: RunSegment) -> str:
    """Say that the learning rate is too large, as the start of a sentence."""
    alpha, limit = segment.method.alpha, problem.curvature.stable_limit
    if SOLVERS[segment.resolved.solver].steepest and alpha > limit:
        digits = next((n for n in range(2, 12) if float(format_number(limit, n)) < alpha), 12)
        return (
            f"The learning rate α = {format_number(alpha, 12)} is above the stable limit of "
            f"{format_number(limit, digits)}"
        )
    solver = SOLVERS[segment.resolved.solver].label
    return f"The learning rate α = {format_number(alpha)} is too large for {solver} on this data"


def _diagnose_divergence(problem: Problem, segment: RunSegment, state: State) -> Diagnosis:
    fixes = [*_alpha_fixes(problem, segment), *_standardise(segment), *_usable(problem, AUTO)]
    message = f"{_too_large(problem, segment)}, so the loss diverged. The last finite step is kept."
    return Diagnosis("diverged", message, tuple(fixes), state.since)


def _diagnose_oscillation(
    problem: Problem, segment: RunSegment, state: State, gap: float
) -> Diagnosis:
    method, decay = segment.method, suggest.decay(problem.curvature, segment.method.alpha)
    fixes = [Fix("Decay α", {"decay": decay})] if method.decay < decay else []
    where = (
        f"about {format_number(gap, 2)} above the lowest loss of "
        f"{format_number(problem.objective.floor, 4)}"
    )
    if method.batch is None or method.batch == problem.objective.rows:
        message = f"{_too_large(problem, segment)}, so the run oscillates {where}."
        fixes = [*_alpha_fixes(problem, segment), *fixes, *_usable(problem, AUTO)]
    else:
        message = (
            f"Each batch of {count(method.batch, 'row')} has a different gradient, so with "
            f"α = {format_number(state.alpha, 3)} the run bounces {where}."
        )
        size = min(8 * method.batch, problem.objective.rows)
        fixes.append(Fix(f"Use batches of {size:,}", {"solver": "minibatch", "batch_size": size}))
    return Diagnosis("bouncing", _reason_for_stopping(segment, state) + message, tuple(fixes))


def _reason_for_stopping(segment: RunSegment, state: State) -> str:
    if state.status is Status.MAX_ITERATIONS:
        return f"Not converged at the limit of {count(segment.resolved.max_iter, 'step')}. "
    if state.status is not Status.STALLED:
        return ""
    if segment.resolved.tol:
        return (
            f"Not converged: a step changed the loss by less than "
            f"{format_number(segment.resolved.tol)}. "
        )
    return "Not converged: the steps have become too small to change anything. "


@np.errstate(all="ignore")
def distance_to_optimum(problem: SolverProblem, theta: Floats) -> float:
    """The relative distance from θ to the optimum, in standardised coefficients."""
    error = problem.to_standard @ (theta - problem.objective.optimum)
    return float(np.linalg.norm(error) / (np.linalg.norm(problem.standard_optimum) or 1))


def _steps_left(run: Run, segment: RunSegment, state: State) -> float:
    """Estimate the steps to convergence, from the linear rate or else from the recent losses."""
    problem = run.problem
    needed = math.log(max(distance_to_optimum(problem, state.theta) / SIX_DIGITS, 2))
    steady = is_plain_descent(segment.resolved) and not segment.method.decay
    if steady and not above_limit(problem, segment.resolved):
        curvature, alpha = problem.curvature, segment.method.alpha
        gain = min(alpha * curvature.lowest, 2 - alpha * curvature.highest, 1 - 1e-9)
        rate = -math.log1p(-gain)
    else:
        span = max((state.iteration - state.since) // 2, 1)
        earlier = float(run.trace["excess"][state.iteration - span])
        rate = math.log(earlier / state.excess) / 2 / span if earlier > state.excess > 0 else 0
    return needed / rate if rate > 0 else math.inf


def _slow_convergence(run: Run, segment: RunSegment, state: State) -> Diagnosis | None:
    """Diagnose slow convergence. Return `None` while the run is still fast enough."""
    problem, settings = run.problem, segment.resolved
    left, condition = _steps_left(run, segment, state), problem.curvature.condition
    if state.status is Status.RUNNING and (left < 2000 or segment.method.batch):
        return None
    pace = "At this rate it would never converge."
    if math.isfinite(left):
        rounded = (
            f"{float(f'{math.ceil(left):.2g}'):,.0f}" if left < 1e9 else format_number(left, 1)
        )
        pace = f"At this rate it needs about {rounded} more steps."
    cause = f"The condition number is {format_number(condition, 2)}. "
    fixes = _standardise(segment)
    if settings.search == "fixed" and 5 * segment.method.alpha < suggested_alpha(problem, settings):
        cause += f"α = {format_number(settings.alpha)} is far smaller than necessary. "
        fixes += _alpha_fixes(problem, segment)
    elif condition > 100:
        cause = (
            f"The loss is a narrow valley: its condition number is {format_number(condition, 2)}. "
        )
    faster = _usable(problem, Fix("Use Newton", SAFE_NEWTON.changes), ACCELERATED)
    if not problem.objective.quadratic:
        faster = _usable(problem, DAMPED) + faster
    fixes += [fix for fix in faster[:1] if fix.changes["solver"] != settings.solver]
    if state.status is Status.MAX_ITERATIONS and left < 1e6 and settings.max_iter < MAX_STEPS:
        limit = min(settings.max_iter + max(10_000, int(float(f"{1.5 * left:.1g}"))), MAX_STEPS)
        fixes.append(Fix(f"Allow {limit:,} steps", {"max_iter": limit}))
    if state.status is Status.STALLED and settings.tol:
        fixes.append(Fix("Turn the tolerance off", {"tol": None}))
    return Diagnosis("crawling", _reason_for_stopping(segment, state) + cause + pace, tuple(fixes))

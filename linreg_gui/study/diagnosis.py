"""Why a run is failing, in this problem's numbers, and the changes that would mend it."""

import math
from typing import NamedTuple

import numpy as np

from linreg_gui.arrays import Floats
from linreg_gui.errors import Fix
from linreg_gui.models.linear import LinearProblem
from linreg_gui.models.problem import SIX_DIGITS, Problem
from linreg_gui.optim import suggest
from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.optim.state import State, Status
from linreg_gui.study.leg import Leg, above_limit, suggested_alpha
from linreg_gui.study.problems import ADD_RIDGE
from linreg_gui.study.run import Run
from linreg_gui.study.settings import MAX_STEPS
from linreg_gui.words import count, figure

PATIENCE = 100
"""Steps under one method before its pace is judged."""

AUTO = Fix("Use auto α", {"solver": "gradient", "search": "auto"})
SAFE_NEWTON = Fix(
    "Use modified Newton", {"solver": "modified-newton", "search": "armijo", "alpha": 1.0}
)


class Diagnosis(NamedTuple):
    kind: str
    message: str
    fixes: tuple[Fix, ...] = ()
    rewind: int | None = None  # the step from which a fix should apply, if not the present one

    @property
    def serious(self) -> bool:
        return self.kind in ("diverged", "separated", "overshooting")


def diagnose(run: Run, state: State) -> Diagnosis | None:
    problem, leg = run.problem, run.leg_to(state.iteration)
    if problem.separated:
        return _separated(problem)
    if state.status is Status.CONVERGED:
        return _round_bowl(problem, leg, state)
    newton = leg.settled.solver.endswith("newton") and leg.settled.search == "fixed"
    rising = state.excess > state.reference
    if newton and not isinstance(problem, LinearProblem) and (rising or _ran_away(state)):
        return _overshooting(problem, state)
    if _ran_away(state):
        return _diverged(problem, leg, state)
    steps = state.iteration - state.since
    if state.status is Status.RUNNING and steps < PATIENCE:
        return None
    recent = run.trace["excess"][state.iteration - steps // 2 : state.iteration + 1]
    recent = recent[:: max(1, len(recent) // 1000) | 1]
    settling = state.status is Status.RUNNING and leg.method.decay
    if leg.settled.search == "fixed" and not settling and _bounces(recent, leg):
        return _bouncing(problem, leg, state, float(recent[len(recent) // 2 :].mean()))
    return _crawling(run, leg, state)


def _bounces(gaps: Floats, leg: Leg) -> bool:
    """Whether the gap goes up and down without getting anywhere. A noisy crawl is no bounce."""
    if len(gaps) < 20 or np.mean(np.diff(gaps) > 1e-9 * gaps[1:]) < 0.1:
        return False
    earlier, later = (part.mean() for part in np.array_split(gaps, 2))
    if leg.method.batch is None:
        return bool(later > 0.9 * earlier)
    return bool(later > 0.4 * earlier and gaps.std() > 0.25 * gaps.mean())


def collinearity(problem: Problem) -> Diagnosis | None:
    if notes := problem.reduction.notes():
        can_shrink = not problem.shape.ridge and problem.factor.design is problem.design
        can_shrink &= any("repeats" in note for note in notes)
        notes += ["A ridge penalty would let them share the effect."] * can_shrink
        return Diagnosis("collinear", " ".join(notes), (ADD_RIDGE,) * can_shrink)
    return None


def _ran_away(state: State) -> bool:
    return state.status is Status.DIVERGED


def _separated(problem: Problem) -> Diagnosis:
    complete = problem.objective.floor * problem.divisor < 1e-4 * problem.factor.weight / len(
        problem.design
    )
    how = "perfectly (complete" if complete else "except on a boundary (quasi-complete"
    return Diagnosis(
        "separated",
        f"The predictors split the two classes {how} separation), so the coefficients grow "
        "without end and no finite estimate exists.",
        (Fix("Add a penalty", ADD_RIDGE.changes),),
    )


def _round_bowl(problem: Problem, leg: Leg, state: State) -> Diagnosis | None:
    searched = leg.settled.search in ("bisection", "quadratic", "wolfe")
    quick = state.iteration - state.since == 1 and leg.settled.solver == "gradient"
    if searched and quick and problem.shape.standardize and problem.curvature.condition < 1.001:
        return Diagnosis(
            "round",
            "Standardised, this loss is a round bowl: −∇J points straight at the optimum, so an "
            "exact line search ends in one step. The searches differ in raw units.",
            (Fix("Use raw units", {"standardize": False}),),
            rewind=0,
        )
    return None


def _overshooting(problem: Problem, state: State) -> Diagnosis:
    floor = problem.objective.floor
    outcome = f"the loss went from {figure(floor + state.reference, 3)} to "
    outcome += figure(floor + state.excess, 3)
    if not np.isfinite(state.direction).all():
        outcome = f"at a loss of {figure(floor + state.excess, 3)} the Hessian has vanished"
    return Diagnosis(
        "overshooting",
        "Far from the optimum the logistic loss is almost flat, so Newton's full step "
        f"overshoots: {outcome}.",
        (SAFE_NEWTON,),
        state.since,
    )


def _alpha_fixes(problem: Problem, leg: Leg) -> list[Fix]:
    alpha = suggested_alpha(problem, leg.settled)
    return [Fix(f"Use α = {figure(alpha)}", {"alpha": alpha})] * (alpha != leg.settled.alpha)


def _standardise(leg: Leg) -> list[Fix]:
    """An α that was typed for raw units means nothing in standardised ones."""
    changes = {"standardize": True, **({"alpha": None} if leg.asked.alpha else {})}
    return [Fix("Standardise", changes)] * (not leg.settled.standardize)


def _too_large(problem: Problem, leg: Leg) -> str:
    alpha, limit = leg.method.alpha, problem.curvature.stable_limit
    if leg.settled.solver == "gradient" and alpha > limit:
        digits = next((n for n in range(2, 12) if float(figure(limit, n)) < alpha), 12)
        return f"α = {figure(alpha, 12)} is above the stable limit of {figure(limit, digits)}"
    return f"α = {figure(alpha)} is too large for {SOLVERS[leg.settled.solver].label} on this data"


def _diverged(problem: Problem, leg: Leg, state: State) -> Diagnosis:
    fixes = [*_alpha_fixes(problem, leg), *_standardise(leg), AUTO]
    message = f"{_too_large(problem, leg)}, so the loss diverged. The last finite step is kept."
    return Diagnosis("diverged", message, tuple(fixes), state.since)


def _bouncing(problem: Problem, leg: Leg, state: State, gap: float) -> Diagnosis:
    method, decay = leg.method, suggest.decay(problem.curvature, leg.method.alpha)
    fixes = [Fix("Decay α", {"decay": decay})] * (method.decay < decay)
    where = f"about {figure(gap, 2)} above the lowest loss of {figure(problem.objective.floor, 4)}"
    if method.batch is None or method.batch == problem.objective.rows:
        message = f"{_too_large(problem, leg)}, so the run circles {where}."
        fixes = [*_alpha_fixes(problem, leg), *fixes, AUTO]
    else:
        message = (
            f"Each batch of {count(method.batch, 'row')} pulls its own way, so with "
            f"α = {figure(state.alpha, 3)} the run bounces {where}."
        )
        size = min(8 * method.batch, problem.objective.rows)
        fixes.append(Fix(f"Use batches of {size:,}", {"solver": "minibatch", "batch_size": size}))
    return Diagnosis("bouncing", _ending(leg, state) + message, tuple(fixes))


def _ending(leg: Leg, state: State) -> str:
    if state.status is Status.MAX_ITERATIONS:
        return f"Not converged at the limit of {count(leg.settled.max_iter, 'step')}. "
    if state.status is not Status.STALLED:
        return ""
    if leg.settled.tol:
        return f"Not converged: a step changed the loss by less than {figure(leg.settled.tol)}. "
    return "Not converged: the steps have become too small to change anything. "


def _steps_left(run: Run, leg: Leg, state: State) -> float:
    """From the slowest direction's rate where that is known, else from the loss so far."""
    problem = run.problem
    needed = math.log(max(problem.distance(state.theta) / SIX_DIGITS, 2))
    steady = leg.settled.search == "fixed" and not leg.method.decay
    if steady and leg.settled.solver == "gradient" and not above_limit(problem, leg.settled):
        curvature, alpha = problem.curvature, leg.method.alpha
        gain = min(alpha * curvature.lowest, 2 - alpha * curvature.highest, 1 - 1e-9)
        rate = -math.log1p(-gain)
    else:
        span = max((state.iteration - state.since) // 2, 1)
        earlier = float(run.trace["excess"][state.iteration - span])
        rate = math.log(earlier / state.excess) / 2 / span if earlier > state.excess > 0 else 0
    return needed / rate if rate > 0 else math.inf


def _crawling(run: Run, leg: Leg, state: State) -> Diagnosis | None:
    problem, settings = run.problem, leg.settled
    left, condition = _steps_left(run, leg, state), problem.curvature.condition
    if state.status is Status.RUNNING and (left < 2000 or leg.method.batch):
        return None
    pace = "At this rate it would never arrive."
    if math.isfinite(left):
        rounded = f"{float(f'{math.ceil(left):.2g}'):,.0f}" if left < 1e9 else figure(left, 1)
        pace = f"At this rate it needs about {rounded} more steps."
    cause = f"The condition number is {figure(condition, 2)}. "
    fixes = _standardise(leg)
    if settings.search == "fixed" and 5 * leg.method.alpha < suggested_alpha(problem, settings):
        cause += f"α = {figure(settings.alpha)} is far smaller than it need be. "
        fixes += _alpha_fixes(problem, leg)
    elif condition > 100:
        cause = f"The loss is a narrow valley: its condition number is {figure(condition, 2)}. "
    if settings.solver != "modified-newton":
        fixes.append(Fix("Use Newton", SAFE_NEWTON.changes))
    if state.status is Status.MAX_ITERATIONS and left < 1e6 and settings.max_iter < MAX_STEPS:
        limit = min(settings.max_iter + max(10_000, int(float(f"{1.5 * left:.1g}"))), MAX_STEPS)
        fixes.append(Fix(f"Allow {limit:,} steps", {"max_iter": limit}))
    if state.status is Status.STALLED and settings.tol:
        fixes.append(Fix("Turn the tolerance off", {"tol": None}))
    return Diagnosis("crawling", _ending(leg, state) + cause + pace, tuple(fixes))

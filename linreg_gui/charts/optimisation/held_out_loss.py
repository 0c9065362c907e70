"""The loss on the held-out rows at each step of a run."""

from typing import NamedTuple

import numpy as np

from linreg_gui.charts.support import support_for
from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.design.matrix import Design
from linreg_gui.models.problem import Problem
from linreg_gui.study.runs.run import Run

CHEAP_CELLS = 30_000
"""Up to this many held-out rows × parameters, the loss is evaluated at every checkpoint."""

SAMPLED_STEPS = np.round(1.2 ** np.arange(-4, 90))
"""Past that, it is evaluated at the first checkpoint from each of these steps, and at the last."""


class HeldOutLoss(NamedTuple):
    steps: Ints
    losses: Floats  # on the scale of the run's own loss, without any penalty
    every_step: bool


def _mean_loss(problem: Problem, design: Design, scaled: Floats) -> float:
    """The weighted mean loss on the rows of a design, without any penalty."""
    if problem.family.gaussian:  # least squares then needs no pass over the rows
        return problem.error_on(design, scaled) / 2
    h = problem.predictor_on(design, scaled)
    losses = problem.family.derivatives(h, design.y, design.weights).value
    return float(np.average(losses, weights=design.weights))


@cache_last
def _known_losses(problem: Problem) -> dict[int, float]:
    """A cache of held-out losses by the hash of θ, which is kept from step to step."""
    return {}


@cache_last
@np.errstate(all="ignore")
def held_out_loss(run: Run) -> HeldOutLoss | None:
    """Return the held-out loss by step, or `None` with no held-out rows or for a local model."""
    problem, design = run.problem, run.problem.design
    if problem.held_out is None or "held-out loss" not in support_for(problem).parts:
        return None
    states = list(run.checkpoints)
    if not problem.objective.quadratic and len(problem.held_out) * problem.size > CHEAP_CELLS:
        places = np.searchsorted([state.iteration for state in states], SAMPLED_STEPS)
        states = [states[place] for place in np.unique(np.minimum(places, len(states) - 1))]
    known = _known_losses(problem)
    losses = []
    for index, state in enumerate(states):
        key = hash(state.theta.tobytes())
        if key not in known:
            progress.report(index / len(states))
            known[key] = _mean_loss(problem, problem.held_out, problem.scaled(state.theta))
        losses.append(known[key])
    weight = design.all_weights.sum()
    steps = np.array([state.iteration for state in states])
    every_step = len(states) == run.trace.length
    return HeldOutLoss(steps, np.array(losses) * weight / problem.divisor, every_step)

"""One step of any method. It is deterministic: the same arguments give identical results."""

import math

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.batches import next_batch
from linreg_gui.optim.method import Method
from linreg_gui.optim.objective import Objective, Slice
from linreg_gui.optim.searches.line import Line
from linreg_gui.optim.state import State, Status


@np.errstate(all="ignore")
def begin(objective: Objective, theta: Floats) -> State:
    """Return the initial state of a run that starts at `theta`."""
    excess, gradient = objective.evaluate(theta)
    return State(0, theta, excess, gradient, np.zeros_like(theta), reference=excess)


def hand_over(state: State, old: Method, new: Method) -> State:
    """Prepare `state` for another method. Memory is kept only if the direction is the same."""
    return state._replace(
        memory=state.memory if old.direction is new.direction else (),
        search_memory=(),
        since=state.iteration,
        reference=state.excess,
        status=Status.RUNNING,
    )


@np.errstate(all="ignore")
def step(objective: Objective, method: Method, state: State) -> State:
    """Take one step. If no finite step is possible, θ stays and the status says why."""
    drawn = state.drawn
    seen = state
    if method.batch is not None:
        rows = next_batch(objective.rows, method.seed, drawn, method.batch)
        seen = state._replace(gradient=objective.batch_gradient(state.theta, rows))
        drawn += len(rows)
    elif drawn and state.since == state.iteration:
        # Batch steps on large data leave the loss and the gradient out of date.
        excess, gradient = objective.evaluate(state.theta)
        seen = state._replace(excess=excess, gradient=gradient)

    proposed = method.direction(objective, method, seen)
    if method.batch is None:
        proposed = proposed._replace(direction=objective.unblocked(state.theta, proposed.direction))
    line = Line(objective, seen, proposed.direction, proposed.path)
    alpha, search_memory = method.search(line, method, seen)
    direction = proposed.direction
    if proposed.path is None:
        theta = state.theta + alpha * direction
    else:
        theta = proposed.path(alpha)
        if alpha:
            direction = (theta - state.theta) / alpha  # so that the step is still αd

    theta = objective.project(theta)
    iteration = state.iteration + 1
    if method.batch is None or iteration % objective.stride == 0:
        excess, gradient = objective.evaluate(theta)
    else:
        excess, gradient = state.excess, state.gradient

    status = Status.RUNNING
    if not math.isfinite(excess + theta.dot(theta)):
        theta, excess, gradient = state.theta, state.excess, state.gradient
        status = Status.DIVERGED
    # The last trial of a search is the evaluation at the new θ.
    evaluations = proposed.evaluations + max(1, len(line.trials))
    passes = evaluations if method.batch is None else (drawn - state.drawn) / objective.rows
    return State(
        iteration,
        theta,
        excess,
        gradient,
        direction,
        alpha=alpha,
        trials=tuple(line.trials),
        note=proposed.note,
        memory=proposed.memory,
        search_memory=search_memory,
        since=state.since,
        reference=state.reference,
        drawn=drawn,
        evaluations=state.evaluations + evaluations,
        passes=state.passes + passes,
        status=status,
    )


@np.errstate(all="ignore")
def slice_of(objective: Objective, method: Method, before: State, after: State) -> Slice:
    """The line search function h(α) of the step from `before` to `after`."""
    if after.trials:  # a search may have followed a curved path
        proposed = method.direction(objective, method, before)
        if proposed.path:
            return Line(objective, before, proposed.direction, proposed.path).h
    return objective.along(before.theta, after.direction)

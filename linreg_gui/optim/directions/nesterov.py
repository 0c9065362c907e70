"""Nesterov's accelerated gradient: momentum, with the gradient at the look-ahead point."""

from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def nesterov(objective: Objective, method: Method, state: State) -> SearchDirection:
    if not state.memory:
        return SearchDirection(-state.gradient, (-state.gradient,))
    coast = method.momentum * state.memory[0]
    _, ahead = objective.evaluate(state.theta + method.alpha_at(state) * coast)
    velocity = coast - ahead
    return SearchDirection(velocity, (velocity,), evaluations=1)

"""Polyak's heavy ball: v ← βv − ∇J."""

from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def momentum(objective: Objective, method: Method, state: State) -> SearchDirection:
    velocity = -state.gradient
    if state.memory:
        velocity += method.momentum * state.memory[0]
    return SearchDirection(velocity, (velocity,))

"""Polak–Ribière conjugate gradients, with restarts (Nocedal and Wright, section 5.2)."""

from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def conjugate(objective: Objective, method: Method, state: State) -> SearchDirection:
    gradient = state.gradient
    if not state.memory:
        return SearchDirection(-gradient, (gradient,))
    (previous,) = state.memory
    beta = gradient.dot(gradient - previous) / previous.dot(previous)
    direction = beta * state.direction - gradient
    if beta > 0 and direction.dot(gradient) < 0:
        return SearchDirection(direction, (gradient,), f"β = {beta:.4g}")
    return SearchDirection(-gradient, (gradient,), "Restarted from −∇J")

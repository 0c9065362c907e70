"""Polak–Ribière conjugate gradients, with restarts (Nocedal and Wright, section 5.2)."""

from linreg_gui.optim.method import Heading, Method
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def conjugate(objective: Objective, method: Method, state: State) -> Heading:
    gradient = state.gradient
    if not state.memory:
        return Heading(-gradient, (gradient,))
    (previous,) = state.memory
    beta = gradient.dot(gradient - previous) / previous.dot(previous)
    direction = beta * state.direction - gradient
    if beta > 0 and direction.dot(gradient) < 0:
        return Heading(direction, (gradient,), f"β = {beta:.4g}")
    return Heading(-gradient, (gradient,), "Restarted from −∇J")

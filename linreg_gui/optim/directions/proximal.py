"""Proximal gradient descent: a gradient step on the smooth part, then the penalty's prox."""

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.searches.line import Path
from linreg_gui.optim.state import State


def proximal_path(objective: Objective, origin: Floats) -> Path:
    """Return the function α → prox(origin − α∇f), where f is the smooth part of the loss."""
    gradient = objective.smooth_gradient(origin)
    return lambda alpha: objective.prox(origin - alpha * gradient, alpha)


def proximal(objective: Objective, method: Method, state: State) -> SearchDirection:
    return SearchDirection(-state.gradient, path=proximal_path(objective, state.theta))

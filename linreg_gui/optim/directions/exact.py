"""The exact solver: one step to the optimum, which the model has already computed."""

from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def exact(objective: Objective, method: Method, state: State) -> SearchDirection:
    return SearchDirection(objective.optimum - state.theta, path=lambda alpha: objective.optimum)

"""Steepest descent, on all rows or on the step's batch."""

from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def gradient(objective: Objective, method: Method, state: State) -> SearchDirection:
    return SearchDirection(-state.gradient)

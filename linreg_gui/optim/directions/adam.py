"""Adam: moving averages of the gradient and its square, corrected for starting at zero."""

import numpy as np

from linreg_gui.optim.directions.scaling import divide_by_root
from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State

BETA_2 = 0.999


def adam(objective: Objective, method: Method, state: State) -> SearchDirection:
    zeros = np.zeros_like(state.theta)
    mean, squares, unfilled = state.memory or (zeros, zeros, np.ones(2))
    mean = method.momentum * mean + (1 - method.momentum) * state.gradient
    squares = BETA_2 * squares + (1 - BETA_2) * state.gradient**2
    # A running product, not β to the power t: β may have been changed on the way.
    unfilled = unfilled * (method.momentum, BETA_2)
    direction = -divide_by_root(mean / (1 - unfilled[0]), squares / (1 - unfilled[1]))
    return SearchDirection(direction, (mean, squares, unfilled))

"""RMSProp: AdaGrad with a moving average, so that old gradients are forgotten."""

from linreg_gui.optim.directions.scaling import divide_by_root
from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State

FORGETTING = 0.1


def rmsprop(objective: Objective, method: Method, state: State) -> SearchDirection:
    squares = FORGETTING * state.gradient**2
    if state.memory:
        squares += (1 - FORGETTING) * state.memory[0]
    return SearchDirection(-divide_by_root(state.gradient, squares), (squares,))

"""AdaGrad: each coordinate is divided by the root of its summed squared gradients."""

from linreg_gui.optim.directions.scaling import divide_by_root
from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def adagrad(objective: Objective, method: Method, state: State) -> SearchDirection:
    squares = state.gradient**2
    if state.memory:
        squares += state.memory[0]
    return SearchDirection(-divide_by_root(state.gradient, squares), (squares,))

"""AdaGrad: each coordinate is divided by the root of its summed squared gradients."""

from linreg_gui.optim.directions.scaling import divide_by_root
from linreg_gui.optim.method import Heading, Method
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def adagrad(objective: Objective, method: Method, state: State) -> Heading:
    squares = state.gradient**2
    if state.memory:
        squares += state.memory[0]
    return Heading(-divide_by_root(state.gradient, squares), (squares,))

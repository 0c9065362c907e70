"""No line search: the user's learning rate at every step."""

from linreg_gui.optim.method import Method
from linreg_gui.optim.searches.line import Line, StepLength
from linreg_gui.optim.state import State


def fixed(line: Line, method: Method, state: State) -> StepLength:
    return StepLength(method.alpha_at(state))

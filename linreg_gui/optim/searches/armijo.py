"""Backtracking (Nocedal and Wright, Numerical Optimization, algorithm 3.1)."""

from linreg_gui.optim.method import Method
from linreg_gui.optim.searches.line import Line, StepLength
from linreg_gui.optim.state import State


def armijo(line: Line, method: Method, state: State) -> StepLength:
    alpha = method.alpha
    while line.can_continue:
        if line.sufficient(line(alpha), method.c1):
            return StepLength(alpha)
        alpha /= 2
    return line.best()

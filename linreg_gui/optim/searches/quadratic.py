"""Move to the minimum of a fitted parabola (Nocedal and Wright, section 3.5)."""

from linreg_gui.optim.method import Method
from linreg_gui.optim.searches.line import Line, StepLength
from linreg_gui.optim.state import State

MIN_FACTOR = 1e-3
MAX_FACTOR = 1e3


def quadratic(line: Line, method: Method, state: State) -> StepLength:
    if not line.can_continue:
        return StepLength(0.0)
    trial = line(method.alpha)
    ceiling = MAX_FACTOR
    while line.can_continue:
        lowest = line.parabola_minimum(trial)
        trial = line(min(max(MIN_FACTOR * trial.alpha, lowest), ceiling * trial.alpha))
        if line.sufficient(trial, method.c1):
            return StepLength(trial.alpha)
        ceiling = 0.5
    return line.best()

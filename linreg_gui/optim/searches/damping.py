"""Marquardt's rule for the damping μ, which replaces α and falls after a successful step."""

import numpy as np

from linreg_gui.optim.method import Method
from linreg_gui.optim.searches.line import Line, StepLength
from linreg_gui.optim.state import State

MIN_DAMPING, MAX_DAMPING = 1e-30, 1e100


def damping(line: Line, method: Method, state: State) -> StepLength:
    mu = (
        max(float(state.search_memory[0][0]) / 5, MIN_DAMPING)
        if state.search_memory
        else method.alpha
    )
    rise = 2.0
    while line.can_continue and mu < MAX_DAMPING:
        if line(mu).value < state.excess:
            return StepLength(mu, (np.array([mu]),))
        mu, rise = mu * rise, 2 * rise
    return StepLength(MAX_DAMPING)  # no step at all

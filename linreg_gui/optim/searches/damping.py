"""Marquardt's rule for the damping μ, which takes the place of α: less after a success."""

import numpy as np

from linreg_gui.optim.method import Method
from linreg_gui.optim.searches.line import Found, Line
from linreg_gui.optim.state import State

LEAST, MOST = 1e-30, 1e100


def damping(line: Line, method: Method, state: State) -> Found:
    mu = max(float(state.search_memory[0][0]) / 5, LEAST) if state.search_memory else method.alpha
    rise = 2.0
    while line.open and mu < MOST:
        if line(mu).value < state.excess:
            return Found(mu, (np.array([mu]),))
        mu, rise = mu * rise, 2 * rise
    return Found(MOST)  # no step at all

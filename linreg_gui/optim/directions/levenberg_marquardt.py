"""Gauss–Newton steps, shortened and turned towards −∇J by a damping μ (Moré, 1978).

Its α is μ. The path from μ = 0 to ∞ runs from the full Gauss–Newton step back to θ.
"""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.damped_solve import column_lengths
from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def levenberg_marquardt(objective: Objective, method: Method, state: State) -> SearchDirection:
    lengths = column_lengths(objective.gauss_newton(state.theta)[0])
    if state.memory:  # a parameter whose effect fades keeps some of its old scale
        lengths = np.maximum(lengths, state.memory[0] / 2)

    def step(damping: float) -> Floats:
        return objective.damped_step(state.theta, lengths, damping)[0]

    return SearchDirection(
        step(0.0), (lengths,), evaluations=1, path=lambda mu: state.theta + step(mu)
    )

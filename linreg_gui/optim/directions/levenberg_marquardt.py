"""Gauss–Newton steps, shortened and turned towards −∇J by a damping μ (Moré, 1978).

Its α is μ. The path from μ = 0 to ∞ runs from the full Gauss–Newton step back to θ.
"""

import numpy as np

from linreg_gui.optim.directions.gauss_newton import column_lengths, damped_steps
from linreg_gui.optim.method import Heading, Method
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def levenberg_marquardt(objective: Objective, method: Method, state: State) -> Heading:
    matrix, residual = objective.gauss_newton(state.theta)
    lengths = column_lengths(matrix)
    if state.memory:  # a parameter whose effect fades keeps some of its old scale
        lengths = np.maximum(lengths, state.memory[0] / 2)
    steps = damped_steps(matrix, residual, lengths)
    return Heading(steps(0.0), (lengths,), evaluations=1, path=lambda mu: state.theta + steps(mu))

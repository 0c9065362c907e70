"""Proximal steps with momentum (Beck and Teboulle, 2009), restarted when it points uphill."""

import numpy as np

from linreg_gui.optim.directions.proximal import proximal_path
from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def fista(objective: Objective, method: Method, state: State) -> SearchDirection:
    # The memory is the last θ, the point that the last step was taken from, and the sequence t.
    theta = state.theta
    previous, ahead, (t,) = state.memory or (theta, theta, (1.0,))
    restarted = (ahead - theta).dot(theta - previous) > 0  # O'Donoghue and Candès's test
    if restarted:
        t = 1.0
    following = (1 + (1 + 4 * t**2) ** 0.5) / 2
    beta = (t - 1) / following
    ahead = theta + beta * (theta - previous)
    return SearchDirection(
        -state.gradient,
        memory=(theta, ahead, np.array([following])),
        note="Momentum restarted" if restarted else f"β = {beta:.4g}",
        evaluations=int(beta > 0),
        path=proximal_path(objective, ahead),
    )

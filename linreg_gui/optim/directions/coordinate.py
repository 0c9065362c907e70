"""Coordinate descent: each coefficient in turn is moved to the minimum along its own axis."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State

NEGLIGIBLE = 1e-12
"""A coefficient is skipped if its decrease in the loss is below this fraction of the largest."""


def coordinate(objective: Objective, method: Method, state: State) -> SearchDirection:
    theta, curvatures = state.theta, objective.coordinate_curvatures
    gains = state.gradient**2 / curvatures
    first = int(state.memory[0][0]) + 1 if state.memory else 0
    order = np.roll(np.arange(len(theta)), -first)
    index = int(order[np.argmax(gains[order] > NEGLIGIBLE * gains.max())])
    steps = np.zeros_like(theta)
    steps[index] = 1 / curvatures[index]
    gradient = objective.smooth_gradient(theta)

    def path(alpha: float) -> Floats:
        return objective.prox(theta - alpha * steps * gradient, alpha * steps)

    note = f"Moves coefficient {index + 1} of {len(theta)}"
    return SearchDirection(-steps * state.gradient, (np.array([float(index)]),), note, path=path)

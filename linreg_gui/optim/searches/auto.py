"""An adaptive learning rate: the Barzilai–Borwein step under a non-monotone Armijo test.

The loss may rise for a step, as long as it stays under the largest of the last ten. A strictly
decreasing test would reject the long steps that cross a narrow valley.
"""

import math

import numpy as np

from linreg_gui.optim.method import Method
from linreg_gui.optim.searches.line import Line, StepLength
from linreg_gui.optim.state import State

WINDOW = 10


def auto(line: Line, method: Method, state: State) -> StepLength:
    alpha, losses = method.alpha, np.array([state.excess])
    if state.search_memory:
        gradient, earlier = state.search_memory
        losses = np.concatenate((earlier[1 - WINDOW :], losses))
        # With s = αd and d = −∇J, this is sᵀs / sᵀ(change in gradient).
        curvature = float(state.direction.dot(state.gradient - gradient))
        ratio = -float(state.direction.dot(gradient)) / curvature if curvature > 0 else math.inf
        alpha = state.alpha * (ratio if math.isfinite(ratio) else 10)
    level = float(losses.max())
    while line.can_continue:
        trial = line(alpha)
        if trial.slope == line.origin.slope and trial.value <= level:
            alpha *= 1e3  # the step is so short that rounding hides the change in slope
        elif line.sufficient(trial, method.c1, level):
            return StepLength(alpha, (state.gradient, losses))
        else:
            alpha = min(max(alpha * 1e-6, line.parabola_minimum(trial)), alpha / 2)
    return line.best()

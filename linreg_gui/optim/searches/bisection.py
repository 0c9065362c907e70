"""An exact search: bracket the zero of h′, then halve the bracket."""

import math

from linreg_gui.optim.method import Method
from linreg_gui.optim.searches.line import Line, StepLength
from linreg_gui.optim.state import State

FLATNESS = 1e-8
"""h′ counts as zero at this share of h′(0)."""


def bisection(line: Line, method: Method, state: State) -> StepLength:
    low, high, alpha = 0.0, math.inf, method.alpha
    while line.can_continue and low < alpha < high:
        trial = line(alpha)
        # Past a hump, h may be flat or falling and yet above h(0). A minimum lies before it.
        past_hump = not line.convex and trial.value > line.origin.value
        if abs(trial.slope) <= -FLATNESS * line.origin.slope and not past_hump:
            return StepLength(alpha)
        if trial.slope < 0 and not past_hump:
            low = alpha
        else:
            high = alpha
        alpha = 2 * low if high == math.inf else (low + high) / 2
    # h is still falling at low, so low is a decrease even if rounding hides it.
    return StepLength(low)

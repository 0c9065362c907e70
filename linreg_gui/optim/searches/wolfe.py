"""The strong Wolfe conditions (Nocedal and Wright, algorithms 3.5 and 3.6)."""

import math

from linreg_gui.optim.method import Method
from linreg_gui.optim.searches.line import Line, StepLength
from linreg_gui.optim.state import State, Trial


def wolfe(line: Line, method: Method, state: State) -> StepLength:
    low, high, alpha = line.origin, None, method.alpha
    while line.can_continue:
        trial = line(alpha)
        decreased = line.sufficient(trial, method.c1)
        if decreased and abs(trial.slope) <= -method.c2 * line.origin.slope:
            return StepLength(alpha)
        if decreased and trial.slope < 0:
            low = trial
        else:
            high = trial
        alpha = _next(line, low, high)
        if alpha == low.alpha:
            break
    return line.best()


def _next(line: Line, low: Trial, high: Trial | None) -> float:
    """The next trial: a secant step towards h′ = 0, kept away from the bracket's ends."""
    if high is None:
        return low.alpha * min(max(1.1, _secant(line.origin, low)), 100)
    if high.slope <= 0:  # past a hump, where the slopes say nothing of the minimum before it
        return (low.alpha + high.alpha) / 2
    return low.alpha + min(max(0.01, _secant(low, high)), 0.9) * (high.alpha - low.alpha)


def _secant(first: Trial, second: Trial) -> float:
    """The secant estimate of where h′ = 0, with `first` at 0 and `second` at 1; inf if h′ falls."""
    rise = second.slope - first.slope
    return -first.slope / rise if rise > 0 else math.inf

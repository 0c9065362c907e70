"""The safeguarded secant method, for a fixed point in one dimension."""

import math


def secant_step(tried: list[tuple[float, float]]) -> float:
    """The next x in the search for change(x) = 0, from the (x, change) pairs so far.

    `change` estimates the distance to the root. The result stays inside any known bracket.
    """
    at, change = tried[-1]
    rate = 1.0
    if len(tried) > 1 and (fall := (tried[-2][1] - change) / (at - tried[-2][0])) > 0:
        rate = max(fall, 0.1)
    low = max((place for place, move in tried if move > 0), default=-math.inf)
    high = min((place for place, move in tried if move < 0), default=math.inf)
    guess = at + max(change / rate, -1)  # x is the log of a scale, which must not collapse
    return float(guess if low < guess < high else (low + high) / 2)

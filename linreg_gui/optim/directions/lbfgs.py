"""Limited-memory BFGS by the two-loop recursion (Nocedal and Wright, algorithm 7.4)."""

from collections.abc import Callable, Sequence

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def two_loop(
    gradient: Floats,
    pairs: Sequence[tuple[Floats, Floats, Floats]],
    initial: Callable[[Floats], Floats] = np.asarray,
) -> Floats:
    """The quasi-Newton direction −B⁻¹g, for a gradient (size,) or a stack of them (n, size).

    `pairs` are (s, y, 1/sᵀy), oldest first. `initial` multiplies by the initial inverse Hessian.
    """
    direction, shares = -gradient, []
    for s, y, rho in reversed(pairs):
        shares.append(rho * np.vecdot(s, direction)[..., None])
        direction = direction - shares[-1] * y
    direction = initial(direction)
    for s, y, rho in pairs:
        direction = direction + (shares.pop() - rho * np.vecdot(y, direction)[..., None]) * s
    return direction


def lbfgs(objective: Objective, method: Method, state: State) -> SearchDirection:
    # The memory is the last gradient, then s, y, s, y, … with the newest pair last.
    stored = state.memory[1:]
    skipped = ""
    if state.memory:
        s, y = state.alpha * state.direction, state.gradient - state.memory[0]
        if s.dot(y) > 1e-12 * (s.dot(s) * y.dot(y)) ** 0.5:
            stored += (s, y)
        else:
            skipped = "; the last had no positive curvature and was skipped"
    stored = stored[-2 * method.memory :]
    pairs = [(s, y, 1 / s.dot(y)) for s, y in zip(stored[::2], stored[1::2], strict=True)]

    def initial(vector: Floats) -> Floats:
        if not pairs:
            return vector * objective.safe_alpha  # so that α = 1 is sensible in any units
        _, y, rho = pairs[-1]
        return vector / (rho * y.dot(y))

    direction = two_loop(state.gradient, pairs, initial)
    return SearchDirection(
        direction, (state.gradient, *stored), f"Pairs in memory: {len(pairs)}{skipped}"
    )

"""Limited-memory BFGS by the two-loop recursion (Nocedal and Wright, algorithm 7.4)."""

from linreg_gui.optim.method import Heading, Method
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def lbfgs(objective: Objective, method: Method, state: State) -> Heading:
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

    direction = -state.gradient
    shares = []
    for s, y, rho in reversed(pairs):
        shares.append(rho * s.dot(direction))
        direction -= shares[-1] * y
    if pairs:
        _, y, rho = pairs[-1]
        direction /= rho * y.dot(y)
    else:
        direction *= objective.safe_alpha  # so that α = 1 is sensible in any units
    for s, y, rho in pairs:
        direction += (shares.pop() - rho * y.dot(direction)) * s
    return Heading(direction, (state.gradient, *stored), f"Pairs in memory: {len(pairs)}{skipped}")

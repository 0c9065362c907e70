"""Newton's direction while it can be trusted (Nocedal and Wright, section 3.4)."""

import numpy as np

from linreg_gui.optim.directions.newton import angle_to_descent, solve_positive
from linreg_gui.optim.method import Heading, Method
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State

WIDEST_ANGLE = 90 - 1e-7
"""The margin is thin because an honest Newton step in raw units is almost at right angles."""

WILDEST_PROMISE = 1e3
"""A Hessian that promises to gain this many times the whole loss has all but vanished."""


def modified_newton(objective: Objective, method: Method, state: State) -> Heading:
    gradient = state.gradient
    descent = -objective.safe_alpha * gradient
    direction = objective.newton_step(state.theta, gradient)
    choice = "Newton's direction"
    plausible = -direction.dot(gradient) <= WILDEST_PROMISE * (state.excess + objective.floor)
    if not (plausible and angle_to_descent(direction, gradient) <= WIDEST_ANGLE):
        choice = "Shifted Hessian"
        shift = 1e-3 * np.diag(objective.hessian(np.zeros_like(gradient)))
        direction = solve_positive(objective.hessian(state.theta) + np.diag(shift), gradient)
    if not angle_to_descent(direction, gradient) <= WIDEST_ANGLE:
        choice, direction = "Fell back to −∇J", descent
    angle = angle_to_descent(direction, gradient)
    return Heading(direction, note=f"{choice}, {angle:.4g}° from −∇J", evaluations=1)

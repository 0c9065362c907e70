"""Newton's method with Hessian modification (Nocedal and Wright, section 3.4)."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.directions.newton import (
    angle_to_descent,
    describe_angle,
    lowest_eigenvalue,
    solve_positive,
)
from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State

MAX_ANGLE = 90 - 1e-7
"""In degrees from −∇J. A valid Newton direction in raw units can be almost at right angles."""

MAX_PREDICTED_DECREASE = 1e3
"""A Hessian that predicts a decrease of this many times the loss is nearly singular."""


def modified_newton(objective: Objective, method: Method, state: State) -> SearchDirection:
    gradient = state.gradient
    direction = objective.newton_step(state.theta, gradient)
    plausible = -direction.dot(gradient) <= MAX_PREDICTED_DECREASE * (
        state.excess + objective.floor
    )
    trusted = plausible and angle_to_descent(direction, gradient) <= MAX_ANGLE
    choice = "Newton's direction"
    if not objective.convex and (lowest := lowest_eigenvalue(objective.hessian(state.theta))) < 0:
        choice = (
            "Shifted Hessian, since it has a negative eigenvalue and Newton's step would head "
            "for a saddle point or a maximum"
        )
        # The lowest eigenvalue changes its sign, so the step goes down where Newton's goes up.
        direction = _shifted_newton_direction(objective, state, 1e-8 - 2 * lowest)
    elif not trusted:
        choice = "Shifted Hessian, since it is nearly singular"
        direction = _shifted_newton_direction(objective, state, 1e-3)
    if not angle_to_descent(direction, gradient) <= MAX_ANGLE:
        choice, direction = "Fell back to −∇J", -objective.safe_alpha * gradient
    note = f"{choice}, {describe_angle(direction, gradient)}"
    return SearchDirection(direction, note=note, evaluations=1)


def _shifted_newton_direction(objective: Objective, state: State, share: float) -> Floats:
    """−(H + share · D)⁻¹∇J. A convex loss may have flattened out, so its D is from θ = 0."""
    hessian = objective.hessian(state.theta)
    scale = objective.hessian(np.zeros_like(state.theta)) if objective.convex else hessian
    return solve_positive(hessian + np.diag(share * np.abs(scale.diagonal())), state.gradient)

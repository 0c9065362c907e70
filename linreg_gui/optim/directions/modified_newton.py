"""Newton's direction while it can be trusted (Nocedal and Wright, section 3.4)."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.directions.newton import angle_to_descent, lowest_eigenvalue, solve_positive
from linreg_gui.optim.method import Heading, Method
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State

WIDEST_ANGLE = 90 - 1e-7
"""The margin is thin because an honest Newton step in raw units is almost at right angles."""

WILDEST_PROMISE = 1e3
"""A Hessian that promises to gain this many times the whole loss has all but vanished."""


def modified_newton(objective: Objective, method: Method, state: State) -> Heading:
    gradient = state.gradient
    direction = objective.newton_step(state.theta, gradient)
    plausible = -direction.dot(gradient) <= WILDEST_PROMISE * (state.excess + objective.floor)
    trusted = plausible and angle_to_descent(direction, gradient) <= WIDEST_ANGLE
    choice = "Newton's direction"
    if not objective.convex and (lowest := lowest_eigenvalue(objective.hessian(state.theta))) < 0:
        choice = (
            "Shifted Hessian, since it has a negative eigenvalue and Newton's step would head "
            "for a saddle or a summit"
        )
        # The lowest eigenvalue changes its sign, so the step goes down where Newton's goes up.
        direction = _shifted(objective, state, 1e-8 - 2 * lowest)
    elif not trusted:
        choice = "Shifted Hessian, since it is all but singular"
        direction = _shifted(objective, state, 1e-3)
    if not angle_to_descent(direction, gradient) <= WIDEST_ANGLE:
        choice, direction = "Fell back to −∇J", -objective.safe_alpha * gradient
    angle = angle_to_descent(direction, gradient)
    return Heading(direction, note=f"{choice}, {angle:.4g}° from −∇J", evaluations=1)


def _shifted(objective: Objective, state: State, share: float) -> Floats:
    """−(H + share · D)⁻¹∇J. A convex loss may have flattened out, so its D is from θ = 0."""
    hessian = objective.hessian(state.theta)
    scale = objective.hessian(np.zeros_like(state.theta)) if objective.convex else hessian
    return solve_positive(hessian + np.diag(share * np.abs(scale.diagonal())), state.gradient)

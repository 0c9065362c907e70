"""Newton's direction with JᵀJ for the Hessian, which is never indefinite."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.directions.newton import angle_to_descent
from linreg_gui.optim.method import Heading, Method, Path
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def damped_steps(matrix: Floats, residual: Floats, lengths: Floats) -> Path:
    """μ → the d that minimises ‖Rd + r‖² + μ‖lengths · d‖², or NaNs if R is not finite.

    Along a direction that R cannot see, d is 0.
    """
    if not (np.isfinite(matrix).all() and np.isfinite(residual).all()):
        return lambda damping: np.full(len(lengths), np.nan)
    left, values, right = np.linalg.svd(matrix / lengths, full_matrices=False)
    seen = values > 1e-13 * values[0]
    values, along, right = values[seen], residual @ left[:, seen], right[seen]
    return lambda damping: -(along * values / (values**2 + damping)) @ right / lengths


def column_lengths(matrices: Floats) -> Floats:
    """Of a matrix, or of each in a stack: without overflow, and never 0."""
    return np.hypot.reduce(matrices, axis=-2, initial=1e-300)


def gauss_newton(objective: Objective, method: Method, state: State) -> Heading:
    matrix, residual = objective.gauss_newton(state.theta)
    direction = damped_steps(matrix, residual, column_lengths(matrix))(0.0)
    angle = angle_to_descent(direction, state.gradient)
    return Heading(direction, note=f"Gauss–Newton direction, {angle:.4g}° from −∇J", evaluations=1)

"""Newton's direction −H⁻¹∇J, with no safeguard."""

import math

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def newton(objective: Objective, method: Method, state: State) -> SearchDirection:
    direction = objective.newton_step(state.theta, state.gradient)
    if not np.isfinite(direction).all():
        return SearchDirection(direction, note="The Hessian is singular", evaluations=1)
    note = f"Newton's direction, {describe_angle(direction, state.gradient)}"
    return SearchDirection(direction, note=note, evaluations=1)


def angle_to_descent(direction: Floats, gradient: Floats) -> float:
    """The angle in degrees between a direction and −∇J."""
    lengths = math.hypot(*direction), math.hypot(*gradient)
    if 0 in lengths:
        return 0.0
    cosine = -(direction / lengths[0]).dot(gradient / lengths[1])
    return math.degrees(math.acos(np.clip(cosine, -1, 1)))


def describe_angle(direction: Floats, gradient: Floats) -> str:
    """The angle between a direction and −∇J in words, to a hundredth of a degree."""
    return f"{round(angle_to_descent(direction, gradient), 2):g}° from −∇J"


@np.errstate(all="ignore")
def lowest_eigenvalue(hessian: Floats) -> float:
    """The smallest eigenvalue of the Hessian scaled to a diagonal of ±1, which keeps its sign."""
    lengths = np.sqrt(np.abs(hessian.diagonal())) + 1e-150
    scaled = hessian / lengths / lengths[:, None]
    return float(np.linalg.eigvalsh(scaled)[0]) if np.isfinite(scaled).all() else np.nan


def solve_positive(hessian: Floats, gradient: Floats) -> Floats:
    """−H⁻¹g, or NaNs when H is not positive definite."""
    try:
        np.linalg.cholesky(hessian)
        return np.asarray(-np.linalg.solve(hessian, gradient), float)
    except np.linalg.LinAlgError:
        return np.full_like(gradient, np.nan)

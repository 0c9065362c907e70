"""The Gauss–Newton direction: Newton's, with the positive semi-definite JᵀJ as the Hessian."""

from linreg_gui.optim.damped_solve import column_lengths
from linreg_gui.optim.directions.newton import describe_angle
from linreg_gui.optim.method import Method, SearchDirection
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State


def gauss_newton(objective: Objective, method: Method, state: State) -> SearchDirection:
    lengths = column_lengths(objective.gauss_newton(state.theta)[0])
    direction = objective.damped_step(state.theta, lengths, 0.0)[0]
    note = f"Gauss–Newton direction, {describe_angle(direction, state.gradient)}"
    return SearchDirection(direction, note=note, evaluations=1)

"""Local minimisation: Levenberg–Marquardt on many starts at once, then refinement of one."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.models.curve.bounds import Bounds
from linreg_gui.models.curve.residuals import BLOCK, Residuals
from linreg_gui.optim.batched_marquardt import gram_matrices, marquardt
from linreg_gui.optim.damped_solve import RANK_TOLERANCE, column_lengths, damped_solve


class Minimum(NamedTuple):
    """A local minimum: its parameters, sum of squares and linearisation."""

    parameters: Floats
    squares: float
    triangle: Floats  # as `Residuals.linearised` gives it there
    step: Floats  # what the next step would change; next to nothing at a true minimum
    settled: bool  # that step is too small to matter


@np.errstate(all="ignore")
def descend(
    residuals: Residuals, starts: Floats, steps: int, *, project: bool = True, gain: float = 1e-10
) -> tuple[Floats, Floats]:
    """Run Levenberg–Marquardt from (sets, parameters). Returns the ends and sums of squares.

    `project` solves for the linear parameters at every trial (variable projection). That
    straightens the long curved valleys in which an amplitude trades off against a rate. A set stops
    once its predicted decrease is below the fraction `gain` of its loss.
    """
    equation, free = residuals.equation, np.ones(starts.shape, dtype=bool)
    solved = equation.linear if project else []

    def evaluate(sets: Floats, _: Ints) -> tuple[Floats, Floats]:
        sets = residuals.with_linear_solved(sets)[0] if solved else sets
        return sets, gram_matrices(residuals.linearised(sets), sets)

    sets, grams = marquardt(
        evaluate,
        starts,
        free,
        bounds=Bounds.of(equation.parameters, {}),
        damped=~np.isin(np.arange(len(equation)), solved),
        floors=np.full(len(starts), residuals.rounding),
        steps=steps,
        gain=gain,
    )
    return sets, grams[:, -1, -1]


@np.errstate(all="ignore")
def polish(residuals: Residuals, start: Floats, steps: int = 40) -> Minimum:
    """Refine a minimum to full precision, with full steps for as long as they shrink.

    The loss stops falling when half of the digits are right, but the steps go on to all of them.
    They are Gauss–Newton steps, or Newton steps if those converge slowly.
    """
    parameters, previous, newton = start, np.inf, False
    found = Minimum(start, np.inf, np.zeros((len(start) + 1,) * 2), np.zeros_like(start), False)
    for _ in range(steps):
        triangle = residuals.linearised(parameters[None])[0]
        squares = float(triangle[:, -1] @ triangle[:, -1])
        allowed = found.squares + residuals.margin(found.squares, 1e-10)
        if not (np.isfinite(triangle).all() and squares <= allowed):
            break
        matrix, target = triangle[:-1, :-1], triangle[:-1, -1]
        lengths = column_lengths(matrix)
        step, fall = damped_solve(matrix, target, lengths)
        promised = float(fall)
        if promised >= previous and found.settled:
            break
        newton = newton or promised > previous / 100
        if newton:
            second = residuals.residual_hessian(parameters, 1 / lengths)
            step = _newton_step(matrix / lengths, target, second) / lengths
        settled = bool(promised <= 1e-14 * squares + 100 * residuals.rounding)
        found = Minimum(parameters, squares, triangle, step, settled)
        if len(residuals) > BLOCK and promised < min(1e-4 * previous, 1e-14 * squares):
            # A further pass would move nothing that is reported by a part in a billion.
            return found._replace(parameters=parameters + step)
        if not promised:
            break
        parameters, previous = parameters + step, promised
    return found


def _newton_step(matrix: Floats, target: Floats, residual_hessian: Floats) -> Floats:
    """Newton's step without forming MᵀM; the Gauss–Newton step if the Hessian is indefinite."""
    left, values, right = np.linalg.svd(matrix)
    kept = values > RANK_TOLERANCE * values[0]
    inverse, along = right[kept].T / values[kept], target @ left[:, kept]
    hessian = np.eye(len(along)) + inverse.T @ residual_hessian @ inverse
    if np.isfinite(hessian).all() and (np.linalg.eigvalsh(hessian) > 1e-3).all():
        along = np.linalg.solve(hessian, along)
    return inverse @ along

"""Local minimisation: Levenberg–Marquardt on many starts at once, then refinement of one."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.models.curve.residuals import BLOCK, Residuals, triangular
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

    `project` solves for the linear parameters at every trial, and steps only in the others
    (variable projection, with Kaufman's Jacobian). That straightens the long curved valleys in
    which an amplitude trades off against a rate. A set stops once its predicted decrease is below
    the fraction `gain` of its loss.
    """
    equation = residuals.equation
    linear = equation.linear if project else []
    moved = [index for index in range(len(equation)) if index not in linear]

    def scored(sets: Floats) -> tuple[Floats, Floats]:
        return residuals.with_linear_solved(sets) if project else (sets, residuals.squares(sets))

    sets, squares = scored(starts.copy())
    factors = np.zeros((len(sets), len(moved), len(moved) + 1))
    lengths, damping = np.zeros((len(sets), len(moved))), np.full(len(sets), 1e-3)
    active = changed = np.flatnonzero(np.isfinite(squares) & bool(moved))
    for _ in range(steps):
        if len(changed):
            triangles = residuals.linearised(sets[changed])
            if linear != list(range(len(linear))):
                triangles = triangular(triangles[:, :, [*linear, *moved, -1]])
            triangles[~np.isfinite(triangles).all(axis=(1, 2))] = 0
            # What the linear parameters can undo, apart from rounding, is no way to move.
            whole, projected = (
                triangles[:, :, len(linear) :],
                triangles[:, len(linear) :, len(linear) :],
            )
            real = column_lengths(projected) > RANK_TOLERANCE * column_lengths(whole)
            factors[changed] = projected[:, :-1] * real[:, None]
            # A parameter whose effect fades keeps some of its old scale, or it would leap away.
            now = column_lengths(factors[changed, :, :-1])
            lengths[changed] = np.maximum(lengths[changed] / 2, now)
        if not len(active):
            break
        step, promised = damped_solve(
            factors[active, :, :-1], factors[active, :, -1], lengths[active], damping[active]
        )
        going = (promised > gain * squares[active] + residuals.rounding) & (damping[active] < 1e12)
        if not len(active := active[going]):
            break
        trials = sets[active]
        trials[:, moved] += step[going]
        trials, reached = scored(trials)
        fall = squares[active] - reached
        misses = factors[active, :, -1] - np.matvec(factors[active, :, :-1], step[going])
        expected = (factors[active, :, -1] ** 2 - misses**2).sum(axis=1)
        better = fall > 0
        damping[active] *= np.where(fall > expected / 2, 0.1, np.where(better, 1.5, 6))
        np.maximum(damping, 1e-22, out=damping)
        changed = active[better]
        sets[changed], squares[changed] = trials[better], reached[better]
    return sets, squares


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

"""Identifiability: which parameters the data determine, and their covariance."""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.models.curve.descent import Minimum
from linreg_gui.models.curve.draws import draw_starts
from linreg_gui.models.curve.residuals import Residuals
from linreg_gui.optim.damped_solve import RANK_TOLERANCE, column_lengths

INVOLVED = 1e-4
"""A parameter is part of a unit null vector if its component is at least this large."""


class Identified(NamedTuple):
    """The Jacobian's rank and inverse root, and the indices of unidentifiable parameters."""

    rank: int  # how many combinations of the parameters are determined
    root: Floats  # parameters × rank: G with GGᵀ a generalised inverse of JᵀWJ
    confounded: Ints  # other values of these give the same curve
    unbounded: Ints  # the loss has no lowest point in these


@np.errstate(all="ignore")
def identify(residuals: Residuals, minimum: Minimum) -> Identified:
    """Check which parameters the data determine at a minimum."""
    parameters, matrix = minimum.parameters, minimum.triangle[:-1, :-1]
    lengths = column_lengths(matrix)
    rank, root, tied = _rank(matrix)
    doubtful = tied | _without_effect(residuals, minimum, lengths)
    if not minimum.settled:
        doubtful |= np.abs(minimum.step) > INVOLVED * np.abs(parameters)
    none = np.zeros(0, dtype=np.intp)
    if not doubtful.any():
        return Identified(rank, root, none, none)
    rows = residuals.sample(300)
    draws, squares = rows.with_linear_solved(draw_starts(rows, 200, np.random.default_rng(0)))
    draws = draws[np.isfinite(squares)]
    always = tied & _always_tied(rows, draws)
    if minimum.squares <= 1e4 * residuals.rounding and len(draws):
        # Nothing is lower than an exact fit, so it has run off only if it lies far out.
        far = np.abs(parameters) > 1e6 * np.median(np.abs(draws), axis=0)
        always = always if far[residuals.equation.nonlinear].any() else doubtful
    return Identified(rank, root, np.flatnonzero(always), np.flatnonzero(doubtful & ~always))


def _rank(matrix: Floats) -> tuple[int, Floats, Flags]:
    """The Jacobian's rank, the root of its generalised inverse, and its dependent columns."""
    lengths = column_lengths(matrix)
    _, values, right = np.linalg.svd(matrix / lengths)
    kept = values > RANK_TOLERANCE * values[0]
    root = right[kept].T / values[kept] / lengths[:, None]
    root[lengths < 1e-290] = 0
    return int(kept.sum()), root, np.linalg.norm(right[~kept], axis=0) > INVOLVED


def _without_effect(residuals: Residuals, minimum: Minimum, lengths: Floats) -> Flags:
    """Find the parameters that are so large that a further increase changes nothing.

    Each is multiplied by ten, and the linear ones are refitted. Only a parameter with a far larger
    standard error can qualify, so most fits need no such trial.
    """
    parameters, found = minimum.parameters, np.zeros(len(lengths), dtype=bool)
    inverse = np.linalg.pinv(minimum.triangle[:-1, :-1] / lengths, 1e-16)
    effects = np.abs(parameters) * lengths / np.linalg.norm(inverse, axis=1)
    noise = minimum.squares / len(residuals) + 1e14 * residuals.rounding
    rows, equation = residuals.sample(2000), residuals.equation
    for index in equation.nonlinear:
        if effects[index] ** 2 < 1e-4 * noise and not _is_near_zero(rows, parameters, index):
            further = parameters.copy()
            further[index] *= 10
            here, there = rows.with_linear_solved(np.array([parameters, further]))[1]
            found[index] = there <= here + rows.margin(here, 1e-7)
    return found


def _is_near_zero(rows: Residuals, parameters: Floats, index: int) -> bool:
    """Whether setting a parameter to 0 leaves the fit and its derivative almost unchanged."""
    zeroed = parameters.copy()
    zeroed[index] = 0
    here, there = column_lengths(rows.linearised(np.array([parameters, zeroed])))[:, index]
    return bool(abs(there - here) < 0.01 * here)


def _always_tied(rows: Residuals, draws: Floats) -> Flags:
    """Find the structurally unidentifiable parameters, such as a and b in a·b·x."""
    triangles = rows.linearised(draws) if len(draws) else np.zeros((0, 0, 0))
    usable = np.isfinite(triangles).all(axis=(1, 2))
    found = [_rank(triangle[:-1, :-1]) for triangle in triangles[usable]]
    highest = max((rank for rank, _, _ in found), default=0)
    tied = np.zeros(len(rows.equation), dtype=bool)
    for rank, _, involved in found:
        if rank == highest:
            tied |= involved
    return tied

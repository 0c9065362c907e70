"""Levenberg–Marquardt within bounds, on many small least-squares problems at once.

A problem is given by the Gram matrix of [Jacobian, residuals], so the matrix's last column holds
the descent direction and the sum of squares. The derivatives in it are per `parameter_units`.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Flags, Floats, Ints

RIDGE = 1e-13
"""Added to the unit diagonal of the normal equations, so that they are never singular."""


class Box(Protocol):
    """A lower and an upper bound on each parameter."""

    def clip(self, points: Floats, /) -> Floats: ...

    def active(self, points: Floats, downhill: Floats, /) -> Flags:
        """Whether each parameter is on a bound that the descent direction pushes against."""


def parameter_units(points: Floats) -> Floats:
    """A power of two for each parameter, which is 1 unless it is beyond about 10^±38.

    In a·exp(k·year), a may be 1e-200 and its derivative 1e200, whose square would overflow.
    """
    exponents = np.frexp(points)[1]
    return np.ldexp(1.0, exponents - np.fmod(exponents, 128))


@np.errstate(all="ignore")
def gram_matrices(columns: Floats, points: Floats) -> Floats:
    """The Gram matrix of each [Jacobian, residuals] in a stack, per the units of its point.

    A matrix that is not finite is replaced by one with an infinite loss and no derivatives.
    """
    if ((units := parameter_units(points)) != 1).any():
        columns = columns * np.pad(units, ((0, 0), (0, 1)), constant_values=1)[:, None]
    grams = columns.mT @ columns
    undefined = ~np.isfinite(grams.sum(axis=(1, 2)))
    grams[undefined] = 0
    grams[undefined, -1, -1] = np.inf
    return grams


@np.errstate(all="ignore")
def marquardt(
    evaluate: Callable[[Floats, Ints], tuple[Floats, Floats]],
    points: Floats,
    free: Flags,
    *,
    bounds: Box,
    damped: Flags,
    floors: Floats,
    steps: int,
    gain: float,
) -> tuple[Floats, Floats]:
    """Projected Levenberg–Marquardt in the first columns of `points`. The others are not fitted.

    `evaluate` takes trial points and their problems' numbers, and returns the points with their
    Gram matrices. A problem stops once its predicted decrease is below the fraction `gain` of its
    loss plus its entry in `floors`.
    """
    size, points = free.shape[1], points.copy()
    points[:, :size] = bounds.clip(points[:, :size])
    points, grams = evaluate(points, np.arange(len(points)))
    damping, lengths = np.full(len(points), 1e-3), np.zeros(free.shape)
    going = np.flatnonzero(np.isfinite(grams[:, -1, -1]))
    for _ in range(steps):
        progress.report()
        gram, here = grams[going], points[going, :size]
        downhill, squares = gram[:, :-1, -1], gram[:, -1, -1]
        movable = free[going] & ~bounds.active(here, downhill)
        promised = np.vecdot(gauss_newton_step(gram, movable), downhill)
        more = (promised > gain * squares + floors[going]) & (damping[going] < 1e9)
        if not len(going := going[more]):
            break
        gram, here, downhill, squares = gram[more], here[more], downhill[more], squares[more]
        # Let each column's length shrink only slowly, or a vanishing one would give a huge step.
        units, trials = parameter_units(here), points[going]
        lengths[going] = np.maximum(
            lengths[going] / 2, gram.diagonal(0, 1, 2)[:, :-1] ** 0.5 / units
        )
        added = np.where(damped, (lengths[going] * units) ** 2 * damping[going, None], 0)
        trials[:, :size] = bounds.clip(here + units * gauss_newton_step(gram, movable[more], added))
        step = (trials[:, :size] - here) / units
        expected = np.vecdot(step, 2 * downhill - np.matvec(gram[:, :-1, :-1], step))
        trials, reached = evaluate(trials, going)
        fall = squares - reached[:, -1, -1]
        # Accept a decrease that rounding hides; otherwise half of the digits would be lost.
        hidden = (expected > 0) & (np.maximum(expected, -fall) < 1e-13 * squares)
        better = (fall > 0) | hidden
        factor = np.where(better, np.where(fall > expected / 2, 0.1, 2), 8)
        damping[going] = np.maximum(damping[going] * factor, RIDGE / 10)
        points[going[better]], grams[going[better]] = trials[better], reached[better]
    return points, grams


@np.errstate(all="ignore")
def solve(grams: Floats, movable: Flags, right: Floats, damping: Floats | float = 0.0) -> Floats:
    """Solve the normal equations in the `movable` parameters. The others get 0."""
    diagonal = grams.diagonal(0, -2, -1)[..., :-1] + damping
    scales = np.where(movable & (diagonal > 1e-290), diagonal**-0.5, 0)[..., None]
    matrices = grams[..., :-1, :-1] * scales * scales.mT
    np.einsum("...ii->...i", matrices)[...] = 1 + RIDGE
    return np.linalg.solve(matrices, right * scales) * scales


def gauss_newton_step(grams: Floats, movable: Flags, damping: Floats | float = 0.0) -> Floats:
    return solve(grams, movable, grams[..., :-1, -1:], damping)[..., 0]


def eliminated(grams: Floats, movable: Flags) -> Floats:
    """The Schur complement: eliminate the `movable` parameters, but keep the loss as it is."""
    reduced = grams - grams[..., :-1] @ solve(grams, movable, grams[..., :-1, :])
    reduced[..., -1, -1] = grams[..., -1, -1]
    return reduced

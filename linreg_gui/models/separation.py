"""Detects separation, where the maximum-likelihood estimate does not exist."""

from dataclasses import replace
from enum import Enum, auto

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.models.summed_loss import SummedLoss

ROWS_A_ROUND = 300
ROUNDING = 1e-9
"""A row is on a boundary if it is no further from it than this share of the furthest row."""


class Existence(Enum):
    """Whether the maximum-likelihood estimate is finite, or else the kind of separation."""

    FINITE = auto()
    COMPLETE_SEPARATION = auto()  # every row's loss can be brought as low as one likes
    QUASI_SEPARATION = auto()


def existence(total: SummedLoss, b: Floats, step: Floats, *, step_is_accurate: bool) -> Existence:
    """Decide whether the minimum is finite. The loss has levelled off at b; `step` is Newton's."""
    conditions = total.family.recession(total.y, total.outputs)
    moves = total.products(step)
    if conditions is None or (step_is_accurate and np.abs(moves).max() < 0.5):
        return Existence.FINITE
    margins = _margins(conditions, total.products(b))
    if (margins[conditions.any(axis=1)] > 0).all():
        return Existence.COMPLETE_SEPARATION
    if _levels_recede(total, conditions, step):
        return Existence.QUASI_SEPARATION
    closest = np.argsort(_margins(conditions, moves).min(axis=0))[:ROWS_A_ROUND]
    return Existence.QUASI_SEPARATION if _recedes(total, conditions, closest) else Existence.FINITE


def _margins(conditions: Floats, products: Floats) -> Floats:
    """Each row's margins, as (conditions, rows). They are positive on the side of lower loss."""
    return np.einsum("cor,or->cr", conditions, np.atleast_2d(products))


def _levels_recede(total: SummedLoss, conditions: Floats, step: Floats) -> bool:
    """Whether Newton's step, rounded to small whole numbers, is a direction of recession.

    The step moves a separated level's h by about 1. So this finds the usual kind of separation
    without a linear programme, which takes minutes on hundreds of levels.
    """
    direction = np.round(total.coefficients(step)).ravel()
    direction[np.abs(direction) > 2] = 0
    margins = _margins(conditions, replace(total, to_terms=None).products(direction))
    return bool(margins.min() >= 0 and margins.max() > 0)


def _recedes(total: SummedLoss, conditions: Floats, rows: Ints) -> bool:
    """Whether a direction of recession exists, by linear programming (Konis, 2007).

    It maximises the summed margins of all rows, with constraints for a few. Rows that the solution
    violates are added, until there is none or the maximum is 0.
    """
    from scipy.optimize import linprog

    pulls, gains = conditions.sum(axis=0), np.zeros(1)
    for start in range(0, len(total), 20_000):
        some = slice(start, start + 20_000)
        gains = gains + total.terms(some).gradient(pulls[:, some]).ravel()
    sizes = np.sqrt(total.evaluate(np.zeros(total.size), hessian=True).hessian.diagonal())
    to_b = np.diag(sizes.max() / sizes)  # columns of one size, as the tolerances are absolute
    scaled = total.in_coordinates(to_b)
    assert scaled.to_terms is not None
    gains = gains @ scaled.to_terms
    while True:
        progress.report()
        limits = np.einsum("cor,tr->crot", conditions[:, :, rows], total.terms(rows).dense())
        limits = limits.reshape(-1, scaled.to_terms.shape[0]) @ scaled.to_terms
        unit = np.abs(limits).max()
        answer = linprog(
            -gains / unit,
            A_ub=-limits / unit,
            b_ub=np.zeros(len(limits)),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": 1e-10, "maxiter": 10 * sum(limits.shape)},
        )
        if not answer.success:
            return True  # too degenerate to prove otherwise, and Newton's steps are running off
        if -answer.fun < 1e-7:
            return False
        margins = _margins(conditions, scaled.products(answer.x))
        worst = margins.min(axis=0)
        harmed = np.setdiff1d(np.flatnonzero(worst < -ROUNDING * margins.max()), rows)
        if not len(harmed):
            return True
        rows = np.concatenate((rows, harmed[np.argsort(worst[harmed])[:ROWS_A_ROUND]]))

"""Minimises a summed loss by L-BFGS, for so many coefficients that a Hessian is costly."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.models.minimise import Newton
from linreg_gui.models.summed_loss import Evaluation, SummedLoss
from linreg_gui.optim.directions.lbfgs import two_loop

MEMORY = 100
RIDGE_TOLERANCE = 1e-10
"""The largest error of the penalised coefficients, relative to their norm."""


def _iterates(
    evaluate: Callable[[Floats], Evaluation],
    newton: Newton,
    b: Floats,
    preconditioner: Callable[[Floats], Floats],
) -> Iterator[tuple[Floats, Evaluation, float]]:
    """Yield each b, its evaluation and the predicted decrease, until the loss stops falling.

    `preconditioner` multiplies by a matrix that is roughly proportional to the inverse Hessian.
    """
    here = evaluate(b)
    pairs: list[tuple[Floats, Floats, Floats]] = []
    scale = min(1.0, np.sqrt(newton.unit / here.gradient.dot(preconditioner(here.gradient))))

    def initial(vector: Floats) -> Floats:
        return scale * preconditioner(vector)

    while True:
        step = two_loop(here.gradient, pairs, initial)
        yield b, here, -here.gradient.dot(step) / newton.unit
        for _ in range(8):
            if newton.improves(b, step, here, trial := evaluate(b + step)):
                break
            step /= 4
        else:
            return
        change = trial.gradient - here.gradient
        if not (curvature := step.dot(change)) > 0:
            return
        pairs = [*pairs[1 - MEMORY :], (step, change, 1 / curvature)]
        b, here, scale = b + step, trial, curvature / change.dot(preconditioner(change))


def _is_negligible(gain: float, at: Evaluation, newton: Newton) -> bool:
    return gain < 1e-18 * min(abs(at.loss) / newton.unit, 1.0)


@np.errstate(all="ignore")
def quasi_newton(
    evaluate: Callable[[Floats], Evaluation], newton: Newton, b: Floats, root: Floats
) -> tuple[Floats, bool]:
    """Take up to 40 steps from b. Returns (b, converged).

    `root` is a G with GGᵀ roughly proportional to the inverse Hessian.
    Without convergence, as under separation, b is an early point from which Newton can start.
    """
    early, iterates = b, _iterates(evaluate, newton, b, lambda vector: root @ (vector @ root))
    for point, at, gain in islice(iterates, 40):
        if _is_negligible(gain, at, newton):
            return point, True
        early = point if gain > 1e-5 else early
    return early, False


@np.errstate(all="ignore")
def ridge_minimum(
    total: SummedLoss, newton: Newton, b: Floats, curvatures: Floats, steps: int
) -> tuple[Floats, bool]:
    """Minimise a convex loss under a diagonal ridge penalty. Returns (b, converged).

    `curvatures` approximates the Hessian's diagonal, without the penalty. The penalty makes the
    loss strongly convex, so the size of the gradient bounds the distance from the minimum.
    """
    scales = total.penalty.diagonal()
    penalised, diagonal, point = scales > 0, curvatures + scales**2, b
    iterates = _iterates(total.evaluate, newton, b, lambda vector: vector / diagonal)
    for point, at, gain in islice(iterates, steps):
        error = np.linalg.norm(at.gradient[penalised] / scales[penalised])
        is_close = error <= RIDGE_TOLERANCE * np.linalg.norm(point * scales)
        if is_close and _is_negligible(1e4 * gain, at, newton):  # the gain covers the intercepts
            return point, True
    return point, False

"""Minimises a summed loss by Newton's method with step halving."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.sampling import sample_rows
from linreg_gui.linalg.factor import norms
from linreg_gui.linalg.triangular import SMALL, cholesky, cholesky_solve, upper_inverse
from linreg_gui.linalg.wide_hessian import WideHessian
from linreg_gui.models.families.gaussian import Gaussian
from linreg_gui.models.penalties.penalty import SparsePenalty
from linreg_gui.models.separation import Existence, existence
from linreg_gui.models.summed_loss import Evaluation, SummedLoss
from linreg_gui.optim.directions.newton import solve_positive

SUBSAMPLE = 30_000
CLOSE = 3e-12
"""From a point this near the minimum, in predicted decrease, one Newton step is enough."""
LAST_CHANGE = 3e-5
"""If a Newton step changes no row's h by more, the error left is of the order of its square."""
HESSIAN_ERROR = 3e-7
"""The largest relative error that the last step may leave in the Hessian."""
MIN_PIVOT = 1e-8
"""A smaller pivot, relative to its term's sum of squares and the curvature, may be rounding."""


class Minimum(NamedTuple):
    """The coefficients b at which minimisation ended, and whether a finite minimum exists."""

    b: Floats
    at: Evaluation  # there, without any sparse penalty
    existence: Existence = Existence.FINITE


class Newton(NamedTuple):
    """Newton's step and its acceptance test, with any sparse penalty."""

    unit: float  # the size of summed loss against which a gain is small
    reach: Floats  # a step d moves no row's h by more than ‖reach @ d‖
    sparse: SparsePenalty | None = None
    shift: Floats | float = 0.0  # added to the Hessian, for a loss that is straight in places

    def value(self, b: Floats, at: Evaluation) -> float:
        """The loss at b, including any sparse penalty."""
        return at.loss + (float(self.sparse.value(b)) if self.sparse else 0.0)

    def step(self, b: Floats, gradient: Floats, hessian: Floats) -> tuple[Floats, float]:
        """The Newton step, and its predicted decrease in the loss divided by `unit`."""
        if np.ndim(self.shift):
            hessian = hessian + self.shift
        if self.sparse:
            step = self.sparse.minimise(hessian, hessian @ b - gradient, b) - b
            gain = -self.sparse.subgradient(b, gradient).dot(step)
            return step, max(float(gain), float(step @ hessian @ step)) / self.unit
        if isinstance(hessian, WideHessian):
            step = -hessian.solve(gradient)
            return step, float(-gradient.dot(step)) / self.unit
        upper = cholesky(hessian) if len(hessian) > SMALL else None
        step = (
            solve_positive(hessian, gradient) if upper is None else -cholesky_solve(upper, gradient)
        )
        if not gradient.dot(step) <= 0:
            diagonal = np.where(hessian.diagonal() > 0, hessian.diagonal(), norms(self.reach) ** 2)
            shift = np.diag(1e-12 * diagonal)
            step = np.nan_to_num(solve_positive(hessian + shift, gradient))
        return step, float(-gradient.dot(step)) / self.unit

    def improves(self, b: Floats, step: Floats, here: Evaluation, there: Evaluation) -> bool:
        """Whether the step lowers the loss. If rounding hides the change, the gradients decide."""
        before, after = self.value(b, here), self.value(b + step, there)
        if not abs(after - before) <= 1e-12 * abs(before):
            return after < before
        change = (here.gradient + there.gradient).dot(step) / 2
        if self.sparse:
            change += self.sparse.value(b + step) - self.sparse.value(b) - 1e-15 * before
        return bool(change <= 0)

    def moves_little(self, step: Floats, limit: float) -> bool:
        """Whether the step is sure to change every row's h by less than `limit`."""
        return bool(np.linalg.norm(self.reach @ step) < limit)

    def is_nonsingular(self, hessian: Floats) -> bool:
        """Whether every pivot of the Hessian's Cholesky factorisation is more than rounding."""
        if (upper := cholesky(hessian)) is None:
            return False
        squares = norms(self.reach) ** 2
        largest_curvature = (hessian.diagonal() / squares).max()
        return bool((upper.diagonal() ** 2 > MIN_PIVOT * largest_curvature * squares).all())


@np.errstate(all="ignore")
def minimise(
    total: SummedLoss, newton: Newton, b: Floats, *, finite: bool, sample: SummedLoss | None = None
) -> Minimum:
    """Minimise from b. Unless the minimum is known to be `finite`, also test for separation.

    If a Newton step moves no row's h by as much as ½, it yields positive multipliers under which
    the rows' signed terms sum to zero, and that rules out a separating direction (Stiemke's
    lemma). If the loss flattens out with no such step, `existence` decides. A step proves nothing
    if the Hessian is singular, as it is once a separated level's curvature is lost in rounding.
    """
    here = total.evaluate(b, hessian=True, extents=sample is not None)
    gain = np.inf

    def decide() -> Existence:
        return existence(total, b, step, step_is_accurate=newton.is_nonsingular(here.hessian))

    for _ in range(300):
        previous, (step, gain) = gain, newton.step(b, here.gradient, here.hessian)
        finite = finite or (newton.moves_little(step, 0.5) and newton.is_nonsingular(here.hessian))
        if not finite and gain < 1e-7:
            if (found := decide()) is not Existence.FINITE:
                return Minimum(b, here, found)
            finite = True
        size = min(abs(here.loss) / newton.unit, 1.0)
        negligible = gain < 1e-16 * size or (finite and previous / 4 < gain < 1e-14 * size)
        negligible |= finite and _lost_in_rounding(step, b)
        hessian = here.hessian if negligible else None
        if hessian is None and sample and finite and gain < 1e-11 * size:
            hessian = _hessian_after(total, sample, b, step, here)
        if hessian is not None:
            gradient = here.gradient + here.hessian @ step
            loss = here.loss + float((here.gradient + gradient).dot(step)) / 2
            b, here = b + step, Evaluation(loss, gradient, hessian)
            break
        for _ in range(80):
            trial = total.evaluate(b + step, hessian=True)
            if (improved := newton.improves(b, step, here, trial)) or _lost_in_rounding(step, b):
                break
            step /= 2
        if not improved:
            break
        b, here = b + step, trial
    return Minimum(b, here, Existence.FINITE if finite else decide())


def _hessian_after(
    total: SummedLoss, sample: SummedLoss, b: Floats, step: Floats, here: Evaluation
) -> Floats | None:
    """The Hessian after a last, short step, with its change estimated from a sample of rows.

    Returns `None` if the step is too long for that. The predicted decrease cannot decide this: it
    is a mean over the rows, so it hides a long step for a rare level, which the sample may miss.
    """
    before = sample.evaluate(b, hessian=True).hessian
    sampling_error = np.abs(before.diagonal() / here.hessian.diagonal() - 1).max()
    if not total.changes_less(step, min(HESSIAN_ERROR / sampling_error, LAST_CHANGE), here.extents):
        return None
    return here.hessian + (sample.evaluate(b + step, hessian=True).hessian - before)


def _lost_in_rounding(step: Floats, b: Floats) -> bool:
    return bool(np.abs(step).max() <= 1e-15 * np.abs(b).max())


def subsample(total: SummedLoss) -> SummedLoss | None:
    """An estimate of the loss from a sample of rows; `None` if the data is small."""
    size = max(SUBSAMPLE, 50 * total.size)
    return total.part(sample_rows(len(total), size)) if len(total) >= 5 * size else None


@np.errstate(all="ignore")
def rough_minimum(sample: SummedLoss, newton: Newton, start: Floats) -> Minimum | None:
    """The minimum of a sample's loss, to within its sampling error; `None` if it is not found."""
    b, here = start, sample.evaluate(start, hessian=True)
    # If the sample has no row of a rare category, its coefficient would take an arbitrary value.
    if not (newton.sparse or sample.penalty.shape[0] or newton.is_nonsingular(here.hessian)):
        return None
    for _ in range(12):
        step, gain = newton.step(b, here.gradient, here.hessian)
        if gain < 1e-3:
            return Minimum(b + step, here)
        for _ in range(30):
            trial = sample.evaluate(b + step, hessian=True)
            if newton.improves(b, step, here, trial):
                break
            step /= 2
        b, here = b + step, trial
    return None


def _calibration(sample: SummedLoss, root: Floats) -> Floats:
    """T such that TᵀHT corrects a sample's Hessian H for the sampling error of its terms.

    It turns the sample's Gram matrix into that of all rows, rootᵀroot.
    """
    if sample.outputs == 1:
        squares = replace(sample, family=Gaussian(), penalty=sample.penalty[:0])
        own = cholesky(squares.evaluate(np.zeros(sample.size), hessian=True).hessian)
        whole = cholesky(root.T @ root)
        if not (own is None or whole is None or (own.diagonal() < 0.1 * whole.diagonal()).any()):
            return upper_inverse(own) @ whole
    return np.eye(sample.size)


@np.errstate(all="ignore")
def chord_steps(
    gradient: Callable[[Floats], Floats],
    sample: SummedLoss,
    newton: Newton,
    rough: Minimum,
    root: Floats,
) -> Floats | None:
    """Newton steps from a sample's minimum, with all rows' `gradient` and the sample's Hessian.

    `root` is the triangular factor of all rows' terms. Returns `None` if the first step is unsafe.
    """
    change, limit = _calibration(sample, root), 2 * (sample.multiple * len(sample)) ** 0.5
    best, b, gain, hessian = None, rough.b, np.inf, rough.at.hessian
    for count in range(6):
        if count == 1:  # later steps are too short to change the Hessian
            hessian = sample.evaluate(b, hessian=True).hessian
        previous, (step, gain) = gain, newton.step(b, gradient(b), change.T @ hessian @ change)
        # A sample that misses a rare category knows nothing of it, and would leap.
        if not (gain < previous / 2 and newton.moves_little(step, limit)):
            return best
        best, b = b, b + step
        if count and max(gain / previous, 1e-4) * gain < CLOSE:
            break
    return b

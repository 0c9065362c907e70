"""The logistic loss over the rows, and Newton's method for its minimum."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.passes import cross_products, over_blocks, per_row
from linreg_gui.core.sampling import sample_rows
from linreg_gui.optim.directions.newton import solve_positive

LARGEST_EXPONENT = 700.0
SUBSAMPLE = 30_000
CLOSE = 1e-6
"""After a step that gains less than this share of the loss, one Newton step is enough."""


def row_losses(margins: Floats) -> tuple[Floats, Floats, Floats]:
    """log(1 + eᶻ), its slope, and 1 + eᶻ, without overflow. z is −h for y = 1 and h for y = 0."""
    capped = np.minimum(margins, LARGEST_EXPONENT)
    odds = np.exp(capped)
    losses = np.log1p(odds)
    losses += np.subtract(margins, capped, out=capped)
    more = odds + 1
    return losses, np.divide(odds, more, out=odds), more


class Evaluation(NamedTuple):
    loss: float
    gradient: Floats
    hessian: Floats  # of the penalty alone, unless it was asked for


@dataclass(frozen=True, eq=False)
class LogLoss:
    """The summed loss as a function of the terms' coefficients."""

    terms: Callable[[slice | Ints], Floats]  # terms × those rows
    signs: Floats  # 1 − 2y
    weights: Floats | None
    penalty: Floats  # P in ½‖Pb‖²
    multiple: float = 1.0  # how many rows each of these stands for

    def __len__(self) -> int:
        return len(self.signs)

    def holding(self, matrix: Floats) -> LogLoss:
        """With all its terms at hand, which pays over many passes."""
        return replace(self, terms=lambda rows: matrix[:, rows])

    def part(self, rows: slice | Ints) -> LogLoss:
        """An estimate of the whole loss from some rows."""
        signs, terms = self.signs[rows], np.ascontiguousarray(self.terms(rows))
        weights = None if self.weights is None else self.weights[rows]
        multiple = self.multiple * len(self) / len(signs)
        return LogLoss(lambda some: terms[:, some], signs, weights, self.penalty, multiple)

    def weighted(self, values: Floats, rows: slice = slice(None)) -> Floats:
        return values if self.weights is None else values * self.weights[rows]

    def evaluate(self, b: Floats, *, hessian: bool = False) -> Evaluation:
        """One pass over cache-sized blocks."""

        def part(rows: slice) -> tuple[float, Floats, Floats | float]:
            terms, signs = self.terms(rows), self.signs[rows]
            losses, slopes, more = row_losses(b @ terms * signs)
            slopes = self.weighted(slopes, rows)
            bend = cross_products(terms * np.sqrt(slopes / more)) if hessian else 0.0
            return float(self.weighted(losses, rows).sum()), terms @ (slopes * signs), bend

        loss, gradient, curvature = 0.0, np.zeros(len(b)), np.zeros((len(b), len(b)))
        for value, slope, bend in over_blocks(part, len(self), len(b)):
            loss, gradient, curvature = loss + value, gradient + slope, curvature + bend
        pull = self.penalty @ b
        return Evaluation(
            self.multiple * loss + float(pull.dot(pull)) / 2,
            self.multiple * gradient + pull @ self.penalty,
            self.multiple * curvature + self.penalty.T @ self.penalty,
        )

    def margins(self, b: Floats) -> Floats:
        return per_row(lambda rows: b @ self.terms(rows) * self.signs[rows], len(self), len(b))


class Minimum(NamedTuple):
    b: Floats
    loss: float
    hessian: Floats
    separated: bool


@np.errstate(all="ignore")
def minimise(loss: LogLoss, weight: float, reach: Floats | None = None) -> Minimum:
    """Damped Newton, which also settles whether a finite minimum exists.

    Once the loss is nearly flat, look at how the Newton step moves each row's margin. If no margin
    moves by 1 or more, the step yields positive multipliers under which the rows' signed terms sum
    to zero, which rules out a separating direction (Stiemke's lemma). If no margin gets worse,
    the step is itself such a direction. A step d moves no margin by more than ‖reach·d‖.
    """
    b = np.zeros(loss.penalty.shape[1])
    if reach is not None:
        b = _head_start(loss, weight, reach)
    here = loss.evaluate(b, hessian=True)
    finite = bool(loss.penalty.any())
    gain = np.inf
    for _ in range(300):
        direction = _direction(here)
        previous, gain = gain, float(-here.gradient.dot(direction)) / weight
        finite = finite or (reach is not None and bool(np.linalg.norm(reach @ direction) < 0.5))
        if not finite and gain < 1e-7:
            moves = loss.margins(direction)
            worst, best = moves.max(), -moves.min()
            finite = max(worst, best) < 0.5
            if not finite and worst <= 1e-9 * best:
                break
        size = here.loss / weight
        if gain < 1e-16 * size or (finite and previous / 4 < gain < 1e-14 * size):
            b = b + direction  # too small a move to matter to the loss or the Hessian
            break
        for _ in range(60):
            trial = loss.evaluate(b + direction, hessian=True)
            if trial.loss <= here.loss * (1 + 1e-13):
                break
            direction /= 2
        else:
            break
        b, here = b + direction, trial
    return Minimum(b, here.loss, here.hessian, separated=not finite)


def _direction(here: Evaluation) -> Floats:
    direction = solve_positive(here.hessian, here.gradient)
    if np.isfinite(direction).all():
        return direction
    shift = np.diag(1e-12 * here.hessian.diagonal() + 1e-300)
    return np.nan_to_num(solve_positive(here.hessian + shift, here.gradient))


def _head_start(loss: LogLoss, weight: float, reach: Floats) -> Floats:
    """On large data: a subsample's fit, then cheap steps that reuse the subsample's Hessian."""
    b = np.zeros(loss.penalty.shape[1])
    size = max(SUBSAMPLE, 50 * len(b))
    if len(loss) < 5 * size:
        return b
    rough = minimise(loss.part(sample_rows(len(loss), size)), weight)
    if rough.separated:
        return b
    best, trial = weight * np.log(2), rough.b
    for _ in range(4):
        here = loss.evaluate(trial)
        if not here.loss < best:
            break
        step = solve_positive(rough.hessian, here.gradient)
        # A subsample that misses a rare category knows nothing of it, and would leap.
        if not np.linalg.norm(reach @ step) < len(loss) ** 0.5:
            break
        b, best, trial = trial, here.loss, trial + step
        if -here.gradient.dot(step) < CLOSE * here.loss:
            return trial
    return b

"""Penalised fits at a series of λ, by proximal Newton steps from warm starts."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.design.matrix import MAX_NARROW
from linreg_gui.inference.gram_fits import penalties_of
from linreg_gui.inference.refitting import Candidates
from linreg_gui.linalg.wide_hessian import (
    Hessian,
    WideHessian,
    hessian_root,
    solve_part,
    with_ridge,
)
from linreg_gui.models.families.family import Derivatives, Family
from linreg_gui.models.families.huber import Huber, robust_scale
from linreg_gui.models.penalties.penalty import SparsePenalty, sparse_among, total_ridge
from linreg_gui.models.summed_loss import dense_block, softmax_hessian
from linreg_gui.optim.secant import secant_step

LAST_STEP = 1e-3
"""A Newton step that moves no row's h by more than this leaves an error of about its square."""

MAX_STEPS = 100

MIN_PAIRED_CELLS = 5000
"""From this size, the softmax Hessian is quickest to compute for each pair of classes."""

LAST_SCALE_CHANGE = 1e-5
"""Huber's fit ends when neither its scale nor any h would change by this share of the scale."""


class TrainingRows(NamedTuple):
    """The training rows of one fit."""

    family: Family
    terms: Floats  # (terms, rows)
    y: Floats
    weights: Floats
    offset: Floats | float
    last_step: float = LAST_STEP
    least_curvature: float = 0.0  # for a loss that is straight in places

    def derivatives(self, h: Floats) -> Derivatives:
        """The family's loss and its derivatives, for an h of (outputs, rows)."""
        at = self.family.derivatives(h[0] if len(h) == 1 else h, self.y, self.weights)
        return at._replace(curvature=at.curvature + self.least_curvature)

    def hessian(self, places: Ints, curvatures: Floats) -> Hessian:
        """The Hessian in some coefficients. `places` counts through each output's in turn."""
        outputs, terms = np.divmod(places, len(self.terms))
        whole = curvatures.ndim == 1 and len(places) == len(self.terms)
        is_wide = len(places) > max(curvatures.size, MAX_NARROW)
        every_score = curvatures.ndim == 2 and len(places) == len(curvatures) * len(self.terms)
        if every_score and self.terms.size > MIN_PAIRED_CELLS and not is_wide:
            hessian = np.zeros((len(places),) * 2)
            softmax_hessian(dense_block(self.terms), curvatures, self.weights).add_to(hessian)
            return hessian
        x = self.terms if whole else self.terms[terms]
        if is_wide:
            root = hessian_root(x, outputs, curvatures, self.weights)
            return WideHessian(root, np.zeros(len(places)))
        if curvatures.ndim == 1:
            root = hessian_root(x, outputs, curvatures, self.weights)
            return root.T @ root
        x = x * np.sqrt(self.weights)
        shares = x * curvatures[outputs]
        # 1 − p loses every digit where p is nearly 1, so this sums the other classes.
        others = (1 - np.eye(len(curvatures))) @ curvatures
        same = outputs == outputs[:, None]
        return np.where(same, (shares * others[outputs]) @ x.T, -shares @ shares.T)


def newton_path(
    rows: TrainingRows, scales: Floats, candidates: Candidates, start: Floats
) -> Floats | None:
    """Fit each candidate, as (candidates, outputs, terms); `None` if a fit does not converge.

    Each fit starts on the line through the two before it, against log λ. For Huber ridge it is
    against λ: on wide data, the residuals and their scale shrink in proportion to λ.
    """
    thetas, is_huber = [start, start], isinstance(rows.family, Huber)
    falls = np.diff([sum(options.penalties.values()) for options in candidates])
    for index, options in enumerate(candidates):
        progress.report(index / len(candidates))
        penalties = penalties_of(options, np.tile(scales, len(start)))
        sparse, last = sparse_among(penalties), thetas[-1]
        ahead = last
        if index > 1:
            is_linear = is_huber and not sparse and falls[index - 2]
            reach = falls[index - 1] / falls[index - 2] if is_linear else 1
            ahead = last + reach * (last - thetas[-2])
        if sparse:
            ahead = np.where((ahead * last > 0) | (scales == 0), ahead, 0)
        minimise = _with_huber_scale if is_huber else _proximal_newton
        theta = minimise(rows, total_ridge(penalties), sparse, (ahead, last))
        if theta is None:
            return None
        thetas.append(theta)
    return np.array(thetas[2:])


def _with_huber_scale(
    rows: TrainingRows, ridge: Floats, sparse: SparsePenalty | None, starts: tuple[Floats, ...]
) -> Floats | None:
    """`_proximal_newton` for Huber's loss, at the scale that the fit's own residuals give."""

    def log_scale_at(theta: Floats) -> float:
        return float(np.log(robust_scale(rows.y - theta[0] @ rows.terms, rows.weights)))

    log_scale, tried = log_scale_at(starts[0]), list[tuple[float, float]]()
    least = np.log(1e-8 * np.std(rows.y) * np.sqrt(rows.weights.max()))
    while log_scale > least and len(tried) < MAX_STEPS:
        scale = float(np.exp(log_scale))
        last_step = LAST_SCALE_CHANGE * scale / np.sqrt(rows.weights.max())
        at_scale = rows._replace(family=Huber(scale), last_step=last_step, least_curvature=1e-6)
        if (theta := _proximal_newton(at_scale, ridge, sparse, starts)) is None:
            return None
        tried.append((log_scale, log_scale_at(theta) - log_scale))
        if abs(tried[-1][1]) < LAST_SCALE_CHANGE:
            return theta
        log_scale, starts = secant_step(tried), (theta,)
    return None


def _proximal_newton(
    rows: TrainingRows, ridge: Floats, sparse: SparsePenalty | None, starts: tuple[Floats, ...]
) -> Floats | None:
    """Minimise from the best of `starts`, which are (outputs, terms). `None` if that fails.

    Each step moves a working set: the active coefficients, and those whose gradient is near λ.
    """
    shape = starts[0].shape

    def evaluated(theta: Floats) -> tuple[float, Floats, Derivatives]:
        at = rows.derivatives(theta.reshape(shape) @ rows.terms + rows.offset)
        value = (
            rows.weights @ at.value + ridge @ theta**2 / 2 + (sparse.value(theta) if sparse else 0)
        )
        return float(value) if value < np.inf else np.inf, theta, at

    value, theta, at = min((evaluated(each.ravel()) for each in starts), key=lambda e: e[0])
    solved = None  # the working set, after a step in it that was small enough to be the last
    for _ in range(MAX_STEPS):
        gradient = ((at.slope * rows.weights) @ rows.terms.T).ravel() + ridge * theta
        places = sparse.working_set(theta, gradient) if sparse else np.arange(len(theta))
        if solved is not None and sparse and not sparse.subgradient(theta, gradient)[~solved].any():
            return theta.reshape(shape)
        if not len(places):
            return theta.reshape(shape)
        hessian = with_ridge(rows.hessian(places, at.curvature), ridge[places])
        step, own = np.zeros_like(theta), theta[places]
        if sparse:
            part = replace(sparse, scales=sparse.scales[places])
            step[places] = part.minimise(hessian, hessian @ own - gradient[places], own) - own
        else:
            step = -solve_part(hessian, places, gradient)
        move = step.reshape(shape) @ rows.terms
        largest = np.abs(move if len(move) == 1 else move - move[0]).max()
        solved = None
        if largest < rows.last_step:
            if len(places) == len(theta):
                return (theta + step).reshape(shape)
            solved = np.bincount(places, minlength=len(theta)) > 0
        for _ in range(60):
            trial = evaluated(theta + step)
            if trial[0] <= value + 1e-14 * abs(value) or largest < rows.last_step:
                break
            step /= 2
        else:
            return None
        value, theta, at = trial
    return None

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
from linreg_gui.models.penalties.penalty import SparsePenalty, sparse_among, total_ridge

LAST_STEP = 1e-3
"""A Newton step that moves no row's h by more than this leaves an error of about its square."""

MAX_STEPS = 100


class TrainingRows(NamedTuple):
    """The training rows of one fit."""

    family: Family
    terms: Floats  # (terms, rows)
    y: Floats
    weights: Floats
    offset: Floats | float

    def derivatives(self, h: Floats) -> Derivatives:
        """The family's loss and its derivatives, for an h of (outputs, rows)."""
        return self.family.derivatives(h[0] if len(h) == 1 else h, self.y)

    def hessian(self, places: Ints, curvatures: Floats) -> Hessian:
        """The Hessian in some coefficients. `places` counts through each output's in turn."""
        outputs, terms = np.divmod(places, len(self.terms))
        whole = curvatures.ndim == 1 and len(places) == len(self.terms)
        x = self.terms if whole else self.terms[terms]
        if len(places) > max(curvatures.size, MAX_NARROW):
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

    Each fit starts on the line through the two before it.
    """
    thetas = [start, start]
    for index, options in enumerate(candidates):
        progress.report(index / len(candidates))
        penalties = penalties_of(options, np.tile(scales, len(start)))
        sparse, last = sparse_among(penalties), thetas[-1]
        ahead = 2 * last - thetas[-2] if index > 1 else last
        if sparse:
            ahead = np.where((ahead * last > 0) | (scales == 0), ahead, 0)
        theta = _proximal_newton(rows, total_ridge(penalties), sparse, (ahead, last))
        if theta is None:
            return None
        thetas.append(theta)
    return np.array(thetas[2:])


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
        return float(np.nan_to_num(value, nan=np.inf)), theta, at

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
        if largest < LAST_STEP:
            if len(places) == len(theta):
                return (theta + step).reshape(shape)
            solved = np.bincount(places, minlength=len(theta)) > 0
        for _ in range(60):
            trial = evaluated(theta + step)
            if trial[0] <= value + 1e-14 * abs(value) or largest < LAST_STEP:
                break
            step /= 2
        else:
            return None
        value, theta, at = trial
    return None

"""Penalised fits along a path of λ, from the design matrix alone and with warm starts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.data.limits import MAX_WIDE_CELLS
from linreg_gui.design.matrix import MAX_NARROW
from linreg_gui.inference.gram_fits import penalties_of, quadratic_path
from linreg_gui.inference.refitting import Candidates, FoldErrors, options_for_share, scored_folds
from linreg_gui.linalg.ridge_spectrum import RidgeSpectrum
from linreg_gui.linalg.wide_hessian import (
    Hessian,
    WideHessian,
    hessian_root,
    solve_part,
    with_ridge,
)
from linreg_gui.models.families.family import Derivatives, Dispersion, Family
from linreg_gui.models.penalties.penalty import SparsePenalty, sparse_among, total_ridge
from linreg_gui.models.problem import Problem
from linreg_gui.models.terms_problem import TermsProblem

LAST_STEP = 1e-3
"""A Newton step that moves no row's h by more than this leaves an error of about its square."""

MAX_STEPS = 100


class _Rows(NamedTuple):
    """The training rows of one fit."""

    family: Family
    terms: Floats  # (terms, rows)
    y: Floats
    weights: Floats
    offset: Floats | float

    def derivatives(self, h: Floats) -> Derivatives:
        """Those of the family, for an h of (outputs, rows)."""
        return self.family.derivatives(h[0] if len(h) == 1 else h, self.y)

    def hessian(self, places: Ints, curvatures: Floats) -> Hessian:
        """The Hessian in some coefficients. `places` counts through each output's in turn."""
        outputs, terms = np.divmod(places, len(self.terms))
        x = (
            self.terms
            if curvatures.ndim == 1 and len(terms) == len(self.terms)
            else self.terms[terms]
        )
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


class MatrixFits:
    """Fits with the terms of a penalised problem. Each standardises on its own training rows."""

    def __init__(self, problem: TermsProblem) -> None:
        self._problem, self._terms = problem, problem.standardised_terms

    @classmethod
    def of(cls, problem: Problem) -> MatrixFits | None:
        """`None` without a penalty, if a fit estimates a scale, or if the matrix is too large."""
        if not isinstance(problem, TermsProblem) or not problem.options.penalties:
            return None
        rows, terms = len(problem.design), len(problem.basis)
        mostly_codes = terms > 10 * problem.design.width and rows * terms > 1_000_000
        large = not problem.factor.wide and (mostly_codes or rows * problem.size > MAX_WIDE_CELLS)
        return None if large or problem.family.dispersion is Dispersion.ROBUST else cls(problem)

    @np.errstate(all="ignore")
    def coefficients(self, weights: Floats, candidates: Candidates) -> Floats | None:
        """(candidates, outputs, kept terms), in standard coordinates, under these rows' weights.

        `None` if a fit does not converge.
        """
        problem, design, first = self._problem, self._problem.design, self._problem.basis.intercept
        present = np.flatnonzero(weights > 1e-12 * design.all_weights)
        terms, weights = self._terms.take(present, axis=1), weights[present]
        means = terms @ weights / weights.sum()
        terms -= means[:, None]
        deviations = np.sqrt(np.einsum("ij,ij,j->i", terms, terms, weights) / weights.sum())
        varies = deviations > 1e-10 * np.maximum(np.abs(means), 1e-3)
        scales = problem.penalties_in(problem.standard)[0].scales[: len(terms)]
        if problem.options.ridge_scale == "standardized":
            scales = np.where(varies, deviations, 0)
        if first:
            terms[0], means[0], varies[0] = 1, 0, True
        else:
            terms += means[:, None]
            varies |= np.abs(means) > 1e-13
        if not varies.any():
            return None
        offset = 0.0 if design.offset is None else design.offset[present]
        kept = terms if varies.all() else terms[varies]
        rows = _Rows(problem.family, kept, design.y[present], weights, offset)
        if problem.objective.quadratic:
            rows = rows._replace(y=rows.y - design.y_centre)
            found = _least_squares_path(rows, scales[varies], candidates)[:, None]
            found[..., 0] += design.y_centre
        elif (path := self._glm_path(rows, present, scales[varies], candidates)) is not None:
            found = path
        else:
            return None
        thetas = np.zeros((len(candidates), problem.outputs, len(terms)))
        thetas[..., varies] = found
        if first:
            thetas[..., 0] -= thetas @ means
        return thetas

    def _glm_path(
        self, rows: _Rows, present: Ints, scales: Floats, candidates: Candidates
    ) -> Floats | None:
        design, start = self._problem.design, np.zeros((self._problem.outputs, len(rows.terms)))
        roles = {name: values[present] for name, values in design.roles.items()}
        constant = rows.family.constant_fit(
            replace(design, y=rows.y, weights=rows.weights, roles=roles)
        )
        if not np.isfinite(constant).all():
            return None
        start[:, 0] = constant * design.basis.intercept
        if sparse_among(penalties_of(candidates[0], scales)) or len(scales) <= len(rows.y):
            return _newton_path(rows, scales, candidates, start)
        # Ridge coefficients lie in the span of the rows, which has fewer dimensions.
        spectrum, free = RidgeSpectrum(rows.terms.T, scales), np.flatnonzero(scales == 0)
        span = spectrum.combined(np.eye(len(spectrum.squares)))
        span = np.vstack((free[:, None] == np.arange(len(scales)), span))
        unit = (np.arange(len(span)) >= len(free)).astype(float)
        path = _newton_path(
            rows._replace(terms=span @ rows.terms), unit, candidates, start @ span.T
        )
        return None if path is None else path @ span

    def row_errors(self, thetas: Floats, rows: Ints) -> Floats:
        """(candidates, rows): the family's errors on these rows, from `coefficients`."""
        design, family = self._problem.design, self._problem.family
        h = (thetas.reshape(-1, len(self._terms)) @ self._terms[:, rows]).reshape(
            *thetas.shape[:2], -1
        )
        h += 0 if design.offset is None else design.offset[rows]
        return np.array(
            [
                family.row_errors(each.squeeze(0) if len(each) == 1 else each, design.y[rows])
                for each in h
            ]
        )

    @np.errstate(all="ignore")
    def fold_errors(
        self, candidates: Candidates, folds: Iterable[Floats], count: int
    ) -> FoldErrors | None:
        """The errors that `refit_errors` gives for the same folds, or `None` if a fit fails."""
        weights = self._problem.design.all_weights
        errors = FoldErrors.empty(len(candidates), count, len(weights))
        for fold, left_out in scored_folds(self._problem, folds, errors.unscored):
            share, test = 1 - left_out.sum() / weights.sum(), np.flatnonzero(left_out)
            for_training = [options_for_share(options, share) for options in candidates]
            with progress.stage(fold, count):
                thetas = self.coefficients(weights - left_out, for_training)
            if thetas is None:
                return None
            errors.totals[:, fold] = self.row_errors(thetas, test) @ left_out[test]
            errors.weights[fold] = left_out.sum()
        return errors


def _least_squares_path(rows: _Rows, scales: Floats, candidates: Candidates) -> Floats:
    roots = np.sqrt(rows.weights)
    root, y = (rows.terms * roots).T, rows.y * roots
    if [*candidates[0].penalties] == ["ridge"]:
        strengths = np.array([options.penalties["ridge"] for options in candidates])
        return RidgeSpectrum(root, scales).coefficients(y, strengths)
    return quadratic_path(WideHessian(root, np.zeros(len(scales))), y @ root, scales, candidates)


def _newton_path(
    rows: _Rows, scales: Floats, candidates: Candidates, start: Floats
) -> Floats | None:
    """(candidates, outputs, terms). Each fit starts on the line through the two before it."""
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
    rows: _Rows, ridge: Floats, sparse: SparsePenalty | None, starts: tuple[Floats, ...]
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

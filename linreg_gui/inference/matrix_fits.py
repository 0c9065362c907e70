"""Penalised fits along a path of λ, from the design matrix alone and with warm starts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.data.limits import MAX_WIDE_CELLS
from linreg_gui.inference.gram_fits import penalties_of, quadratic_path
from linreg_gui.inference.newton_path import TrainingRows, newton_path
from linreg_gui.inference.refitting import Candidates, FoldErrors, options_for_share, scored_folds
from linreg_gui.linalg.ridge_spectrum import RidgeSpectrum
from linreg_gui.linalg.wide_hessian import WideHessian
from linreg_gui.models.penalties.penalty import sparse_among
from linreg_gui.models.terms_problem import TermsProblem


class MatrixFits:
    """Fits with the terms of a penalised problem. Each standardises on its own training rows."""

    def __init__(self, problem: TermsProblem) -> None:
        self._problem, self._terms = problem, problem.standardised_terms

    @classmethod
    def of(cls, problem: TermsProblem) -> MatrixFits | None:
        """`None` without a penalty, or if the matrix is too large."""
        if not problem.options.penalties:
            return None
        rows, terms = len(problem.design), len(problem.basis)
        mostly_codes = terms > 10 * problem.design.width and rows * terms > 1_000_000
        large = not problem.factor.wide and (mostly_codes or rows * problem.size > MAX_WIDE_CELLS)
        return None if large else cls(problem)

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
        rows = TrainingRows(problem.family, kept, design.y[present], weights, offset)
        if problem.has_quadratic_loss:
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
        self, rows: TrainingRows, present: Ints, scales: Floats, candidates: Candidates
    ) -> Floats | None:
        """Fit a GLM under each candidate's penalties; `None` if a fit fails."""
        design, start = self._problem.design, np.zeros((self._problem.outputs, len(rows.terms)))
        roles = {name: values[present] for name, values in design.roles.items()}
        constant = rows.family.constant_fit(
            replace(design, y=rows.y, weights=rows.weights, roles=roles)
        )
        if not np.isfinite(constant).all():
            return None
        start[:, 0] = constant * design.basis.intercept
        if sparse_among(penalties_of(candidates[0], scales)) or len(scales) <= len(rows.y):
            return newton_path(rows, scales, candidates, start)
        # Ridge coefficients lie in the span of the rows, which has fewer dimensions.
        spectrum, free = RidgeSpectrum(rows.terms.T, scales), np.flatnonzero(scales == 0)
        span = spectrum.combined(np.eye(len(spectrum.squares)))
        span = np.vstack((free[:, None] == np.arange(len(scales)), span))
        unit = (np.arange(len(span)) >= len(free)).astype(float)
        path = newton_path(rows._replace(terms=span @ rows.terms), unit, candidates, start @ span.T)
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


def _least_squares_path(rows: TrainingRows, scales: Floats, candidates: Candidates) -> Floats:
    """Fit least squares under each candidate's penalties, as (candidates, terms)."""
    roots = np.sqrt(rows.weights)
    root, y = (rows.terms * roots).T, rows.y * roots
    if [*candidates[0].penalties] == ["ridge"]:
        strengths = np.array([options.penalties["ridge"] for options in candidates])
        return RidgeSpectrum(root, scales).coefficients(y, strengths)
    return quadratic_path(WideHessian(root, np.zeros(len(scales))), y @ root, scales, candidates)

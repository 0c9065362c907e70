"""Leave-one-out residuals of least-squares ridge, where each refit has its own standard deviations.

The usual formula, residual / (1 − leverage), holds for a penalty that stays the same. But leaving
out a row multiplies each term's variance, and so its penalty, by some 1 + δ. The change that this
makes in the residual is found here to first order in δ.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.models.terms_problem import TermsProblem

BLOCK_CELLS = 200_000
MIN_BLOCK_TERMS = 128

SAME_RESIDUALS = 0.01
"""Two values of λ share one correction if their residuals differ by less than this share."""


class RidgeDeletion:
    """The leave-one-out residuals at some values of λ, times the root of each row's weight."""

    def __init__(self, problem: TermsProblem, strengths: Floats) -> None:
        design = problem.design
        self._problem, self._spectrum, self._strengths = problem, problem.ridge_spectrum, strengths
        self._weights = design.all_weights / design.all_weights.sum()
        self._y = (design.y - design.y_centre) * np.sqrt(design.all_weights)
        shares = self._spectrum.residual_shares(strengths)
        self._shares = np.where(shares > (0 if problem.factor.wide else 1e-10), shares, np.nan)
        # (λ, rows), under the penalty of all the rows. NaN where the leverage rounds to 1.
        self.residuals: Floats = self._spectrum.residuals(self._y, strengths) / self._shares
        scales = problem.penalties_in(problem.standard)[0].scales
        self._inverse_scales = np.divide(1, scales, out=np.zeros_like(scales), where=scales > 0)

    def _z_scores(self) -> Iterator[tuple[slice, Floats]]:
        """Yield some terms at a time, as (terms, rows), with a mean of 0 and a variance of 1."""
        terms = self._problem.standardised_terms
        step = max(MIN_BLOCK_TERMS, BLOCK_CELLS // len(self._y))
        for start in range(0, len(terms), step):
            progress.report(start / len(terms))
            z = terms[some := slice(start, start + step)]
            if not self._problem.has_intercept:
                z = (z - (z @ self._weights)[:, None]) * self._inverse_scales[some, None]
            yield some, z

    def _variance_changes(self, z: Floats) -> Floats:
        """δ, in the shape and the precision of the z-scores, whose last axis is the rows."""
        odds = self._weights / (1 - self._weights)
        changes = np.square(z)
        changes *= (-odds * (1 + odds)).astype(z.dtype)
        changes += odds.astype(z.dtype)
        return changes

    @cached_property
    def relative_errors(self) -> Floats:
        """(rows,): the second-order error as a share of the correction, from the largest δ."""
        largest = np.zeros(len(self._y))
        for _, z in self._z_scores():
            highest, lowest = z.max(axis=0), z.min(axis=0)
            extreme = self._variance_changes(np.maximum(highest, -lowest)) < -0.99
            if self._problem.has_intercept and extreme.any():
                # A term that varies in only one row has the coefficient 0 without it, either way.
                differing = np.minimum((z != z[:, :1]).sum(axis=1), (z != z[:, 1:2]).sum(axis=1))
                z = z[differing != 1]
                highest, lowest = z.max(axis=0, initial=0), z.min(axis=0, initial=0)
            largest = np.maximum(largest, np.maximum(highest, -lowest))
        falls = -self._variance_changes(largest)
        return np.maximum(falls / np.maximum(1 - falls, 0), self._weights / (1 - self._weights))

    def correction(self, index: int) -> Floats:
        """(rows,): the first-order change in the residuals at one λ.

        With U = A(AᵀA + λ)⁻¹, the fit without row i is θ − eᵢUᵢ, where eᵢ is its residual. The
        change is λ Σⱼ δᵢⱼ Uᵢⱼ (θⱼ − eᵢUᵢⱼ) / (1 − leverage). It is small, so it is computed in
        single precision.
        """
        spectrum, strength = self._spectrum, self._strengths[index]
        sizes = np.sqrt(spectrum.squares)
        left = spectrum.in_span(spectrum.vectors * (sizes / (spectrum.squares + strength)))
        theta = self._y @ left @ spectrum.span * self._inverse_scales
        residuals = np.nan_to_num(self.residuals[index])
        # Each factor is brought near 1, to stay within the range of single precision.
        left_unit, span_unit, unit = (
            float(np.abs(each).max(initial=0)) or 1.0
            for each in (left, spectrum.span[:, :MIN_BLOCK_TERMS], residuals)
        )
        u_unit = left_unit * span_unit
        to_u, thetas, errors = (
            each.astype(np.float32)
            for each in (left.T / left_unit, theta / (u_unit * unit), residuals / unit)
        )
        total = np.zeros(len(self._y))
        for some, z in self._z_scores():
            span = spectrum.span[:, some].T.astype(np.float32)
            span *= (self._inverse_scales[some, None] / span_unit).astype(np.float32)
            u = span @ to_u
            without = thetas[some, None] - u * errors
            u *= self._variance_changes(z.astype(np.float32))
            total += np.einsum("ji,ji->i", u, without)
        return total * (u_unit * unit) * (u_unit * strength) / self._shares[index]

    def corrections(self) -> Floats:
        """(λ, rows): the `correction` at each λ."""
        found, last = np.empty_like(self.residuals), np.full(len(self._y), np.inf)
        for index, residuals in enumerate(np.nan_to_num(self.residuals)):
            if np.linalg.norm(residuals - last) < SAME_RESIDUALS * np.linalg.norm(residuals):
                found[index] = found[index - 1]
                continue
            with progress.stage(index, len(found)):
                found[index], last = self.correction(index), residuals
        return found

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

KNOT_SPACING = 0.05
"""Corrections are interpolated between values of λ whose residuals differ by under this share."""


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

    @cached_property
    def _span_unit(self) -> float:
        return _largest(self._spectrum.span[:, :MIN_BLOCK_TERMS])

    @cached_property
    def _blocks(self) -> list[tuple[slice, np.ndarray, np.ndarray]]:
        """For each block of terms, its part of the span and its δ, in single precision."""
        blocks = []
        for some, z in self._z_scores():
            span = self._spectrum.span[:, some].T * (
                self._inverse_scales[some, None] / self._span_unit
            )
            blocks.append(
                (some, span.astype(np.float32), self._variance_changes(z.astype(np.float32)))
            )
        return blocks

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
        left_unit, unit = _largest(left), _largest(residuals)
        u_unit = left_unit * self._span_unit
        to_u, thetas, errors = (
            each.astype(np.float32)
            for each in (left.T / left_unit, theta / (u_unit * unit), residuals / unit)
        )
        total = np.zeros(len(self._y))
        for some, span, changes in self._blocks:
            progress.report(some.start / len(thetas))
            u = span @ to_u
            changed = u * changes
            total += thetas[some] @ changed - errors * np.einsum("ji,ji->i", changed, u)
        return total * (u_unit * unit) * (u_unit * strength) / self._shares[index]

    def corrections(self) -> Floats:
        """(λ, rows): the `correction` at each λ, interpolated where the residuals change little."""
        residuals = np.nan_to_num(self.residuals)
        changes = np.linalg.norm(np.diff(residuals, axis=0, prepend=residuals[:1]), axis=1)
        distances = np.nan_to_num(changes / np.linalg.norm(residuals, axis=1), nan=1).cumsum()
        knots, following = [0], np.append(distances[1:], np.inf)
        for index in range(1, len(distances)):
            if not following[index] - distances[knots[-1]] < KNOT_SPACING:
                knots.append(index)
        found = np.empty((len(knots), len(self._y)))
        for place, index in enumerate(knots):
            with progress.stage(place, len(knots)):
                found[place] = self.correction(index)
        places = np.interp(distances, distances[knots], range(len(knots)))
        below, above = np.floor(places).astype(int), np.ceil(places).astype(int)
        return found[below] + (places - below)[:, None] * (found[above] - found[below])


def _largest(values: Floats) -> float:
    """The largest absolute value, or 1 if all are 0."""
    return float(np.abs(values).max(initial=0)) or 1.0

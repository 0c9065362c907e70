"""The full-rank least-squares system: with penalty rows added and aliased terms dropped."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import cast

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.linalg.factor import TriangularFactor, norms, penalised_cholesky, triangle_of
from linreg_gui.linalg.null_space import NullSpace
from linreg_gui.linalg.triangular import SMALL, upper_inverse

EPSILON = float(np.finfo(float).eps)
DEPENDENT = 1e-10
"""A term is aliased if its part orthogonal to earlier terms is at most this share of its norm."""


class Reduction:
    """A triangular system in the `kept` terms: twice the loss is ‖upper·b − target‖² + misfit.

    y is centred. `repeats` gives each aliased term as a linear combination of the others.
    """

    condition = np.inf  # of the Gram matrix with a ridge penalty, if there are many terms or levels

    def __init__(
        self,
        factor: TriangularFactor,
        penalty_rows: Sequence[Floats] = (),
        *,
        keep_repeats: bool = False,
    ) -> None:
        """Each of `penalty_rows` is a P in ½‖Pb‖², over all terms.

        `keep_repeats` keeps aliased terms, for a sparse penalty to choose among. `upper` may then
        be singular.
        """
        self.factor = factor
        self.penalised = bool(penalty_rows) or keep_repeats
        basis = factor.design.basis
        penalty = np.vstack((np.zeros((0, len(basis))), *penalty_rows))
        self.kept: Ints = np.arange(len(basis))
        self.repeats: dict[int, Floats] = {}  # a dropped term as a combination of all terms
        triangle, inverse = factor.triangle, factor.inverse
        if keep_repeats and not factor.well_conditioned:
            self.kept, self.repeats = _non_constant_terms(factor)
        quicker = penalty.size and (len(basis) > SMALL or basis.categories) and not self.repeats
        varying = quicker and factor.x_deviations[basis.intercept :].all()
        if varying and (found := penalised_cholesky(factor, penalty)):
            triangle, inverse, self.condition = found
        if self.condition > factor.max_condition and (
            penalty.size or self.repeats or not basis.intercept
        ):
            triangle, inverse = self._triangle(penalty), None
        if inverse is not None:
            self.inverse = inverse
        elif not self.penalised and (reduced := self._without_last_levels()) is not None:
            triangle = reduced
        elif not (factor.well_conditioned or keep_repeats or self._is_clearly_full_rank(triangle)):
            columns = np.vstack((factor.x, penalty))
            columns[:, ~factor.x.any(axis=0) & ~factor.raw_x[1:].any(axis=0)] = 0
            self.kept, self.repeats = _independent_columns(columns, self._rounding())
            triangle = self._triangle(penalty)
        self.upper, self.target = triangle[:-1, :-1], triangle[:-1, -1]
        self.misfit = float(triangle[-1, -1] ** 2)
        self.penalty = penalty[:, self.kept]

    @property
    def by_cholesky(self) -> bool:
        """Whether the triangle came from a Gram matrix, and so has fewer digits than QR gives."""
        return self.factor.by_cholesky or self.condition <= self.factor.max_condition

    def _triangle(self, penalty: Floats) -> Floats:
        """The triangle of the kept terms and y, with the penalty's rows."""
        self._check_kept()
        columns = np.vstack((self.factor.x, penalty))[:, self.kept]
        return triangle_of(np.column_stack((columns, np.pad(self.factor.y, (0, len(penalty))))))

    def _without_last_levels(self) -> Floats | None:
        """Drop each complete category's last level. Returns the triangle, if that is enough."""
        basis, whole, every = self.factor.design.basis, self.factor.triangle, self.kept
        if not (lasts := [places[-1] for places in basis.complete_categories]):
            return None
        self.kept = np.delete(every, lasts)
        if whole[lasts].any():
            triangle = self._triangle(np.zeros((0, len(basis))))
        else:
            triangle = np.delete(np.delete(whole, lasts, axis=0), lasts, axis=1)
        if not self._is_clearly_full_rank(triangle):
            self.kept = every
            return None
        for *others, last in sorted(basis.complete_categories, key=max):
            self.repeats[last] = 1.0 * (every == 0) - np.isin(every, others)
        return triangle

    @np.errstate(all="ignore")
    def _is_clearly_full_rank(self, triangle: Floats) -> bool:
        """Whether `_independent_columns` would keep every term, judged from the inverse."""
        upper = triangle[:-1, :-1]
        limits = DEPENDENT * norms(upper) + self._rounding()[self.kept]
        if not ((np.abs(upper.diagonal()) > limits).all() and self.factor.x.any(axis=0).all()):
            return False
        inverse = upper_inverse(upper)
        if clear := bool((limits @ np.abs(inverse) < 0.5).all()):
            self.inverse = inverse
        return clear

    def _check_kept(self) -> None:
        if not len(self.kept):
            raise InputError("Every predictor is 0 in every row, so there is nothing to fit.")

    def _rounding(self) -> Floats:
        """A bound on the norm of each column's error from storing the data as doubles."""
        offsets = self.factor.design.basis.offsets
        noise = 4 * EPSILON * offsets * self.factor.weight**0.5
        return np.minimum(noise, 1e-6 * norms(self.factor.x))

    @cached_property
    def null_space(self) -> NullSpace:
        """The null space of the terms. It is empty for a penalised fit."""
        return NullSpace(self.factor, {} if self.penalised else self.repeats)

    @cached_property
    def inverse(self) -> Floats:
        return upper_inverse(self.upper)

    @cached_property
    def expands_into_dropped(self) -> bool:
        """Whether a kept, centred term contains a dropped raw term when it is multiplied out."""
        return bool(self.factor.to_raw[[*self.repeats]][:, self.kept].any())

    @cached_property
    def to_raw(self) -> Floats:
        """The matrix from the kept terms' scaled coefficients to raw ones. It may be sparse."""
        if not self.repeats:
            return self.factor.conversions[0]
        full = self.factor.to_raw[:, self.kept]
        if self.expands_into_dropped:
            # Adding a null vector changes no fitted value, and can make the dropped terms' 0.
            dropped, null = list(self.repeats), NullSpace(self.factor, self.repeats).vectors
            null = self.factor.to_raw @ null
            full = full - null @ np.linalg.solve(null[dropped], full[dropped])
        return full[self.kept]

    @cached_property
    def from_raw(self) -> Floats:
        if not self.repeats:
            return self.factor.conversions[1]
        if self.expands_into_dropped:
            return np.asarray(np.linalg.inv(self.to_raw), float)
        return self.factor.from_raw[np.ix_(self.kept, self.kept)]

    def with_dropped(self, kept_values: Floats, filler: float = 0.0) -> Floats:
        """Expand to one row for every term, with `filler` for those that were dropped."""
        full = np.full((len(self.factor.design.basis), *kept_values.shape[1:]), filler)
        full[self.kept] = kept_values
        return full

    def repeated_by(self, dropped: int) -> list[int]:
        """The terms, other than the intercept, with which a dropped term is aliased."""
        lengths = norms(self.factor.x)
        involved = np.abs(self.repeats[dropped]) * lengths > 1e-7 * lengths[dropped]
        involved[: self.factor.design.basis.intercept] = False
        return np.flatnonzero(involved).tolist()


class WideReduction(Reduction):
    """The reduction of a `WideFactor`. It drops only constant terms, and has no triangle."""

    def __init__(
        self,
        factor: TriangularFactor,
        penalty_rows: Sequence[Floats] = (),
        *,
        keep_repeats: bool = True,
    ) -> None:
        from scipy import sparse

        self.factor, self.penalised = factor, True
        self.kept, self.repeats = _non_constant_terms(factor)
        self._check_kept()
        self.penalty = sparse.vstack((factor.to_raw[:0], *penalty_rows), "csr")[:, self.kept]

    @cached_property
    def to_raw(self) -> Floats:
        means = self.factor.x_means @ self.factor.from_raw
        return self._without_constants(self.factor.to_raw, means)

    @cached_property
    def from_raw(self) -> Floats:
        return self._without_constants(self.factor.from_raw, self.factor.x_means)

    def _without_constants(self, conversion: Floats, means: Floats) -> Floats:
        """Convert between kept terms, and add to the intercept what falls on a constant term."""
        if not self.repeats:
            return conversion
        from scipy import sparse

        dropped, places = list(self.repeats), np.zeros(len(means), dtype=np.intp)
        places[self.kept] = np.arange(len(self.kept))
        shares = np.ones(len(means))
        shares[dropped] = means[dropped]
        gather = sparse.csr_array((shares, (places, np.arange(len(means)))))
        return cast(Floats, gather @ conversion[:, self.kept])


@cache_last
def _non_constant_terms(factor: TriangularFactor) -> tuple[Ints, dict[int, Floats]]:
    """Drop only the terms that are 0, or aliased with the intercept. Returns (kept, repeats)."""
    has_intercept, means = factor.design.basis.intercept, factor.x_means
    least = DEPENDENT * np.abs([means, means @ factor.from_raw])
    varying = (np.array([factor.x_deviations, factor.raw_deviations]) > least).any(axis=0)
    if not has_intercept:
        varying |= least.any(axis=0)
    intercept = np.arange(len(means)) < has_intercept
    varying |= intercept
    multiple = cache(lambda mean: mean * intercept)  # thousands of terms may share one
    repeats = {index: multiple(means[index]) for index in np.flatnonzero(~varying).tolist()}
    return np.flatnonzero(varying), repeats


def _independent_columns(columns: Floats, rounding: Floats) -> tuple[Ints, dict[int, Floats]]:
    """Find independent columns by Gram–Schmidt, preferring the earlier. Returns (kept, repeats)."""
    count = columns.shape[1]
    orthonormal = np.empty((count, len(columns)))
    inverse = np.zeros((count, count))  # of the kept columns' triangle
    kept: list[int] = []
    repeats = {}
    for index, length in enumerate(norms(columns)):
        progress.report(index / count)
        rank, rest = len(kept), columns[:, index].copy()
        projection = np.zeros(rank)
        for _ in range(2):  # the second pass restores what cancellation lost
            part = orthonormal[:rank] @ rest
            rest -= part @ orthonormal[:rank]
            projection += part
        shares = inverse[:rank, :rank] @ projection
        new = np.linalg.norm(rest)
        if new <= DEPENDENT * length + rounding[index] + np.abs(shares) @ rounding[kept]:
            repeats[index] = np.zeros(count)
            repeats[index][kept] = shares
        else:
            orthonormal[rank] = rest / new
            inverse[:rank, rank], inverse[rank, rank] = -shares / new, 1 / new
            kept.append(index)
    return np.array(kept, dtype=np.intp), repeats

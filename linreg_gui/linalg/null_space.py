"""The null space of a design matrix, which decides what is estimable (Searle, 1971)."""

from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.linalg.factor import TriangularFactor, norms

NEGLIGIBLE = 1e-7
"""A part of a linear dependence that is relatively smaller than this is rounding error."""


class NullSpace:
    """The null space: the changes in the scaled coefficients that change no fitted value.

    A linear function xᵀb of the coefficients is estimable if x is orthogonal to all of them.
    """

    def __init__(self, factor: TriangularFactor, dependences: dict[int, Floats]) -> None:
        """`dependences` gives each aliased term, by its index, as a combination of all terms."""
        self._factor = factor
        vectors = -np.array(list(dependences.values())).reshape(-1, len(factor.design.basis)).T
        vectors[list(dependences), range(len(dependences))] = 1
        self.vectors = vectors  # (terms, nullity)

    def __len__(self) -> int:
        return self.vectors.shape[1]

    @cached_property
    def tolerances(self) -> Floats:
        """(nullity,): how far from 0 rounding can take xᵀv, for a point x and each vector v."""
        factor, design = self._factor, self._factor.design
        sizes = NEGLIGIBLE * norms(factor.x) / factor.weight**0.5 + 1e-14 * design.basis.offsets
        misfit = norms(factor.x @ self.vectors) * (len(design) / factor.weight) ** 0.5
        return sizes @ np.abs(self.vectors) + misfit

    def is_orthogonal(self, products: Floats) -> Flags:
        """(points,): whether each x is estimable, given its xᵀv as (nullity, points)."""
        return np.asarray((np.abs(products) <= self.tolerances[:, None]).all(axis=0))

    def is_estimable(self, gradients: Floats) -> Flags:
        """(…,): whether each function is estimable, given gradients (…, terms) of any scale."""
        typical = norms(self._factor.x) / self._factor.weight**0.5
        sizes = np.abs(gradients / np.where(typical, typical, np.inf)).max(axis=-1, keepdims=True)
        limits = sizes * (self.tolerances + 1e-10 * (typical == 0) @ np.abs(self.vectors))
        return np.asarray(~(np.abs(gradients @ self.vectors) > limits).any(axis=-1))

    @cached_property
    def cleaned(self) -> Floats:
        """`vectors`, with exactly 0 for each term that takes no part in a dependence."""
        parts = np.abs(self.vectors) * norms(self._factor.x)[:, None]
        lost = (parts <= NEGLIGIBLE * parts.max(axis=0, initial=0)) & (self.vectors != 1)
        return np.where(lost, 0, self.vectors)

    @cached_property
    def raw(self) -> Floats:
        """`cleaned`, for the raw coefficients."""
        to_raw = self._factor.to_raw
        raw = to_raw @ self.cleaned
        return np.where(np.abs(raw) > NEGLIGIBLE * np.abs(to_raw) @ np.abs(self.cleaned), raw, 0)


def estimable_combinations(null_rows: Floats) -> Floats:
    """A basis of the estimable functions of some coefficients, as (functions, coefficients).

    `null_rows` holds those coefficients' rows of a cleaned null space.
    """
    involved = null_rows.any(axis=1)
    identity = np.eye(len(null_rows))
    if not involved.any():
        return identity
    block = null_rows[involved][:, null_rows.any(axis=0)]
    block = block / norms(block)
    lengths = norms(block, axis=1)
    left, sizes, _ = np.linalg.svd(block / lengths[:, None])
    mixed = left[:, np.count_nonzero(sizes > NEGLIGIBLE) :].T / lengths
    return np.vstack((identity[~involved], mixed @ identity[involved]))

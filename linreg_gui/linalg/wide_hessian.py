"""A Hessian that is never formed, because it would be larger than the data."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.linalg.cancellable import cancellable, row_products

JITTER = 1e-13
"""Added to the diagonal, relatively, so that a singular system can be solved."""


@dataclass(frozen=True, eq=False)
class WideHessian:
    """H = AᵀA + diag(ridge). Like an array it takes `@`, `/`, `.diagonal()` and `[np.ix_(…)]`."""

    root: Floats  # A, as (rows, size)
    ridge: Floats  # (size,)

    __array_ufunc__ = None  # so that numpy leaves `vector @ hessian` to this class

    def __rmatmul__(self, vectors: Floats) -> Floats:
        return vectors @ self.root.T @ self.root + self.ridge * vectors

    def __matmul__(self, vector: Floats) -> Floats:
        return self.__rmatmul__(vector)

    def __truediv__(self, divisor: float) -> WideHessian:
        return WideHessian(self.root / divisor**0.5, self.ridge / divisor)

    def __getitem__(self, index: int | tuple[Ints, ...]) -> Floats:
        """One row, or a dense block."""
        if not isinstance(index, tuple):
            row = self.root[:, index] @ self.root
            row[index] += self.ridge[index]
            return row
        down, across = index
        block = self.root[:, down.ravel()].T @ self.root[:, across.ravel()]
        return block + (down == across) * self.ridge[across]

    def diagonal(self) -> Floats:
        return self._diagonal

    @cached_property
    def _diagonal(self) -> Floats:
        return np.einsum("ij,ij->j", self.root, self.root) + self.ridge

    def part(self, indices: Ints) -> WideHessian:
        """The submatrix of the Hessian for these coefficients."""
        if len(indices) == len(self.ridge):
            return self
        return WideHessian(self.root[:, indices], self.ridge[indices])

    @cached_property
    def largest_eigenvalue(self) -> float:
        """An upper bound on the largest eigenvalue. It is exact if the ridge is constant."""
        root = self.root if len(self.root) < len(self.ridge) else self.root.T
        return float(cancellable(np.linalg.eigvalsh, row_products(root))[-1] + self.ridge.max())

    @property
    def _is_narrow(self) -> bool:
        """Whether to solve with the dense H: at most one penalised coefficient for each row."""
        return bool(np.count_nonzero(self.ridge) <= len(self.root))

    def _dense(self) -> Floats:
        return row_products(self.root.T) + np.diag(self.ridge)

    @cached_property
    def _dual(self) -> tuple[Floats, Floats, Floats]:
        """D⁻¹, I + AD⁻¹Aᵀ and A's unpenalised columns. D is the ridge, and D⁻¹ is 0 for those."""
        progress.report()
        penalised = self.ridge > 0
        inverse = np.zeros_like(self.ridge)
        inverse[penalised] = 1 / (self.ridge + JITTER * self._diagonal)[penalised]
        kernel = row_products(self.root * np.sqrt(inverse))
        kernel[np.diag_indices_from(kernel)] += 1
        return inverse, kernel, self.root[:, ~penalised]

    def solve(self, vector: Floats) -> Floats:
        """H⁻¹v. With more coefficients than rows, it uses the Woodbury identity."""
        if self._is_narrow:
            return solve_with_jitter(self._dense(), vector)
        inverse, kernel, free = self._dual
        sides = np.column_stack((self.root @ (inverse * vector), free))
        solved = cancellable(np.linalg.solve, kernel, sides)
        rest = vector[self.ridge == 0] - solved[:, 0] @ free
        unpenalised = solve_with_jitter(free.T @ solved[:, 1:], rest)
        solution = inverse * (vector - (solved[:, 0] + solved[:, 1:] @ unpenalised) @ self.root)
        solution[self.ridge == 0] = unpenalised
        return solution

    def leverages(self) -> Floats:
        """(rows,): the diagonal of AH⁻¹Aᵀ."""
        if self._is_narrow:
            return np.einsum("ij,ji->i", self.root, solve_with_jitter(self._dense(), self.root.T))
        _, kernel, free = self._dual
        inverse = cancellable(np.linalg.inv, kernel)
        solved = inverse @ free
        own = np.einsum("ij,ji->i", solved, solve_with_jitter(free.T @ solved, solved.T))
        return 1 - inverse.diagonal() + own


Hessian = Floats | WideHessian


def solve_with_jitter(hessian: Floats, right_side: Floats) -> Floats:
    """H⁻¹v for a positive semi-definite H."""
    shifted = hessian.copy()
    shifted.flat[:: len(hessian) + 1] += JITTER * hessian.diagonal() + 1e-300
    return np.asarray(cancellable(np.linalg.solve, shifted, right_side), float)


def solve_part(hessian: Hessian, indices: Ints, right_side: Floats) -> Floats:
    """Solve the system that these rows and columns of the Hessian make."""
    if isinstance(hessian, WideHessian):
        return hessian.part(indices).solve(right_side)
    return solve_with_jitter(hessian[indices][:, indices], right_side)


def with_ridge(hessian: Hessian, ridge: Floats) -> Hessian:
    """Add to the Hessian's diagonal."""
    if isinstance(hessian, WideHessian):
        return WideHessian(hessian.root, hessian.ridge + ridge)
    return hessian + np.diag(ridge)


def hessian_root(terms: Floats, outputs: Ints, curvatures: Floats, weights: Floats) -> Floats:
    """A root A of a summed loss's Hessian AᵀA, in coefficients with these (size, rows) terms.

    `curvatures` is as in `Derivatives`. If it has a row for each class, so has A for each row of
    data, and `outputs` gives each coefficient's class.
    """
    if curvatures.ndim == 1:
        factors = np.sqrt(curvatures * weights)
        return (terms if (factors == 1).all() else terms * factors).T
    # diag(p) − ppᵀ is the sum over classes k of p_k (e_k − p)(e_k − p)ᵀ.
    own = outputs[:, None] == np.arange(len(curvatures))
    root = own[:, :, None] - curvatures[outputs][:, None]
    root *= np.sqrt(curvatures * weights)
    root *= terms[:, None]
    return root.reshape(len(terms), -1).T

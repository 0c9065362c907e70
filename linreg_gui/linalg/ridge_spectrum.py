"""Ridge regression at every λ from one singular value decomposition (SVD)."""

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.linalg.cancellable import cancellable, row_products

MAX_GRAM_CONDITION = 1e7
"""Up to this condition number, the eigenvectors of AAᵀ or AᵀA stand in for the slower SVD."""

MAX_ROUGH_CONDITION = 1e10
"""Up to this one, those of AAᵀ do so too. They give residuals and leverages to six digits, and one
step of iterative refinement doubles the digits of the coefficients."""


class RidgeSpectrum:
    """Minimises ‖y − Aθ‖² + λ‖scales × θ‖². A coefficient with a scale of 0 is not penalised.

    The SVD is of the penalised terms, each divided by its scale and projected off the others.
    """

    is_rough = False  # whether the smallest singular values have fewer than nine digits

    def __init__(self, root: Floats, scales: Floats) -> None:
        """`root` is A, as (rows, size): the terms, times the square root of each row's weight."""
        self._root, self._free = root, scales == 0
        self._inverse_scales = np.divide(1, scales, out=np.zeros_like(scales), where=scales > 0)
        # If the singular vectors span every row, no residual has to be found by subtraction.
        self._is_complete = len(scales) >= len(root)
        left, sizes, right = np.linalg.svd(root[:, self._free], full_matrices=False)
        rank = np.count_nonzero(sizes > 1e-10 * sizes.max(initial=0))
        self._fitted, self._to_free = left[:, :rank], right[:rank].T / sizes[:rank]
        self._free_parts = self._fitted.T @ root
        standardised = np.allclose(scales[~self._free], 1, rtol=1e-15, atol=0)
        scaled = root if standardised else root * self._inverse_scales
        squares, vectors, penalised = (self._of_wide if self._is_complete else self._of_long)(
            scaled
        )
        self.squares: Floats = squares  # (rank,): the squared singular values
        self.vectors: Floats = vectors  # (rows, rank): the left singular vectors
        # Coefficients are combinations of the rows of `span`, divided by the squared scales.
        self.span = root
        if penalised is not None:
            self.span = np.zeros((len(penalised), len(scales)))
            self.span[:, ~self._free] = penalised * scales[~self._free]

    def _of_wide(self, scaled: Floats) -> tuple[Floats, Floats, Floats | None]:
        """The SVD with at least as many terms as rows. The right vectors may be left implicit."""
        fitted, rank = self._fitted, self._fitted.shape[1]
        gram = self._projected(self._projected(row_products(scaled)).T)
        # A negative eigenvalue sets the unpenalised directions apart, and sorts them first.
        gram -= fitted @ fitted.T * gram.diagonal().mean()
        squares, vectors = cancellable(np.linalg.eigh, gram)
        if _is_well_conditioned(squares[rank:], MAX_ROUGH_CONDITION):
            self.is_rough = not _is_well_conditioned(squares[rank:], MAX_GRAM_CONDITION)
            return squares[rank:], vectors[:, rank:], None
        rest = np.linalg.svd(fitted)[0][:, rank:]
        squares, vectors, right = _svd(cancellable(np.matmul, rest.T, scaled[:, ~self._free]))
        return squares, cancellable(np.matmul, rest, vectors), right

    def _of_long(self, scaled: Floats) -> tuple[Floats, Floats, Floats | None]:
        """The SVD with fewer terms than rows."""
        scaled = self._projected(scaled[:, ~self._free])
        squares, right = cancellable(np.linalg.eigh, row_products(scaled.T))
        if not _is_well_conditioned(squares, MAX_GRAM_CONDITION):
            return _svd(scaled)
        return squares, cancellable(np.matmul, scaled, right / np.sqrt(squares)), right.T

    def _projected(self, columns: Floats) -> Floats:
        """The residuals of these columns on the unpenalised terms."""
        return columns - self._fitted @ (self._fitted.T @ columns)

    def in_span(self, parts: Floats) -> Floats:
        """Turn (…, rank) weights on the right singular vectors into weights on `span`."""
        if self.span is not self._root:
            return parts
        return cancellable(np.matmul, parts / np.sqrt(self.squares), self.vectors.T)

    def combined(self, parts: Floats) -> Floats:
        """(…, size): coefficients from (…, rank) weights on the right singular vectors."""
        return cancellable(np.matmul, self.in_span(parts), self.span) * self._inverse_scales**2

    def coefficients(self, y: Floats, strengths: Floats) -> Floats:
        """(λ, size): the minimiser at each λ."""
        shrinkage = np.sqrt(self.squares) / (self.squares + strengths[:, None])
        thetas = self.combined(self._projected(y) @ self.vectors * shrinkage)
        if self.is_rough:
            misfit = y - thetas @ self._root.T - self.residuals(y, strengths)
            thetas += self.combined(self._projected(misfit.T).T @ self.vectors * shrinkage)
        rest = y @ self._fitted - thetas @ self._free_parts.T
        thetas[:, self._free] = rest @ self._to_free.T
        return thetas

    def _left_over(self, strengths: Floats) -> Floats:
        """(λ, rank): the share of y along each singular vector that stays in the residuals."""
        return strengths[:, None] / (self.squares + strengths[:, None])

    def residual_shares(self, strengths: Floats) -> Floats:
        """(λ, rows): 1 − leverage."""
        squared, left_over = self.vectors**2, self._left_over(strengths)
        if self._is_complete:
            return left_over @ squared.T
        return 1 - (self._fitted**2).sum(axis=1) - (1 - left_over) @ squared.T

    def residuals(self, y: Floats, strengths: Floats) -> Floats:
        """(λ, rows): y − Aθ."""
        y, left_over = self._projected(y), self._left_over(strengths)
        if self._is_complete:
            return left_over * (y @ self.vectors) @ self.vectors.T
        return y - (1 - left_over) * (y @ self.vectors) @ self.vectors.T


def _is_well_conditioned(squares: Floats, limit: float) -> bool:
    return bool((squares * limit > squares.max(initial=0)).all())


def _svd(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """The squared singular values, with 0 for those lost in rounding, and both sets of vectors."""
    left, sizes, right = cancellable(np.linalg.svd, matrix, full_matrices=False)
    return np.where(sizes > 1e-15 * sizes[0], sizes**2, 0), left, right

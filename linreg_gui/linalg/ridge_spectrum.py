"""Ridge regression at every λ from one singular value decomposition (SVD)."""

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats

MAX_GRAM_CONDITION = 1e7
"""Up to this condition number, the eigenvectors of AAᵀ or AᵀA stand in for the slower SVD."""


class RidgeSpectrum:
    """Minimises ‖y − Aθ‖² + λ‖scales × θ‖². A coefficient with a scale of 0 is not penalised.

    The SVD is of the penalised terms, each divided by its scale and projected off the others.
    """

    def __init__(self, root: Floats, scales: Floats) -> None:
        """`root` is A, as (rows, size): the terms, times the square root of each row's weight."""
        self._root, self._free = root, scales == 0
        self._inverse_scales = np.divide(1, scales, out=np.zeros_like(scales), where=scales > 0)
        # If the singular vectors span every row, no residual has to be found by subtraction.
        self._is_complete = len(scales) >= len(root)
        left, sizes, right = np.linalg.svd(root[:, self._free], full_matrices=self._is_complete)
        rank = np.count_nonzero(sizes > 1e-10 * sizes.max(initial=0))
        self._fitted, rest = left[:, :rank], left[:, rank:]
        self._to_free = right[:rank].T / sizes[:rank]
        self._right: Floats | None = None  # the right singular vectors, if the SVD gave them
        standardised = np.allclose(scales[~self._free], 1, rtol=1e-15, atol=0)
        scaled = root if standardised else root * self._inverse_scales
        if self._is_complete:
            gram = rest.T @ (scaled @ scaled.T) @ rest
        else:
            scaled = self._projected(scaled[:, ~self._free])
            gram = scaled.T @ scaled
        progress.report()
        squares, vectors = np.linalg.eigh(gram)
        progress.report()
        if not (squares * MAX_GRAM_CONDITION > squares.max(initial=0)).all():
            matrix = rest.T @ scaled[:, ~self._free] if self._is_complete else scaled
            vectors, sizes, self._right = np.linalg.svd(matrix, full_matrices=False)
            squares = np.where(sizes > 1e-15 * sizes[0], sizes**2, 0)
        elif not self._is_complete:
            vectors = scaled @ (vectors / np.sqrt(squares))
        self.squares: Floats = squares  # (rank,): the squared singular values
        self.vectors: Floats = rest @ vectors if self._is_complete else vectors  # (rows, rank)

    def _projected(self, columns: Floats) -> Floats:
        """The residuals of these columns on the unpenalised terms."""
        return columns - self._fitted @ (self._fitted.T @ columns)

    def combined(self, parts: Floats) -> Floats:
        """(…, size): coefficients from (…, rank) weights on the right singular vectors."""
        if self._right is None:
            rows = parts / np.sqrt(self.squares) @ self.vectors.T
            return rows @ self._root * self._inverse_scales**2
        thetas = np.zeros((*parts.shape[:-1], len(self._free)))
        thetas[..., ~self._free] = parts @ self._right
        return thetas * self._inverse_scales

    def coefficients(self, y: Floats, strengths: Floats) -> Floats:
        """(λ, size): the minimiser at each λ."""
        shrinkage = np.sqrt(self.squares) / (self.squares + strengths[:, None])
        thetas = self.combined(self._projected(y) @ self.vectors * shrinkage)
        rest = y @ self._fitted - thetas @ (self._fitted.T @ self._root).T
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

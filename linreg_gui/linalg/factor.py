"""The triangular factor R of a least-squares problem, by Cholesky or QR factorisation."""

from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.design.matrix import Design

GRAM_CONDITION = 1e4
"""The largest condition number of the Gram matrix for which Cholesky is used in place of QR."""


def norms(matrix: Floats, axis: int = 0) -> Floats:
    """Euclidean norms along an axis, safe from overflow and underflow."""
    if matrix.ndim == 2 and matrix.size > 10_000:
        with np.errstate(all="ignore"):
            squares = np.einsum("ij,ij->i" if axis else "ij,ij->j", matrix, matrix)
        found, unsafe = np.sqrt(squares), ~((squares > 1e-250) & (squares < 1e250))
        found[unsafe] = _scaled_norms(matrix[unsafe] if axis else matrix[:, unsafe], axis)
        return found
    return _scaled_norms(matrix, axis)


def _scaled_norms(matrix: Floats, axis: int) -> Floats:
    largest = np.abs(matrix).max(axis=axis, keepdims=True, initial=1e-300)
    return np.linalg.norm(matrix / largest, axis=axis) * largest.squeeze(axis)


def triangle_of(matrix: Floats) -> Floats:
    """The upper triangular R of the matrix's QR factorisation."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def inverse_root(hessian: Floats, *, least: float, drop: bool = False) -> Floats:
    """A square root G of the inverse Hessian: GGᵀ = H⁻¹.

    With H's diagonal scaled to 1, eigenvalues below `least` are raised to it. With `drop` they are
    left out, so G has fewer columns and GGᵀ is a generalised inverse.
    """
    lengths = np.sqrt(hessian.diagonal()) + 1e-150
    values, vectors = np.linalg.eigh(hessian / lengths / lengths[:, None])
    root = vectors / np.sqrt(np.maximum(values, least)) / lengths[:, None]
    return root[:, values > least] if drop else root


def holds_less_than(part: Floats, whole: Floats, share: float) -> bool:
    """Whether `part` is under this share of the information matrix `whole` in every direction."""
    try:
        np.linalg.cholesky(share * whole - part + np.diag(1e-12 * whole.diagonal()))
    except np.linalg.LinAlgError:
        return False
    return True


class TriangularFactor:
    """The triangular factor R, with RᵀR = [1 X y]ᵀW[1 X y]. `x` and `y` are its columns."""

    wide = False

    def __init__(self, design: Design) -> None:
        self.design = design
        triangle = _by_cholesky(design.gram)
        self.well_conditioned = triangle is not None
        if triangle is None:
            triangle = _by_qr(design)
        triangle *= np.where(triangle.diagonal() < 0, -1, 1)[:, None]
        basis = design.basis
        self.weight = float(design.gram[0, 0])
        self.x = triangle[:, :-1] if basis.intercept else triangle[:, 1:-1]
        self.y = triangle[:, -1]  # less design.y_centre
        self.to_raw, self.from_raw = basis.raw_conversions()

    def means(self, columns: Floats) -> Floats:
        """Weighted means of combinations of `x`'s columns."""
        return columns[0] / self.weight**0.5

    def deviations(self, columns: Floats) -> Floats:
        """Weighted population standard deviations of combinations of `x`'s columns."""
        return norms(columns[1:]) / self.weight**0.5

    @cached_property
    def raw_x(self) -> Floats:
        return self.x @ self.from_raw

    @cached_property
    def x_deviations(self) -> Floats:
        """(terms,): each scaled term's standard deviation."""
        return self.deviations(self.x)

    @cached_property
    def raw_deviations(self) -> Floats:
        """(terms,): each raw term's standard deviation. It is exactly 0 for a constant term."""
        if self.design.basis.has_products:
            found = self.deviations(self.raw_x)
        else:
            found = self.x_deviations * np.abs(self.from_raw.diagonal())
        rounding = 1e-14 * np.abs(self.means(self.x) * self.from_raw.diagonal())
        return np.where(found > rounding, found, 0)

    @property
    def total_squares(self) -> float:
        """The total sum of squares: about y's mean, or about 0 if there is no intercept."""
        y = self.y[1:] if self.design.basis.intercept else self.y
        return float(y.dot(y))

    def residual_squares(self, scaled: Floats) -> float:
        """The weighted residual sum of squares at these scaled coefficients."""
        centred = scaled.copy()
        centred[0] -= self.design.y_centre
        residual = self.x @ centred - self.y
        return float(residual.dot(residual))


class WideFactor(TriangularFactor):
    """A root of the same matrix for wide data: a row of means, and then the centred rows.

    It is not triangular, and its conversions are sparse arrays.
    """

    wide, well_conditioned = True, False

    def __init__(self, design: Design) -> None:
        self.design, basis = design, design.basis
        self.weight = float(design.all_weights.sum())
        self.x = self._compressed(design.matrix).T
        self.x[1:, : basis.intercept] = 0
        self.y = self._compressed(design.y - design.y_centre)
        self.to_raw, self.from_raw = basis.raw_conversions(sparse=True)

    def _compressed(self, values: Floats) -> Floats:
        """(…, 1 + rows) from (…, rows)."""
        weights, found = self.design.weights, np.empty((*values.shape[:-1], 1 + len(self.design)))
        means = (values @ np.array(self.design.all_weights))[..., None] / self.weight
        found[..., :1] = means * self.weight**0.5
        np.subtract(values, means, out=found[..., 1:])
        if weights is not None:
            found[..., 1:] *= np.sqrt(weights)
        return found


@cache_last
def wide_factor_of(design: Design) -> WideFactor:
    return WideFactor(design)


@cache_last
def factor_of(design: Design) -> TriangularFactor:
    """The design's factor, cached so that all its models share one pass over the rows."""
    return TriangularFactor(design)


def _by_cholesky(gram: Floats) -> Floats | None:
    lengths = np.sqrt(gram.diagonal()[:-1])
    if not lengths.all():
        return None
    correlations = gram[:-1, :-1] / lengths / lengths[:, None]
    eigenvalues = np.linalg.eigvalsh(correlations)
    if eigenvalues[0] * GRAM_CONDITION < eigenvalues[-1]:
        return None
    lower = np.linalg.cholesky(correlations)
    projection = np.linalg.solve(lower, gram[:-1, -1] / lengths)
    triangle = np.zeros_like(gram)
    triangle[:-1, :-1] = lower.T * lengths
    triangle[:-1, -1] = projection
    triangle[-1, -1] = max(gram[-1, -1] - projection.dot(projection), 0) ** 0.5
    return triangle


def _by_qr(design: Design) -> Floats:
    triangle = np.zeros_like(design.gram)
    for part in design.compressed_blocks():
        triangle = triangle_of(np.vstack((part, triangle)))
    return triangle

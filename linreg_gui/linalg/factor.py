"""The triangular factor R of a least-squares problem, by Cholesky or QR factorisation."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core import passes
from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.design.matrix import MAX_NARROW, Design
from linreg_gui.linalg.triangular import (
    SMALL,
    cholesky,
    gram_triangle,
    largest_eigenvalue,
    qr_around_diagonal,
    upper_inverse,
)

GRAM_CONDITION = 5e3
"""The largest `_Cholesky.condition` at which Cholesky replaces QR. It leaves 11 digits."""

NEWTON_CONDITION = 1e5
"""The same for a model that Newton's method fits. Its steps correct the coefficients, and its
standard errors keep more digits than the nine or so that its convergence test gives them."""

CODED_NEWTON_CONDITION = 5e6
"""The same with a category of many levels, whose orthonormal terms would be dense. A rare baseline
level comes near this limit, where the standard errors have eight digits."""

REPEATED_CONDITION = 1e9
"""Up to this condition number, a second Cholesky factorisation is as accurate as QR."""

MIN_REPEATED_CELLS = 100_000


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
    """Euclidean norms, computed after dividing by the largest entry to avoid overflow."""
    largest = np.abs(matrix).max(axis=axis, keepdims=True, initial=1e-300)
    return np.linalg.norm(matrix / largest, axis=axis) * largest.squeeze(axis)


def product_norms(left: Floats, right: Floats) -> Floats:
    """The norm of each row of left @ right. A sparse `left` saves forming most of the product."""
    if isinstance(left, np.ndarray):
        return norms(left @ right, axis=-1)
    left = left.tocsr()
    found = abs(left) @ norms(right, axis=1)  # right for each row that has a single entry
    mixed = np.flatnonzero(np.diff(left.indptr) > 1)
    rows = left[mixed] if len(mixed) > SMALL else left[mixed].toarray()
    found[mixed] = norms(rows @ right, axis=1)
    return found


def triangle_of(matrix: Floats) -> Floats:
    """The upper triangular R of the matrix's QR factorisation."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def inverse_root(hessian: Floats, *, least: float, drop: bool = False) -> Floats:
    """A square root G of the inverse Hessian: GGᵀ = H⁻¹.

    With H's diagonal scaled to 1, eigenvalues below `least` are raised to it. With `drop` they are
    left out, so G has fewer columns and GGᵀ is a generalised inverse.
    """
    lengths = np.sqrt(hessian.diagonal()) + 1e-150
    correlations = hessian / lengths / lengths[:, None]
    if len(hessian) > SMALL and (upper := cholesky(correlations)) is not None:
        root = upper_inverse(upper)
        if np.vdot(root, root) < min(1 / least, 1e10):  # the trace bounds the inverse eigenvalues
            return root / lengths[:, None]
    values, vectors = np.linalg.eigh(correlations)
    root = vectors / np.sqrt(np.maximum(values, least)) / lengths[:, None]
    return root[:, values > least] if drop else root


def holds_less_than(part: Floats, whole: Floats, share: float) -> bool:
    """Whether `part` is under this share of the information matrix `whole` in every direction."""
    return cholesky(share * whole - part + np.diag(1e-12 * whole.diagonal())) is not None


class TriangularFactor:
    """The triangular factor R, with RᵀR = [1 X y]ᵀW[1 X y]. `x` and `y` are its columns."""

    wide = False
    inverse: Floats | None = None  # of R without y's row and column, if it is well conditioned

    def __init__(self, design: Design, max_condition: float = GRAM_CONDITION) -> None:
        self.design, found = design, _by_cholesky(design.gram, _large_category(design))
        self.max_condition = max_condition
        self.well_conditioned = found is not None and found.condition <= max_condition
        self.by_cholesky = self.well_conditioned
        if found and self.well_conditioned:
            triangle, self.inverse = found.triangle, found.inverse
        elif found and (second := _second_cholesky(design, found)):
            triangle = second.triangle @ found.with_unit_residual()
        elif (aliased := _without_last_levels(design, max_condition)) is not None:
            triangle, self.by_cholesky = aliased, True
        else:
            triangle = _by_qr(design)
        self.triangle = triangle
        basis = design.basis
        self.weight = float(design.gram[0, 0])
        self.x = triangle[:, :-1] if basis.intercept else triangle[:, 1:-1]
        self.y = triangle[:, -1]  # less design.y_centre

    @cached_property
    def conversions(self) -> tuple[Floats, Floats]:
        """`to_raw` and `from_raw`, as sparse arrays if there are many terms."""
        basis = self.design.basis
        return basis.raw_conversions(sparse=self.wide or len(basis) > MAX_NARROW)

    @cached_property
    def to_raw(self) -> Floats:
        """The matrix from the scaled coefficients to the raw ones."""
        return self._dense_unless_wide(self.conversions[0])

    @cached_property
    def from_raw(self) -> Floats:
        return self._dense_unless_wide(self.conversions[1])

    def _dense_unless_wide(self, matrix: Floats) -> Floats:
        return matrix if self.wide or isinstance(matrix, np.ndarray) else matrix.toarray()

    def means(self, columns: Floats) -> Floats:
        """Weighted means of combinations of `x`'s columns."""
        return columns[0] / self.weight**0.5

    def deviations(self, columns: Floats) -> Floats:
        """Weighted population standard deviations of combinations of `x`'s columns."""
        return norms(columns[1:]) / self.weight**0.5

    @cached_property
    def x_means(self) -> Floats:
        """(terms,): each scaled term's weighted mean."""
        return self.means(self.x)

    @cached_property
    def raw_x(self) -> Floats:
        """`x` for the raw terms, which are neither centred nor scaled."""
        return self.x @ self.conversions[1]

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
        rounding = 1e-14 * np.abs(self.x_means * self.from_raw.diagonal())
        return np.where(found > rounding, found, 0)

    @property
    def total_squares(self) -> float:
        """The total sum of squares: about y's mean, or about 0 if there is no intercept."""
        y = self.y[1:] if self.design.basis.intercept else self.y
        return float(y.dot(y))

    def fitted(self, scaled: Floats) -> Floats:
        """The column of the factor for the fitted values of these scaled coefficients."""
        return self.x @ scaled

    def residual_squares(self, scaled: Floats) -> float:
        """The weighted residual sum of squares at these scaled coefficients."""
        centred = scaled.copy()
        centred[0] -= self.design.y_centre
        residual = self.fitted(centred) - self.y
        return float(residual.dot(residual))


class WideFactor(TriangularFactor):
    """A square root of the Gram matrix for wide data: a row of means, then the centred rows.

    It is not triangular, and its conversions are sparse arrays. A plain fit never builds `x`.
    """

    wide, well_conditioned = True, False

    def __init__(self, design: Design) -> None:
        self.design = design
        self.weight = float(design.all_weights.sum())
        self.y = self._compressed(design.y - design.y_centre)
        means, deviations = np.empty((2, len(design.basis)))
        for start in range(0, len(means), step := max(1, 50_000 // len(design))):
            some = slice(start, start + step)
            columns = self._compressed(design.matrix[some]).T
            means[some], deviations[some] = self.means(columns), self.deviations(columns)
        deviations[: design.basis.intercept] = 0
        self.x_means, self.x_deviations = means, deviations

    @cached_property
    def x(self) -> Floats:  # type: ignore[override]
        x = self._compressed(self.design.matrix).T
        x[1:, : self.design.basis.intercept] = 0
        return x

    def fitted(self, scaled: Floats) -> Floats:
        return self._compressed(scaled @ self.design.matrix)

    def _compressed(self, values: Floats) -> Floats:
        """Return √Σw × the weighted mean, then √w × each centred value, as (…, 1 + rows)."""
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


@cache_last
def newton_factor_of(design: Design) -> TriangularFactor:
    """The design's factor for Newton's method, which accepts Cholesky at a higher condition."""
    limit = CODED_NEWTON_CONDITION if design.storage.groups else NEWTON_CONDITION
    return TriangularFactor(design, limit)


class _Cholesky(NamedTuple):
    """A Cholesky factor of the Gram matrix, with the condition number that predicts its error.

    That is 1/λ for the smallest eigenvalue λ of the terms' Gram matrix, scaled to a diagonal of 1.
    Each entry's rounding error is relative to 1, and not to the largest eigenvalue.
    """

    triangle: Floats
    inverse: Floats  # without y's row and column
    condition: float

    def with_unit_residual(self) -> Floats:
        """The matrix from the orthonormal terms and the residual to the terms and y."""
        triangle = self.triangle.copy()
        triangle[-1, -1] = 1
        return triangle


def _large_category(design: Design) -> slice | None:
    """The place in the Gram matrix of a category with many levels, after only a few other terms."""
    if not design.storage.groups:
        return None
    places = design.storage.groups[0].places + 1 - design.basis.intercept
    suits = len(places) > max(MAX_NARROW, 4 * places[0]) and (np.diff(places) == 1).all()
    return slice(places[0], places[-1] + 1) if suits else None


def _without_last_levels(design: Design, max_condition: float) -> Floats | None:
    """The factor of a design with an intercept and every level of a category, as under a penalty.

    A category's last level is the intercept less its other levels, so Cholesky can do without it.
    """
    complete, gram = design.basis.complete_categories, design.gram
    if not complete or len(design) * len(design.basis) < MIN_REPEATED_CELLS:
        return None
    kept = np.delete(np.arange(len(gram)), [places[-1] for places in complete])
    found = _by_cholesky(gram[np.ix_(kept, kept)])
    if found is None or found.condition > max_condition:
        return None
    triangle = np.zeros_like(gram)
    triangle[np.ix_(kept, kept)] = found.triangle
    for *others, last in complete:
        triangle[:, last] = triangle[:, 0] - triangle[:, others].sum(axis=1)
    return triangle


def penalised_cholesky(factor: TriangularFactor, penalty: Floats) -> _Cholesky | None:
    """The Cholesky factor of the terms and y, with the rows of the P in ½‖Pb‖² added."""
    first = 1 - factor.design.basis.intercept
    gram = factor.design.gram[first:, first:].copy()
    if (np.count_nonzero(penalty, axis=1) <= 1).all():
        gram[np.diag_indices(len(gram) - 1)] += norms(penalty) ** 2
    else:
        gram[:-1, :-1] += penalty.T @ penalty
    return _by_cholesky(gram)


def _second_cholesky(design: Design, first: _Cholesky) -> _Cholesky | None:
    """The factor of the nearly orthonormal terms and the residual, from one more pass.

    This is CholeskyQR2 (Fukaya et al., 2014). It suits only many rows of dense terms.
    """
    small = len(design) * len(design.basis) < MIN_REPEATED_CELLS
    if small or design.storage.groups or first.condition > REPEATED_CONDITION:
        return None
    mixing, gram = np.eye(len(first.triangle)), np.zeros_like(first.triangle)
    mixing[:-1, :-1], mixing[-1, :-1] = first.inverse.T, -first.inverse @ first.triangle[:-1, -1]

    def products(rows: slice) -> Floats:
        return passes.cross_products(design.augmented_block(rows).predictor(mixing))

    second = _by_cholesky(sum(design.over_blocks(products), gram))
    return second if second and second.condition < 2 else None


@np.errstate(all="ignore")
def _by_cholesky(gram: Floats, diagonal: slice | None = None) -> _Cholesky | None:
    """Factorise by Cholesky. Return None if the terms' Gram matrix is not positive definite."""
    products, lengths = gram[:-1, :-1], np.sqrt(gram.diagonal()[:-1])
    if not lengths.all() or (found := gram_triangle(gram, diagonal)) is None:
        return None
    triangle, inverse = found
    if len(inverse) <= MAX_NARROW:
        smallest = np.linalg.eigvalsh(products / lengths / lengths[:, None])[0]
        condition = 1 / np.maximum(smallest, 0)
    else:
        condition = largest_eigenvalue(
            lambda v: inverse @ (v * lengths @ inverse) * lengths, len(inverse)
        )
    if not np.isfinite(condition):
        return None
    return _Cholesky(triangle, inverse, float(condition))


def _by_qr(design: Design) -> Floats:
    """Compute R by QR factorisation, one block of rows at a time. Its diagonal is not negative."""
    size, stack = len(design.gram), list[Floats]()
    if diagonal := _large_category(design):
        triangle = qr_around_diagonal(design.compressed_blocks(), size, diagonal)
    else:
        for part in design.compressed_blocks():
            if sum(map(len, stack)) > 2 * size:  # fewer rows would cost nearly as much
                stack = [triangle_of(np.vstack(stack))]
            stack.append(part)
        triangle = triangle_of(np.vstack(stack))
        triangle = np.pad(triangle, ((0, size - len(triangle)), (0, 0)))
    return triangle * np.where(triangle.diagonal() < 0, -1, 1)[:, None]

"""The solver's coordinates, which change its path but not the optimum.

Standardising is a diagonal matrix plus one row for the intercept. With many coefficients the
matrices are therefore scipy's sparse arrays, so use only `@`, `.T`, `.diagonal()` and slices.
"""

from __future__ import annotations

from typing import NamedTuple, cast

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.data.limits import MAX_DENSE_TERMS
from linreg_gui.linalg.reduction import Reduction

MAX_DENSE = 400
"""Up to this many coefficients, dense products are quicker than sparse ones."""


class Coordinates(NamedTuple):
    """Square matrices between θ and the kept coefficients, scaled and raw."""

    to_scaled: Floats
    from_scaled: Floats
    to_raw: Floats
    from_raw: Floats

    def repeated(self, outputs: int) -> Coordinates:
        """Block-diagonal copies for several outputs, whose coefficients follow one another."""
        return Coordinates(*(compact(for_each_output(matrix, outputs)) for matrix in self))


def compact(matrix: Floats) -> Floats:
    """Convert a matrix of mostly zeros to a sparse array, if it is large."""
    if matrix.shape[1] <= MAX_DENSE or not isinstance(matrix, np.ndarray):
        return matrix
    from scipy import sparse

    return cast(Floats, sparse.csr_array(matrix))


def scaling(diagonal: Floats, first_row: Floats | None = None, *, compact: bool = False) -> Floats:
    """A diagonal matrix, with `first_row` as the rest of its first row. Sparse if `compact`."""
    size = len(diagonal)
    if size <= MAX_DENSE and not compact:
        matrix = np.diag(diagonal)
        matrix[0, 1:] = 0 if first_row is None else first_row
        return matrix
    from scipy import sparse

    values = diagonal if first_row is None else np.concatenate((diagonal, first_row))
    rows, columns = np.r_[:size, np.zeros(size - 1, dtype=int)], np.r_[:size, 1:size]
    places = rows[: len(values)], columns[: len(values)]
    return cast(Floats, sparse.csr_array((values, places), shape=(size, size)))


def stacked(matrix: Floats, row: Floats) -> Floats:
    """The matrix, dense or sparse, with one more row."""
    if isinstance(matrix, np.ndarray):
        return np.vstack((matrix, row))
    from scipy import sparse

    return cast(Floats, sparse.vstack((matrix, sparse.csr_array(row[None])), "csr"))


def spread(matrix: Floats, rows: Ints, count: int) -> Floats:
    """The matrix with its rows placed at `rows` among `count` rows of zeros."""
    return matrix if len(rows) == count else scaling(np.ones(count))[:, rows] @ matrix


def for_each_output(matrix: Floats, outputs: int) -> Floats:
    """The block-diagonal matrix with one copy for each output."""
    if outputs == 1:
        return matrix
    if isinstance(matrix, np.ndarray) and matrix.shape[1] * outputs <= MAX_DENSE_TERMS:
        return np.kron(np.eye(outputs), matrix).astype(float)
    from scipy import sparse

    return sparse.csr_array(sparse.block_diag([sparse.coo_array(matrix)] * outputs))


def raw_coordinates(reduction: Reduction) -> Coordinates:
    """The coordinates in which θ is the raw coefficients, in the data's units."""
    same = scaling(np.ones(len(reduction.kept)))
    return Coordinates(compact(reduction.from_raw), compact(reduction.to_raw), same, same)


def standard_coordinates(reduction: Reduction) -> Coordinates:
    """Standardise each term to mean 0 and SD 1, or to root mean square 1 without an intercept."""
    factor, kept = reduction.factor, reduction.kept
    to_raw, from_raw = compact(reduction.to_raw), compact(reduction.from_raw)
    if reduction.penalised and factor.design.basis.has_products:
        # A penalty is well conditioned in the raw powers and products, but not the centred ones.
        columns = factor.x[:, kept] @ from_raw
        forward, back = _standardising(reduction, factor.means(columns), factor.deviations(columns))
        return Coordinates(from_raw @ forward, back @ to_raw, forward, back)
    forward, back = _standardising(reduction, factor.x_means[kept], factor.x_deviations[kept])
    return Coordinates(forward, back, to_raw @ forward, back @ from_raw)


def _standardising(reduction: Reduction, means: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """The matrices from standardised coefficients to those of terms with these means and SDs."""
    if not reduction.factor.design.basis.intercept:
        sizes = np.hypot(means, sizes)
        return scaling(1 / sizes), scaling(sizes)
    sizes[0] = 1
    return scaling(1 / sizes, -means[1:] / sizes[1:]), scaling(sizes, means[1:])

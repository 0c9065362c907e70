"""Triangular systems and inverses, for which numpy has only its general, slower routines."""

from collections.abc import Callable, Iterable

import numpy as np

from linreg_gui.core.arrays import Floats

SMALL = 64
"""Up to this size, the general routines are as quick."""


def upper_inverse(upper: Floats) -> Floats:
    """The inverse of an upper triangular matrix, by recursion on its blocks."""
    inverse = np.empty(upper.shape)
    _invert(upper, inverse)
    return inverse


def _invert(upper: Floats, inverse: Floats) -> None:
    """Write the inverse of an upper triangular matrix into `inverse`."""
    if len(upper) <= SMALL:
        inverse[:] = np.linalg.inv(upper)  # on a triangle, LU with pivoting is back substitution
        return
    first, second = slice(len(upper) // 2), slice(len(upper) // 2, None)
    _invert(upper[first, first], inverse[first, first])
    _invert(upper[second, second], inverse[second, second])
    inverse[second, first] = 0
    corner = inverse[first, first] @ upper[first, second]
    np.matmul(np.negative(corner, out=corner), inverse[second, second], out=inverse[first, second])


def back_substitute(upper: Floats, target: Floats) -> Floats:
    """Solve upper @ x = target for a vector or a matrix x."""
    x = np.zeros(target.shape)
    for stop in range(len(x), 0, -SMALL):
        own = slice(max(stop - SMALL, 0), stop)
        x[own] = np.linalg.solve(upper[own, own], target[own] - upper[own, stop:] @ x[stop:])
    return x


def cholesky(matrix: Floats) -> Floats | None:
    """The upper Cholesky factor, or `None` if the symmetric matrix is not positive definite."""
    try:
        return np.asarray(np.linalg.cholesky(matrix.T, upper=True), float)
    except np.linalg.LinAlgError:
        return None


def cholesky_solve(upper: Floats, target: Floats) -> Floats:
    """Solve upperᵀ @ upper @ x = target for a vector x."""
    halfway = back_substitute(upper.T[::-1, ::-1], target[::-1])[::-1]
    return back_substitute(upper, halfway)


def gram_triangle(gram: Floats, diagonal: slice | None = None) -> tuple[Floats, Floats] | None:
    """The Cholesky factor of the Gram matrix of X and y, and its inverse without y.

    y may be fitted exactly. Returns `None` if X's part is not positive definite. `diagonal` names
    a part that is diagonal, as a category's is, which saves most of the work.
    """
    if diagonal:
        return _around_diagonal(gram, diagonal.start, diagonal.stop)
    if (triangle := cholesky(gram)) is None:
        raised = gram.copy()
        raised[-1, -1] = 2 * abs(gram[-1, -1]) + 1
        if (triangle := cholesky(raised)) is None:
            return None
        triangle[-1, -1] = max(gram[-1, -1] - triangle[:-1, -1].dot(triangle[:-1, -1]), 0) ** 0.5
    return triangle, upper_inverse(triangle[:-1, :-1])


def _around_diagonal(gram: Floats, start: int, stop: int) -> tuple[Floats, Floats] | None:
    """Blocked Cholesky, in which each Schur complement is the diagonal less a low-rank UᵀMU.

    U is the factor's first `start` rows. The inverse's columns are likewise a product PU.
    """
    if (head := cholesky(gram[:start, :start])) is None:
        return None
    triangle, inverse = np.zeros(gram.shape), np.zeros((len(gram) - 1,) * 2)
    triangle[:start, :start], inverse[:start, :start] = head, upper_inverse(head)
    triangle[:start, start:] = np.linalg.solve(head.T, gram[:start, start:])
    u, m, p = triangle[:start], np.eye(start), inverse[:stop, :start].copy()
    for first in range(start, stop, SMALL):
        own, last = slice(first, min(first + SMALL, stop)), min(first + SMALL, stop)
        weighted = m @ u[:, own]
        if (upper := cholesky(gram[own, own] - u[:, own].T @ weighted)) is None:
            return None
        triangle[own, own], inverse[own, own] = upper, upper_inverse(upper)
        v = -(weighted @ inverse[own, own]).T
        triangle[own, last:stop] = v @ u[:, last:stop]
        rest = gram[own, stop:] - triangle[:first, own].T @ triangle[:first, stop:]
        triangle[own, stop:] = np.linalg.solve(upper.T, rest)
        inverse[:first, own] = p[:first] @ (-u[:, own] @ inverse[own, own])
        m += v.T @ v
        p[:last] += inverse[:last, own] @ v
    border = triangle[:stop, stop:]
    if (tail := gram_triangle(gram[stop:, stop:] - border.T @ border)) is None:
        return None
    triangle[stop:, stop:], inverse[stop:, stop:] = tail
    inverse[:stop, stop:] = inverse[:stop, :stop] @ (-border[:, :-1] @ tail[1])
    return triangle, inverse


def qr_around_diagonal(parts: Iterable[Floats], size: int, diagonal: slice) -> Floats:
    """R of the QR factorisation of the stacked `parts`, in quadratic time.

    Within a part, the `diagonal` columns have at most one non-zero in each row and each column.
    """
    start, stop = diagonal.start, diagonal.stop
    others = np.r_[:start, stop:size]
    triangle, rest = np.zeros((size, size)), np.zeros((len(others),) * 2)
    # First reduce the rows to one for each diagonal column, and a triangle in the other columns.
    for part in parts:
        rows, places = np.nonzero(part[:, diagonal])
        places += start
        stack = [rest, np.delete(part[:, others], rows, axis=0)]
        known = triangle[places, places] != 0
        triangle[places[~known]] = part[rows[~known]]
        for row, place in zip(rows[known], places[known], strict=True):
            columns = np.r_[place, others]
            pair = np.linalg.qr([triangle[place, columns], part[row, columns]], mode="r")
            triangle[place, columns] = pair[0]
            stack.append(pair[1][1:])
        rest = np.asarray(np.linalg.qr(np.vstack(stack), mode="r"))
    triangle[np.ix_(others, others)] = rest
    # Then clear the leading columns from the last rows upwards, which fills in only the triangle.
    for last in range(stop, start, -SMALL):
        own = np.r_[:start, max(last - SMALL, start) : last]
        rotation, triangle[np.ix_(own, own)] = np.linalg.qr(triangle[np.ix_(own, own)])
        triangle[own, last:] = rotation.T @ triangle[own, last:]
    return triangle


def outer_square(root: Floats) -> Floats:
    """root @ root.T. For a large upper triangular root, it skips the products with zeros."""
    if len(root) <= 4 * SMALL or not is_upper(root):
        return root @ root.T
    square = np.empty(root.shape)
    for first in range(0, len(root), 2 * SMALL):
        own = slice(first, first + 2 * SMALL)
        square[own, : own.stop] = root[own, first:] @ root[: own.stop, first:].T
        square[:first, own] = square[own, :first].T
    return square


def is_upper(matrix: Floats) -> bool:
    """Whether the matrix is square and upper triangular."""
    square = matrix.shape[0] == matrix.shape[1]
    return square and not any(row[:index].any() for index, row in enumerate(matrix))


def largest_eigenvalue(product: Callable[[Floats], Floats], size: int) -> float:
    """Estimate a positive definite matrix's largest eigenvalue by power iteration.

    `product` multiplies a vector by the matrix. The estimate is low by a factor of about 2 at most.
    """
    vector = np.random.default_rng(0).normal(size=size)
    for _ in range(6):
        vector = product(vector / np.linalg.norm(vector))
    return float(np.linalg.norm(vector))

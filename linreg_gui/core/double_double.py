"""Arithmetic on pairs of doubles, for about 32 digits on every platform (Dekker, 1971)."""

import numpy as np

from linreg_gui.core.arrays import Floats, Ints

Pair = tuple[Floats, Floats]
"""A number as the unevaluated sum of a double and its much smaller correction."""


def add(a: Floats, b: Floats | float) -> Pair:
    """a + b, with its rounding error."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def _halves(a: Floats) -> Pair:
    """Split doubles into high and low halves whose products are exact (Veltkamp splitting)."""
    shifted = a * (2**27 + 1)
    high = shifted - (shifted - a)
    return high, a - high


def multiply(a: Pair, b: Pair) -> Pair:
    product = a[0] * b[0]
    (a_high, a_low), (b_high, b_low) = _halves(a[0]), _halves(b[0])
    error = ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low
    return product, error + (a[0] * b[1] + a[1] * b[0])


def total(a: Pair, axis: int) -> Pair:
    """The sum along an axis."""
    leading, rest = _on_grid(a, axis)
    return add(leading.sum(axis=axis), rest.sum(axis=axis))


def totals_by(codes: Ints, a: Pair, count: int) -> Pair:
    """The sum of the values with each code, from 0 to `count` − 1."""
    leading, rest = (np.bincount(codes, part, count).astype(float) for part in _on_grid(a, 0))
    return add(leading, rest)


def _on_grid(a: Pair, axis: int) -> Pair:
    """Split into leading parts, whose sums along the axis have no rounding, and the rest."""
    largest = np.abs(a[0]).max(axis=axis, keepdims=True)
    grid = np.ldexp(1.0, np.frexp(2 * a[0].shape[axis] * largest)[1])
    leading = (a[0] + grid) - grid
    return leading, (a[0] - leading) + a[1]

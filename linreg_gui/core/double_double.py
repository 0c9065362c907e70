"""Arithmetic on pairs of doubles, for about 32 digits on every platform (Dekker, 1971)."""

import numpy as np

from linreg_gui.core.arrays import Floats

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
    # Rounded to a grid this coarse, the leading parts add up without any error.
    largest = np.abs(a[0]).max(axis=axis, keepdims=True)
    grid = np.ldexp(1.0, np.frexp(2 * a[0].shape[axis] * largest)[1])
    leading = (a[0] + grid) - grid
    return add(leading.sum(axis=axis), ((a[0] - leading) + a[1]).sum(axis=axis))

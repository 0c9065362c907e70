"""What each operator and function computes, and how it is written.

Every value is a float. True is 1, false is 0, and a comparison with a missing value is NaN.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

Value = Any
"""A float or an array of floats. Shapes broadcast."""


class Precedence(IntEnum):
    OR = 1
    AND = 2
    NOT = 3
    COMPARISON = 4
    SUM = 5
    PRODUCT = 6
    SIGN = 7
    POWER = 8
    ATOM = 9


class Operation(NamedTuple):
    compute: Callable[..., Value]
    precedence: Precedence
    label: str  # a template for the operands' labels
    source: str  # the same for numpy code


def _comparison(sign: str, compare: np.ufunc) -> Operation:
    def compute(left: Value, right: Value) -> Value:
        return np.where(np.isnan(left) | np.isnan(right), np.nan, compare(left, right))

    return Operation(compute, Precedence.COMPARISON, f"{{}} {sign} {{}}", f"{{}} {sign} {{}}")


def _among(value: Value, *choices: Value) -> Value:
    return np.where(np.isnan(value), np.nan, np.isin(value, choices))


def _recoded(own: Value, codes: Value) -> Value:
    gaps = np.isnan(own)
    return np.where(gaps, np.nan, codes[np.where(gaps, 0, own).astype(np.intp)])


def _both(left: Value, right: Value) -> Value:
    return np.where((left == 0) | (right == 0), 0.0, left * right)


def _either(left: Value, right: Value) -> Value:
    return np.where((left == 1) | (right == 1), 1.0, left + right)


def _chain_product(left: Value, right: Value) -> Value:
    """A product in which 0 × ∞ is 0: the slope of x^b at x = 0, or of a saturated sigmoid."""
    try:
        with np.errstate(invalid="raise"):
            return np.multiply(left, right)
    except FloatingPointError:
        return np.where((left == 0) | (right == 0), 0.0, np.multiply(left, right))


def _function(name: str, compute: np.ufunc) -> Operation:
    return Operation(compute, Precedence.ATOM, f"{name}({{}})", f"np.{compute.__name__}({{}})")


_UFUNCS: dict[str, np.ufunc] = {
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "atan": np.arctan,
    "tanh": np.tanh,
}
FUNCTIONS = tuple(_UFUNCS)
"""The numeric functions that users can call."""

COMPARISONS = {
    "==": _comparison("==", np.equal),
    "!=": _comparison("!=", np.not_equal),
    "<": _comparison("<", np.less),
    "<=": _comparison("<=", np.less_equal),
    ">": _comparison(">", np.greater),
    ">=": _comparison(">=", np.greater_equal),
}
LOGICAL = {
    "or": Operation(_either, Precedence.OR, "{} or {}", "np.logical_or({}, {})"),
    "and": Operation(_both, Precedence.AND, "{} and {}", "np.logical_and({}, {})"),
    "not": Operation(lambda value: 1 - value, Precedence.NOT, "not {}", "np.logical_not({})"),
}
TESTS = {
    **COMPARISONS,
    **LOGICAL,
    "in": Operation(_among, Precedence.COMPARISON, "{} in ({})", "np.isin({}, [{}])"),
    "missing": Operation(lambda x: np.isnan(x) * 1.0, Precedence.ATOM, "missing({})", "{0} != {0}"),
}
"""The operations whose value is true or false."""

OPERATIONS = {
    **TESTS,
    "+": Operation(np.add, Precedence.SUM, "{} + {}", "{} + {}"),
    "-": Operation(np.subtract, Precedence.SUM, "{} - {}", "{} - {}"),
    "*": Operation(np.multiply, Precedence.PRODUCT, "{}*{}", "{} * {}"),
    "/": Operation(np.divide, Precedence.PRODUCT, "{}/{}", "{} / {}"),
    "negative": Operation(np.negative, Precedence.SIGN, "-{}", "-{}"),
    "^": Operation(np.power, Precedence.POWER, "{}^{}", "{} ** {}"),
    **{name: _function(name, compute) for name, compute in _UFUNCS.items()},
    "recode": Operation(_recoded, Precedence.ATOM, "{}", "{}"),
    # Only derivatives and inverses hold these.
    "positive_part": Operation(
        lambda x: np.maximum(x, 0.0), Precedence.ATOM, "max({}, 0)", "np.maximum({}, 0.0)"
    ),
    "chain": Operation(_chain_product, Precedence.PRODUCT, "{}*{}", "{} * {}"),
    "sign": _function("sign", np.sign),
}

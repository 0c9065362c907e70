"""What each operator and function computes, and how it is written.

Every value is a float: a date counts days, and a category is its level's code.
True is 1, false is 0, and a comparison with a missing value is NaN.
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
    """An operator or a function: how to compute it, and how to write it as text and as code."""

    compute: Callable[..., Value]
    precedence: Precedence
    label: str  # a template for the operands' labels
    source: str  # the same for numpy code, which may call the helpers in script.py


def _comparison(sign: str, compare: np.ufunc) -> Operation:
    def compute(left: Value, right: Value) -> Value:
        return np.where(np.isnan(left) | np.isnan(right), np.nan, compare(left, right))

    code = f"_compare(np.{compare.__name__}, {{}}, {{}})"
    return Operation(compute, Precedence.COMPARISON, f"{{}} {sign} {{}}", code)


def _among(value: Value, *choices: Value) -> Value:
    return np.where(np.isnan(value), np.nan, np.isin(value, choices))


def _recoded(own: Value, codes: Value) -> Value:
    """Look up each level's new code in `codes`. Missing values and new levels stay as they are."""
    known = own >= 0  # neither missing nor a new level
    return np.where(known, codes[np.where(known, own, 0).astype(np.intp)], own)


def _ifelse(condition: Value, if_true: Value, if_false: Value) -> Value:
    return np.where(np.isnan(condition), np.nan, np.where(condition == 1, if_true, if_false))


def _lag(x: Value, rows: Value = 1) -> Value:
    return np.where(np.arange(np.size(x)) < rows, np.nan, np.roll(x, int(rows)))


def _cut(x: Value, *breaks: Value) -> Value:
    """The index of the right-closed interval that holds each x. NaN stays NaN."""
    if len(breaks) > np.iinfo(np.uint8).max:
        return np.searchsorted(breaks, x) + 0 * x
    # Counting the breaks below x is quicker than a binary search, whose branches are unpredictable.
    return sum(np.greater(x, each).view(np.uint8) for each in breaks) + 0 * x


def _months(days: Value) -> Value:
    """Whole months since January 1970."""
    dates = np.floor(np.nan_to_num(days)).astype(np.int64).astype("datetime64[D]")
    return dates.astype("datetime64[M]").astype(np.int64) + 0 * days


def _by_day(part: Callable[[Value], Value]) -> Callable[[Value], Value]:
    """Compute a part of a date once for each day, if there are fewer days than rows."""

    def looked_up(days: Value) -> Value:
        first, last = (each.reduce(days, axis=None, initial=np.nan) for each in (np.fmin, np.fmax))
        if not last - first < np.size(days) / 2:
            return part(days)
        first, last = np.floor(first), np.floor(last)
        parts = np.append(part(np.arange(first, last + 1)), np.nan)
        return parts.take((np.fmin(np.floor(days), last + 1) - first).astype(np.intp))

    return looked_up


def _unlearnt(*operands: Value) -> Value:
    raise AssertionError("A stateful function must be replaced by `learn` before it is evaluated.")


def _and(left: Value, right: Value) -> Value:
    """Three-valued logical and, in which NaN means unknown."""
    return np.where((left == 0) | (right == 0), 0.0, left * right)


def _or(left: Value, right: Value) -> Value:
    """Three-valued logical or, in which NaN means unknown."""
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


ELEMENTARY: dict[str, np.ufunc] = {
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
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DATE_PARTS = ("year", "month", "weekday")
SERIES = ("lag", "diff")
"""The functions that read earlier rows."""

_OTHER_FUNCTIONS: dict[str, tuple[Callable[..., Value], str]] = {
    "ifelse": (_ifelse, "_ifelse({})"),
    "round": (lambda x, digits=0: np.round(x, int(digits)), "_round({})"),
    "lag": (_lag, "_lag({})"),
    "diff": (lambda x, rows=1: x - _lag(x, rows), "_diff({})"),
    "year": (_by_day(lambda days: _months(days) // 12 + 1970), "(_months({}) // 12 + 1970)"),
    "month": (_by_day(lambda days: _months(days) % 12 + 1), "(_months({}) % 12 + 1)"),
    "weekday": (_by_day(lambda days: (np.floor(days) + 3) % 7), "((np.floor({}) + 3) % 7)"),
    **dict.fromkeys(("mean", "sd", "scale"), (_unlearnt, "")),
}
FUNCTIONS = (*ELEMENTARY, *_OTHER_FUNCTIONS, "cut", "missing")
"""The functions that users can call."""

COMPARISONS = {
    "==": _comparison("==", np.equal),
    "!=": _comparison("!=", np.not_equal),
    "<": _comparison("<", np.less),
    "<=": _comparison("<=", np.less_equal),
    ">": _comparison(">", np.greater),
    ">=": _comparison(">=", np.greater_equal),
}
LOGICAL = {
    "or": Operation(_or, Precedence.OR, "{} or {}", "_or({}, {})"),
    "and": Operation(_and, Precedence.AND, "{} and {}", "_and({}, {})"),
    "not": Operation(lambda value: 1 - value, Precedence.NOT, "not {}", "(1.0 - {})"),
}
TESTS = {
    **COMPARISONS,
    **LOGICAL,
    "in": Operation(_among, Precedence.COMPARISON, "{} in ({})", "_among({}, [{}])"),
    "missing": Operation(
        lambda x: np.isnan(x) * 1.0, Precedence.ATOM, "missing({})", "_missing({})"
    ),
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
    **{name: _function(name, compute) for name, compute in ELEMENTARY.items()},
    **{
        name: Operation(compute, Precedence.ATOM, f"{name}({{}})", code)
        for name, (compute, code) in _OTHER_FUNCTIONS.items()
    },
    "cut": Operation(_cut, Precedence.ATOM, "cut({}, c({}))", "_cut({}, [{}])"),
    "cut_equal": Operation(_unlearnt, Precedence.ATOM, "cut({})", ""),
    "recode": Operation(_recoded, Precedence.ATOM, "{}", "{}"),
    # Only derivatives and inverses hold these.
    "positive_part": Operation(
        lambda x: np.maximum(x, 0.0), Precedence.ATOM, "max({}, 0)", "np.maximum({}, 0.0)"
    ),
    "chain": Operation(_chain_product, Precedence.PRODUCT, "{}*{}", "{} * {}"),
    "sign": _function("sign", np.sign),
}

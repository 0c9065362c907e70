"""The rounding of numbers in tables. Every medium shows the same digits."""

import math
from collections.abc import Iterator, Sequence
from typing import Self

from linreg_gui.core.formatting import digits_to_resolve, format_number, scientific, signed

DIGITS = 4
"""Significant digits of a statistic."""
EXACT_DIGITS = 6
"""Significant digits of an estimate that has no standard error."""
ERROR_DIGITS = 3
"""Significant digits of a standard error. One more or fewer may give a table equal decimals."""
MAX_DIGITS = 15
MAX_DECIMALS = 6  # a small number that needs more is in scientific notation
LARGE = 1e9  # and so is one from here on
SMALLEST_P = 0.001
BELOW = "< "
MISSING = format_number(None)


class Numeral(str):
    """A rounded number, as text with a true minus sign and powers of ten, that keeps its value.

    `digits` is the rounded number in ASCII, such as -1.20e-8. `before` and `after` surround it.
    """

    __slots__ = ("after", "before", "digits", "value")
    value: float
    digits: str
    before: str
    after: str

    def __new__(cls, value: float, digits: str, before: str = "", after: str = "") -> Self:
        self = super().__new__(cls, before + signed(scientific(digits)) + after)
        self.value, self.digits, self.before, self.after = value, digits, before, after
        return self

    @property
    def point(self) -> int:
        """The index of the decimal point, or of where it would be."""
        return len(self.before) + len(self.digits.partition("e")[0].partition(".")[0])

    @property
    def is_bound(self) -> bool:
        """Whether the digits are only an upper bound on the value, as in “< 0.001”."""
        return self.before == BELOW

    @property
    def in_full(self) -> str:
        """The value with every digit, as a program or a spreadsheet reads it."""
        return repr(float(self.value) + 0.0).removesuffix(".0")


def plain(cell: str) -> str:
    """Write a cell for a terminal, where a number has a hyphen and e notation."""
    return cell.before + cell.digits + cell.after if isinstance(cell, Numeral) else cell


def _exponent(value: float, digits: int = MAX_DIGITS) -> int:
    """The power of ten of the first digit, after rounding to so many significant digits."""
    return int(f"{value:.{digits - 1}e}".partition("e")[2])


def whole(value: float) -> str:
    """Format a count, with commas between the thousands."""
    return Numeral(value, f"{value:,.0f}")


def significant(value: float | None, digits: int = DIGITS) -> str:
    """Round to significant digits, without trailing zeros. The integer part keeps its digits."""
    if value is None or not math.isfinite(value):
        return MISSING
    if 10**digits <= abs(value) < LARGE:
        return fixed(value, 0)
    return Numeral(value, format_number(value, digits))


def rough(value: float) -> str:
    """Format a value of which only the size matters: two digits, and a power of ten if needed."""
    return Numeral(value, format_number(value, 2)) if math.isfinite(value) else MISSING


def fixed(value: float | None, decimals: int) -> str:
    """Round to a decimal place. Very large and very small numbers get a power of ten."""
    if value is None or not math.isfinite(value):
        return MISSING
    exponent = _exponent(value)
    decimals = min(decimals, MAX_DIGITS - 1 - exponent) if value else decimals
    if abs(value) < LARGE and (decimals <= MAX_DECIMALS or abs(value) >= SMALLEST_P):
        return Numeral(value, f"{value:z.{max(decimals, 0)}f}")
    if not value:
        return Numeral(value, "0")
    mantissa, _, power = f"{value:.{max(exponent + decimals, 0)}e}".partition("e")
    return Numeral(value, f"{mantissa}e{int(power)}")


def statistic(value: float | None, decimals: int = 2) -> str:
    """Format a test statistic or the like: with fixed decimals, unless it is huge."""
    if value is not None and abs(value) >= 1e6:
        return Numeral(value, format_number(value, 3)) if math.isfinite(value) else MISSING
    return fixed(value, decimals)


def share(value: float | None) -> str:
    """Format a statistic whose best value is 1, such as R², so that it is not rounded up to 1."""
    if value is None or not 1e-12 < 1 - value < 0.001:
        return statistic(value, DIGITS)
    return fixed(value, digits_to_resolve(1, 1 - value, DIGITS) - 1)


def percentage(value: float) -> str:
    """Format a proportion, such as 0.123, as 12.3%."""
    return Numeral(value, f"{100 * value:.1f}", after="%") if math.isfinite(value) else MISSING


def p_value(value: float | None) -> str:
    """Format a p-value with three decimals, or as “< 0.001”."""
    if value is not None and value < SMALLEST_P:
        return Numeral(value, f"{SMALLEST_P}", before=BELOW)
    return fixed(value, 3)


def p_phrase(value: float) -> str:
    """State a p-value in a sentence: “p = 0.012” or “p < 0.001”."""
    return f"p {'' if value < SMALLEST_P else '= '}{p_value(value)}"


def _has_usable_error(value: float | None, error: float | None) -> bool:
    """Check that there is an error, and that it is more than the rounding error of a fit."""
    return value is not None and error is not None and 1e-13 * abs(value) < error < math.inf


def decimals_for(pairs: Sequence[tuple[float | None, float | None]]) -> list[int | None]:
    """Choose the decimals of each (estimate, standard error), or None where it has no error.

    All get the same decimals if that shows every error with two to four significant digits.
    Otherwise an error has three, and the smallest two, which keeps the columns narrow.
    """
    own = [
        ERROR_DIGITS - 1 - _exponent(error, ERROR_DIGITS)
        if error and _has_usable_error(value, error)
        else None
        for value, error in pairs
    ]
    if known := [each for each in own if each is not None]:
        fewest, most = min(known), max(known)
        common = min(most, max(fewest, 0) + 1)
        if common >= most - 1 and fewest > -6:
            return [None if each is None else common for each in own]
        return [None if each is None else min(each, most - 1) for each in own]
    return own


def estimate(value: float | None, decimals: int | None, *, ratio: float | None = None) -> str:
    """Format an estimate, its error or an end of its interval, given `decimals_for`'s answer.

    If the estimate is a ratio, `ratio` is its value. Nothing is then rounded to 0, and an end of
    the interval has a decimal fewer for each power of ten by which it exceeds the estimate.
    """
    if decimals is None:
        return significant(value, EXACT_DIGITS)
    if ratio and value and math.isfinite(value) and math.isfinite(ratio):
        decimals -= max(math.floor(math.log10(value) - math.log10(ratio)), 0)
        decimals = max(decimals, 1 - _exponent(value))
    return fixed(value, decimals)


def with_errors(
    pairs: Sequence[tuple[float | None, float | None]], before: str, after: str = ""
) -> Iterator[tuple[str, str]]:
    """Format each (estimate, error). The error is between `before` and `after`, or is empty."""
    for (value, error), decimals in zip(pairs, decimals_for(pairs), strict=True):
        cell = estimate(error, decimals)
        cell = Numeral(cell.value, cell.digits, before, after) if isinstance(cell, Numeral) else ""
        yield estimate(value, decimals), cell


def column(values: Sequence[float | None]) -> list[str]:
    """Format values of one kind with equal decimals, if their sizes allow."""
    sizes = [abs(value) for value in values if value and math.isfinite(value)]
    if not sizes or max(sizes) >= LARGE or max(sizes) > 1e6 * min(sizes):
        return [significant(value) for value in values]
    decimals = max(DIGITS - 1 - _exponent(max(sizes)), 1 - _exponent(min(sizes)))
    return [fixed(value, decimals) for value in values]

"""Formatting numbers, lists and text for display."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable

SPREADSHEET_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
"""A spreadsheet would run text that starts like this, so it gets an apostrophe."""
NUMBER = re.compile(r"[-−]?\d+(?:[.,:-]\d+)*(?:e[-+]?\d+|×10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)?")
"""A number, date or time as the product writes it."""
ONE_LINE = 12  # characters of a label
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def as_spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if re.match(SPREADSHEET_FORMULA, text) else text


def count(number: int, noun: str) -> str:
    """Format a count with its noun, as in “1 row” or “1,200 rows”."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[object], total: int, most: int = 8) -> str:
    """Join the first `most` of `total` items with commas, as in “a, b and 3 more”."""
    shown = [str(item) for item, _ in zip(items, range(most), strict=False)]
    return ", ".join(shown) + (f" and {total - most:,} more" if total > most else "")


def quoted_list(names: Collection[object], most: int = 8) -> str:
    """Put each name in quotation marks, and join them as `listing` does."""
    return listing((f"“{name}”" for name in names), len(names), most)


def rows_named(numbers: Collection[object], word: str, most: int = 30) -> str:
    """List rows by their numbers, as in “row 3” or “lines 3, 77”. `word` is `Table.row_word`."""
    return f"{word}{'s' * (len(numbers) > 1)} {listing(numbers, len(numbers), most)}"


def shortened(text: str, most: int) -> str:
    """Shorten text to at most `most` characters, with an ellipsis in the middle."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def on_two_lines(label: str) -> str:
    """Break a long label at the space nearest to its middle."""
    spaces = [index for index, character in enumerate(label) if character == " "]
    if len(label) <= ONE_LINE or not spaces:
        return label
    middle = min(spaces, key=lambda index: abs(2 * index - len(label)))
    return f"{label[:middle]}\n{label[middle + 1 :]}"


def keep_numbers_whole(text: str, elided: str) -> str:
    """Widen the ellipsis in `elided`, a shortened `text`, so that it cuts no number in two."""
    if elided == text or "…" not in elided:
        return elided
    head, _, tail = elided.partition("…")
    start, end = len(head), len(text) - len(tail)
    for number in NUMBER.finditer(text):
        if number.start() < start < number.end():
            start = number.start()
        if number.start() < end < number.end():
            end = number.end()
    return f"{text[:start]}…{text[end:]}"


def wide_characters(text: str) -> int:
    """Count the double-width characters, such as Chinese ones."""
    return sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def format_number(value: float | None, digits: int = 6) -> str:
    """Format to significant digits, as in 8.4e-8. A value that is not finite gives a dash."""
    if value is None or not math.isfinite(value):
        return "–"
    text = f"{value + 0.0:.{digits}g}"
    if "e+" in text and abs(value) < 1e6:
        return f"{value:.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text)


def digits_to_resolve(value: float | None, difference: float | None, digits: int) -> int:
    """Return at least `digits` significant digits, and enough to show two of `difference`."""
    if not (value and difference and 0 < (ratio := abs(value / difference)) < math.inf):
        return digits
    return max(digits, min(math.ceil(math.log10(ratio)) + 2, 15))


def format_estimate(value: float, margin: float | None = None, digits: int = 3) -> str:
    """Format a number for a sentence, with enough digits to resolve its margin of error."""
    return signed(format_number(value, digits_to_resolve(value, margin, digits)))


def superscript(number: int | str) -> str:
    return str(number).translate(SUPERSCRIPTS)


def scientific(number: str) -> str:
    """Rewrite 8.4e-8 as 8.4×10⁻⁸."""
    mantissa, _, exponent = number.partition("e")
    return f"{mantissa}×10{superscript(exponent)}" if exponent else number


def signed(number: str) -> str:
    """Replace a leading hyphen by a minus sign."""
    return "−" + number[1:] if number.startswith("-") else number


def printable(text: str) -> str:
    """Escape control characters, which a terminal would obey and XML forbids."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ufffe\uffff]", lambda found: repr(found[0])[1:-1], text)


def rounded_to(value: float, resolution: float) -> float:
    """Round to the decimal place of `resolution`, such as the size of one pixel."""
    return round(value, -math.floor(math.log10(resolution)))

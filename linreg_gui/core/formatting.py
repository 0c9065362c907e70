"""Numbers and lists as people read them."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable

SPREADSHEET_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
"""A spreadsheet would run text that starts like this, so it gets an apostrophe."""


def as_spreadsheet_text(text: str) -> str:
    return f"'{text}" if re.match(SPREADSHEET_FORMULA, text) else text


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[object], total: int, most: int = 8) -> str:
    shown = [str(item) for item, _ in zip(items, range(most), strict=False)]
    return ", ".join(shown) + (f" and {total - most:,} more" if total > most else "")


def rows_named(numbers: Collection[object], most: int = 30) -> str:
    """As in “row 3” or “rows 3, 77”."""
    return f"row{'s' * (len(numbers) > 1)} {listing(numbers, len(numbers), most)}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def wide_characters(text: str) -> int:
    """How many take the room of two, as Chinese ones do."""
    return sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def format_number(value: float | None, digits: int = 6) -> str:
    """A short form such as 8.4e-8, or a dash where there is no finite value."""
    if value is None or not math.isfinite(value):
        return "–"
    text = f"{value + 0.0:.{digits}g}"
    if "e+" in text and abs(value) < 1e6:
        return f"{value:.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text)


def signed(number: str) -> str:
    """With a typographic minus, for plots and typeset rules."""
    return "−" + number[1:] if number.startswith("-") else number


def printable(text: str) -> str:
    """With control characters spelt out. They would steer a terminal, and XML forbids them."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ufffe\uffff]", lambda found: repr(found[0])[1:-1], text)


def rounded_to(value: float, resolution: float) -> float:
    """With no more digits than a pointer can mean."""
    return round(value, -math.floor(math.log10(resolution)))

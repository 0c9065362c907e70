"""Arguments that Python callers may give as one value or as several."""

from collections.abc import Iterable
from typing import Any


def as_list(given: Any) -> list[Any]:
    """Return the items of an iterable, or a list of one for a string or any other single value."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]

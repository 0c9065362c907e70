"""Converting the levels of new rows to the codes of the fitted column."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.data.table import Column, closest

MAX_PAIRS = 100_000
"""With more pairs of levels than this, levels must match in case and spacing."""


def in_codes_of(fitted: Column, new: Column) -> Floats:
    """(rows,): a copy of the new values. A text that the fitted column lacks is NaN."""
    if new.kind != "text":
        return new.values.copy()
    code_of = {level: float(code) for code, level in enumerate(fitted.levels)}
    codes = np.array([code_of.get(level, np.nan) for level in new.levels] + [np.nan])
    if len(unmatched := np.flatnonzero(np.isnan(codes[:-1]))):
        by_number = _codes_by_number(fitted.levels)
        few = len(unmatched) * len(code_of) < MAX_PAIRS
        for place in unmatched.tolist():
            level = closest(new.levels[place], code_of) if few else new.levels[place]
            codes[place] = code_of.get(level, by_number.get(_number(level), np.nan))
    return codes[np.nan_to_num(new.values, nan=-1).astype(np.intp)]


def _codes_by_number(levels: Sequence[str]) -> dict[float | None, float]:
    """Map numbers to levels, as spreadsheets turn 010 into 10. Ambiguous ones are left out."""
    numbers = [_number(level) for level in levels]
    counts = Counter(numbers)
    return {
        number: code
        for code, number in enumerate(numbers)
        if number is not None and counts[number] == 1
    }


def _number(text: str) -> float | None:
    """Parse a numeral. Return None for other text, or for more digits than a float holds."""
    with suppress(ValueError):
        if text.replace(".", "", 1).isdigit() and len(text.lstrip("0")) <= 15:
            return float(text)
    return None

"""The cells of the user's table, rounded for the screen."""

import math

import numpy as np

from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import format_number
from linreg_gui.core.sampling import sample_of
from linreg_gui.data.table import Column

DIGITS = 6
MAX_DECIMALS = 9
MAX_TEXT_LENGTH = 300


def _decimals_needed(values: np.ndarray, most: int) -> int:
    """The fewest decimal places that hold every value, up to `most`."""
    return next((n for n in range(most) if (values.round(n) == values).all()), most)


@cache_last
@np.errstate(all="ignore")
def _decimals(column: Column) -> tuple[int, int]:
    """The decimal places that align the column, and the most that any cell is given."""
    values = sample_of(column.values, 200)
    values = values[np.isfinite(values)]
    spread = float(np.ptp(values) or np.abs(values).max()) if len(values) else 0.0
    whole_digits = math.floor(math.log10(spread)) + 1 if 0 < spread < math.inf else 1
    most = min(max(DIGITS - whole_digits, 2), MAX_DECIMALS)
    return _decimals_needed(values, most), most


def shown_cell(column: Column, row: int) -> str:
    """Format one cell for the screen. A column's numbers share their decimal places."""
    if column.kind != "number" or not math.isfinite(value := float(column.values[row])):
        return column.text(row)[:MAX_TEXT_LENGTH]
    usual, most = _decimals(column)
    too_small = abs(value) < 10.0 ** (2 - most) and round(value, most) != value
    if too_small or abs(value) >= 1e15:
        return format_number(value, 3 if too_small else DIGITS)
    places = next((n for n in range(usual, most) if round(value, n) == value), most)
    return f"{value + 0.0:.{places}f}"

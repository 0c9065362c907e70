"""Rows at the end of a table whose cells are statistics of the rows above, in any language.

Real data can match a statistic by chance. So each match, and each sign that a row is not like
the others, has a rough probability, and the rows are a summary if the product is small.
"""

import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.data.reading.structure.footer import TOTAL
from linreg_gui.data.reading.types.cells import kind_of
from linreg_gui.data.table import Column, Table

Statistic = Callable[[Floats], float]

_MAX_ROWS = 12
_UNLIKELY = 1e-4
_ODD_LABEL = 2e-4
_MANY_ROWS = 10_000
_STATISTIC_NAME = re.compile(
    r"(?i)n|count|min(imum)?|max(imum)?|range|s\.?[de]\.?m?\.?|std|var(iance)?|cv"
)


def _sd(values: Floats) -> float:
    return float(values.std(ddof=1))


_MOMENTS: tuple[Statistic, ...] = (
    np.sum,
    np.mean,
    _sd,
    np.std,
    np.var,
    lambda values: _sd(values) ** 2,
    lambda values: _sd(values) / math.sqrt(len(values)),
    lambda values: _sd(values) / values.mean(),
    lambda values: 100 * _sd(values) / values.mean(),
)
# These often equal a value of the data, so a match proves little.
_ORDER_STATISTICS: tuple[Statistic, ...] = (
    len,
    np.min,
    np.max,
    np.ptp,
    np.median,
    lambda values: float(np.quantile(values, 0.25)),
    lambda values: float(np.quantile(values, 0.75)),
)


@np.errstate(all="ignore")
def count_at_end(table: Table) -> int:
    """Count the last rows that are summary statistics of the rows above them."""
    rows = len(table)
    if rows < 4:
        return 0
    most, statistics = min(_MAX_ROWS, rows - 3), _MOMENTS + _ORDER_STATISTICS
    labelled = any(each.kind == "text" or np.isnan(each.values[-1]) for each in table.columns)
    if not labelled or (rows > _MANY_ROWS and _label_chance(table, rows - 1, rows - most) == 1):
        most, statistics = 1, (np.sum,)  # this also keeps long files quick
    found = 0
    for start in reversed(range(rows - most, rows)):
        matches, labels = [], []
        for row in range(start, rows):
            possible = statistics if _has_new_label(table, row, start) else (np.sum,)
            match = _best_match(table, row, start, possible)
            if not match and row == start:
                break
            label = _label_chance(table, row, start)
            # Under a summary, an odd label is enough: it may name a statistic that is not known.
            if not match and label > _ODD_LABEL:
                break
            matches.append(match or 1)
            labels.append(label if match else 1)
        if len(matches) < rows - start:
            continue
        # A real row that happens to match must not be dropped with a true summary under it.
        coincidence = found and matches[0] * labels[0] > 0.01
        # A summary does not repeat a statistic, so equal matches count once.
        if math.prod(set(matches)) * min(labels) < _UNLIKELY and not coincidence:
            found = rows - start
    return found


def _has_new_label(table: Table, row: int, start: int) -> bool:
    """Whether the row has a text, or an empty cell, that its column lacks above `start`."""
    for column in table.columns:
        if not isinstance(column.data, np.ndarray):
            if not column.data[:start].eq_missing(column.data[row]).any():
                return True
        elif np.isnan(column.data[row]) and (
            row in column.invalid_cells or not np.isnan(column.data[:start]).any()
        ):
            return True
    return False


def _best_match(table: Table, row: int, start: int, statistics: Iterable[Statistic]) -> float:
    """Return the lowest probability among the statistics that the row matches; 0 for no match."""
    numeric = (column for column in table.columns if column.kind in ("number", "duration"))
    filled = [column for column in numeric if not np.isnan(column.values[row])]
    if not filled or _has_date(table, row):
        return 0
    if any(each.kind == "text" and each.text(row) == "Max" for each in table.columns):
        statistics = (np.max,)  # it is a first name too
    chances = (_match_chance(filled, row, start, each) for each in statistics)
    return min(filter(None, chances), default=0)


def _has_date(table: Table, row: int) -> bool:
    return any(each.kind == "date" and not np.isnan(each.values[row]) for each in table.columns)


def _match_chance(columns: list[Column], row: int, start: int, statistic: Statistic) -> float:
    """Estimate the probability that the row equals this statistic by chance; 0 if it differs."""
    chance = 1.0
    for column in columns:
        value, above = float(column.values[row]), column.values[:start]
        if np.isnan(above.sum()):
            above = above[~np.isnan(above)]
        if len(above) < 3:
            return 0
        last_digit = 10.0 ** -_decimal_places(value) if column.kind == "number" else 1 / 86_400
        if not abs(statistic(above) - value) <= last_digit / 2 + 1e-9 * abs(value):
            return 0
        if statistic in _ORDER_STATISTICS or not np.ptp(above):
            continue
        step = last_digit
        if _decimal_places(value) <= max(map(_decimal_places, above[-20:].tolist())):
            step = max(step, np.diff(np.unique(above)).min())
        spread = max(_sd(above), abs(value - above.mean()))
        chance *= min(1, max(step / spread, float(np.mean(above == value))))
        if statistic is np.sum and abs(value) > np.abs(above).max():
            chance /= len(above)
    if statistic in _ORDER_STATISTICS:
        return 0.6 if len(columns) > 1 else 1
    # With so many statistics to try, a single cell proves little.
    return max(chance, 1e-30 if len(columns) > 1 or statistic is np.sum else 0.01)


def _decimal_places(value: float) -> int:
    return max(0, -int(Decimal(repr(value)).normalize().as_tuple().exponent))


def _label_chance(table: Table, row: int, start: int) -> float:
    """Estimate the probability that a row of data has a label as unusual as this row's."""
    chances = [1.0]
    recent = slice(max(0, start - 200), start)
    leading = True  # a label comes before the figures
    for column in table.columns:
        if isinstance(column.data, np.ndarray):
            leading &= bool(np.isnan(column.data[row]))
            if leading and not np.isnan(column.data[recent]).any():
                invalid = column.invalid_cells.get(row, "")
                chances.append(1.5e-4 if kind_of(invalid) == "text" else 1e-3)
                chances.append(1e-5 if _names_a_statistic(invalid) else 1)
            continue
        label, others = column.data[row], set(column.data[recent])
        if label in others:
            continue
        if label and _names_a_statistic(label):
            chances.append(1e-5)
        elif leading and not label:
            chances.append(1e-3)
        elif leading and len(forms := {_form(each or "") for each in others}) == 1:
            chances.append(1 if _form(label) in forms else _ODD_LABEL)
    first, last = table.numbers[recent.start], table.numbers[start - 1]
    set_apart = table.numbers[start] > last + 1 and last - first == start - 1 - recent.start
    return min(chances) * (0.01 if set_apart else 1)


def _names_a_statistic(label: str) -> bool:
    return bool(_STATISTIC_NAME.fullmatch(label) or TOTAL.fullmatch(label))


def _form(label: str) -> tuple[bool, bool]:
    """Classify a label by whether it has a digit, as in S1, or is a single letter."""
    numbered = any(map(str.isdigit, label))
    return numbered, len(label) == 1 and not numbered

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
_MIN_VALUES = 3  # that a statistic is computed from
_UNLIKELY = 1e-4
_ODD_LABEL = 1.5e-4
_ODD_REMARK = 5e-3  # an odd text after the figures, where rows of data often have remarks
_IN_GROUP = 30  # a row with the label of a group is this many times more likely to be data
_MANY_ROWS = 10_000
_MAX_COLUMNS = 10  # of those that match, the most that count as evidence
_MAX_ROUNDING = 0.02  # a cell that is further than this share from a statistic is no evidence
_STATISTIC_NAME = re.compile(
    r"(?i)n|count|min(imum)?|max(imum)?|range|s\.?[de]\.?m?\.?|std|var(iance)?|cv"
    r"|moyenne|m[eé]dia|promedio|gemiddelde|средн(ее|\.)|[eé]cart[- ]type|standardabweichung"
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
# These are also ordinary values, such as “no” and a first name, so the row must match its label.
_SHORT_NAMES: dict[str, Statistic] = {"n": len, "min": np.min, "max": np.max}


@np.errstate(all="ignore")
def count_at_end(table: Table) -> int:
    """Count the last rows that are summary statistics of the rows above them."""
    rows = len(table)
    if rows <= _MIN_VALUES:
        return 0
    most, statistics = min(_MAX_ROWS, rows - _MIN_VALUES), _MOMENTS + _ORDER_STATISTICS
    labelled = any(each.kind == "text" or np.isnan(each.values[-1]) for each in table.columns)
    if not labelled or (rows > _MANY_ROWS and _label_chance(table, rows - 1, rows - most) == 1):
        most, statistics = 1, (np.sum,)  # this also keeps long files quick
    found = 0
    for start in reversed(range(rows - most, rows)):
        matches, labels = [], []
        for row in range(start, rows):
            possible = statistics if _has_own_label(table, row, start) else (np.sum,)
            match = _best_match(table, row, start, possible)
            if not match and row == start:
                break
            label = _label_chance(table, row, start)
            # Under a summary, an odd label is enough: it may name a statistic that is not known.
            if not match and label > _ODD_LABEL:
                break
            label *= _IN_GROUP if _is_in_group(table, row, start) else 1
            if match * label > 1:
                break
            matches.append(match or 1)
            labels.append(label if match else 1)
        if len(matches) < rows - start:
            continue
        # A real row that happens to match must not be dropped with a true summary under it.
        coincidence = found and matches[0] * labels[0] > 0.01
        # A summary does not repeat a statistic, so equal matches count once. Only the first row's
        # label counts, or an odd label would take the ordinary rows above it too.
        if math.prod(set(matches)) * labels[0] < _UNLIKELY and not coincidence:
            found = rows - start
    return found


def _has_own_label(table: Table, row: int, start: int) -> bool:
    """Whether the row has a text that no other row has, or an empty cell unlike those above."""
    for column in table.columns:
        if isinstance(column.data, np.ndarray):
            if np.isnan(column.data[row]) and (
                row in column.invalid_cells or not np.isnan(column.data[:start]).any()
            ):
                return True
            continue
        same = column.data.eq_missing(label := column.data[row])
        if not same[:start].any() and (label is None or same.sum() == 1):
            return True
    return False


def _is_in_group(table: Table, row: int, start: int) -> bool:
    """Whether the row shares a label with a row above `start`, but not with every row."""
    texts = (column.data for column in table.columns if not isinstance(column.data, np.ndarray))
    shared = (each.eq_missing(each[row]) for each in texts if each[row] is not None)
    return any(same[:start].any() and not same.all() for same in shared)


def _best_match(table: Table, row: int, start: int, statistics: Iterable[Statistic]) -> float:
    """Return the lowest probability among the statistics that the row matches; 0 for no match."""
    numeric = (column for column in table.columns if column.kind in ("number", "duration"))
    filled = [column for column in numeric if not np.isnan(column.values[row])]
    if not filled or _has_date(table, row):
        return 0
    labels = (each.text(row).lower() for each in table.columns if each.kind == "text")
    if named := [_SHORT_NAMES[each] for each in labels if each in _SHORT_NAMES]:
        statistics = [each for each in statistics if each in named]
    chances = (_match_chance(filled, row, start, each) for each in statistics)
    return min(filter(None, chances), default=0)


def _has_date(table: Table, row: int) -> bool:
    return any(each.kind == "date" and not np.isnan(each.values[row]) for each in table.columns)


def _match_chance(columns: list[Column], row: int, start: int, statistic: Statistic) -> float:
    """Estimate the probability that the row equals this statistic by chance; 0 if it differs."""
    chances = []
    for column in columns:
        if not (chance := _cell_chance(column, row, start, statistic)):
            return 0
        chances.append(chance)
    if statistic in _ORDER_STATISTICS:
        return 0.7 if len(columns) > 1 else 1
    # Correlated columns match together, so each counts only for its own part of the variation.
    order = np.argsort(chances)[:_MAX_COLUMNS].tolist()
    shares = _unexplained_shares(np.column_stack([columns[at].values[:start] for at in order]))
    chance = math.prod(
        chances[at] / max(share, chances[at]) for at, share in zip(order, shares, strict=True)
    )
    # With so many statistics to try, a single cell proves little.
    return max(chance, 1e-30 if len(columns) > 1 or statistic is np.sum else 0.01)


def _cell_chance(column: Column, row: int, start: int, statistic: Statistic) -> float:
    """Estimate the probability that one cell equals this statistic by chance; 0 if it differs."""
    value, above = float(column.values[row]), column.values[:start]
    if np.isnan(above.sum()):
        above = above[~np.isnan(above)]
    if len(above) < _MIN_VALUES:
        return 0
    step = 10.0 ** -_decimal_places(value) if column.kind == "number" else 1 / 86_400
    error = abs(statistic(above) - value)
    if not error <= step / 2 + 1e-9 * abs(value):
        return 0
    if statistic in _ORDER_STATISTICS or not np.ptp(above) or error > _MAX_ROUNDING * abs(value):
        return 1
    if _decimal_places(value) <= max(map(_decimal_places, above[-20:].tolist())):
        step = max(step, np.diff(np.unique(above)).min())
    spread = max(_sd(above), abs(value - above.mean()))
    if statistic is np.sum:
        if len(above) > _MIN_VALUES:  # where values double, the row before is nearly a total too
            spread = min(spread, abs(above[-1] - above[:-1].sum()))
        spread *= max(1, abs(value) / np.abs(above).max()) ** 2  # data is rarely so far out
    return max(step / max(spread, step), float(np.mean(above == value)))


def _unexplained_shares(values: Floats) -> list[float]:
    """For each of these (rows, columns), √(1 − R²) of its regression on the columns before it."""
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    scaled = np.nan_to_num(centred / np.linalg.norm(centred, axis=0))
    shares = np.abs(np.linalg.qr(scaled).R.diagonal())
    return [*shares.tolist(), *[0.0] * (values.shape[1] - len(shares))]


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
                chances.append(_ODD_LABEL if kind_of(invalid) == "text" else 1e-3)
                chances.append(1e-5 if _names_a_statistic(invalid) else 1)
            continue
        label, others = column.data[row], set(column.data[recent])
        if label in others or (label and (column.data[start:] == label).sum() > 1):
            continue
        if label and _names_a_statistic(label):
            chances.append(1e-5)
        elif leading and not label:
            chances.append(1e-3)
        elif label and len(forms := {_form(each or "") for each in others}) == 1:
            chances.append(1 if _form(label) in forms else _ODD_LABEL if leading else _ODD_REMARK)
    first, last = table.numbers[recent.start], table.numbers[start - 1]
    set_apart = table.numbers[start] > last + 1 and last - first == start - 1 - recent.start
    return min(chances) * (0.01 if set_apart else 1)


def _names_a_statistic(label: str) -> bool:
    return bool(_STATISTIC_NAME.fullmatch(label) or TOTAL.fullmatch(label))


def _form(label: str) -> tuple[bool, bool]:
    """Classify a label by whether it has a digit, as in S1, or is a single letter."""
    numbered = any(map(str.isdigit, label))
    return numbered, len(label) == 1 and not numbered

"""The default target and predictors. Every check here uses all the rows."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import quoted_list
from linreg_gui.core.notes import Note, Remark
from linreg_gui.data.table import Column, Table
from linreg_gui.data.uncertainty_names import named_as_deviation

Suits = Callable[[Column], bool]


def _with_word(words: str) -> re.Pattern[str]:
    """Compile a pattern for names that contain one of these `words` as a whole word."""
    return re.compile(rf"(?i)(.*[ _.(-])?({words})([ _.()-].*)?")


_TARGET = re.compile(r"(?i)y|target")
_OUTCOMES = (
    _with_word("(sale)?price"),
    _with_word("sales|salary|revenue|yield|mpg|outcome|response"),
)
_ID = re.compile(
    r"(?i:(.*[ _.-])?id|(row|obs|case|record|serial)[ _.]?(no|nr|num|number)?\.?"
    r"|index|idx|no\.?|nr\.?|#|rownames|unnamed: \d+|序号|编号)|.*[a-z](Id|ID)|[A-Z]{1,2}ID"
)
_COUNTER = re.compile(r"(?i)column_\d+|order|seq(uence)?|num(ber)?|sample|subject|line|item")
_YEAR = _with_word("year|yr|jahr|año|ano|anno|année|annee|年|年份|年度")
_FLAG = _with_word("flags?|qc|qa")
_STATE = _with_word("status|valid|ok|is|has|dummy|checked|estimated|provisional")
_RARE = 0.05


class DefaultColumns(NamedTuple):
    """A target and predictors, with notes on any that were chosen automatically."""

    y: str | None = None
    x: tuple[str, ...] | None = None
    notes: tuple[Note, ...] = ()


def choose_columns(
    table: Table,
    y: str | None,
    x: tuple[str, ...] | None,
    *,
    taken: tuple[str, ...] = (),
    suits: Suits | None = None,
    intercept: bool = True,
    just_one: bool = False,
) -> DefaultColumns:
    """Choose the target and the predictors that are not given. `just_one` limits x to one column.

    `taken` columns have another role, such as weights. `suits` is as for `default_target`.
    """
    notes = []
    guessed = False
    if y is None:
        y = default_target(table, (*taken, *(x or ())), suits)
        if not just_one and is_id(table[y]):  # the window must open whatever the file has
            raise InputError(
                f"{table.name} has no numeric column to fit: “{y}” only numbers the rows. Choose y."
            )
        guessed = not _TARGET.fullmatch(y)
        if guessed and len(table.columns) - len({*taken, *(x or ())}) > 1:
            notes.append(f"No target was named, so “{y}” is a guess. Choose y to fit another.")
    if x is None:
        x = default_predictors(table, (y, *taken), intercept=intercept)
        time = _time_axis(table, (y, *taken)) if guessed or just_one else None
        if just_one:
            x = (time or most_correlated(table, y, x),)
        else:
            chosen = {time, *x}
            x = tuple(name for name in table.by_name if name in chosen)
            used = {y, *x, *taken}
            if unused := [name for name in table.by_name if name not in used]:
                notes.append(
                    f"Not used as predictors: {quoted_list(unused)}. Text, dates, years, IDs, "
                    "uncertainties and constants are used only if chosen as x."
                )
    return DefaultColumns(y, x, tuple(map(Remark, notes)))


def default_target(table: Table, taken: Collection[str] = (), suits: Suits | None = None) -> str:
    """Return a column named y or target, else the last that `suits`, else the last numeric one.

    A constant, a flag, an index, an ID or a year is chosen only if there is nothing else.
    """
    columns = [column for column in table.columns if column.name not in taken]
    named = [column for column in columns if _TARGET.fullmatch(column.name)]
    if named:
        return named[0].name
    for column in reversed(columns):
        if suits and suits(column) and not _is_identifier(column):
            return column.name
    numeric = [column for column in columns if column.kind in ("number", "duration")]
    if not numeric:
        left = " besides the predictors" if taken else ""
        raise InputError(f"{table.name} has no numeric column{left}, so there is nothing to fit.")
    if numeric[-1] is not columns[-1] and len(numeric) > 3:  # the target does not come last
        numeric.sort(
            key=lambda column: [bool(each.fullmatch(column.name)) for each in _OUTCOMES[::-1]]
        )
    tests: tuple[Suits, ...] = (
        lambda column: not (_is_identifier(column) or _is_flag(column, last=column is columns[-1])),
        lambda column: not _is_constant(column),
    )
    passing = (column for test in tests for column in reversed(numeric) if test(column))
    return next(passing, numeric[-1]).name


def default_predictors(
    table: Table, taken: tuple[str, ...], *, intercept: bool = True
) -> tuple[str, ...]:
    """Return the numeric columns except IDs, flags, uncertainties, years and constants.

    If there are none, use dates, then years, then a category, and only then the other columns.
    Without an `intercept`, a constant column replaces it and is kept.
    """
    columns = [column for column in table.columns if column.name not in taken]
    numeric = [column for column in columns if column.kind in ("number", "duration")]
    varying = [column for column in numeric if not (intercept and _is_constant(column))]
    plain = [
        each
        for each in varying
        if not (is_id(each) or _FLAG.fullmatch(each.name) or _is_uncertainty(each))
    ]
    chosen = (
        [each for each in plain if not (_YEAR.fullmatch(each.name) and _holds_years(each))]
        or [column for column in columns if column.kind == "date"]
        or plain
        or _first_category(columns)
        or varying
        or numeric
    )
    if not chosen:
        text = " A text column can be chosen as one." if columns else ""
        raise InputError(
            f"{table.name} has no numeric column besides “{taken[0]}” to use as a predictor.{text}"
        )
    return tuple(column.name for column in chosen)


def most_correlated(table: Table, target: str, names: tuple[str, ...]) -> str:
    """Return the column among `names` with the largest absolute correlation with `target`."""

    @np.errstate(all="ignore")
    def strength(name: str) -> float:
        x, y = table[name].values, table[target].values
        if not (known := np.isfinite(x) & np.isfinite(y)).all():
            x, y = x[known], y[known]
        if len(x) < 3:
            return -1.0
        x, y = x - x.mean(), y - y.mean()
        return float(np.nan_to_num(abs(x @ y) / np.sqrt(x @ x) / np.sqrt(y @ y), nan=-1))

    return max(names, key=strength) if len(names) > 1 else names[0]


def two_valued(column: Column) -> bool:
    """Whether the column has exactly two distinct values, apart from missing ones."""
    if _distinct_at_top(column) > 2:
        return False
    low, high = column.extremes
    return low < high and not bool(((column.values > low) & (column.values < high)).any())


def _distinct_at_top(column: Column) -> int:
    """Count the distinct values in the first rows, which is a quick lower bound for the column."""
    return len(np.unique(_first_finite_values(column)))


def _first_finite_values(column: Column) -> np.ndarray:
    top = column.values[:100]
    return top[np.isfinite(top)]


def _is_constant(column: Column) -> bool:
    first, last = column.values[0], column.values[-1]
    if first < last or last < first:
        return False
    return _distinct_at_top(column) < 2 and not column.extremes[0] < column.extremes[1]


def _holds_integers(column: Column) -> bool:
    return not (
        (_first_finite_values(column) % 1).any() or (column.values > np.floor(column.values)).any()
    )


def _all_differ(column: Column) -> bool:
    return _distinct_at_top(column) == len(_first_finite_values(column)) and bool(
        (np.diff(np.sort(column.values)) > 0).all()
    )


def _holds_years(column: Column) -> bool:
    return _holds_integers(column) and column.extremes[0] >= 1800 and column.extremes[1] <= 2100


def is_id(column: Column) -> bool:
    """Whether the name and values are those of an ID or a row number."""
    if _ID.fullmatch(column.name):
        return _holds_integers(column)
    values = column.values
    if not _COUNTER.fullmatch(column.name) or len(values) < 3 or values[0] not in (0, 1):
        return False
    return bool((np.diff(values) == 1).all())


def _is_uncertainty(column: Column) -> bool:
    """Whether the column is named as a standard deviation or error, and is not a 0/1 indicator."""
    if not named_as_deviation(column.name):
        return False
    return column.extremes[0] >= 0 and not (column.extremes == (0, 1) and two_valued(column))


def _is_identifier(column: Column) -> bool:
    """Whether the column is a constant, an ID, a row number, a year, a month or an uncertainty."""
    if _is_constant(column):
        return True
    if column.kind != "number":
        return False
    if is_id(column) or _is_uncertainty(column) or column.name.lower() == "month":
        return True
    if not _holds_integers(column):
        return False
    (low, high), rows = column.extremes, len(column.values)
    counts_rows = rows >= 5 and high - low < (rows if rows < 20 else 1.5 * rows)
    serial = rows >= 10 and low >= 1e8 and len(f"{low:.0f}") == len(f"{high:.0f}")
    if _YEAR.fullmatch(column.name) and high <= 2100:
        return True
    in_order = rows >= 20 or bool((np.abs(np.diff(column.values)) == 1).all())
    return _holds_years(column) or (((counts_rows and in_order) or serial) and _all_differ(column))


def _is_flag(column: Column, *, last: bool) -> bool:
    """Whether the column is a flag. A last column with two common values is a class instead."""
    if _FLAG.fullmatch(column.name):
        return True
    if len(column.values) < 5 or not two_valued(column):
        return False
    sizes = [np.count_nonzero(column.values == value) for value in column.extremes]
    return bool(not last or _STATE.fullmatch(column.name) or min(sizes) < _RARE * sum(sizes))


def _first_category(columns: list[Column]) -> list[Column]:
    """Return the first text column that has 2 to 50 levels and repeats one, if there is any."""
    for column in columns:
        if column.kind == "text" and 2 <= len(column.level_series) <= min(50, len(column.data) - 1):
            return [column]
    return []


def _time_axis(table: Table, taken: Collection[str]) -> str | None:
    """Return the name of the only date column, if its dates are all different."""
    dates = [each for each in table.columns if each.kind == "date" and each.name not in taken]
    return dates[0].name if len(dates) == 1 and _all_differ(dates[0]) else None

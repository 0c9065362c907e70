"""Missing-value codes such as -999, and dates that are written as numbers, such as 20240131."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import Fix
from linreg_gui.core.formatting import count, listing
from linreg_gui.core.notes import Remark
from linreg_gui.data.options import NO_CODES, ReadOptions
from linreg_gui.data.table import Ambiguity, Column, Table, format_value

# Among numbers, a dash or "none" is missing too. Among categories, it may well be one of them.
MISSING_TEXT = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "?")

_USUAL_CODE = re.compile(r"-9+(\.9+)?|9{3,}(\.9+)?|-(200|7777|8888|3276[78])")
_NUMBER = re.compile(r"(?<![\w.])-?[0-9]+(?:\.[0-9]+)?")
_ON_MISSING = re.compile(
    r"(?i)missing|no.?data|fill.?value|not available|fehl|manqu|falta|缺[失测]"
)
_DATE_NAME = re.compile(r"(?i)(.*[ _.-])?(date|datum|fecha|日期)")
_TIME_WORD = re.compile(
    r"(?i)date|datum|fecha|[日时時]|(?<![a-z])(day|time(stamp)?|when|week|month|period|dob|born"
    r"|birth(day)?|start(ed)?|end(ed)?|due|created|sampled|visit|dt|tag|zeit|jour|d[ií]a|дата)"
    r"(?![a-z])"
)
_MONTH_NAME = re.compile(rf"{_DATE_NAME.pattern}|.*(month|yyyymm|年月)|period")


def decode_values(
    table: Table, *, above: Iterable[str] = (), verbatim: Collection[str] = ()
) -> Table:
    """Make missing-value codes missing, ask about suspected codes, and convert numeric dates.

    `above` are the lines above the header. The `verbatim` columns came from memory with their
    types, and are not searched for codes.
    """
    options, lines = table.options, [line.replace("−", "-") for line in above]
    searched = [each.name for each in table.columns if each.name not in verbatim]
    searching = NO_CODES not in options.missing
    if searching and lines:
        table = _without_declared(table, _declared_codes(lines, _suspected_codes(table, searched)))
    for code in options.missing:
        if code != NO_CODES:
            table = _updated(table, (_without_code(c, code) for c in table.columns))
    if searching:
        table = _without_markers(table, searched)
        table = _with_ambiguities(table, _suspected_codes(table, searched))
    large = _with_large_numbers(table)
    return _offering_dates(_with_dates(table, large), large)


def _updated(table: Table, columns: Iterable[Column], *notes: Remark) -> Table:
    """Replace the columns that have these names, and add the notes."""
    by_name = table.by_name | {column.name: column for column in columns}
    return replace(table, columns=tuple(by_name.values()), notes=(*table.notes, *notes))


def _quoted_names(columns: Collection[Column]) -> str:
    return listing((f"“{column.name}”" for column in columns), len(columns), most=4)


def _real_values_fix(label: str, options: ReadOptions) -> Fix:
    return Fix(label, {"missing": (*options.missing, NO_CODES)})


def _without_declared(table: Table, codes: Collection[str]) -> Table:
    """Make these codes missing, and add them to the options so that they apply to new rows."""
    others = tuple(code for code in table.options.missing if code not in codes)
    fix = Fix("It is a real value", {"missing": (*others, NO_CODES)})
    for code in codes:
        changed = [new for old in table.columns if (new := _without_code(old, code)) is not old]
        if changed:
            text = f"As the file says, {code} is a missing value in {_quoted_names(changed)}."
            table = _updated(table, changed, Remark(text, (fix,)))
    missing = tuple(dict.fromkeys((*others, *codes)))
    return replace(table, options=replace(table.options, missing=missing))


def _without_code(column: Column, code: str) -> Column:
    """Make the cells that equal `code` missing."""
    if not isinstance(column.data, np.ndarray):
        found = column.data.eq_missing(code)
        return replace(column, data=column.data.set(found, None)) if found.any() else column
    if code in column.invalid_cells.values():
        invalid = {row: text for row, text in column.invalid_cells.items() if text != code}
        return replace(column, invalid_cells=invalid)
    if column.kind != "number" or not _NUMBER.fullmatch(number := code.replace(",", ".")):
        return column
    equal = column.data == float(number)
    return replace(column, data=np.where(equal, np.nan, column.data)) if equal.any() else column


def _without_markers(table: Table, names: Iterable[str]) -> Table:
    """Make NA and similar texts missing, with a note where NA could mean North America."""
    changed, unsure = [], []
    for column in map(table.__getitem__, names):
        texts = column.data
        if isinstance(texts, np.ndarray):
            continue
        if not (column.level_series if column.repeats else texts).is_in(MISSING_TEXT).any():
            continue
        found = texts.is_in(MISSING_TEXT)
        changed.append(replace(column, data=texts.set(found, None)))
        if "NA" in texts:
            like_others = texts.filter(~found).str.contains("^[A-Z]{2,5}$").any()
            numeric = (each.values for each in table.columns if each.kind == "number")
            if like_others or not any(np.isnan(values).any() for values in numeric):
                unsure.append(column)
    if not unsure:
        return _updated(table, changed)
    fix = _real_values_fix("“NA” is a real value", table.options)
    return _updated(
        table, changed, Remark(f"“NA” is read as missing in {_quoted_names(unsure)}.", (fix,))
    )


def _declared_codes(lines: list[str], suspects: Collection[float]) -> list[str]:
    """Return the codes that the lines name: suspected ones, and usual ones next to “missing”."""
    return [
        code
        for line in lines
        for code in _NUMBER.findall(line)
        if float(code) in suspects
        or (_ON_MISSING.search(line) and (code == "-1" or _is_usual_code(float(code))))
    ]


def _is_usual_code(value: float) -> bool:
    return bool(_USUAL_CODE.fullmatch(format_value(value, "number")))


def _suspected_codes(table: Table, names: Iterable[str]) -> dict[float, list[Column]]:
    """Map each value that looks like a missing-value code to the columns that hold it."""
    holders: dict[float, list[Column]] = {}
    for column in map(table.__getitem__, names):
        for value in filter(_is_usual_code, column.extremes if column.kind == "number" else ()):
            holders.setdefault(value, []).append(column)
    suspects = {}
    for value, columns in holders.items():
        if apart := [column for column in columns if _stands_apart(value, column.values)]:
            suspects[value] = columns if value < 0 else apart
    return suspects


def _stands_apart(code: float, values: Floats) -> bool:
    """Whether `code`, the column's minimum or maximum, is an outlier from the other values."""
    rest = values[np.isfinite(values) & (values != code)]
    repeated = np.count_nonzero(values == code) >= 3
    if len(rest) < 2 or (code == -9 and not repeated):
        return False
    low, high = rest.min(), rest.max()
    if code > 0:
        return bool((repeated or code >= 9999) and code - high > 20 * (high - low) > 0)
    only_negative = low >= 0 and (repeated or code != -200) and len(np.unique(rest)) > 3
    return bool(only_negative or low - code > 2 * (high - low) > 0)


def _with_ambiguities(table: Table, suspects: dict[float, list[Column]]) -> Table:
    """Mark each column that holds a suspected missing-value code as ambiguous."""
    for value, columns in suspects.items():
        code, options = format_value(value, "number"), table.options
        fixes = (
            Fix(f"{code} is missing", {"missing": (*options.missing, code)}),
            _real_values_fix("It is a real value", options),
        )
        ambiguous = []
        for column in (table[each.name] for each in columns):
            rows = np.flatnonzero(column.values == value)
            message = (
                f"“{column.name}” has {code} in {count(len(rows), 'row')}, first on line "
                f"{table.numbers[rows[0]]}, which looks like a code for a missing value."
            )
            ambiguity = column.ambiguity or Ambiguity(message, fixes)
            ambiguous.append(replace(column, ambiguity=ambiguity))
        table = _updated(table, ambiguous)
    return table


def _with_large_numbers(table: Table) -> dict[str, float]:
    """The numeric columns that are large enough to be dates, each with its first rows' maximum."""
    types = table.options.types
    numeric = [each for each in table.columns if each.kind == "number" and each.name not in types]
    first_rows = np.array([each.data[:100] for each in numeric], ndmin=2)
    tops = np.fmax.reduce(first_rows, axis=1, initial=np.nan).tolist()
    return {
        column.name: column.extremes[1] if math.isnan(top) else top
        for column, top in zip(numeric, tops, strict=False)
        if not top <= 20_000
    }


def _with_dates(table: Table, large: dict[str, float]) -> Table:
    """Convert columns of numbers such as 20240131 to dates, with a note."""
    types = table.options.types
    dated = [new for name, top in large.items() if (new := _as_dates(table[name], top))]
    if not dated:
        return table
    fix = Fix("They are numbers", {"types": {**types, **{each.name: "number" for each in dated}}})
    note = Remark(f"The numbers in {_quoted_names(dated)} are read as dates.", (fix,))
    return _updated(table, dated, note)


def _offering_dates(table: Table, large: Iterable[str]) -> Table:
    """Add a note for each column that may hold a spreadsheet's date serial numbers."""
    types, notes = table.options.types, []
    for name in large:
        column = table[name]
        named = column.kind == "number" and _TIME_WORD.search(name)
        if named and 20_000 < column.extremes[0] <= column.extremes[1] < 70_000:
            text = f"“{name}” is read as numbers, but they may be a spreadsheet's dates."
            fix = Fix("Read them as dates", {"types": {**types, name: "date"}})
            notes.append(Remark(text, (fix,)))
    return replace(table, notes=(*table.notes, *notes)) if notes else table


def _as_dates(column: Column, top: float) -> Column | None:
    """Convert a column to dates if nearly all of its values are like 20240131.

    202401 and a spreadsheet's serial number 45322 also need a column name that says so.
    `top` is the maximum of the first rows, which is enough to rule out most columns.
    """
    values = column.values
    serial = 20_000 < top < 70_000 and _DATE_NAME.fullmatch(column.name)
    monthly = 190_000 < top < 210_100 and _MONTH_NAME.fullmatch(column.name)
    if not (serial or monthly or 18_000_000 < top < 21_010_000):
        return None

    from linreg_gui.data.reading.types.dates import SPREADSHEET_EPOCH, day_numbers

    if serial:
        days = np.where((values > 10_000) & (values < 70_000), values - SPREADSHEET_EPOCH, np.nan)
    else:
        figures = values * 100 + 1 if monthly else values
        plausible = (figures > 18_000_000) & (figures < 21_010_000) & (figures == np.floor(figures))
        figures = np.where(plausible, figures, 0)
        days = day_numbers(figures // 10_000, figures // 100 % 100, figures % 100)
    known = np.isfinite(values)
    odd = np.flatnonzero(known & np.isnan(days))
    if known.sum() < 3 or len(odd) > known.sum() / 20:
        return None
    invalid = {**column.invalid_cells, **{row: column.text(row) for row in odd.tolist()}}
    return replace(column, kind="date", data=days, invalid_cells=invalid)

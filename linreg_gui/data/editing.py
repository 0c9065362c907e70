"""Cells that the user types. The source file is never touched."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.data.options import Kind, ReadOptions
from linreg_gui.data.table import Column, Table, format_value

Value = float | str | None

_EXAMPLES = {"date": " such as 2024-01-31", "duration": " such as 1:30:00"}
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,20}(\.[0-9]+)?(e[-+][0-9]{1,2})?")


def parse_cell(column: Column, text: str, options: ReadOptions) -> Value:
    """Parse typed text as a value of the column's type. Return None for a missing value."""
    text = unicodedata.normalize("NFC", text.strip())
    if not text or column.kind == "text":
        return text or None

    from linreg_gui.data.reading.types.cells import MISSING_VALUE

    if text.lower() in MISSING_VALUE or text in options.missing:
        return None
    if column.kind == "number" and options.decimal != "," and _PLAIN_NUMBER.fullmatch(text):
        return float(text)  # a typed row may have thousands of cells, and polars is slow for one
    readings = _readings(text, column.kind, options)
    values = list(dict.fromkeys(value for value in readings if not math.isnan(value)))
    if not values:
        example = _EXAMPLES.get(column.kind, "")
        raise InputError(
            f"“{column.name}” needs a {column.kind}{example}, and “{text}” is not one."
        )
    if len(values) > 1:
        first, second = (format_value(value, column.kind) for value in values)
        raise InputError(f"“{text}” could be {first} or {second}. Type one of those.")
    return values[0]


def _readings(text: str, kind: Kind, options: ReadOptions) -> list[float]:
    """Return the values that a text could have, with each possible date order or decimal mark."""
    import polars as pl

    from linreg_gui.data.reading.types import dates, durations, numbers

    cell = pl.Series([text])
    if kind == "date":
        orders = [options.date_order] if options.date_order else ["dmy", "mdy"]
        return [float(dates.parse(cell, order, requested=True)[0]) for order in orders]
    if kind == "duration":
        return [float(durations.readings(cell)[options.times or "h:mm"][0])]
    point, comma = (float(numbers.parse(cell, mark)[0]) for mark in ".,")
    # Cells are shown with a point whatever the file has, so a point must read back unchanged.
    if "," not in text and not math.isnan(point):
        padded = options.decimal == "," and text.endswith("0")  # 1.500 is never shown
        return [point, comma] if padded else [point]
    return [comma] if options.decimal == "," and not math.isnan(comma) else [point, comma]


def edited(table: Table, changes: Mapping[tuple[int, int], Value]) -> Table:
    """Return the table with new values at (row, column). Unchanged columns are shared."""
    by_column: dict[int, dict[int, Value]] = defaultdict(dict)
    for (row, index), value in changes.items():
        by_column[index][row] = value
    columns = list(table.columns)
    for index, values in by_column.items():
        columns[index] = _with_values(columns[index], values)
    return replace(table, columns=tuple(columns), ranks_from=lambda: table.ranks)


def _with_values(column: Column, values: Mapping[int, Value]) -> Column:
    rows = sorted(values)
    if not isinstance(column.data, np.ndarray):
        import polars as pl

        texts = pl.Series([values[row] for row in rows], dtype=pl.String)
        return replace(column, data=column.data.clone().scatter(rows, texts))
    data = column.data.copy()
    data[rows] = np.array([values[row] for row in rows], dtype=float)
    invalid = {row: text for row, text in column.invalid_cells.items() if row not in values}
    as_typed = {row: text for row, text in column.as_typed.items() if row not in values}
    return replace(column, data=data, invalid_cells=invalid, as_typed=as_typed)

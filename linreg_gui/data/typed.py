"""A table that the user types. It has no file, so each change makes a new table."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.data.editing import parse_cell
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.table import Column, Table, format_value

Texts = Mapping[tuple[int, int], str]
"""Typed texts by row index and column index."""


def empty_table() -> Table:
    return Table((_column("x", []), _column("y", [])), range(1, 1), "New table", summary="typed")


def _inferred(name: str, texts: Sequence[str]) -> Column:
    """Infer the column's kind from all its cells, as for a file."""
    if not any(texts):
        return Column(name, "number", np.full(len(texts), np.nan))
    import polars as pl

    from linreg_gui.data.reading.types.column_kinds import infer_types

    cells = pl.Series([text or None for text in texts], dtype=pl.String)
    return infer_types({name: cells}, ReadOptions(), trimmed=False)[0][name]


def _column(name: str, texts: Sequence[str]) -> Column:
    """Make a column, and refuse cells that could be read in two ways."""
    if (column := _inferred(name, texts)).ambiguity:
        raise InputError(
            f"{column.ambiguity.message} Type numbers as 1234.5, and dates as 2024-01-31."
        )
    # The next inference needs the cells as they were typed: "6%" fits beside "5%", but not "5".
    spelled = ((row, text) for row, text in enumerate(texts) if text != column.text(row))
    return replace(column, as_typed={row: text for row, text in spelled if "," not in text})


def _cell_texts(column: Column) -> list[str]:
    return [column.as_typed.get(row) or column.text(row) for row in range(len(column.data))]


def _with_point(column: Column, text: str) -> str:
    """Rewrite a decimal comma, as the column's other numbers are held with a point."""
    if "," in text and column.kind == "number" and np.isfinite(column.values).any():
        with suppress(InputError):
            if isinstance(value := parse_cell(column, text, ReadOptions()), float):
                return format_value(value, "number")
    return text


def _rebuilt(table: Table, columns: Sequence[Column]) -> Table:
    """Return the table with these columns, and its rows numbered from 1."""
    numbers = range(1, len(columns[0].data) + 1)
    return replace(table, columns=tuple(columns), numbers=numbers, ranks_from=None)


def widened(table: Table, width: int) -> Table:
    """Add empty columns until there are `width`."""
    columns = list(table.columns)
    names = (f"column{number}" for number in count(len(columns) + 1))
    while len(columns) < width:
        if (name := next(names)) not in table.by_name:
            columns.append(_column(name, [""] * len(table)))
    return _rebuilt(table, columns)


def with_texts(table: Table, texts: Texts) -> Table:
    """Put texts in cells, and add the rows and columns that they need."""
    filled = [(len(table) - 1, 0), *(cell for cell, text in texts.items() if text.strip())]
    last_row, last_column = map(max, zip(*filled, strict=True))
    columns = list(widened(table, last_column + 1).columns)
    cells = [_cell_texts(column) + [""] * (last_row + 1 - len(table)) for column in columns]
    for (row, index), text in texts.items():
        if row <= last_row and index < len(columns):
            cells[index][row] = _with_point(columns[index], text.strip())
    new = [
        old if _cell_texts(old) == each else _column(old.name, each)
        for old, each in zip(columns, cells, strict=True)
    ]
    return table if tuple(new) == table.columns else _rebuilt(table, new)


def with_names(table: Table, names: Mapping[int, str]) -> Table:
    """Name columns by their index, and add any that do not exist yet."""
    columns = list(widened(table, max(names) + 1).columns)
    for index, name in names.items():
        if not (name := " ".join(name.split())):
            raise InputError("A column needs a name.")
        columns[index] = replace(columns[index], name=name)
    seen: set[str] = set()
    for column in columns:
        if column.name in seen:
            raise InputError(f"There is already a column “{column.name}”.")
        seen.add(column.name)
    return _rebuilt(table, columns)


def with_rows(table: Table, rows: Sequence[int | None]) -> Table:
    """Keep these rows, in this order. None is a new, empty row."""
    columns = [
        _column(name, ["" if row is None else texts[row] for row in rows])
        for name, texts in zip(table.by_name, map(_cell_texts, table.columns), strict=True)
    ]
    return _rebuilt(table, columns)


def without_columns(table: Table, names: Collection[str]) -> Table:
    if not (kept := [column for column in table.columns if column.name not in names]):
        raise InputError("A table needs at least one column.")
    return _rebuilt(table, kept)


def starts_with_names(lines: Sequence[Sequence[str]]) -> bool:
    """Whether a block's first line is headings: all are words, and one is above numbers."""
    first, *rest = lines
    if not rest or any(_inferred("", [text]).kind != "text" for text in first):
        return False
    below = ([line[i] for line in rest if i < len(line)] for i in range(len(first)))
    return any(any(texts) and _inferred("", texts).kind != "text" for texts in below)

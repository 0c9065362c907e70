"""Where one table ends and another begins, under an empty line in the same file or sheet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from linreg_gui.core.errors import Fix
from linreg_gui.core.notes import Note
from linreg_gui.data.reading.structure.blocks import Block, Row
from linreg_gui.data.reading.types.cells import VALUES

_REACH = 5  # rows from the empty line to the next table's first values: titles, header and units


@dataclass(frozen=True)
class NextTable(Note):
    start: int  # its first line, which may be a title
    header: int  # the line of its header

    def __str__(self) -> str:
        return f"Another table, with its header on line {self.header}, is left out."

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return (Fix("Read that table", {"header": self.header}),)


def first_table(rows: list[Row]) -> list[Row]:
    """The top rows of a file, up to a second table. Keys and values above a header are no table."""
    for at in range(4, len(rows)):
        if rows[at].line > rows[at - 1].line + 1 and _starting(rows[at : at + _REACH], ()):
            names = [place for place, row in enumerate(rows[:at]) if _holds_names(row)]
            if names and sum(row.values > 1 for row in rows[names[0] : at]) >= max(3, at / 2):
                return rows[:at]
    return rows


def next_table(block: Block, previous_line: int, names: Sequence[str]) -> NextTable | None:
    """The first new table in the block. One with the same `names` only continues this one."""
    after_gap = np.flatnonzero(np.diff(block.lines, prepend=previous_line) > 1)
    if not len(after_gap) or pl.String not in block.cells.dtypes:
        return None
    figures = pl.all().cast(pl.String).str.contains(r"^\W*[0-9]").fill_null(False)
    tops = block.cells[after_gap].select(~pl.any_horizontal(figures)).to_series().to_numpy()
    for at in after_gap[tops].tolist():
        rows = [block.row(index) for index in range(at, min(at + _REACH, len(block)))]
        if found := _starting(rows, names):
            return found
    return None


def _holds_names(row: Row) -> bool:
    distinct = len(set(row.filled)) == len(row.filled) == row.kinds.count("text") > 1
    return distinct and not row.like_comment


def _starting(rows: list[Row], names: Sequence[str]) -> NextTable | None:
    """The table that begins with these rows: words, with values under two of them."""
    data = next((at for at, row in enumerate(rows) if row.values), 0)
    for row in filter(_holds_names, rows[:data]):
        if row.filled == [name for name in names if name]:
            return None
        pairs = zip(row.kinds, rows[data].kinds, strict=False)
        named = sum(above == "text" and below in VALUES for above, below in pairs)
        # One word above a value may be a stray, unless the row is set apart in another way.
        if named > 1 or (named and (row is not rows[0] or 0 < len(names) != len(row))):
            return NextTable(rows[0].line, row.line)
    return None

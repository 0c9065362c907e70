"""Finding where one table ends and the next begins, in one file or sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from linreg_gui.core.arrays import Ints
from linreg_gui.core.errors import Fix
from linreg_gui.core.notes import Note
from linreg_gui.data.reading.structure.blocks import Block, Row
from linreg_gui.data.reading.types.cells import VALUES

_MAX_HEADING_ROWS = 60  # titles, header and units between the values of two tables


@dataclass(frozen=True)
class NextTable(Note):
    start: int  # its first line, which may be a title
    header: int  # the line of its header; 0 for none

    def __str__(self) -> str:
        if self.header:
            return f"Another table, with its header on line {self.header}, is left out."
        return f"Another table, which starts on line {self.start}, is left out."

    @property
    def fixes(self) -> tuple[Fix, ...]:
        changes = {"header": self.header} if self.header else {"skip": self.start - 1}
        return (Fix("Read that table", changes),)


def first_table(rows: list[Row]) -> list[Row]:
    """Return the rows before a second table. Key-value lines above a header are not a table."""
    top = _first_data(rows)
    header = next((at for at, row in enumerate(rows) if _holds_names(row)), len(rows))
    for at in range(top + 1, len(rows)):
        after_gap = rows[at].line > rows[at - 1].line + 1
        if _is_data(rows[at]) or not (after_gap or _is_data(rows[at - 1])):
            continue
        names, body = (rows[header].cells, rows[header:at]) if header < at else ([], rows[:at])
        enough = sum(row.values > 1 for row in body) >= max(3, (at - top) / 2)
        following = rows[at : at + _MAX_HEADING_ROWS]
        found = enough and _table_at(following, names, rows[:top], after_gap=after_gap)
        if found and (names or not found.header):
            return rows[:at]
    return rows


def next_table(
    block: Block, previous_line: int, names: list[str], titles: list[Row], valued: Sequence[bool]
) -> NextTable | None:
    """Find the first new table in a block.

    `names` and `titles` are the current table's header and the rows above it. `valued` marks its
    columns of numbers or dates.
    """
    rows, marked = _rows_without_values(block, valued), np.arange(0)
    if titles and block.cells.dtypes[0] == pl.String:  # spaces split "# Run 2" into cells
        marked = np.flatnonzero(
            block.cells[:, 0].str.contains(r"^(?:# |#$|\[\pL)").fill_null(False)
        )
        rows = np.union1d(rows, marked)
    if not len(rows):
        return None
    after_gap = np.diff(block.lines, prepend=previous_line)[rows] > 1
    # Checking a row in Python is slow, so ordinary rows with missing values are ruled out first.
    filled = block.cells[rows].select(pl.sum_horizontal(pl.all().is_not_null())).to_numpy()[:, 0]
    follows = np.diff(rows, prepend=-2) == 1
    heads_block = bool(titles) and not any(names) and valued[0] and len(valued) > 1
    like_title = (filled == 1) & (heads_block | np.append((follows & (filled > 1))[1:], False))
    uneven = block.counts is not None and block.counts[rows] != block.cells.width
    chosen = after_gap | (~follows & (like_title | uneven | np.isin(rows, marked)))
    for at, gap in zip(rows[chosen].tolist(), after_gap[chosen].tolist(), strict=True):
        following = []
        for index in range(at, min(at + _MAX_HEADING_ROWS, len(block))):
            following.append(block.row(index))
            if _is_data(following[-1]):
                break
        if found := _table_at(following, names, titles, after_gap=gap):
            return found
    return None


def _rows_without_values(block: Block, valued: Sequence[bool]) -> Ints:
    """Return the indices of the rows that have no number or date in any `valued` column."""
    columns = [column for column, wanted in zip(block.cells, valued, strict=False) if wanted]
    if any(column.dtype != pl.String and not column.has_nulls() for column in columns):
        return np.arange(0)
    rows = np.arange(len(block))
    for column in sorted(columns, key=lambda each: each.dtype == pl.String):
        cells = column.gather(rows)
        found = cells.str.contains(r"^\W*[0-9]") if cells.dtype == pl.String else cells.is_finite()
        if not len(rows := rows[~found.fill_null(False).to_numpy()]):
            break
    return rows


def _is_data(row: Row) -> bool:
    return bool(row.values) and not row.like_comment


def _first_data(rows: list[Row]) -> int:
    return next((at for at, row in enumerate(rows) if _is_data(row)), 0)


def _holds_names(row: Row) -> bool:
    """Whether a row could be a header: it has two or more cells, all different texts."""
    distinct = len(set(row.filled)) == len(row.filled) == row.kinds.count("text") > 1
    return distinct and not row.like_comment


def _table_at(
    rows: list[Row], names: list[str], titles: list[Row], *, after_gap: bool
) -> NextTable | None:
    """Return the table that begins with these rows, or None if they continue the current one."""
    data = _first_data(rows)
    # A title of the same form as the current table's, such as "# Run 2" after "# Run 1".
    retitled = (
        row
        for row in rows[:data]
        if any(_opening(row) == _opening(each) and row.filled != each.filled for each in titles)
    )
    title = next(retitled, None)
    for row in filter(_holds_names, rows[:data]):
        if row.filled == [name for name in names if name]:
            # "[B]" or "# Run 2" opens a new section, but "Page 2" does not.
            section = title and title.line < row.line and title.like_comment
            return NextTable(rows[0].line, row.line) if section else None
        if not after_gap and row.line - rows[0].line > rows.index(row):
            return None  # the table begins later, after the empty line
        pairs = zip(row.kinds, rows[data].kinds, strict=False)
        named = sum(above == "text" and below in VALUES for above, below in pairs)
        titled = row is not rows[0] and (after_gap or len(rows[0].filled) == 1)
        other_width = len(names) != len(row) == len(rows[data]) or len(rows[0]) < len(row)
        # Any one of these signs also occurs in rows of data.
        if named and after_gap + titled + other_width + (named > 1) > 1:
            return NextTable(rows[0].line, row.line)
    return NextTable(title.line, 0) if title and not any(names) else None


def _opening(row: Row) -> str:
    """Return a line's opening bracket, or its text up to the end of its first word."""
    return re.findall(r"\[|\W*[^\W\d]*", " ".join(row.filled))[0]

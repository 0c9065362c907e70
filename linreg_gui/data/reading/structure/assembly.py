"""Building a table from the rows of a text file or a sheet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from linreg_gui.core import progress
from linreg_gui.core.arrays import Ints
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import count, listing, quoted_list, rows_named
from linreg_gui.core.notes import Note, Remark
from linreg_gui.data import limits
from linreg_gui.data.options import READ_OPTIONS, ReadOptions
from linreg_gui.data.reading.structure import footer, stacked, summary_rows
from linreg_gui.data.reading.structure.blocks import Block, Row
from linreg_gui.data.reading.structure.layout import TableLayout
from linreg_gui.data.reading.structure.names import check_types, distinct
from linreg_gui.data.reading.types import plain_numbers
from linreg_gui.data.reading.types.cells import VALUES
from linreg_gui.data.reading.types.coded_values import decode_values
from linreg_gui.data.reading.types.column_kinds import infer_types
from linreg_gui.data.table import Column, Table

Blocks = Callable[[int, Sequence[str | None]], Iterator[Block]]
"""A function that yields the rows from a line onwards, given the marks of `plain_numbers.plan`."""


@dataclass
class _Pass:
    """The results of one pass over the rows."""

    plain: plain_numbers.PlainColumns
    texts: dict[int, list[pl.Series]]
    lines: list[Ints | range] = field(default_factory=list)
    malformed_rows: dict[int, str] = field(default_factory=dict)
    left_out: list[Row] = field(default_factory=list)
    rows: int = 0
    complete: bool = False
    next_table: stacked.NextTable | None = None


def table(
    name: str, layout: TableLayout, blocks: Blocks, options: ReadOptions, preview: int | None
) -> Table:
    """Build a typed table from blocks of rows, with notes on the rows that were left out."""
    if not layout.body:
        fixes = [] if options.header else [Fix("Read it as data", {"header": 0})]
        raise InputError(f"“{name}” has a header but no rows of data.", fixes)
    limits.check_shape(name, 1, max(layout.width, layout.usual))
    result, found = _assembled(name, layout, blocks, options, preview)
    left_out, next_table = found.left_out, found.next_table
    if summary := found.complete and summary_rows.count_at_end(result):
        # Read again without them, because their cells have affected the columns' types.
        lines = [int(line) for line in result.numbers[-summary:]]
        result, found = _assembled(name, layout, _truncated(blocks, lines[0]), options, preview)
        left_out = found.left_out + [row for row in left_out if row.line > lines[0]]
        where = rows_named(lines, "Line")
        note = Remark(f"{where} left out as a summary: the cells are statistics of the rows above.")
        result = replace(result, notes=(note, *result.notes))
    notes = _left_out_notes(layout.left_out, "above the data")
    notes += _left_out_notes(left_out, "as not data")
    if layout.row_names:
        notes.append(Remark("The header has one name too few, so the first column names the rows."))
    if omitted := [each for each in layout.names[layout.usual :] if each]:
        text = f"Most rows end before {quoted_list(omitted)}, so those cells are missing."
        notes.append(Remark(f"{text} Check that the other names are above the right columns."))
    if next_table:
        notes.append(next_table)
    above = (" ".join(row.filled) for row in layout.left_out if "text" in row.kinds)
    return decode_values(replace(result, notes=(*notes, *result.notes)), above=above)


def _truncated(blocks: Blocks, end: int) -> Blocks:
    """Return the same source of rows, ending before the line `end`."""

    def shortened(start: int, marks: Sequence[str | None]) -> Iterator[Block]:
        for block in blocks(start, marks):
            if len(block) and block.lines[-1] >= end:
                yield block.before(end)
                return
            yield block

    return shortened


def _assembled(
    name: str, layout: TableLayout, blocks: Blocks, options: ReadOptions, preview: int | None
) -> tuple[Table, _Pass]:
    """Read the rows and infer the column types. Return the table and the scan's results."""
    names = _names(layout)
    check_types(options, names)
    marks = plain_numbers.plan(layout.body, names, options)
    with progress.stage(0, 2):
        found = _scan(name, layout, blocks, marks, preview)
    numbers = _joined(found.lines)
    _check_rows(name, layout, found, numbers, previewing=preview is not None)
    columns = dict(found.plain.columns(names, len(layout.body)))
    proven = {found.plain.marks[index] for index in columns} - {""}
    texts = found.texts
    if again := found.plain.not_plain:
        texts |= _scan(name, layout, blocks, [None] * len(marks), preview, again).texts

    whole = {names[index]: pl.concat(texts.pop(index)) for index in sorted(texts)}
    with progress.stage(1, 2):
        by_name, options, notes = _infer_types(whole, list(found.malformed_rows), options, proven)
    by_name |= {column.name: column for column in columns.values()}
    kept = tuple(
        by_name[each]
        for each, written in zip(names, layout.names, strict=True)
        if written or each not in whole or whole[each].null_count() < found.rows
    )
    options = replace(options, header=layout.header.line if layout.header else 0)
    return Table(kept, numbers, name, found.malformed_rows, tuple(notes), options=options), found


def _infer_types(
    texts: dict[str, pl.Series], malformed: list[int], options: ReadOptions, marks: set[str]
) -> tuple[dict[str, Column], ReadOptions, list[Note]]:
    """Infer the columns' types without the `malformed` rows, whose cells are only shown."""
    if not malformed:
        return infer_types(texts, options, marks)
    sound = {name: cells.clone().scatter(malformed, None) for name, cells in texts.items()}
    columns, options, notes = infer_types(sound, options, marks)
    for name, column in columns.items():
        cells = texts[name].gather(malformed)
        if isinstance(column.data, np.ndarray):
            shown = {row: cell for row, cell in zip(malformed, cells, strict=True) if cell}
            columns[name] = replace(column, invalid_cells={**column.invalid_cells, **shown})
        else:
            columns[name] = replace(column, data=column.data.clone().scatter(malformed, cells))
    return columns, options, notes


def _names(layout: TableLayout) -> list[str]:
    """Return unique column names. Empty columns on the left are not counted in `column_N`."""
    rows = [layout.names, *(row.cells for row in layout.body)]
    margin = min(next((at for at, cell in enumerate(row) if cell), layout.width) for row in rows)
    names = distinct(layout.names[margin:] + layout.names[:margin])
    return names[layout.width - margin :] + names[: layout.width - margin]


def _scan(
    name: str,
    layout: TableLayout,
    blocks: Blocks,
    marks: list[str | None],
    preview: int | None,
    wanted: set[int] | None = None,
) -> _Pass:
    """Read the blocks once, parsing plain numbers and keeping the `wanted` columns as text."""
    wanted = wanted or {index for index, mark in enumerate(marks) if mark is None}
    found = _Pass(plain_numbers.PlainColumns(marks), {index: [] for index in wanted})
    even = [row for row in layout.body if len(row) == layout.usual] or layout.body
    extent = max(row.extent for row in [Row(0, layout.names), *even])
    shortest = min(layout.width, layout.usual, extent)
    valued = [
        2 * sum(index < len(row) and row.kinds[index] in VALUES for row in even) > len(even)
        for index in range(layout.width)
    ]
    spare = [None] * (layout.usual - layout.width)
    line = layout.body[0].line
    for block in blocks(line, marks + spare):
        if any(valued) and len(block):
            found.next_table = stacked.next_table(
                block, line, layout.names, layout.left_out, valued
            )
            line = block.lines[-1]
        if found.next_table:
            block = block.before(found.next_table.start)
        block, left_out = footer.split_off(block, shortest, valued)
        found.left_out += left_out
        found.complete = block.last
        if preview is not None and found.rows + len(block) > preview:
            block = block.only(np.arange(len(block)) < preview - found.rows)
            found.complete = False
        limits.check_shape(name, found.rows + len(block), layout.width)
        for index, cells in _uneven(block, layout.width, shortest):
            found.malformed_rows[found.rows + index] = (
                f"{count(cells, 'cell')} instead of {layout.width}"
            )
        found.plain.add(block.cells)
        for index, pieces in found.texts.items():
            pieces.append(block.cells.to_series(index))
        if len(block):
            first, last = block.lines[[0, -1]].tolist()
            gapless = last - first + 1 == len(block)
            found.lines.append(range(first, last + 1) if gapless else block.lines)
        found.rows += len(block)
        if found.rows == preview or found.next_table:
            break
    return found


def _uneven(block: Block, width: int, shortest: int) -> Iterator[tuple[int, int]]:
    """Yield the index and length of each row that has the wrong number of cells.

    Extra empty cells at the end are harmless only if most rows have them. In a single row they may
    come from an unquoted delimiter, which has shifted the values.
    """
    usual = block.cells.width
    if block.counts is None and usual == width:
        return
    counts = np.full(len(block), usual) if block.counts is None else block.counts
    fitting = (counts >= shortest) & (counts <= width)
    if usual > width:
        unused = block.cells[:, width:].select(pl.all_horizontal(pl.all().is_null()))
        fitting |= (counts == usual) & unused.to_series().to_numpy()
    rows = np.flatnonzero(~fitting)
    yield from zip(rows.tolist(), counts[rows].tolist(), strict=True)


def _joined(pieces: list[Ints | range]) -> Ints | range:
    """Concatenate line numbers, as a range if they have no gaps."""
    if not pieces:
        return range(0)
    span = range(pieces[0][0], pieces[-1][-1] + 1)
    if len(span) == sum(map(len, pieces)):
        return span
    arrays = [np.arange(p.start, p.stop) if isinstance(p, range) else p for p in pieces]
    return np.concatenate(arrays)


def _check_rows(
    name: str, layout: TableLayout, found: _Pass, numbers: Ints | range, *, previewing: bool
) -> None:
    """Refuse a table with no rows or, except in a preview, with mostly malformed rows."""
    if not found.rows:
        raise InputError(f"“{name}” has no rows of data.")
    if 2 * len(found.malformed_rows) > found.rows and not previewing:
        row, why = next(iter(found.malformed_rows.items()))
        model = f"the header on line {layout.header.line}" if layout.header else "the first rows"
        raise InputError(
            f"Most rows of “{name}” do not match {model}: line {numbers[row]} is the first, "
            f"with {why}. Check the delimiter and the header.",
            [Fix("Read without a header", {"header": 0})] if layout.header else [],
        )


def _left_out_notes(rows: list[Row], where: str) -> list[Note]:
    quotes = listing((row.quote for row in rows), len(rows), most=5)
    return [Remark(f"{count(len(rows), 'line')} left out {where}: {quotes}.")] if rows else []


def summary(table: Table, *, first: str, encoding: str = "", place: str = "on line") -> str:
    """Describe how a file was read, as in “semicolons, decimal comma, GBK, header on line 3”."""
    options = table.options
    choices = (
        READ_OPTIONS[name].choices[value].lower()
        for name in ("decimal", "date_order", "times")
        if (value := getattr(options, name)) not in (None, ".")
    )
    header = f"header {place} {options.header}" if options.header else "no header"
    skipped = options.skip and not options.header and f"{count(options.skip, 'line')} skipped"
    more = any(isinstance(note, stacked.NextTable) for note in table.notes)
    parts = first, *choices, encoding, skipped, header, more and "another table follows"
    return ", ".join(each for each in parts if each)

"""From the rows of a text file or a sheet to a table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from linreg_gui.core import progress
from linreg_gui.core.arrays import Ints
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import count, listing
from linreg_gui.data import limits
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.reading import footer, streaming
from linreg_gui.data.reading.blocks import Block, Row
from linreg_gui.data.reading.cells import VALUES
from linreg_gui.data.reading.columns import typed
from linreg_gui.data.reading.layout import Layout
from linreg_gui.data.reading.names import check_types, distinct
from linreg_gui.data.table import Column, Table

Blocks = Callable[[int, Sequence[str | None]], Iterator[Block]]
"""Gives the rows from a line onwards, with a column for each mark of a `streaming.plan`."""


@dataclass
class _Pass:
    """What one pass over the rows has found."""

    stream: streaming.Stream
    texts: dict[int, list[pl.Series]]
    lines: list[Ints | range] = field(default_factory=list)
    broken: dict[int, str] = field(default_factory=dict)
    left_out: list[Row] = field(default_factory=list)
    rows: int = 0
    complete: bool = False


def table(
    name: str, layout: Layout, blocks: Blocks, options: ReadOptions, preview: int | None
) -> Table:
    if not layout.body:
        fixes = [Fix("Read it as data", {"header": 0})] * (not options.header)
        raise InputError(f"“{name}” has a header but no rows of data.", fixes)
    limits.check_shape(name, 1, max(layout.width, layout.usual))
    names = _names(layout)
    check_types(options, names)
    marks = streaming.plan(layout.body, names, options)
    with progress.stage(0, 2):
        found = _scan(name, layout, blocks, marks, preview)
    columns = dict(found.stream.columns(names))
    proven = {found.stream.marks[index] for index in columns} - {""}
    texts = found.texts
    if again := found.stream.given_up:
        texts |= _scan(name, layout, blocks, [None] * len(marks), preview, again).texts
    numbers = _joined(found.lines)
    _check_rows(name, layout, found, numbers, previewing=preview is not None)

    whole = {names[index]: pl.concat(texts.pop(index)) for index in sorted(texts)}
    with progress.stage(1, 2):
        by_name, options = typed(whole, options, proven)
    by_name |= {column.name: column for column in columns.values()}
    kept = tuple(
        by_name[each]
        for each, written in zip(names, layout.names, strict=True)
        if written or each not in whole or whole[each].null_count() < found.rows
    )
    notes = _left_out(layout.left_out, "above the data") + _left_out(found.left_out, "as not data")
    if layout.row_names:
        notes.append("The header has one name too few, so the first column is taken as row names.")
    options = replace(options, header=layout.header.line if layout.header else 0)
    result = Table(kept, numbers, name, found.broken, tuple(notes), options=options)
    if found.complete and found.rows > 3 and footer.ends_in_sums(kept):
        return _without_last_row(result)
    return result


def _names(layout: Layout) -> list[str]:
    """Empty columns on the left do not count when the others are numbered."""
    rows = [layout.names, *(row.cells for row in layout.body)]
    margin = min(next((at for at, cell in enumerate(row) if cell), layout.width) for row in rows)
    names = distinct(layout.names[margin:] + layout.names[:margin])
    return names[layout.width - margin :] + names[: layout.width - margin]


def _scan(
    name: str,
    layout: Layout,
    blocks: Blocks,
    marks: list[str | None],
    preview: int | None,
    wanted: set[int] | None = None,
) -> _Pass:
    wanted = wanted or {index for index, mark in enumerate(marks) if mark is None}
    found = _Pass(streaming.Stream(marks), {index: [] for index in wanted})
    even = [row for row in layout.body if len(row) == layout.usual] or layout.body
    shortest = min(layout.width, max(row.extent for row in [Row(0, layout.names), *even]))
    beyond = {kind for row in layout.body for kind in row.kinds[layout.usual : layout.width]}
    if "text" in beyond and not beyond & set(VALUES):  # remarks, typed only where there are any
        shortest = min(shortest, layout.usual)
    valued = [
        2 * sum(index < len(row) and row.kinds[index] in VALUES for row in even) > len(even)
        for index in range(layout.width)
    ]
    spare = [None] * (layout.usual - layout.width)
    for block in blocks(layout.body[0].line, marks + spare):
        block, left_out = footer.split_off(block, shortest, valued)
        found.left_out += left_out
        found.complete = block.last
        if preview is not None and found.rows + len(block) > preview:
            block = block.only(np.arange(len(block)) < preview - found.rows)
            found.complete = False
        limits.check_shape(name, found.rows + len(block), layout.width)
        for index, cells in _uneven(block, layout.width, shortest):
            found.broken[found.rows + index] = f"{count(cells, 'cell')} instead of {layout.width}"
        found.stream.add(block.cells)
        for index, pieces in found.texts.items():
            pieces.append(block.cells.to_series(index))
        if len(block):
            first, last = block.lines[[0, -1]].tolist()
            gapless = last - first + 1 == len(block)
            found.lines.append(range(first, last + 1) if gapless else block.lines)
        found.rows += len(block)
        if found.rows == preview:
            break
    return found


def _uneven(block: Block, width: int, shortest: int) -> Iterator[tuple[int, int]]:
    """The rows of the wrong length, and their lengths.

    Empty cells at the end are harmless only if most rows have them. In a single row they may be
    the sign of an unquoted delimiter, which has shifted the values.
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
    if not pieces:
        return range(0)
    span = range(pieces[0][0], pieces[-1][-1] + 1)
    if len(span) == sum(map(len, pieces)):
        return span
    arrays = [np.arange(p.start, p.stop) if isinstance(p, range) else p for p in pieces]
    return np.concatenate(arrays)


def _check_rows(
    name: str, layout: Layout, found: _Pass, numbers: Ints | range, *, previewing: bool
) -> None:
    if not found.rows:
        raise InputError(f"“{name}” has no rows of data.")
    if 2 * len(found.broken) > found.rows and not previewing:
        row, why = next(iter(found.broken.items()))
        model = f"the header on line {layout.header.line}" if layout.header else "the first rows"
        raise InputError(
            f"Most rows of “{name}” do not match {model}: line {numbers[row]} is the first, "
            f"with {why}. Check the delimiter and the header.",
            [Fix("Read without a header", {"header": 0})] * bool(layout.header),
        )


def _left_out(rows: list[Row], where: str) -> list[str]:
    quotes = listing((row.quote for row in rows), len(rows), most=5)
    return [f"{count(len(rows), 'line')} left out {where}: {quotes}."] if rows else []


def _without_last_row(table: Table) -> Table:
    last = len(table) - 1

    def shortened(column: Column) -> Column:
        strays = {row: text for row, text in column.strays.items() if row != last}
        return replace(column, data=column.data[:last], strays=strays)

    return replace(
        table,
        columns=tuple(map(shortened, table.columns)),
        numbers=table.numbers[:last],
        broken={row: why for row, why in table.broken.items() if row != last},
        notes=(*table.notes, f"Line {table.numbers[last]} left out: it holds the columns' totals."),
    )


def summary(options: ReadOptions, *, first: str, encoding: str = "") -> str:
    parts = [
        first,
        "decimal comma" * (options.decimal == ","),
        {"dmy": "day first", "mdy": "month first", "ymd": "year first"}.get(
            options.date_order or "", ""
        ),
        encoding,
        f"header on line {options.header}" if options.header else "no header",
    ]
    return ", ".join(filter(None, parts))

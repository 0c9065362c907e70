"""Reading one sheet of an XLSX, XLS or OpenDocument workbook."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO

import fastexcel
import numpy as np
import polars as pl

from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import quoted_list, rows_named
from linreg_gui.core.notes import Remark
from linreg_gui.data import limits
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.reading.formats import sheet_markup
from linreg_gui.data.reading.formats.sheet_markup import Merged
from linreg_gui.data.reading.structure import assembly, layout
from linreg_gui.data.reading.structure.blocks import Block, Row
from linreg_gui.data.reading.types import durations, numbers
from linreg_gui.data.reading.types.cells import trimmed
from linreg_gui.data.table import Table

_HEAD_CELLS = 10_000
_BLOCK_CELLS = 500_000


def read(file: IO[bytes], name: str, options: ReadOptions, preview: int | None) -> Table:
    try:
        markups = _markups(file, name)
        file.seek(0)
        book = fastexcel.read_excel(data := file.read())  # given a path, it trusts the extension
        sheets = tuple(book.sheet_names)
        if options.sheet is not None and options.sheet not in sheets:
            known = quoted_list(sheets, most=30)
            raise InputError(f"“{name}” has no sheet “{options.sheet}”. Its sheets are {known}.")
        rows = None if preview is None else preview + options.first_line + 1000
        sheet, texts, margin = _choose_sheet(
            book, [options.sheet] if options.sheet else sheets, rows
        )
        if texts.is_empty():
            raise InputError(f"The sheet “{sheet}” of “{name}” is empty.")
        cells, mark = _exact_texts(book, sheet, texts, options.decimal)
        markup = markups[sheet] if markups else sheet_markup.of_old_excel(data, sheet)
        if markup.times or not markup.complete:
            spans = _load(book, sheet, "duration", len(cells)).to_polars()
            cells = _with_times(cells, spans, markup, margin)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, SyntaxError, KeyError) as error:
        raise InputError(
            f"“{name}” is damaged, has a password, or is not XLSX, XLS or ODS."
        ) from error
    cells = _filled_down(cells, markup.merged, margin)
    whole = _block(cells, last=rows is None or len(cells) < rows)

    def blocks(start: int, marks: Sequence[str | None]) -> Iterator[Block]:
        first, step = int(np.searchsorted(whole.lines, start)), _BLOCK_CELLS // cells.width + 1
        for at in range(first, len(whole), step):
            progress.report(at / len(whole))
            last = len(whole) - at <= step * 1.25
            part = slice(at, None if last else at + step)
            yield Block(whole.cells[part], whole.lines[part], last=last and whole.last)
            if last:
                break

    if not len(whole):
        raise InputError(f"The sheet “{sheet}” of “{name}” is empty.")
    head = _filled_across(_head(whole, options.first_line), markup.merged, margin)
    found = layout.find(head, options, name)
    made = replace(options, sheet=sheet, decimal=mark, delimiter=None, encoding=None)
    table = assembly.table(name, found, blocks, made, preview)
    summary = assembly.summary(table, first=f"sheet “{sheet}”", place="in row")
    notes = (*table.notes, *_hidden_rows(table, markup.hidden))
    if not markup.complete:
        text = "This sheet's number formats, merged cells and hidden rows could not all be read."
        notes += (Remark(f"{text} If it has any, save it again as XLSX."),)
    return replace(table, summary=summary, sheets=sheets, notes=notes)


def _markups(file: IO[bytes], name: str) -> dict[str, sheet_markup.Markup]:
    """Read each sheet's markup and check the size limits. An XLS file gives no markup here.

    This comes before fastexcel opens the file, because it aborts the process if memory runs out.
    """
    if file.read(2) != b"PK":
        limits.check_unpacked(name, file.seek(0, 2))
        return {}
    with zipfile.ZipFile(file) as archive:
        limits.check_unpacked(name, sum(part.file_size for part in archive.infolist()))
        return sheet_markup.by_sheet(archive, name)


def _filled_down(cells: pl.DataFrame, merged: list[Merged], margin: int) -> pl.DataFrame:
    """Copy each merged cell's value to all of its rows, in its first column."""
    sources: dict[int, np.ndarray] = {}
    for top, bottom, left, _ in merged:
        if top < bottom and 0 <= (place := left - 1 - margin) < cells.width:
            if place not in sources:
                sources[place] = np.arange(len(cells))
            sources[place][top:bottom] = top - 1
    return cells.with_columns(cells[:, place].gather(rows) for place, rows in sources.items())


def _filled_across(head: list[Row], merged: list[Merged], margin: int) -> list[Row]:
    """Copy a merged heading to each column of values under it.

    A title, which is alone in its row, and a heading above other headings are not copied.
    """
    cells = {row.line: list(row.cells) for row in head}
    for top, bottom, left, right in merged:
        if left == right or left <= margin or len(set(cells.get(top, ())) - {""}) < 2:
            continue
        span = slice(left - 1 - margin, right - margin)
        below = [Row(0, row.cells[span]) for row in head if bottom < row.line <= bottom + 5]
        subheadings = below and "text" in below[0].kinds and len(set(below[0].cells)) > 1
        if not subheadings and any(Row(0, row.cells[1:]).values for row in below):
            cells[top][span] = cells[top][span][:1] * len(cells[top][span])
    return [Row(line, texts) for line, texts in cells.items()]


def _hidden_rows(table: Table, hidden: list[range]) -> list[Remark]:
    """Return a note on the table's rows that are hidden in the sheet, if any are."""
    if not hidden:
        return []
    numbers = np.asarray(table.numbers)
    bounds = np.searchsorted(numbers, [(each.start, each.stop) for each in hidden])
    rows = [int(row) for start, stop in bounds for row in numbers[start:stop]]
    text = f"Hidden in the sheet, but read like the others: {rows_named(rows, 'row')}."
    return [Remark(text)] if rows else []


def _load(
    book: fastexcel.ExcelReader, sheet: str, kind: fastexcel.DType, rows: int | None
) -> fastexcel.ExcelSheet:
    """Load the first `rows` of a sheet, or all of them, with every cell as one type."""
    progress.report()
    return book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind)


def _choose_sheet(
    book: fastexcel.ExcelReader, sheets: Sequence[str], rows: int | None
) -> tuple[str, pl.DataFrame, int]:
    """Choose the first visible sheet with a table of numbers, or else the first with any cell.

    Return its name, its cells as text, and the number of empty columns dropped on the left.
    """
    fallback = sheets[0], pl.DataFrame(), 0
    for sheet in sheets:
        loaded = _load(book, sheet, "string", rows)
        texts = loaded.to_polars()
        if texts.is_empty():
            continue
        found = sheet, texts, loaded.selected_columns[0].absolute_index
        head = _head(_block(texts[:1000]), 0)
        tabular = sum(len(row.filled) > 1 and "number" in row.kinds for row in head) > 1
        if tabular and loaded.visible == "visible":
            return found
        if fallback[1].is_empty():
            fallback = found
    return fallback


def _exact_texts(
    book: fastexcel.ExcelReader, sheet: str, texts: pl.DataFrame, mark: str | None
) -> tuple[pl.DataFrame, str | None]:
    """Return the cells as text, with numbers in full, and the decimal mark that they all use."""
    # As text, fastexcel rounds a number to nine decimals.
    flat = pl.concat(texts.get_columns(), rechunk=True)
    exact = pl.concat(_load(book, sheet, "float", len(texts)).to_polars().get_columns())
    shown = flat.cast(pl.Float64, strict=False)
    flat = exact.cast(pl.String).zip_with((shown != exact).fill_null(False), flat)
    with_commas = flat.filter(flat.str.contains(",", literal=True))
    as_point, as_comma = (np.isnan(numbers.parse(with_commas, each)).sum() for each in ".,")
    if mark == "," or (mark is None and as_comma < as_point):
        # fastexcel converts numeric cells to booleans, but not text cells, which tells them apart.
        flags = pl.concat(_load(book, sheet, "boolean", len(texts)).to_polars().get_columns())
        respelled = flat.str.replace(".", ",", literal=True)
        flat, mark = respelled.zip_with(flags.is_not_null() & shown.is_not_null(), flat), ","
    rows = len(texts)
    return pl.DataFrame({str(at): flat.slice(at * rows, rows) for at in range(texts.width)}), mark


def _with_times(
    cells: pl.DataFrame, spans: pl.DataFrame, markup: sheet_markup.Markup, margin: int
) -> pl.DataFrame:
    """Rewrite the cells that have a time format as h:mm:ss. fastexcel gives them as dates."""
    columns = []
    for place, (texts, span) in enumerate(zip(cells, spans, strict=True)):
        stored = span.dt.total_milliseconds().to_numpy() / 86_400e3
        # Where the formats are unknown, a value before the calendar's first day must be a time.
        days = np.where((stored < 1) & (not markup.complete), stored, np.nan)
        times = markup.times.get(place + margin + 1, {})
        rows, given = np.fromiter(times, int) - 1, np.fromiter(times.values(), float)
        rows, given = rows[rows < len(days)], given[rows < len(days)]
        days[rows] = np.where(np.isnan(given), stored[rows], given)
        spelled = durations.formatted(pl.Series(days, nan_to_null=True))
        columns.append(spelled.zip_with(spelled.is_not_null(), texts).alias(texts.name))
    return pl.DataFrame(columns)


def _block(texts: pl.DataFrame, *, last: bool = False) -> Block:
    """Make a block of a sheet's trimmed cells, without its empty rows."""
    cells = texts.select(trimmed(pl.all()))
    return Block(cells, np.arange(1, len(cells) + 1), last=last).without_empty_rows()


def _head(block: Block, first_line: int) -> list[Row]:
    """Return a block's first rows, from which the table's layout is detected."""
    count = first_line + max(20, _HEAD_CELLS // block.cells.width)
    rows = zip(block.lines[:count].tolist(), block.cells[:count].fill_null("").rows(), strict=True)
    return [Row(line, list(cells)) for line, cells in rows]

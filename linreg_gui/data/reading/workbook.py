"""One sheet of an XLSX workbook."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import fastexcel
import numpy as np
import polars as pl

from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing
from linreg_gui.data import limits
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.reading import grid, layout, numbers
from linreg_gui.data.reading.blocks import Block, Row
from linreg_gui.data.reading.cells import trimmed
from linreg_gui.data.table import Table

_HEAD_CELLS = 10_000
_BLOCK_CELLS = 500_000


def read(path: Path, options: ReadOptions, preview: int | None) -> Table:
    name = path.name
    try:
        _check_size(path)
        book = fastexcel.read_excel(path.read_bytes())  # given a path, it trusts the extension
        sheets = tuple(book.sheet_names)
        if options.sheet is not None and options.sheet not in sheets:
            known = listing((f"“{each}”" for each in sheets), len(sheets), most=30)
            raise InputError(f"“{name}” has no sheet “{options.sheet}”. Its sheets are {known}.")
        rows = None if preview is None else preview + (options.header or 0) + 1000
        sheet, texts = _chosen(book, [options.sheet] if options.sheet else sheets, rows)
        if texts.is_empty():
            raise InputError(f"The sheet “{sheet}” of “{name}” is empty.")
        cells, mark = _spelled_out(book, sheet, texts, options.decimal)
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        raise InputError(f"“{name}” is damaged, or is not an XLSX workbook.") from error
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
    found = layout.find(_head(whole, options.header or 0), options.header, name)
    made = replace(options, sheet=sheet, decimal=mark, delimiter=None, encoding=None)
    table = grid.table(name, found, blocks, made, preview)
    summary = grid.summary(table.options, first=f"sheet “{sheet}”").replace("on line", "in row")
    return replace(table, summary=summary, sheets=sheets)


def _check_size(path: Path) -> None:
    """Before the workbook is opened: running out of memory in there would end the process."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        limits.check(path.name, unpacked, limits.MAX_WORKBOOK_BYTES, "bytes when unpacked")
        if not any(part.endswith("workbook.xml") for part in archive.namelist()):
            raise InputError(
                f"“{path.name}” is not an XLSX workbook. Unpack it, or save it as one."
            )
        for part in archive.namelist():
            if "worksheets/" in part and part.endswith(".xml"):
                area = _area(archive, part)
                limits.check(path.name, area, limits.MAX_SHEET_CELLS, "cells in a sheet's range")


def _area(archive: zipfile.ZipFile, part: str) -> int:
    """From A1 to the furthest cells with content. A sheet's stated range counts formats too."""
    rows = columns = 0
    rest = b""
    with archive.open(part) as file:
        while data := file.read(2**20):
            progress.report()
            data = rest + data
            rest = data[-200:]
            text = pl.Series([data.decode("latin-1")])
            tags = text.str.extract_all(r' r="[A-Z]{1,3}[0-9]{1,9}"(?:[^>]*[^>/])?>').explode()
            places = tags.drop_nulls().str.slice(4).str.split('"').list.first()
            letters = places.str.strip_chars_end("0123456789").unique().to_list()
            figures = places.str.strip_chars_start("ABCDEFGHIJKLMNOPQRSTUVWXYZ").cast(pl.Int64)
            rows = max(rows, int(figures.to_numpy().max(initial=0)))
            columns = max([columns, *map(_column_number, letters)])
    return rows * columns


def _column_number(letters: str) -> int:
    return sum(26**place * (ord(letter) - 64) for place, letter in enumerate(letters[::-1]))


def _load(
    book: fastexcel.ExcelReader, sheet: str, kind: fastexcel.DType, rows: int | None
) -> fastexcel.ExcelSheet:
    progress.report()
    return book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=kind)


def _chosen(
    book: fastexcel.ExcelReader, sheets: Sequence[str], rows: int | None
) -> tuple[str, pl.DataFrame]:
    """The first visible sheet with a table of numbers, or else the first with anything."""
    fallback = sheets[0], pl.DataFrame()
    for sheet in sheets:
        loaded = _load(book, sheet, "string", rows)
        texts = loaded.to_polars()
        if texts.is_empty():
            continue
        head = _head(_block(texts[:1000]), 0)
        tabular = sum(len(row.filled) > 1 and "number" in row.kinds for row in head) > 1
        if tabular and loaded.visible == "visible":
            return sheet, texts
        if fallback[1].is_empty():
            fallback = sheet, texts
    return fallback


def _spelled_out(
    book: fastexcel.ExcelReader, sheet: str, texts: pl.DataFrame, mark: str | None
) -> tuple[pl.DataFrame, str | None]:
    """Every cell as text, with true numbers in full and with the mark of those stored as text."""
    # As text, fastexcel rounds a number to nine decimals.
    flat = pl.concat(texts.get_columns(), rechunk=True)
    exact = pl.concat(_load(book, sheet, "float", len(texts)).to_polars().get_columns())
    shown = flat.cast(pl.Float64, strict=False)
    flat = exact.cast(pl.String).zip_with((shown != exact).fill_null(False), flat)
    with_commas = flat.filter(flat.str.contains(",", literal=True))
    as_point, as_comma = (np.isnan(numbers.parse(with_commas, each)).sum() for each in ".,")
    if mark == "," or (mark is None and as_comma < as_point):
        # A true number can be read as a boolean, and a text cannot.
        flags = pl.concat(_load(book, sheet, "boolean", len(texts)).to_polars().get_columns())
        respelled = flat.str.replace(".", ",", literal=True)
        flat, mark = respelled.zip_with(flags.is_not_null() & shown.is_not_null(), flat), ","
    rows = len(texts)
    return pl.DataFrame({str(at): flat.slice(at * rows, rows) for at in range(texts.width)}), mark


def _block(texts: pl.DataFrame, *, last: bool = False) -> Block:
    cells = texts.select(trimmed(pl.all()))
    return Block(cells, np.arange(1, len(cells) + 1), last=last).without_empty_rows()


def _head(block: Block, header: int) -> list[Row]:
    count = header + max(20, _HEAD_CELLS // block.cells.width)
    rows = zip(block.lines[:count].tolist(), block.cells[:count].fill_null("").rows(), strict=True)
    return [Row(line, list(cells)) for line, cells in rows]

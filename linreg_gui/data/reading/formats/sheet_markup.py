"""What the workbook library does not tell of a sheet: its size, merged cells and hidden rows.

Rows and columns are counted from 1.
"""

import io
import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat

import polars as pl

from linreg_gui.core import progress

_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]+):\1([0-9]+)"')
_HIDDEN = re.compile(rb'row (?=[^>]*hidden="(?:1|true)")[^>]*?\br="([0-9]+)"')


@dataclass
class Markup:
    rows: int = 0  # the furthest with content; a sheet's stated range counts formats too
    columns: int = 0
    merged: list[tuple[int, int, int]] = field(default_factory=list)  # column, first and last row
    hidden: list[range] = field(default_factory=list)
    has_times: bool = False  # OpenDocument's, which the library gives only as durations


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return bool({"xl/workbook.xml", "content.xml"} & set(archive.namelist()))


def by_sheet(archive: zipfile.ZipFile) -> dict[str, Markup]:
    if "xl/workbook.xml" not in archive.namelist():
        return _OpenDocument(archive).sheets
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {
        link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/")
        for link in links
    }
    sheets = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet"):
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        sheets[sheet.get("name", "")] = _excel_sheet(archive, parts[link])
    return sheets


def of_old_excel(data: bytes, sheet: str) -> Markup:
    """Of an XLS file, whose format keeps its sheets small."""
    import xlrd

    with xlrd.open_workbook(
        file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
    ) as book:
        found = book.sheet_by_name(sheet)
    return Markup(
        merged=[
            (right, top + 1, bottom)
            for top, bottom, left, right in found.merged_cells
            if right == left + 1
        ],
        hidden=[range(row + 1, row + 2) for row, info in found.rowinfo_map.items() if info.hidden],
    )


def _excel_sheet(archive: zipfile.ZipFile, part: str) -> Markup:
    """By patterns, which are many times faster than an XML parser."""
    found, rest = Markup(), b""
    with archive.open(part) as file:
        while data := file.read(2**20):
            progress.report()
            data, _, rest = (rest + data).rpartition(b"<")
            text = pl.Series([data.decode("latin-1")])
            tags = text.str.extract_all(r' r="[A-Z]{1,3}[0-9]{1,9}"(?:[^>]*[^>/])?>').explode()
            places = tags.drop_nulls().str.slice(4).str.split('"').list.first()
            letters = places.str.strip_chars_end("0123456789").unique().to_list()
            figures = places.str.strip_chars_start("ABCDEFGHIJKLMNOPQRSTUVWXYZ").cast(pl.Int64)
            found.rows = max(found.rows, int(figures.to_numpy().max(initial=0)))
            found.columns = max([found.columns, *map(_column_number, letters)])
            for column, first, last in _MERGED.findall(data) if b"mergeCell" in data else ():
                found.merged.append((_column_number(column.decode()), int(first), int(last)))
            for row in map(int, _HIDDEN.findall(data) if b"hidden=" in data else ()):
                found.hidden.append(range(row, row + 1))
    return found


def _column_number(letters: str) -> int:
    return sum(26**place * (ord(letter) - 64) for place, letter in enumerate(letters[::-1]))


class _OpenDocument:
    """Its cells have no addresses, and any row or cell may stand for many equal ones."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.sheets: dict[str, Markup] = {}
        self._sheet = Markup()
        self._row = self._column = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._enter
        with archive.open("content.xml") as file:
            while data := file.read(2**20):
                progress.report()
                parser.Parse(data)

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        def number(name: str) -> int:
            return int(attributes.get(f"table:number-{name}", 1))

        if tag == "table:table":
            self._sheet = self.sheets[attributes.get("table:name", "")] = Markup()
            self._row = 0
        elif tag == "table:table-row":
            rows = range(self._row + 1, self._row + 1 + number("rows-repeated"))
            self._row, self._column = rows.stop - 1, 0
            if attributes.get("table:visibility", "visible") != "visible":
                self._sheet.hidden.append(rows)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._column += number("columns-repeated")
            if any(name.startswith("office:") for name in attributes):
                self._sheet.rows = self._row
                self._sheet.columns = max(self._sheet.columns, self._column)
            self._sheet.has_times |= "office:time-value" in attributes
            if number("rows-spanned") > 1 == number("columns-spanned"):
                last = self._row + number("rows-spanned") - 1
                self._sheet.merged.append((self._column, self._row, last))

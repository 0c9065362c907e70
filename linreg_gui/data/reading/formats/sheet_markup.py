"""What fastexcel does not report about a sheet: size, time formats, merged cells and hidden rows.

Rows and columns are counted from 1.
"""

import io
import math
import posixpath
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np
import polars as pl

from linreg_gui.core import progress
from linreg_gui.core.arrays import Ints
from linreg_gui.data import limits

Merged = tuple[int, int, int, int]
"""A merged range's first row, last row, first column and last column."""

_MERGED = re.compile(r'mergeCell ref="([A-Z]{1,3})([0-9]+):([A-Z]{1,3})([0-9]+)"')
_HIDDEN = re.compile(r'row (?=[^>]*hidden="(?:1|true)")[^>]*?\br="([0-9]+)"')
_BUILT_IN_TIMES = dict.fromkeys((18, 19, 20, 21, 45, 46, 47), "h:mm")  # ECMA-376, 18.8.30
_ISO_DURATION = re.compile(
    r"(-?)P(?:0+Y)?(?:0+M)?(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?"
)
_LONG_TEXT = 200  # bytes; shorter shared strings take little more room than the cells that use them


@dataclass
class Markup:
    """A sheet's merged ranges, hidden rows and cells with a time format."""

    merged: list[Merged] = field(default_factory=list)
    hidden: list[range] = field(default_factory=list)
    # The cells with a time format, as column → row → days. NaN means that fastexcel has the value.
    times: dict[int, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    complete: bool = True  # False if some of the markup could not be read


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return bool({"_rels/.rels", "xl/workbook.xml", "content.xml"} & _parts(archive).keys())


def by_sheet(archive: zipfile.ZipFile, name: str) -> dict[str, Markup]:
    """Read the markup of an XLSX or ODS file, and refuse the file if it passes a size limit."""
    if "content.xml" in _parts(archive):
        return _OpenDocument(archive, name).sheets
    return _Excel(archive, name).sheets


def of_old_excel(data: bytes, sheet: str) -> Markup:
    """Read the markup of a sheet of an XLS file."""
    import xlrd

    try:
        with xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
        ) as book:
            found = book.sheet_by_name(sheet)
        codes = {key: each.format_str or "" for key, each in book.format_map.items()}
        styles = _time_styles([style.format_key for style in book.xf_list], codes)
    except Exception:  # xlrd is stricter than fastexcel, and raises errors of many types
        return Markup(complete=False)
    markup = Markup(
        [(top + 1, bottom, left + 1, right) for top, bottom, left, right in found.merged_cells],
        [range(row + 1, row + 2) for row, info in found.rowinfo_map.items() if info.hidden],
    )
    for row, column in np.ndindex(found.nrows, found.ncols) if styles else ():
        if found.cell_xf_index(row, column) in styles:
            markup.times[column + 1][row + 1] = math.nan
    return markup


def _time_styles(formats: list[int], codes: dict[int, str]) -> set[int]:
    """Return the indices of the styles whose number format shows a time and no calendar date."""

    def is_time(code: str) -> bool:
        # Literal text, colours and locales are dropped, but not elapsed time such as [h].
        letters = re.sub(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]', "", code.lower().split(";")[0])
        return bool(re.search(r"[hs]|\[m", letters)) and not re.search("[dy]", letters)

    codes = _BUILT_IN_TIMES | codes
    return {style for style, key in enumerate(formats) if is_time(codes.get(key, ""))}


def _parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Map each member's normalised name to its stored name, whose case and slashes vary."""
    return {each.replace("\\", "/").lower(): each for each in archive.namelist()}


def _check_size(name: str, cells: int, repeated_text: int) -> None:
    limits.check(name, cells, limits.MAX_SHEET_CELLS, "cells in a sheet's range")
    limits.check(name, repeated_text, limits.MAX_REPEATED_TEXT, "bytes of repeated text")


def _column_number(letters: str) -> int:
    return sum(26**place * (ord(letter) - 64) for place, letter in enumerate(letters[::-1]))


def _addresses(tags: pl.Series) -> tuple[Ints, Ints]:
    """Return the rows and columns of the cell tags that have an address, such as r="B7"."""
    places = tags.str.extract(r' r="([A-Z]{1,3}[0-9]{1,9})"').drop_nulls()
    letters = places.str.strip_chars_end("0123456789")
    numbers = {each: _column_number(each) for each in letters.unique()}
    rows = places.str.strip_chars_start("ABCDEFGHIJKLMNOPQRSTUVWXYZ").cast(pl.Int64)
    return rows.to_numpy(), letters.replace_strict(numbers, return_dtype=pl.Int64).to_numpy()


class _Excel:
    """The markup of an XLSX file. Sheets are searched by patterns, which is faster than parsing."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive, self._name, self._parts = archive, name, _parts(archive)
        book = self._links("").get("officeDocument", "xl/workbook.xml")
        links, folder = self._links(book), posixpath.dirname(book)
        styles = self._xml(links.get("styles", f"{folder}/styles.xml"))
        self._time_styles = _time_styles(
            [int(each.get("numFmtId", 0)) for each in styles.iterfind("{*}cellXfs/{*}xf")],
            {
                int(each.get("numFmtId", 0)): each.get("formatCode", "")
                for each in styles.iterfind("{*}numFmts/{*}numFmt")
            },
        )
        strings = self._read(links.get("sharedStrings", f"{folder}/sharedstrings.xml"))
        sizes = np.diff([each.start() for each in re.finditer(rb"<(?:\w+:)?si\b|\Z", strings)])
        self._long_texts = {int(at): int(sizes[at]) for at in np.flatnonzero(sizes > _LONG_TEXT)}
        self._repeated_text = -sum(self._long_texts.values())
        self.sheets: dict[str, Markup] = {}
        for sheet in self._xml(book).iterfind(".//{*}sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            self.sheets[sheet.get("name", "")] = self._sheet(links[link])
        if not self.sheets:
            raise zipfile.BadZipFile("no sheets")

    def _read(self, part: str) -> bytes:
        """Return the bytes of one member of the archive, or none if it is absent."""
        return self._archive.read(self._parts[part]) if part in self._parts else b""

    def _xml(self, part: str) -> ElementTree.Element:
        """Parse one member of the archive. An absent one gives an empty element."""
        return ElementTree.fromstring(self._read(part) or b"<none/>")

    def _links(self, part: str) -> dict[str, str]:
        """Return the parts that `part` refers to, by each relationship's ID and type."""
        folder, file = posixpath.split(part)
        links = {}
        for link in self._xml(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = link.get("Target", "").replace("\\", "/").lower()
            path = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            for key in (link.get("Id", ""), posixpath.basename(link.get("Type", ""))):
                links[key] = path if path in self._parts else target
        return links

    def _sheet(self, part: str) -> Markup:
        """Scan one sheet's XML in chunks, and collect its `Markup`."""
        found, rest, height, width = Markup(), b"", 0, 0
        with self._archive.open(self._parts[part]) as file:
            while data := file.read(2**20):
                progress.report()
                data, bracket, end = (rest + data).rpartition(b"<")
                text, rest = data.decode("latin-1"), bracket + end
                search = pl.Series([text]).str.extract_all
                tags = search(r"<(?:\w+:)?c(?: [^>]*[^>/])?>").explode().drop_nulls()  # not empty
                rows, columns = _addresses(tags)
                height, width = int(rows.max(initial=height)), int(columns.max(initial=width))
                if self._long_texts:
                    uses = re.findall(r't="s"[^>]*>\s*<(?:\w+:)?v>([0-9]+)', text)
                    self._repeated_text += sum(self._long_texts.get(int(at), 0) for at in uses)
                _check_size(self._name, height * width, self._repeated_text)
                if self._time_styles:
                    found.complete &= len(rows) == len(tags)
                    styles = tags.str.extract(' s="([0-9]{1,9})"').cast(pl.Int64).fill_null(0)
                    rows, columns = _addresses(tags.filter(styles.is_in(self._time_styles)))
                    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
                        found.times[column][row] = math.nan
                for left, top, right, bottom in _MERGED.findall(text):
                    sides = _column_number(left), _column_number(right)
                    found.merged.append((int(top), int(bottom), *sides))
                for row in map(int, _HIDDEN.findall(text) if "hidden=" in text else ()):
                    found.hidden.append(range(row, row + 1))
        return found


class _OpenDocument:
    """The markup of an ODS file. Cells have no addresses, and a row or a cell may be repeated."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.sheets: dict[str, Markup] = {}
        self._name, self._sheet, self._rows = name, Markup(), range(1, 1)
        self._column = self._width = self._cells = self._repeated_text = 0
        self._copies = 1  # of the current cell
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._enter
        parser.CharacterDataHandler = lambda text: self._count(len(text) * (self._copies - 1))
        with archive.open(_parts(archive)["content.xml"]) as file:
            while data := file.read(2**20):
                progress.report()
                parser.Parse(data)

    def _count(self, repeated_text: int) -> None:
        """Add to the length of the text that repeats will make, and check the size limit."""
        if repeated_text > 0:
            self._repeated_text += repeated_text
            _check_size(self._name, self._cells, self._repeated_text)

    def _enter(self, tag: str, attributes: dict[str, str]) -> None:
        """Handle an opening XML tag, such as a sheet's, a row's or a cell's."""

        def number(name: str) -> int:
            return int(attributes.get(f"table:number-{name}", 1))

        if tag == "table:table":
            self._sheet = self.sheets[attributes.get("table:name", "")] = Markup()
            self._rows, self._width, self._copies = range(1, 1), 0, 1
        elif tag == "table:table-row":
            self._rows = range(self._rows.stop, self._rows.stop + number("rows-repeated"))
            self._column, self._copies = 0, 1
            if attributes.get("table:visibility", "visible") != "visible":
                self._sheet.hidden.append(self._rows)
        elif tag == "text:s":  # a run of spaces
            self._count(int(attributes.get("text:c", 1)) * self._copies)
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            left, self._copies = self._column + 1, 1
            self._column += number("columns-repeated")
            if any(name.startswith(("office:", "table:formula")) for name in attributes):
                self._add_cells(range(left, self._column + 1), attributes)
            down, across = number("rows-spanned") - 1, number("columns-spanned") - 1
            if down or across:
                top = self._rows.start
                self._sheet.merged.append((top, top + down, left, left + across))

    def _add_cells(self, columns: range, attributes: dict[str, str]) -> None:
        """Record a cell that may be repeated over these columns, and check the size limits."""
        self._width = max(self._width, columns.stop - 1)
        self._cells = (self._rows.stop - 1) * self._width
        _check_size(self._name, self._cells, self._repeated_text)
        self._copies = len(self._rows) * len(columns)
        self._count(sum(map(len, attributes.values())) * (self._copies - 1))
        if found := _ISO_DURATION.fullmatch(attributes.get("office:time-value", "")):
            days, hours, minutes, seconds = (float(part or 0) for part in found.groups()[1:])
            days += (hours * 3600 + minutes * 60 + seconds) / 86_400
            for column in columns:
                self._sheet.times[column] |= dict.fromkeys(self._rows, -days if found[1] else days)

"""Finding the header and the first row of data among a file's first rows."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from linreg_gui.core.errors import InputError
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.reading.structure.blocks import Row
from linreg_gui.data.reading.structure.stacked import first_table
from linreg_gui.data.reading.types.cells import VALUES

_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£°].{0,2}|\w{1,4}/\w{1,4}|[kmµμnc]?[gm][23²³]?|[mµμn]?s|min|h|[mµμ][lLVA]"
    r"|[kM]?(Hz|Pa|Wh?)|bar|ppm|mol|lbs?|ft|sq ?ft|mph|sec|USD|EUR|GBP|[KVAN]|元|万元|亿元"
)


@dataclass(frozen=True)
class TableLayout:
    """A table's header, column names and first rows of data, and the rows skipped above them."""

    header: Row | None
    names: list[str]  # as written, one for each column
    left_out: list[Row]  # titles, comments and units
    body: list[Row]  # the first rows of data
    usual: int  # the length of most rows
    row_names: bool = False

    @property
    def width(self) -> int:
        return len(self.names)


def find(rows: list[Row], options: ReadOptions, name: str) -> TableLayout:
    """Find the header and the first rows of data, among the first rows of the file `name`."""
    if header_line := options.header:
        place = next((at for at, row in enumerate(rows) if row.line == header_line), None)
        if place is None:
            raise InputError(f"Line {header_line} of “{name}” is empty, so it is not the header.")
        rows = rows[:place] + first_table(rows[place:])
        shape = _TypicalRows(rows[place + 1 :] or rows)
    else:
        rows = first_table([row for row in rows if row.line >= options.first_line])
        if not rows:
            raise InputError(f"“{name}” has no rows after line {options.skip}.")
        shape = _TypicalRows(rows)
        place = shape.header_place()
    if place is None:
        start = shape.first_data()
    elif header_line == 0:
        # What would have been the header is data, unless it cannot be lined up with the rest.
        start = place if len(rows[place]) == shape.usual else shape.first_data()
        place = None
    else:
        start = place + 1
        while start < len(rows) - 1 and shape.is_caption(rows[start], rows[start + 1 :]):
            start += 1
    body = rows[start:]
    left_out = [row for at, row in enumerate(rows[:start]) if at != place]
    if place is None:
        return TableLayout(None, [""] * shape.usual, left_out, body, shape.usual)
    names = _uncommented(rows[place], shape.usual)
    row_names = len(names) == shape.usual - 1 and _have_row_names(body, shape.usual)
    names = ["rownames", *names] if row_names else names
    return TableLayout(rows[place], names, left_out, body, shape.usual, row_names)


class _TypicalRows:
    """The usual row length and column types of a file's first rows."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        plain = [row for row in rows if not row.like_comment] or rows
        valued = [row for row in plain if row.values] or plain
        padding = rows[-1].cells if len(rows[-1]) == 1 else None  # see `footer._padding`
        valued = [row for row in valued if row.cells != padding] or valued
        # The later half is past all but the longest preambles. Ties go to the earlier row.
        later = valued[len(valued) // 2 :] if len(valued) > 40 else valued
        self.usual = Counter(map(len, later)).most_common(1)[0][0]
        typical = [row for row in valued if len(row) == self.usual]
        self.typical = typical[len(typical) // 2 :]
        self.kinds: dict[int, str] = {}  # the columns of numbers and of dates
        for index, kinds in enumerate(zip(*(row.kinds for row in self.typical), strict=True)):
            kind = max(VALUES, key=kinds.count)
            if kinds.count(kind) >= max(1, kinds.count("text")):
                self.kinds[index] = kind
        self.extent = max(row.extent for row in self.typical)

    def text_cells(self, row: Row) -> int:
        """Count the row's cells that hold text in a column of numbers or dates."""
        kinds = row.kinds
        return sum(
            kinds[index] == "text" or (kinds[index], kind) == ("date", "number")
            for index, kind in self.kinds.items()
            if index < len(kinds)
        )

    def is_data(self, row: Row) -> bool:
        """Whether a row is data, rather than a title, a header or a comment."""
        if not self.extent <= len(row) <= self.usual:
            return row.values > 0 and "text" not in row.kinds and len(row.filled) > 1
        if row.like_comment and 0 in self.kinds:
            return False
        valued = any(row.kinds[index] in VALUES for index in self.kinds if index < len(row))
        return valued and not self.text_cells(row)

    def is_caption(self, row: Row, below: list[Row]) -> bool:
        """Whether a row under the header is not data, but units, a comment or a line of dashes."""
        if row.like_comment and not self.is_data(row) and self.kinds:
            return True
        if row.values or not any(each.values for each in below[:5]):
            return False
        rules = all(re.fullmatch("[-=_: ]+", cell) for cell in row.filled)
        return rules or 2 * self.text_cells(row) >= len(self.kinds) > 0 or _has_units(row)

    def _could_be_header(self, row: Row) -> bool:
        """Whether a row is long enough and full enough to name the columns."""
        names = _uncommented(row, self.usual)
        if row.like_comment and re.search("[:=]", "".join(names)):
            return False
        if names[0] == "#" and not self.typical[0].cells[0].isdigit():  # as a name, it counts rows
            return False
        spans_the_data = row.extent <= self.usual and self.extent <= len(names)
        if len(names) != self.usual and not spans_the_data:
            return False
        named = sum(bool(names[index]) for index in self.kinds if index < len(names))
        return 2 * named > len(self.kinds) or (named > 0 and not names[0])

    def first_data(self) -> int:
        """Return the index of the first row of data, after any key-value lines above the header."""
        rows = self.rows
        first = next((at for at, row in enumerate(rows) if self.is_data(row)), 0)
        for at in range(first + 1, len(rows) - 1):
            row = rows[at]
            if self.text_cells(row) == len(self.kinds) > 0 and self._could_be_header(row):
                above = [each for each in rows[first:at] if self.is_data(each)]
                after_gap = row.line > rows[at - 1].line + 1 and 2 * len(above) < len(rows) - at
                if not any(map(self._could_be_header, rows[:first])) and after_gap:
                    return self._next_data(at)
                if all(_is_key(each) or len(each.filled) < len(row.filled) - 1 for each in above):
                    return self._next_data(at)
                break
        while first and self._is_flawed_data(rows[first - 1]):
            first -= 1
        return first

    def _is_flawed_data(self, row: Row) -> bool:
        """Whether a row is data with one stray word in it, or with only missing-value markers."""
        if len(row) != self.usual or row.like_comment:
            return False
        marked = any(row.cells[index] for index in self.kinds) and not self.text_cells(row)
        return marked or (row.kinds[0] in VALUES and len(row.filled) > 1)

    def _next_data(self, start: int) -> int:
        later = range(start, len(self.rows))
        return next((at for at in later if self.is_data(self.rows[at])), start)

    def header_place(self) -> int | None:
        """Return the index of the header row, or None if there is no header."""
        rows = self.rows
        if not self.kinds:
            fullest = max(len(row.filled) for row in self.typical)
            full = (at for at, row in enumerate(rows) if len(row.filled) >= fullest)
            return next((at for at in full if not rows[at].like_comment), 0)
        first = self.first_data()
        merits = {}
        for at, row in enumerate(rows[:first]):
            if self._could_be_header(row) and self.text_cells(row):
                plain = not (row.like_comment or _is_key(row))
                merits[at] = plain, self.text_cells(row), row.kinds.count("text")
        names_all = any(score[1] == len(self.kinds) for score in merits.values())
        if not names_all and self._is_numeric_header(first):
            return first
        if merits:
            return self._best_header([at for at in merits if merits[at] == max(merits.values())])
        # A header of the wrong length is still the header. The rows are then checked against it.
        for at in range(first)[::-1]:
            row = rows[at]
            if not row.values and not row.like_comment:
                length_is_off = len(row) != self.usual and len(row.filled) > 1
                lone = len(row) == self.usual - 1 == 1 and rows[first].kinds[0] == "text"
                return at if length_is_off or lone else None
        return None

    def _best_header(self, places: list[int]) -> int:
        """Choose among equally full rows. A title comes before the header, and units after it."""
        rows = self.rows
        gaps = [b for a, b in pairwise(places) if rows[b].line > rows[a].line + 1]
        run = [at for at in places if at >= max(gaps, default=0)]
        if self.extent > 2 and not rows[run[0]].like_comment:
            return run[0]  # few titles have exactly so many cells
        named = (at for at in run[::-1] if len(set(rows[at].filled)) == len(rows[at].filled))
        return next((at for at in named if not _has_units(rows[at])), run[0])

    def _is_numeric_header(self, at: int) -> bool:
        """Whether a row holds years, wavelengths or 0, 1, 2, … above quite different values."""
        row, below = self.rows[at], self.rows[at + 1 : at + 30]
        places = [index for index, kind in enumerate(row.kinds) if kind == "number"]
        if not places or not all(re.fullmatch("[0-9]{1,9}", row.cells[index]) for index in places):
            return False
        figures = [int(row.cells[index]) for index in places]
        under = [
            each.cells[index]
            for each in below
            for index in places
            if index < len(each) and each.kinds[index] == "number"
        ]
        if not under:
            return False
        steps = {b - a for a, b in pairwise(figures)}
        fractions = sum(not cell.lstrip("-").isdigit() for cell in under) > 0.8 * len(under)
        if all(1800 <= figure <= 2100 for figure in figures) and 0 not in steps:
            alike = sum(bool(re.match(r"[12][0-9]{3}\b", cell)) for cell in under)
            ordered = len(figures) > 1 and all(abs(step) <= 10 for step in steps)
            return 2 * alike < len(under) and (ordered or (fractions and len(row) > len(places)))
        if figures == list(range(len(figures))) and not row.cells[0]:
            return len(figures) > 1
        # In a matrix, such as a plate, the corner cell is unlike the row labels under it.
        lengths = {len(each.cells[0]) for each in below[:8]}
        corner = 0 not in lengths if not row.cells[0] else lengths == {1} != {len(row.cells[0])}
        evenly_spaced = len(figures) > 2 and len(steps) == 1 and min(steps) > 0
        return evenly_spaced and (fractions or (corner and places[0] > 0))


def _has_units(row: Row) -> bool:
    words = [cell for cell, kind in zip(row.cells, row.kinds, strict=True) if kind == "text"]
    return bool(words) and all(map(_UNIT.fullmatch, words))


def _is_key(row: Row) -> bool:
    """Whether a row is a key-value line, such as "Operator: A"."""
    return row.filled[0].endswith((":", "=", "：")) and len(row.filled) <= 2


def _uncommented(row: Row, usual: int) -> list[str]:
    """Return a header's names without the comment mark that NumPy and gnuplot write."""
    first, *others = row.cells
    if first in ("#", "%") and len(others) == usual:
        return others
    return [re.sub(r"^[#%] ?(?!of )(?=\w)", "", first), *others]


def _have_row_names(body: list[Row], usual: int) -> bool:
    """Whether each row starts with a unique name, as in a file from R's `write.table`."""
    rows = [row for row in body if row.values]
    names = [row.cells[0] for row in rows]
    if not rows or any(len(row) != usual for row in rows[:3]) or len(set(names)) < len(names):
        return False
    if all(row.extent < usual for row in rows):
        return False
    labelled = any(row.kinds[0] in ("text", "date") for row in rows)
    return labelled or all(name.isdigit() for name in names)

"""The fast path for columns of plain numbers, which are converted block by block.

The first rows suggest which columns those are. If a later cell does not fit, the column is read
again as text, and its type is inferred from all of its cells.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.reading.structure.blocks import Row
from linreg_gui.data.reading.types import numbers
from linreg_gui.data.reading.types.column_kinds import EXACT_INTEGERS, by_row, invalid_among
from linreg_gui.data.table import Column

_PLAIN = {
    "": re.compile(r"[-+]?(0|[1-9][0-9]*)"),
    ".": re.compile(r"[-+]?(0|[1-9][0-9]*)?(\.[0-9]*)?([eE][-+]?[0-9]+)?"),
    ",": re.compile(r"[-+]?(0|[1-9][0-9]*)?(,[0-9]*)?([eE][-+]?[0-9]+)?"),
}
# Cells whose meaning depends on the rest of the column.
_CONTEXT_DEPENDENT = {
    "": "[0-9][.,．]|[.,][0-9]|[%％$€£¥]",
    ".": "[0-9],[0-9]|[%％$€£¥]",
    ",": r"[0-9]\.[0-9]|[%％$€£¥]",
}
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_MAX_INVALID = 0.2  # up to here, a column of numbers stays one whatever its other cells are


def plan(rows: Sequence[Row], names: Sequence[str], options: ReadOptions) -> list[str | None]:
    """Return each plain column's decimal mark ("" for integers), and None for other columns."""
    samples = [
        [row.cells[index] for row in rows if index < len(row) and row.kinds[index] == "number"]
        for index in range(len(names))
    ]
    commas = any("," in cell for cells in samples for cell in cells)
    given = options.decimal or ("." if options.delimiter == "," and not commas else None)

    def mark_of(cells: list[str]) -> str | None:
        if 2 * len(cells) <= len(rows):
            return None
        mark = next((each for each in _PLAIN if all(map(_PLAIN[each].fullmatch, cells))), None)
        if not mark or given:
            return mark if mark in ("", given) else None
        proven = any(mark in cell and not _MAYBE_THOUSANDS.fullmatch(cell) for cell in cells)
        return mark if proven else None

    pairs = zip(names, samples, strict=True)
    return [None if name in options.types else mark_of(cells) for name, cells in pairs]


class PlainColumns:
    """Collects the columns of plain numbers, block by block."""

    def __init__(self, marks: Sequence[str | None]) -> None:
        self.marks = {index: mark for index, mark in enumerate(marks) if mark is not None}
        self.not_plain: set[int] = set()
        self._pieces: list[Floats] = []  # columns × rows
        self._invalid: dict[int, dict[int, str]] = {index: {} for index in self.marks}
        self._rows = 0

    def add(self, cells: pl.DataFrame) -> None:
        if not self.marks or cells.is_empty():
            return
        indices, marks = np.array(list(self.marks)), np.array(list(self.marks.values()))
        columns = cells.get_columns()
        piece = np.empty((len(indices), len(cells)))
        unread = np.array([columns[index].dtype == pl.String for index in indices])
        for place in np.flatnonzero(~unread):
            piece[place] = columns[indices[place]].to_numpy()
        for mark in set(marks[unread].tolist()):
            alike = unread & (marks == mark)
            texts = pl.concat([columns[index] for index in indices[alike]], rechunk=True)
            piece[alike] = self._parse_columns(texts, mark, indices[alike])
        self._pieces.append(piece)
        self._rows += len(cells)

    def _parse_columns(self, texts: pl.Series, mark: str, indices: np.ndarray) -> Floats:
        """Parse several columns in one call, which keeps wide files quick."""
        values = numbers.parse(texts, mark or ".")
        rows = len(texts) // len(indices)
        foreign = texts.str.contains(f"{_CONTEXT_DEPENDENT[mark]}|{numbers.FLAG}")
        places, invalid = invalid_among(texts, values)
        owners = places // rows
        odd = np.bincount(owners, minlength=len(indices)) > _MAX_INVALID * rows
        odd[foreign.arg_true().to_numpy() // rows] = True
        self.not_plain.update(indices[odd].tolist())
        kept = ~odd[owners]
        for place, text in by_row(places[kept], invalid.filter(kept)).items():
            self._invalid[indices[place // rows]][self._rows + place % rows] = text
        return values.reshape(len(indices), rows)

    def columns(self, names: Sequence[str], planned_rows: int) -> Iterator[tuple[int, Column]]:
        """Yield the columns that stayed plain. Each piece is freed once it has been copied."""
        kept = [index for index in self.marks if index not in self.not_plain]
        places = np.isin(list(self.marks), kept) if self.not_plain else slice(None)
        whole = np.empty((len(kept), self._rows))
        end = self._rows
        while self._pieces:
            progress.report()
            piece = self._pieces.pop()
            whole[:, end - piece.shape[1] : end] = piece[places]
            end -= piece.shape[1]
        for index, values in zip(kept, whole, strict=True):
            column = Column(names[index], "number", values, self._invalid[index])
            if _needs_text(column, planned_rows, whole=not self.marks[index]):
                self.not_plain.add(index)
            else:
                yield index, column


def _needs_text(column: Column, planned_rows: int, *, whole: bool) -> bool:
    """Whether the cells' text is needed: for inf, very long integers, or codes such as 01234."""
    low, high = column.extremes
    if not max(-low, high) < (EXACT_INTEGERS if whole else np.inf):
        return True
    if not whole or low < 0 or high < 100:
        return False
    least_of_that_length = 10 ** (len(f"{high:.0f}") - 1)
    at_top = column.values[:planned_rows]
    return low < least_of_that_length and not (at_top < least_of_that_length).any()

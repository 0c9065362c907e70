"""Rows and blocks of raw cells from a text file or a sheet, before types are inferred."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from linreg_gui.core.arrays import Flags, Ints
from linreg_gui.data.reading.types.cells import VALUES, CellKind, kind_of, quoted

_COMMENT = re.compile(r"#+ \S.*|#+[^\d\s].*(?<![!?])(?<!#N/A)(?<!#NV)|#+|% .*|//.*|```.*", re.S)
_SECTION = re.compile(r"\[[^\W\d][^]]*\]")


@dataclass(frozen=True, eq=False)
class Row:
    """A row near the top or the bottom, which may not belong to the table."""

    line: int
    cells: list[str]

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def kinds(self) -> list[CellKind]:
        return [kind_of(cell) for cell in self.cells]

    @cached_property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]

    @cached_property
    def extent(self) -> int:
        """The length without the empty cells at the end."""
        return next((index + 1 for index in range(len(self))[::-1] if self.cells[index]), 0)

    @cached_property
    def values(self) -> int:
        """The number of cells that hold a number, a date or a time."""
        return sum(kind in VALUES for kind in self.kinds)

    @property
    def like_comment(self) -> bool:
        """Whether the row is a comment, or a section title such as [Results]."""
        section = self.cells[0].startswith("[") and _SECTION.fullmatch(" ".join(self.filled))
        return bool(section or _COMMENT.fullmatch(self.cells[0]))

    @property
    def quote(self) -> str:
        """The row's line number and the start of its text, for a message."""
        return f"line {self.line} ({quoted(' '.join(self.filled[:30]))})"


@dataclass(frozen=True, eq=False)
class Block:
    """Consecutive rows. The columns are named by their index: "0", "1", …"""

    cells: pl.DataFrame
    lines: Ints
    counts: Ints | None = None  # each row's true length, if they are not all the block's width
    last: bool = False
    run_on: tuple[int, ...] = ()  # lines with a quoted cell that holds what look like whole rows

    def __len__(self) -> int:
        return len(self.lines)

    def only(self, keep: Flags) -> Block:
        """Return the rows where `keep` is true."""
        counts = None if self.counts is None else self.counts[keep]
        return replace(self, cells=self.cells.filter(keep), lines=self.lines[keep], counts=counts)

    def before(self, line: int) -> Block:
        """Return the rows before this line, as the last block of a table."""
        return replace(self.only(self.lines < line), last=True)

    def without_empty_rows(self) -> Block:
        if not all(column.has_nulls() for column in self.cells):
            return self
        filled = self.cells.select(pl.any_horizontal(pl.all().is_not_null()))
        return self.only(filled.to_series().to_numpy())

    def row(self, index: int) -> Row:
        cells = ["" if cell is None else str(cell) for cell in self.cells.row(index)]
        count = len(cells) if self.counts is None else int(self.counts[index])
        return Row(int(self.lines[index]), (cells + [""] * (count - len(cells)))[:count])

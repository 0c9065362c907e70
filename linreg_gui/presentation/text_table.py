"""A table for people, which the window, the clipboard, HTML, LaTeX and the terminal all show."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from linreg_gui.presentation.numerals import Numeral


class TextTable(NamedTuple):
    """A cell is a `Numeral` if it holds a number. Any other cell is text, however it looks."""

    title: str
    headings: list[str]
    rows: list[list[str]]
    labels: int = 1  # how many of the first columns name the row
    keys: tuple[str, ...] = ()  # each column's key in the JSON, if the table comes from there
    rules: tuple[int, ...] = ()  # the rows that have a line above them
    note: str = ""  # what a reader of the table alone must know

    def select(self, keys: Sequence[str]) -> "TextTable":
        """Keep the columns that have these JSON keys, in this order."""
        return self._at([self.keys.index(key) for key in keys if key in self.keys])

    def without(self, keys: Sequence[str]) -> "TextTable":
        """Drop the columns that have these JSON keys."""
        return self._at([place for place, key in enumerate(self.keys) if key not in keys])

    def _at(self, places: Sequence[int]) -> "TextTable":
        return self._replace(
            headings=[self.headings[place] for place in places],
            rows=[[row[place] for place in places] for row in self.rows],
            labels=sum(place < self.labels for place in places),
            keys=tuple(self.keys[place] for place in places),
        )


NO_TABLE = TextTable("", [], [])


def tail_of(cell: str, written: Callable[[str], str] = str) -> str:
    """The end of a number, from its decimal point on, as a medium has `written` it."""
    return written(cell)[cell.point :] if isinstance(cell, Numeral) else ""


def _tail_width(tail: str) -> float:
    return len(tail) - 0.5 * tail.endswith(")")  # a bracket is narrower than a digit


def longest_tails(rows: Sequence[Sequence[str]], written: Callable[[str], str] = str) -> list[str]:
    """Each column's longest tail. Decimal points line up if every tail is padded to its width."""
    return [
        max((tail_of(cell, written) for cell in column), key=_tail_width)
        for column in zip(*rows, strict=True)
    ]


def column_lengths(table: TextTable, text_length: Callable[[str], int] = len) -> list[int]:
    """Each column's length in characters, once its numbers are aligned at the decimal point."""
    rows = [table.headings, *table.rows]
    return [
        max(c.point + len(tail) if isinstance(c, Numeral) else text_length(c) for c in column)
        for column, tail in zip(zip(*rows, strict=True), longest_tails(rows), strict=True)
    ]

"""Notes on the rows that a fit leaves out, and on predictors that add no term."""

from dataclasses import dataclass

from linreg_gui.core.formatting import count, listing
from linreg_gui.core.notes import Note

SHOWN = 30
"""The most rows that a note lists."""


@dataclass(frozen=True)
class RowsNote(Note):
    """A note on `total` rows that the fit leaves out for the same reason."""

    total: int

    @property
    def reason(self) -> str:
        """Why one such row is left out. It is empty if the row's cells give a better reason."""
        return ""

    @property
    def left_out(self) -> str:
        return f"{count(self.total, 'row')} left out"


def _list_row_numbers(numbers: tuple[int, ...], word: str, total: int, most: int) -> str:
    return f"{word}{'s' * (total > 1)} {listing(numbers, total, most)}"


@dataclass(frozen=True)
class MalformedRows(RowsNote):
    lines: tuple[tuple[int, str], ...]  # the first few, each with what is wrong

    def __str__(self) -> str:
        lines = (f"line {line} ({why})" for line, why in self.lines)
        return f"{self.left_out}: {listing(lines, self.total)}."


@dataclass(frozen=True)
class InvalidCells(RowsNote):
    column: str
    kind: str
    cells: tuple[tuple[int, str], ...]  # the first few lines, each with its text

    def __str__(self) -> str:
        cells = listing((f"“{text}” on line {line}" for line, text in self.cells), self.total)
        return f"{self.left_out} where “{self.column}” is not a {self.kind}: {cells}."


@dataclass(frozen=True)
class MissingValues(RowsNote):
    columns: tuple[str, ...]

    def __str__(self) -> str:
        names = listing((f"“{name}”" for name in self.columns), len(self.columns))
        return f"{self.left_out} for a missing value in {names}."


@dataclass(frozen=True)
class Filtered(RowsNote):
    condition: str

    @property
    def reason(self) -> str:
        return f"it does not meet {self.condition}"

    def __str__(self) -> str:
        return f"{self.left_out} for not meeting {self.condition}."


@dataclass(frozen=True)
class Undecided(RowsNote):
    """Rows on which the condition cannot be evaluated, because a value is missing."""

    condition: str

    @property
    def reason(self) -> str:
        return f"it lacks a value that {self.condition} needs"

    def __str__(self) -> str:
        return f"{self.left_out} for lacking a value that {self.condition} needs."


@dataclass(frozen=True)
class NotFinite(RowsNote):
    expression: str
    causes: tuple[str, ...]  # such as “the log of 0”
    numbers: tuple[int, ...]  # of the first few rows
    word: str  # “row” or “line”

    @property
    def reason(self) -> str:
        return f"{self.expression} has no value ({', or '.join(self.causes)})"

    def __str__(self) -> str:
        rows = _list_row_numbers(self.numbers, self.word, self.total, 8)
        return f"{self.left_out} where {self.reason}: {rows}."


@dataclass(frozen=True)
class Excluded(RowsNote):
    numbers: tuple[int, ...]  # of the first few rows
    word: str  # “row” or “line”

    @property
    def reason(self) -> str:
        return "excluded by choice"

    def __str__(self) -> str:
        rows = _list_row_numbers(self.numbers, self.word, self.total, SHOWN)
        return f"{count(self.total, 'row')} excluded by choice: {rows}."


@dataclass(frozen=True)
class ZeroWeight(RowsNote):
    @property
    def reason(self) -> str:
        return "its weight is 0"

    def __str__(self) -> str:
        return f"{self.left_out} for a weight of 0."


@dataclass(frozen=True)
class NoTrials(RowsNote):
    @property
    def reason(self) -> str:
        return "it has no trials"

    def __str__(self) -> str:
        return f"{self.left_out} for having no trials."


@dataclass(frozen=True)
class HeldOut(RowsNote):
    condition: str | None  # None for a random fraction

    @property
    def reason(self) -> str:
        return "held out to test the fit"

    def __str__(self) -> str:
        how = f"where {self.condition}" if self.condition else "at random"
        return f"{count(self.total, 'row')} held out {how}."


@dataclass(frozen=True)
class UnseenLevel(RowsNote):
    """Held-out rows of a level or a class that no fitted row has."""

    name: str

    @property
    def reason(self) -> str:
        return f"held out, but no fitted row has its value of “{self.name}”"

    def __str__(self) -> str:
        return (
            f"{count(self.total, 'held-out row')} cannot be scored, since no fitted row has the "
            f"same value of “{self.name}”."
        )


@dataclass(frozen=True)
class SingleLevel(Note):
    name: str

    def __str__(self) -> str:
        return f"“{self.name}” has only one value in these rows, so it adds no term."

"""The user's data as typed columns. Nothing here is ever changed in place."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import FrozenMapping
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.notes import Note
from linreg_gui.data.options import Kind, ReadOptions

if TYPE_CHECKING:
    import polars as pl

_NO_CELLS = cast(Mapping[int, str], FrozenMapping())  # shared by thousands of columns


@dataclass(frozen=True)
class Ambiguity:
    """An ambiguity in how a column is read, with a fix for each possible reading."""

    message: str
    fixes: tuple[Fix, ...]


@dataclass(frozen=True, eq=False)
class Column:
    """A named column of numbers, dates, durations or text."""

    name: str
    kind: Kind
    data: Floats | pl.Series  # numbers; days (since 1970-01-01, for dates); or strings
    invalid_cells: Mapping[int, str] = _NO_CELLS  # texts of another type
    ambiguity: Ambiguity | None = None  # a fit refuses the column until this is settled
    stated_order: tuple[str, ...] = ()  # of a category's levels, where its source gives one
    as_typed: Mapping[int, str] = _NO_CELLS  # in a typed table, such as "5%"

    @classmethod
    def from_codes(
        cls, name: str, levels: Sequence[str | None], codes: Ints, order: tuple[str, ...] = ()
    ) -> Column:
        """Make a text column from indices into `levels`. A code of -1 is a missing value."""
        import polars as pl

        labels = pl.Series([*levels, None], dtype=pl.String)
        present = np.zeros(len(labels), dtype=bool)
        present[codes] = True
        # The labels alone give the levels and their indices.
        small = Column(name, "text", labels.set(pl.Series(~present), None), stated_order=order)
        return small.with_codes(small.values.take(codes))

    def with_codes(self, codes: Floats) -> Column:
        """Make a text column with other rows. Each of this one's levels must occur in `codes`."""
        column = _CodedColumn(
            self.name, "text", codes, _NO_CELLS, self.ambiguity, self.stated_order
        )
        vars(column).update(_codes=vars(column).pop("data"), level_series=self.level_series)
        return column

    @cached_property
    def repeats(self) -> bool:
        """Whether this is a text column with at most 2,000 distinct values in its first 4,000."""
        return not isinstance(self.data, np.ndarray) and self.data[:4000].n_unique() <= 2000

    @cached_property
    def levels(self) -> tuple[str, ...]:
        """A text column's distinct texts: in the stated order, else sorted (numerals by value)."""
        if self.kind != "text":
            return ()
        levels: list[str] = []
        for start in range(0, len(self.level_series), step := 50_000):  # lets other threads run
            levels += self.level_series[start : start + step].to_list()
        return tuple(levels)

    @cached_property
    def level_series(self) -> pl.Series:
        """`levels` as a polars series, which is quicker for many levels."""
        assert not isinstance(self.data, np.ndarray)
        texts = self.data.drop_nulls().unique().sort()
        numerals = texts.str.replace(",", ".", literal=True).cast(float, strict=False)
        if not numerals.has_nulls():
            texts = texts.gather(np.argsort(numerals.to_numpy(), kind="stable"))
        if self.stated_order:
            places = {level: place for place, level in enumerate(self.stated_order)}
            texts = texts.gather(texts.replace_strict(places, default=len(places)).arg_sort())
        return texts

    @cached_property
    def lookalikes(self) -> tuple[tuple[str, ...], ...]:
        """Groups of levels that differ only in case, letter width, spacing or a final point."""
        groups: dict[str, list[str]] = {}
        for level in self.levels:
            groups.setdefault(_plain(level), []).append(level)
        return tuple(tuple(group) for group in groups.values() if len(group) > 1)

    @property
    def values(self) -> Floats:
        """A number for each row (for text, its index in `levels`), or NaN if it is missing."""
        return self.data if isinstance(self.data, np.ndarray) else self._codes

    @cached_property
    def _codes(self) -> Floats:
        assert not isinstance(self.data, np.ndarray)
        if self.level_series.is_empty():
            return np.full(len(self.data), np.nan)

        import polars as pl

        return self.data.cast(pl.Enum(self.level_series)).to_physical().cast(float).to_numpy()

    @cached_property
    def extremes(self) -> tuple[float, float]:
        """The minimum and maximum of `values`, or NaN if there are none."""
        low, high = (each.reduce(self.values, initial=np.nan) for each in (np.fmin, np.fmax))
        return float(low), float(high)

    @cached_property
    def gaps(self) -> int:
        """The number of cells that are empty, or do not fit the column's kind."""
        if isinstance(self.data, np.ndarray):
            return len(self.data) - int(np.count_nonzero(np.isfinite(self.data)))
        return self.data.null_count()

    def text(self, row: int) -> str:
        """Return one cell as it is shown to the user. A missing cell is an empty string."""
        if not isinstance(self.data, np.ndarray):
            return self.data[row] or ""
        return self.invalid_cells.get(row) or format_value(float(self.data[row]), self.kind)


class _CodedColumn(Column):
    """A text column that is held as codes. Its strings are made only if `data` is read."""

    @cached_property
    def data(self) -> pl.Series:
        import polars as pl

        return self.level_series.gather(pl.Series(self._codes, nan_to_null=True).cast(pl.UInt32))

    @property
    def values(self) -> Floats:
        return self._codes

    @cached_property
    def gaps(self) -> int:
        return int(np.count_nonzero(np.isnan(self._codes)))

    def text(self, row: int) -> str:
        return "" if np.isnan(code := self._codes[row]) else self.level_series[int(code)]


def _plain(text: str) -> str:
    """Normalise text for comparison, ignoring case, letter width, spaces and final points."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def closest(text: str, known: Collection[str]) -> str:
    """Return the only known text that differs just in case or spacing, or else `text` itself."""
    if text in known:
        return text
    alike = [each for each in known if _plain(each) == _plain(text)]
    return alike[0] if len(alike) == 1 else text


def format_value(value: float, kind: Kind) -> str:
    """Return the shortest text that reads back as this number, date or duration."""
    if np.isnan(value):
        return ""
    if kind == "date":
        moment = str(np.datetime64(round(value * 86_400_000), "ms"))
        return moment.removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")
    if kind == "duration" and abs(value) < 1e9:
        minutes, microseconds = divmod(round(abs(value) * 86_400e6), 60_000_000)
        seconds = f"{microseconds / 1e6:09.6f}".rstrip("0").rstrip(".")
        return f"{'-' if value < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds}"
    return repr(value).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of equal length, with their row numbers and a record of how they were read."""

    columns: tuple[Column, ...]
    numbers: Ints | range  # each row's line in the file or row in the sheet, ascending, from 1
    name: str = "data"  # the file's name without its folder
    malformed_rows: Mapping[int, str] = field(default_factory=dict)  # why no fit may use each
    notes: tuple[Note, ...] = ()  # what reading left out or assumed; fixes change `options`
    summary: str = ""  # "semicolons, decimal comma, GBK, header on line 3"
    options: ReadOptions = field(default_factory=ReadOptions)  # as read, with choices filled in
    sheets: tuple[str, ...] = ()
    ranks_from: Callable[[], Ints] | None = None  # gives `ranks`, if they are another table's
    held_out: Ints | None = None  # the rows to hold out, if the table was prepared without them
    # For each column, its intervals' names with those rows, mapped to their names without them.
    renamed_levels: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def row_word(self) -> str:
        """The word for one of `numbers`: "line" where a text file's lines differ from its rows."""
        return "row" if self.sheets or not len(self) or self.numbers[-1] == len(self) else "line"

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def ranks(self) -> Ints:
        """(rows,): each row's place when sorted by the first column, then the second, and so on.

        It identifies a row whatever the file's order and the model, for choosing held-out rows.
        """
        if self.ranks_from:
            return self.ranks_from()
        order, tied = np.arange(len(self)), np.arange(len(self))
        groups = np.zeros(len(self), dtype=np.intp)  # of the tied rows, by the columns so far
        for column in self.columns:
            if not len(tied):
                break
            values = np.nan_to_num(column.values[order[tied]], nan=np.inf)
            within = np.lexsort((values, groups))
            order[tied], values = order[tied][within], values[within]
            repeats = np.pad((values[1:] == values[:-1]) & (groups[1:] == groups[:-1]), 1)
            still = repeats[:-1] | repeats[1:]
            tied, groups = tied[still], np.cumsum(~repeats[:-1])[still]
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(self))
        return ranks

    @cached_property
    def derived(self) -> dict[str, Column]:
        """A cache of the columns that formulas compute, such as `lag(x)`. They are not shown."""
        return {}

    @cached_property
    def _by_plain_name(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name in self.by_name:
            groups.setdefault(_plain(name), []).append(name)
        return groups

    def closest(self, name: str) -> str:
        """`closest` among the column names. It stays quick for thousands of misspelt names."""
        if name in self.by_name:
            return name
        return closest(name, self._by_plain_name.get(_plain(name), ()))

    def new_level_names(self, columns: Iterable[str], levels: Collection[str]) -> dict[str, str]:
        """The `renamed_levels` of these columns whose new names are among `levels`."""
        pairs = (pair for name in columns for pair in self.renamed_levels.get(name, {}).items())
        return {old: new for old, new in pairs if new in levels}

    def has(self, name: str) -> bool:
        """Whether `table[name]` is a column, of the data or derived."""
        return name in self.by_name or name in self.derived

    def __getitem__(self, name: str) -> Column:
        if (column := self.by_name.get(name) or self.derived.get(name)) is None:
            known = ", ".join(f"“{column.name}”" for column in self.columns[:30])
            more = ", …" if len(self.columns) > 30 else ""
            raise InputError(f"There is no column “{name}”. The columns are {known}{more}.")
        return column

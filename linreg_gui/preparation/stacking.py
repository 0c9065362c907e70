"""The step that stacks columns (wide to long), and groups that the headers suggest."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import count, listing
from linreg_gui.data import limits
from linreg_gui.data.table import Column, Table
from linreg_gui.preparation.names import check_new_name, free_name
from linreg_gui.preparation.step import Cell, Learnt, Step, Training

if TYPE_CHECKING:
    import polars as pl

Groups = tuple[tuple[str, tuple[str, ...]], ...]
"""Each group's label, with its columns."""

Item = TypeVar("Item")

NAMES = ("group", "value")
_NUMERAL = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
_YEAR = re.compile(r"(?<!\d)(1[6-9]|2[01])\d\d(?!\d)")
_REPLICATE = re.compile(
    r"(.*?[^\W\d_].*?)[ _.:#-]*(?:\(?(?:rep(?:licate)?[ _.]*)?\d{1,3}\)?)", re.I
)


@dataclass(frozen=True)
class Stack(Step):
    """The step from wide to long form, after which the rows are numbered from 1.

    With k columns, row r becomes the rows rk to rk + k − 1.
    The group column holds numbers if every label is one, as years are.
    """

    kind = "stack"

    groups: Groups
    names: tuple[str, str] = NAMES  # of the two new columns

    @cached_property
    def reads(self) -> tuple[str, ...]:
        return tuple(name for _, columns in self.groups for name in columns)

    @property
    def title(self) -> str:
        return f"Stack {count(len(self.reads), 'column')}"

    @property
    def makes(self) -> tuple[str, ...]:
        return self.names

    def renamed(self, names: Mapping[str, str]) -> Step:
        groups = ((label, tuple(names.get(n, n) for n in each)) for label, each in self.groups)
        return replace(self, groups=tuple(groups))

    def without(self, gone: Set[str]) -> Step | None:
        groups = ((label, tuple(n for n in each if n not in gone)) for label, each in self.groups)
        kept = tuple(group for group in groups if group[1])
        return replace(self, groups=kept) if kept else None

    def check(self, table: Table) -> None:
        if len(self.reads) < 2:
            raise InputError("Stacking needs at least two columns.")
        if not all(label.strip() for label, _ in self.groups):
            raise InputError("Every group needs a name.")

    def learn(self, table: Table, training: Training) -> Learnt:
        columns = [table[name] for name in self.reads]
        uses = Counter(column.name for column in columns)
        if twice := [name for name, times in uses.items() if times > 1]:
            raise InputError(f"“{twice[0]}” is stacked twice. A column can be in one group only.")
        others = table.by_name.keys() - uses.keys()
        free = Fix("Use other names", {"stack_names": [free_name(n, others) for n in self.names]})
        check_new_name(self.names[0], others, free)
        check_new_name(self.names[1], others | {self.names[0]}, free)
        limits.check_shape(f"{table.name}, stacked", len(table) * len(columns), len(others) + 2)
        groups = (
            label if each == (label,) else f"{label} ({', '.join(each)})"
            for label, each in self.groups
        )
        return Learnt(
            self,
            f"{count(len(columns), 'column')} are stacked into “{self.names[1]}”. "
            f"The groups, in “{self.names[0]}”, are {listing(groups, len(self.groups), most=12)}.",
        )

    def apply(self, table: Table, learnt: Learnt) -> Table:
        stacked = {name: table[name] for name in self.reads}
        copies = len(stacked)
        others = (_repeated(c, copies) for c in table.columns if c.name not in stacked)
        values = _interleaved(self.names[1], list(stacked.values()))
        places = np.argsort(np.argsort(list(stacked)))  # whatever the order of the groups
        malformed = {
            r: f"from line {table.numbers[r]}: {why}" for r, why in table.malformed_rows.items()
        }
        return replace(
            table,
            columns=(*others, self._group_column(len(table)), values),
            numbers=range(1, len(table) * copies + 1),
            malformed_rows=_on_copies(malformed, copies),
            sheets=(),
            ranks_from=lambda: (table.ranks[:, None] * copies + places).ravel(),
        )

    def _group_column(self, rows: int) -> Column:
        labels = tuple(label for label, _ in self.groups)
        codes = np.arange(len(labels)).repeat([len(names) for _, names in self.groups])
        if all(map(_NUMERAL.fullmatch, labels)):
            return Column(
                self.names[0], "number", np.tile(np.array(labels, dtype=float)[codes], rows)
            )
        first = Column.from_codes(self.names[0], labels, codes[: rows * len(codes)], labels)
        return first.with_codes(np.tile(first.values, rows))

    def cell_before(self, cell: Cell, learnt: Learnt) -> Cell:
        if cell.column == self.names[0]:
            raise InputError(
                f"“{cell.column}” names the stacked columns, so its cells cannot be edited. "
                "Edit the stacking step instead."
            )
        row, place = divmod(cell.row, len(self.reads))
        column = self.reads[place] if cell.column == self.names[1] else cell.column
        return Cell(row, column, cell.value)

    def cells_after(self, cell: Cell) -> list[Cell]:
        """Map a cell of the step's input to the cells that show it in the output."""
        first = cell.row * len(self.reads)
        if cell.column in self.reads:
            return [Cell(first + self.reads.index(cell.column), self.names[1])]
        return [Cell(first + place, cell.column) for place in range(len(self.reads))]


def _on_copies(by_row: Mapping[int, Item], copies: int) -> dict[int, Item]:
    """Map items keyed by row to the rows of a table in which each row appears `copies` times."""
    return {row * copies + at: item for row, item in by_row.items() for at in range(copies)}


def _repeated(column: Column, copies: int) -> Column:
    """Return the column with each row repeated `copies` times."""
    if column.repeats:
        return column.with_codes(column.values.repeat(copies))
    data: Floats | pl.Series
    if isinstance(column.data, np.ndarray):
        data = column.data.repeat(copies)
    else:
        data = column.data.gather(np.arange(len(column.data), dtype=np.uint32).repeat(copies))
    return replace(column, data=data, invalid_cells=_on_copies(column.invalid_cells, copies))


def _interleaved(name: str, columns: Sequence[Column]) -> Column:
    """One column with the first cell of each, then the second, and so on."""
    import polars as pl

    # An empty column suits any kind.
    first, *others = [c for c in columns if not np.isnan(c.extremes[0])] or columns[:1]
    if odd := next((column for column in others if column.kind != first.kind), None):
        raise InputError(
            f"“{first.name}” is a {first.kind} column and “{odd.name}” is a {odd.kind} column. "
            "Stacked columns must be of one kind."
        )
    if first.kind == "text":
        texts = pl.concat([pl.Series(c.data, nan_to_null=True).cast(pl.String) for c in columns])
        order = np.arange(len(texts)).reshape(len(columns), -1).T.ravel()
        return Column(name, "text", texts.gather(order), stated_order=first.stated_order)
    invalid = {
        row * len(columns) + place: text
        for place, column in enumerate(columns)
        for row, text in column.invalid_cells.items()
    }
    values = np.column_stack([column.values for column in columns]).ravel()
    ambiguity = next((column.ambiguity for column in columns if column.ambiguity), None)
    return Column(name, first.kind, values, dict(sorted(invalid.items())), ambiguity)


def suggest_stack(table: Table) -> Stack:
    """Suggest groups from the headers of the number columns. There may be none.

    Years (1990, gdp_1991) are a group each. Otherwise, columns whose names differ only in a final
    number (A1, A2; Drug A, Drug A_2) are replicates of one group.
    """
    numbers = [column.name for column in table.columns if column.kind == "number"]
    by_pattern: dict[str, list[tuple[str, tuple[str, ...]]]] = {}
    for name in numbers:
        if year := _YEAR.search(name):
            by_pattern.setdefault(_YEAR.sub("", name), []).append((year[0], (name,)))
    groups, names = max(by_pattern.values(), key=len, default=[]), ("year", NAMES[1])
    if len(groups) < 2:
        groups, names = _replicates(numbers), NAMES
    if not groups:  # such as times or doses across the top
        groups = [(name, (name,)) for name in numbers if _NUMERAL.fullmatch(name)]
    others = table.by_name.keys() - {name for _, columns in groups for name in columns}
    return Stack(tuple(groups), (free_name(names[0], others), free_name(names[1], others)))


def _replicates(names: Sequence[str]) -> list[tuple[str, tuple[str, ...]]]:
    """Group the names that differ only in a final replicate number, such as A1 and A2."""
    stems = {name: found[1] if (found := _REPLICATE.fullmatch(name)) else name for name in names}
    repeated = set(names) & {stem for name, stem in stems.items() if stem != name}
    groups: dict[str, list[str]] = {}
    for name in names:  # in “Day 1, Day 1_2”, the first is its own stem
        groups.setdefault(name if name in repeated else stems[name], []).append(name)
    return [(stem, tuple(columns)) for stem, columns in groups.items() if len(columns) > 1]

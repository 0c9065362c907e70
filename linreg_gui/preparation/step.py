"""What every kind of preparation step declares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

from linreg_gui.core.arrays import Ints
from linreg_gui.data import limits
from linreg_gui.data.editing import Value
from linreg_gui.data.table import Column, Table


class Recipe(NamedTuple):
    """The fitted transformation that makes or changes one column, for old or new rows."""

    name: str
    sources: tuple[Column, ...]  # the columns that it reads, as they were when it learnt
    make: Callable[[Table], Column]
    script: str  # numpy source for the column, in terms of x[name]
    reads_other_rows: bool = False  # as lag does
    estimates: bool = False  # whether it holds a statistic of the rows, such as their median
    intervals: tuple[str, ...] = ()  # the levels whose names hold estimated breaks

    @property
    def in_place(self) -> bool:
        return any(column.name == self.name for column in self.sources)


class Learnt(NamedTuple):
    """A step fitted to the data, with its description and its recipes."""

    step: Step
    sentence: str  # for reports, with the figures that it learnt
    recipes: tuple[Recipe, ...] = ()

    @property
    def estimates(self) -> bool:
        return any(recipe.estimates for recipe in self.recipes)


class Training(NamedTuple):
    """The limits that a fit puts on a step. By default there are none."""

    spared: Set[str] = frozenset()  # the columns that the target comes from, which are not filled
    # The rows from which the step may learn about some columns, or None for all.
    rows: Callable[[Iterable[str]], Ints | None] = lambda names: None

    def learn(self, step: Step, table: Table) -> Learnt:
        return step.learn(table, self)


UNRESTRICTED = Training()


class Cell(NamedTuple):
    row: int
    column: str
    value: Value = None


@dataclass(frozen=True)
class Step(ABC):
    """A preparation step. Its fields are texts or tuples of texts, which a study saves as JSON."""

    kind: ClassVar[str]  # its name in saved studies and in the JSON

    @property
    @abstractmethod
    def title(self) -> str:
        """A short name for the list of steps."""

    @abstractmethod
    def learn(self, table: Table, training: Training) -> Learnt:
        """Fit the step to the table, or raise `InputError` if it cannot be applied."""

    @property
    @abstractmethod
    def reads(self) -> tuple[str, ...]:
        """The names of the step's input columns."""

    @abstractmethod
    def renamed(self, names: Mapping[str, str]) -> Step:
        """The same step on other columns. `names` maps old names to new ones."""

    @property
    def makes(self) -> tuple[str, ...]:
        """The columns that it adds."""
        return ()

    @staticmethod
    def suits(column: Column) -> bool:
        """Whether this kind of step can work on the column."""
        return True

    def without(self, gone: Set[str]) -> Step | None:
        """Return the step without these columns, or `None` if it cannot do without them."""
        return self if gone.isdisjoint(self.reads) else None

    def check(self, table: Table) -> None:  # noqa: B027
        """Refuse a likely typing mistake in a new step. It is not called for later data."""

    def apply(self, table: Table, learnt: Learnt) -> Table:
        return with_columns(table, [recipe.make(table) for recipe in learnt.recipes])

    def cell_before(self, cell: Cell, learnt: Learnt) -> Cell:
        """Map an edit of the step's output to an edit of its input, or raise `InputError`."""
        return cell


Steps = tuple[Step, ...]


@dataclass(frozen=True)
class ColumnStep(Step):
    """A step that changes a column in place."""

    column: str

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.column,) if self.column else ()

    def renamed(self, names: Mapping[str, str]) -> Step:
        return replace(self, column=names.get(self.column, self.column))


def with_columns(table: Table, columns: Collection[Column]) -> Table:
    """Replace the columns that have these names, and add the others at the end."""
    merged = table.by_name | {column.name: column for column in columns}
    limits.check_shape(table.name, len(table), len(merged))
    return replace(table, columns=tuple(merged.values()), ranks_from=lambda: table.ranks)

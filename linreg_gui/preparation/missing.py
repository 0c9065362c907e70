"""The steps that keep rows with missing values: a level of their own, or the median."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from linreg_gui.core.arrays import Flags
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import count, format_number, listing, quoted_list
from linreg_gui.data.summaries import summarise
from linreg_gui.data.table import Column, Table, format_value
from linreg_gui.preparation.levels import relabelled
from linreg_gui.preparation.step import Cell, ColumnStep, Learnt, Recipe, Training

MISSING_LEVEL = "(missing)"


def missing_cells(column: Column) -> Flags:
    """Mark the missing cells. A cell that could not be read, such as “<0.1”, is not missing."""
    missing = np.isnan(column.values)
    missing[list(column.invalid_cells)] = False
    return missing


@dataclass(frozen=True)
class Fill(ColumnStep):
    """A step that fills missing values in `column` or, if that is empty, in all suitable ones."""

    wanted: ClassVar[str]  # the columns that suit, in words
    outcome: ClassVar[str]  # what happens to missing values, in words

    column: str = ""

    @abstractmethod
    def _recipe(self, column: Column, table: Table, training: Training) -> tuple[Recipe, str]:
        """Return the recipe for a column, and text for the report, such as ", median 4.5"."""

    @property
    def spares_target(self) -> bool:
        """Whether it leaves the target's columns as they are, so that no value of y is invented."""
        return True

    def learn(self, table: Table, training: Training) -> Learnt:
        if not self.column:
            columns = [c for c in table.columns if self.suits(c)]
        elif self.suits(column := table[self.column]):
            columns = [column]
        else:
            raise InputError(f"This step is for {self.wanted}, and “{column.name}” is not one.")
        recipes, filled, left = [], [], []
        for column in columns:
            if self.spares_target and column.name in training.spared:
                left.append(column.name)
                continue
            recipe, learnt = self._recipe(column, table, training)
            recipes.append(recipe)
            if (cells := int(np.count_nonzero(missing_cells(column)))) or self.column:
                filled.append(f"“{column.name}” ({count(cells, 'cell')}{learnt})")
        where = listing(filled, len(filled), most=30) if filled else "no column"
        sentence = f"Missing values {self.outcome} in {where}."
        if left:
            sentence += f" They stay missing in {quoted_list(left)}, for the target."
        return Learnt(self, sentence, tuple(recipes))


@dataclass(frozen=True)
class MissingAsLevel(Fill):
    kind, wanted = "missing_as_level", "categories"
    outcome = f"are the level “{MISSING_LEVEL}”"

    @property
    def title(self) -> str:
        return f"Missing as a level: {self.column or 'all'}"

    @property
    def spares_target(self) -> bool:
        """False if a column is named: "missing" then becomes a class, even of the target."""
        return not self.column

    @staticmethod
    def suits(column: Column) -> bool:
        return column.kind == "text"

    def _recipe(self, column: Column, table: Table, training: Training) -> tuple[Recipe, str]:
        name = column.name

        def make(rows: Table) -> Column:
            if not missing_cells(rows[name]).any():
                return rows[name]
            labels = (*rows[name].levels, MISSING_LEVEL)
            return relabelled(rows[name], labels, labels)

        script = f"np.where(x[{name!r}] == '', {MISSING_LEVEL!r}, x[{name!r}])"
        return Recipe(name, (column,), make, script), ""

    def cell_before(self, cell: Cell, learnt: Learnt) -> Cell:
        filled = any(recipe.name == cell.column for recipe in learnt.recipes)
        return cell._replace(value=None) if filled and cell.value == MISSING_LEVEL else cell


@dataclass(frozen=True)
class FillMedian(Fill):
    kind, wanted = "fill_median", "columns that have numbers"
    outcome = "are filled with the median"

    @property
    def title(self) -> str:
        return f"Fill with median: {self.column or 'all'}"

    @staticmethod
    def suits(column: Column) -> bool:
        return column.kind != "text" and not np.isnan(column.extremes[0])

    def _recipe(self, column: Column, table: Table, training: Training) -> tuple[Recipe, str]:
        name, used = column.name, training.rows([column.name])
        if table.malformed_rows:
            used = np.arange(len(table)) if used is None else used
            used = used[~np.isin(used, list(table.malformed_rows))]
        known = column if used is None else Column(name, column.kind, column.values[used])
        median = summarise(known).quantiles[2]

        def make(rows: Table) -> Column:
            if not (missing := missing_cells(rows[name])).any():
                return rows[name]
            return replace(rows[name], data=np.where(missing, median, rows[name].values))

        script = f"np.where(np.isnan(x[{name!r}]), float('{median!r}'), x[{name!r}])"
        text = (
            format_number(median) if column.kind == "number" else format_value(median, column.kind)
        )
        recipe = Recipe(name, (column,), make, script, estimates=True)
        return recipe, ", no median" if np.isnan(median) else f", median {text}"

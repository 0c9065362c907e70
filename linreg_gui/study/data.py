"""A table as it was read, with the cells that the user has edited and the preparation steps."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from linreg_gui.core.formatting import count, listing
from linreg_gui.core.notes import Remark
from linreg_gui.data.editing import edited
from linreg_gui.data.table import Table, format_value
from linreg_gui.preparation.step import Cell, Steps
from linreg_gui.preparation.table import learnt_by, prepared, stack_in

Edits = Mapping[tuple[int, int], float | str | None]
"""New values by row index and column index."""


class Data(NamedTuple):
    """A source table with its edits and steps. Equality compares the source by identity.

    The edits are to the source's cells, so they mean the same whatever the steps.
    """

    source: Table
    edits: Edits
    preparation: Steps = ()

    def table(self) -> Table:
        """The table that is shown and fitted: the edited source, after the steps."""
        return prepared(self.edited_source(), self.preparation)

    def edited_source(self) -> Table:
        """The source with the edits applied, and a note that lists them for every export."""
        if not self.edits:
            return self.source
        notes = (*self.source.notes, Remark(self.describe_edits()))
        return replace(edited(self.source, self.edits), notes=notes)

    @property
    def stacked(self) -> tuple[str, ...]:
        """The columns that are stacked. Each row of the source becomes a row for each."""
        return stack.reads if (stack := stack_in(self.preparation)) else ()

    @property
    def names(self) -> set[str]:
        """Every column that the source has or that a step makes."""
        return {*self.source.by_name, *(name for step in self.preparation for name in step.makes)}

    def to_source(self, edits: Edits, table: Table) -> Edits:
        """Convert edits of the prepared `table` to edits of the source."""
        places, converted = _column_indices(self.source), {}
        for (row, index), value in edits.items():
            cell = Cell(row, table.columns[index].name, value)
            for learnt in reversed(learnt_by(table)):
                cell = learnt.step.cell_before(cell, learnt)
            converted[cell.row, places[cell.column]] = cell.value
        return converted

    def edits_in(self, table: Table) -> Edits:
        """The edits, at their places in the prepared `table`."""
        if not (stack := stack_in(self.preparation)):
            return self.edits
        places, columns = _column_indices(table), self.source.columns
        return {
            (cell.row, places[cell.column]): value
            for (row, index), value in self.edits.items()
            for cell in stack.cells_after(Cell(row, columns[index].name))
        }

    def describe_edits(self) -> str:
        """A sentence with each edited cell's old and new value."""
        source, edits = self.source, self.edits

        def change(row: int, index: int) -> str:
            column, value = source.columns[index], edits[row, index]
            if not isinstance(value, str | None):
                value = format_value(float(value), column.kind)
            where = f"“{column.name}” on line {source.numbers[row]}"
            return f"{where} from {column.text(row) or 'empty'} to {value or 'empty'}"

        cells = (change(*cell) for cell in edits)
        return f"{count(len(edits), 'cell')} edited by hand: {listing(cells, len(edits))}."


def _column_indices(table: Table) -> dict[str, int]:
    return {name: index for index, name in enumerate(table.by_name)}

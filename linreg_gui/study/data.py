"""A table as it was read, with the cells that the user has edited."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from linreg_gui.core.formatting import count, listing
from linreg_gui.core.notes import Remark
from linreg_gui.data.editing import edited
from linreg_gui.data.table import Table

Edits = Mapping[tuple[int, int], float | str | None]
"""New values by row index and column index."""


class Data(NamedTuple):
    """A table and its edits. Two are equal if they share the source object and have equal edits."""

    source: Table
    edits: Edits

    def table(self) -> Table:
        """The source with the edits applied, and a note that lists them for every export."""
        source, edits = self
        if not edits:
            return source
        table = edited(source, edits)
        return replace(table, notes=(*source.notes, Remark(self.describe_edits(table))))

    def describe_edits(self, table: Table) -> str:
        """A sentence with each edited cell's old and new value. `table` is the edited table."""
        source, edits = self

        def change(row: int, index: int) -> str:
            old, new = (each.columns[index].text(row) or "empty" for each in (source, table))
            name = source.columns[index].name
            return f"“{name}” on line {source.numbers[row]} from {old} to {new}"

        cells = (change(*cell) for cell in edits)
        return f"{count(len(edits), 'cell')} edited by hand: {listing(cells, len(edits))}."

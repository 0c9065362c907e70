"""New rows to predict, from texts that the user typed."""

from collections.abc import Mapping, Sequence

import numpy as np

from linreg_gui.data.choose import sample_of
from linreg_gui.data.design import Design
from linreg_gui.data.editing import parse_cell
from linreg_gui.data.table import Column, Table, format_value


def typical_row(design: Design) -> dict[str, str]:
    """A middling value of each predictor, as text."""
    row = {}
    for name, values in design.values.items():
        column, sample = design.table[name], np.sort(sample_of(values))
        middle = float(sample[len(sample) // 2])
        row[name] = (
            column.levels[int(middle)]
            if column.kind == "text"
            else format_value(middle, column.kind)
        )
    return row


def typed_table(design: Design, rows: Sequence[Mapping[str, str]]) -> Table:
    """A predictor that was not typed has its typical value."""
    usual, columns = typical_row(design), []
    for name in design.values:
        column, options = design.table[name], design.table.options
        cells = [parse_cell(column, row.get(name, usual[name]), options) for row in rows]
        if column.kind == "text":
            import polars as pl

            columns.append(Column(name, "text", pl.Series(cells, dtype=pl.String)))
        else:
            columns.append(Column(name, column.kind, np.array(cells, dtype=float)))
    return Table(tuple(columns), range(1, len(rows) + 1), "typed rows")

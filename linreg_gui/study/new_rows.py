"""New rows to predict, from a file or from texts that the user typed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing
from linreg_gui.core.sampling import sample_of
from linreg_gui.data.editing import parse_cell
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import read
from linreg_gui.data.table import Column, Table, closest, format_value
from linreg_gui.design.matrix import Design


def read_new_rows(design: Design, source: object, chosen: ReadOptions | None = None) -> Table:
    """With the fit's names and kinds for the predictors. `chosen` marks may settle a doubt."""
    options = ReadOptions(spellings="keep")
    try:
        table = read(source, options)
    except InputError as error:
        raise InputError(str(error)) from error  # its fixes would apply to the other file
    names = _predictors_in(table, design)
    kinds = {theirs: design.table[ours].kind for theirs, ours in names.items()}
    if chosen and any(table[name].doubt for name in names):
        options = replace(options, decimal=chosen.decimal, date_order=chosen.date_order)
    if any(table[name].doubt or table[name].kind != kind for name, kind in kinds.items()):
        table = read(source, replace(options, types=kinds))
    for name in names:
        if doubt := table[name].doubt:
            raise InputError(f"In the rows to predict: {doubt.message}", doubt.fixes)
    columns = (replace(each, name=names.get(each.name, each.name)) for each in table.columns)
    return replace(table, columns=tuple(columns))


def _predictors_in(table: Table, design: Design) -> dict[str, str]:
    """The fit's name for each, by the table's. A lone column without a header needs no name."""
    if len(design.values) == len(table.columns) == 1 and table.options.header == 0:
        return {table.columns[0].name: design.formula.x[0]}
    names = {closest(name, table.by_name): name for name in design.values}
    for name in design.values:
        if name not in (names.get(each) for each in table.by_name):
            known = listing((f"“{each}”" for each in table.by_name), len(table.columns))
            raise InputError(f"The rows to predict have no column “{name}”. They have {known}.")
    return names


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

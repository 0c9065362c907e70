"""New rows to predict, from a file or from texts that the user typed."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing
from linreg_gui.data.editing import parse_cell
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.read import read
from linreg_gui.data.table import Column, Table, closest, format_value
from linreg_gui.design.computed import ComputedColumn
from linreg_gui.design.matrix import Design
from linreg_gui.preparation.step import Recipe
from linreg_gui.preparation.table import (
    inputs_of,
    original_value,
    originals_of,
    prepared_like,
    stack_in,
    steps_of,
    wide_columns,
)

_RULES = ("decimal", "date_order", "times")


def read_new_rows(design: Design, source: object, chosen: ReadOptions | None = None) -> Table:
    """Read new rows, and run the fit's preparation steps on them."""
    rows = read_unprepared_rows(design, source, chosen)
    return _with_derived(design, prepared_like(design.table, rows))


def read_unprepared_rows(
    design: Design, source: object, chosen: ReadOptions | None = None
) -> Table:
    """Read new rows with the fit's column names, types and read options, unless `chosen` differs.

    Another decimal mark or date order is used if the new cells can be read only with it.
    """
    fitted, chosen = design.table.options, (chosen or ReadOptions()).checked()
    plain = ReadOptions(
        spellings="keep", missing=tuple(dict.fromkeys(fitted.missing + chosen.missing))
    )
    table = _read(source, plain)
    legacy = [each.encoding for each in (table.options, fitted) if not _is_unicode(each.encoding)]
    if len(set(legacy)) == 2:  # a few rows say less about their code page than the fit's did
        with suppress(InputError):
            table = read(source, replace(plain, encoding=fitted.encoding))
            plain = replace(plain, encoding=fitted.encoding)
    names = _predictors_in(table, design)
    # The target, weights and the like are read in the same way, if they are there.
    inputs = _inputs(design, design.formula.source_columns(design.table), table)
    others = {closest(name, table.by_name): name for name in inputs}
    shared = {theirs: ours for theirs, ours in others.items() if theirs in table.by_name} | names
    originals = originals_of(design.table)
    kinds = {theirs: originals[ours].kind for theirs, ours in shared.items()}
    mismatched = any(table[name].kind != kind for name, kind in kinds.items())
    plain = replace(plain, types=kinds)
    if mismatched or any(table[name].ambiguity for name in shared):
        table = _read(source, plain)
    for rule in _RULES:
        value = getattr(chosen, rule) or getattr(fitted, rule)
        if value and value != getattr(table.options, rule):
            ruled = replace(plain, **{rule: value})
            if _count_invalid(other := _read(source, ruled), kinds) <= _count_invalid(table, kinds):
                table, plain = other, ruled
    for name in shared:
        if ambiguity := table[name].ambiguity:
            raise InputError(f"In the rows to predict: {ambiguity.message}", ambiguity.fixes)
    columns = (replace(each, name=shared.get(each.name, each.name)) for each in table.columns)
    return replace(table, columns=tuple(columns))


def _with_derived(design: Design, table: Table) -> Table:
    """Add the derived columns, such as `lag(x)`, that the new rows lack but can compute."""
    added = (
        ComputedColumn.of(design.table, name, node.definition).on(table)
        for name, node in design.formula.derived_inputs(design.table).items()
        if not table.has(name) and all(map(table.has, node.definition.names))
    )
    return replace(table, columns=(*table.columns, *added))


def _read(source: object, options: ReadOptions) -> Table:
    try:
        return read(source, options)
    except InputError as error:
        raise InputError(str(error)) from error  # its fixes would apply to the other file


def _is_unicode(encoding: str | None) -> bool:
    return encoding is None or encoding.startswith("utf")


def _count_invalid(table: Table, names: Collection[str]) -> int:
    """Count the cells of these columns that could not be read."""
    return sum(len(table[name].invalid_cells) for name in names)


def _inputs(design: Design, names: Iterable[str], rows: Table) -> tuple[str, ...]:
    """Find the input columns from which the columns `names` are computed for the new rows.

    A computed column is taken as it is if the rows have it, but lack some of its sources.
    """
    table = design.table

    def has(name: str) -> bool:
        return rows.has(closest(name, rows.by_name))

    def given(recipe: Recipe) -> bool:
        return has(recipe.name) and not all(map(has, inputs_of(table, [recipe.name])))

    inputs = inputs_of(table, names, given)
    if (stack := stack_in(steps_of(table))) and (wide := wide_columns(table, has)):
        unstacked = (name for name in inputs if name not in stack.makes)
        inputs = inputs_of(table, dict.fromkeys((*unstacked, *wide)), given)
    return inputs


def _predictors_in(table: Table, design: Design) -> dict[str, str]:
    """Map the table's column names to the fit's. A single column needs no header."""
    given = [name for name in design.values if table.has(name)]
    absent = [name for name in design.values if not table.has(name)]
    sources = dict.fromkeys((*given, *design.formula.source_columns(design.table, absent)))
    needed = _inputs(design, sources, table)
    if len(needed) == len(table.columns) == 1 and table.options.header == 0:
        return {table.columns[0].name: next(iter(needed))}
    names = {closest(name, table.by_name): name for name in needed}
    found = {names.get(each) for each in table.by_name}
    for name in needed:
        if name not in found:
            known = listing((f"“{each}”" for each in table.by_name), len(table.columns))
            raise InputError(f"The rows to predict have no column “{name}”. They have {known}.")
    return names


def typed_columns(design: Design) -> tuple[str, ...]:
    """The columns that the user types: the predictors, or those that they are computed from.

    A column that needs other rows, as a lag does, or columns that were stacked, is typed itself.
    """

    def given(recipe: Recipe) -> bool:
        return recipe.reads_other_rows or not all(design.table.has(c.name) for c in recipe.sources)

    return inputs_of(design.table, design.values, given)


def typical_row(design: Design) -> dict[str, str]:
    """The median of each typed column, or its commonest category, as text."""
    row = {}
    for name in typed_columns(design):
        column = design.table[name]
        values = column.values[design.rows]
        if not len(values := values[~np.isnan(values)]):
            row[name] = ""
        elif column.kind == "text":
            row[name] = column.levels[np.bincount(values.astype(np.intp)).argmax()]
        else:
            middle = len(values) // 2
            row[name] = format_value(float(np.partition(values, middle)[middle]), column.kind)
    return row


def typed_table(design: Design, rows: Sequence[Mapping[str, str]]) -> Table:
    """Make a table of typed rows. A column that was not typed has its typical value."""
    usual, columns = typical_row(design), []
    for name in usual:
        column, options = design.table[name], design.table.options
        cells = [parse_cell(column, row.get(name, usual[name]), options) for row in rows]
        if column.kind == "text":
            import polars as pl

            cells = [original_value(design.table, name, cell) for cell in cells]
            columns.append(Column(name, "text", pl.Series(cells, dtype=pl.String)))
        else:
            columns.append(Column(name, column.kind, np.array(cells, dtype=float)))
    table = Table(tuple(columns), range(1, len(rows) + 1), "typed rows")
    return prepared_like(design.table, table, given=usual)

"""The rows to predict and the measured values that a study keeps."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import starmap

from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.data.read import read
from linreg_gui.data.table import Table
from linreg_gui.design.matrix import Design
from linreg_gui.study.actions.revising import set_to_predict
from linreg_gui.study.results.new_rows import (
    read_new_rows,
    read_unprepared_rows,
    typed_columns,
    typed_table,
)
from linreg_gui.study.results.result import Result
from linreg_gui.study.results.typed_unknowns import unknowns_in
from linreg_gui.study.study import Study, ToPredict


def open_rows_to_predict(study: Study, source: object) -> Study:
    """Read a path or a frame into the study.

    Columns that the model does not use get their kinds from the data too, for later models.
    """
    table = read_unprepared_rows(study.problem.design, source)
    shared = (each for each in study.table.columns if each.name in table.by_name)
    if kinds := {each.name: each.kind for each in shared if each.kind != table[each.name].kind}:
        with suppress(InputError):
            retyped = read(source, replace(table.options, types=kinds))
            columns = (retyped[c.name] if c.name in kinds else c for c in table.columns)
            table = replace(table, columns=tuple(columns)) if len(retyped) == len(table) else table
    return set_to_predict(study, table=table)


def rows_for_model(table: Table, design: Design) -> Table:
    """The stored rows, after a check that they suit the model, which may have changed since."""
    rows = read_new_rows(design, table)
    for name in (*typed_columns(design), *design.values):
        if rows.has(name) and rows[name].kind != design.table[name].kind:
            raise InputError(
                f"“{name}” is of the kind {rows[name].kind} in the rows to predict, but "
                f"{design.table[name].kind} in the data. Open the rows again."
            )
    return rows


@cache_last
def predicted_rows(result: Result, rows: ToPredict) -> Result:
    """The result with predictions for the file of rows, or else for the typed rows."""
    design = result.problem.design
    if rows.table is None:
        return result.predicting(typed_table(design, rows.rows))
    return result.predicting(rows_for_model(rows.table, design))


def with_unknowns(result: Result, text: str) -> Result:
    """The result with the measured values that were typed, for inverse prediction."""
    return replace(result, measured=unknowns_in(text, result.problem.design))


def with_typed_cells(study: Study, change: Callable[[str, str], tuple[str, str]]) -> Study:
    """Apply a function to the column name and the text of each cell in the typed rows."""
    rows = tuple(dict(starmap(change, row.items())) for row in study.to_predict.rows)
    return replace(study, to_predict=study.to_predict._replace(rows=rows))

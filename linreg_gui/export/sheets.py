"""Results as tables at full precision, for CSV files and the clipboard."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import SPREADSHEET_FORMULA, as_spreadsheet_text
from linreg_gui.data.table import Column, Table, format_value
from linreg_gui.design.matrix import Design
from linreg_gui.design.rows import numbers_of
from linreg_gui.inference.influence import influence
from linreg_gui.study.results.result import Result

CELLS_PER_CHUNK = 500_000
DATETIME_FORMAT = "%Y-%m-%d %H:%M:%S%.f"  # Excel leaves the ISO form, with its T, as text
ESTIMATES = ("effects", "means", "slopes", "differences", "derived", "groups")


def _frame(*groups: Mapping[str, Any]) -> pl.DataFrame:
    """Join columns into a frame. A repeated name gets a suffix, and NaN becomes null."""
    columns: dict[str, pl.Series] = {}
    for group in groups:
        for name, values in group.items():
            name = as_spreadsheet_text(name)
            while name in columns:
                name += "_"
            if isinstance(values, np.ndarray) and values.dtype == object:
                values = values.tolist()
            series = pl.Series(values, strict=False)
            if series.dtype == pl.String:
                series = series.str.replace(SPREADSHEET_FORMULA, "'$1")
            columns[name] = series.fill_nan(None) if series.dtype.is_float() else series
    return pl.DataFrame(columns)


def _chunks(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    size = max(1, CELLS_PER_CHUNK // frame.width)
    for start in range(0, frame.height, size):
        progress.report(start / frame.height)
        yield frame.slice(start, size)


def _excluded(result: Result, rows: int, *, first: bool = True) -> dict[str, pl.Series]:
    """Return a column whose first cell lists the excluded rows, if there are any."""
    if not result.settings.exclude:
        return {}
    listed = " ".join(map(str, result.settings.exclude)) if first else None
    return {"excluded_rows": pl.Series([listed], dtype=pl.String).extend_constant(None, rows - 1)}


def _run_status(result: Result, rows: int) -> dict[str, pl.Series]:
    """Columns that repeat how the fit was made: standard errors, status, steps and solver."""
    errors = result.inference.covariance.label
    return {
        **({"standard_errors": pl.repeat(errors, rows, eager=True)} if errors else {}),
        "status": pl.repeat(result.status.value, rows, eager=True),
        "iterations": pl.repeat(result.iterations, rows, eager=True),
        "solver": pl.repeat(result.settings.solver, rows, eager=True),
        **_excluded(result, rows),
    }


def parameters(result: Result) -> Iterator[pl.DataFrame]:
    """Yield the raw and the scaled coefficients, or a local model's curve."""
    if not (rows := result.coefficients):
        yield _frame(result.curve, _run_status(result, len(result.curve["x"])))
        return
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    if scaled := result.section("scaled_form"):
        columns |= {name: [row[name] for row in scaled] for name in ("centre", "scale")}
        columns["scaled_estimate"] = result.scaled.ravel().tolist()
    yield _frame(columns, _run_status(result, len(rows)))


def _estimates(key: str, result: Result) -> Iterator[pl.DataFrame]:
    """Yield a JSON section that holds rows of estimates."""
    if not (rows := result.section(key)):
        raise InputError(f"This result has no table of {key} to write.")
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    yield _frame(columns, _run_status(result, len(rows)))


def _cells(column: Column) -> pl.Series:
    """Convert a column to a polars series, with dates, durations and integers as such."""
    if not isinstance(column.data, np.ndarray):
        return column.data
    cells = pl.Series(column.data, nan_to_null=True)
    whole = (np.isnan(column.data) | (column.data == column.data.clip(-1e15, 1e15).round())).all()
    if column.kind == "duration":
        distinct = cells.drop_nulls().unique()
        texts = [format_value(value, column.kind) for value in distinct]
        return cells.replace_strict(distinct, texts, default=None, return_dtype=pl.String)
    if column.kind == "date":
        moments = (cells * 86_400_000).round().cast(pl.Int64, strict=False).cast(pl.Datetime("ms"))
        return moments.dt.date() if whole else moments
    return cells.cast(pl.Int64) if whole else cells


def _series_by_name(table: Table) -> dict[str, pl.Series]:
    return {name: _cells(table[name]) for name in table.by_name}


def predictions(result: Result) -> Iterator[pl.DataFrame]:
    if result.new_rows is None:
        raise InputError("There are no predictions to write: give some new rows first.")
    table = result.new_rows
    given = _series_by_name(table)
    yield from _chunks(_frame(given, result.predictions, _run_status(result, len(table))))


def _on_all_rows(design: Design, values: Floats) -> Floats:
    """Expand the fitted rows' values to the whole table, with NaN in the other rows."""
    spread = np.full(len(design.table), np.nan)
    spread[design.rows] = values
    return spread


def _predicted(result: Result) -> dict[str, Any]:
    """Predict every row, if there are classes, a transformed target or held-out rows."""
    design = result.problem.design
    if result.problem.outputs == 1 and not design.transform and design.held_out is None:
        return {}
    name = "predicted_median" if design.transform else "predicted"
    return {name: result.predict(design.table)["value"]}


def data(result: Result) -> Iterator[pl.DataFrame]:
    """Yield every row with its fitted value and residual, or the reason why it was left out."""
    problem, design = result.problem, result.problem.design
    if result.has_statistics:
        figures = influence(problem)._asdict()
    elif problem.outputs == 1:
        fitted = problem.family.mean(problem.predictor_on(design, result.scaled))
        figures = {"fitted": fitted, "residual": design.y - fitted}
    else:
        figures = {}
    table, rows = design.table, len(design.table)
    reasons = pl.repeat(None, rows, dtype=pl.String, eager=True)
    if len(left_out := np.flatnonzero(~design.used)):
        reasons = reasons.scatter(left_out, [design.why_left_out(row) for row in left_out.tolist()])
    added = {
        "row": numbers_of(table, np.arange(rows)),
        **{name: _on_all_rows(design, values) for name, values in figures.items()},
        **_predicted(result),
        "left_out": reasons,
        "status": _run_status(result, rows)["status"],
    }
    yield from _chunks(_frame(_series_by_name(table), added))


def history(result: Result) -> Iterator[pl.DataFrame]:
    """Yield a row for every step of the run, with the coefficients in the data's units."""
    run, problem = result.run, result.problem
    states, start = run.states(), 0
    while chunk := list(islice(states, max(1, 20_000 // (10 + problem.size)))):
        progress.report(start / run.trace.length)
        steps = slice(start, start + len(chunk))
        methods = [run.segment_to(state.iteration).resolved for state in chunk]
        figures = {
            "iteration": np.arange(steps.start, steps.stop),
            "loss": run.trace["excess"][steps] + problem.objective.floor,
            "gap": run.trace["excess"][steps],
            **{name: run.trace[name][steps] for name in ("gradient_norm", "alpha", "passes")},
            "solver": [method.solver for method in methods],
            "search": pl.Series([method.search for method in methods], dtype=pl.String),
            "status": [state.status.value for state in chunk],
        }
        raw = problem.coordinates.to_raw @ np.array([state.theta for state in chunk]).T
        coefficients = dict(zip(problem.names, raw, strict=True))
        yield _frame(figures, coefficients, _excluded(result, len(chunk), first=not start))
        start = steps.stop


SHEETS: dict[str, Callable[[Result], Iterator[pl.DataFrame]]] = {
    "parameters": parameters,
    "predictions": predictions,
    "history": history,
    "data": data,
    **{key: partial(_estimates, key) for key in ESTIMATES},
}


def summaries(records: Sequence[Mapping[str, Any]], decimal_comma: bool = False) -> pl.DataFrame:
    """Return the columns' summaries as text, since a statistic may be a number or a date."""

    def text(value: object) -> str | None:
        if isinstance(value, float):
            return format_value(value, "number").replace(".", "," if decimal_comma else ".")
        return None if value is None else as_spreadsheet_text(str(value))

    cells = {key: [text(record[key]) for record in records] for key in records[0]}
    return pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String))


def chunks_of(sheet: str | None, result: Result) -> Iterator[pl.DataFrame]:
    """Return the named table in chunks: by default any predictions, or else the parameters."""
    if sheet is None:
        sheet = "parameters" if result.new_rows is None else "predictions"
    if sheet not in SHEETS:
        raise InputError(f"table must be one of {', '.join(SHEETS)}, not “{sheet}”.")
    return SHEETS[sheet](result)


def write_csv(chunks: Iterator[pl.DataFrame], out: BinaryIO) -> None:
    for index, chunk in enumerate(chunks):
        text = chunk.write_csv(include_header=not index, datetime_format=DATETIME_FORMAT)
        # Excel takes a file for UTF-8 only if it has a byte-order mark. ASCII needs none.
        out.write(text.encode("utf-8" if index or text.isascii() else "utf-8-sig"))


def for_clipboard(result: Result, *, decimal_comma: bool = False) -> str:
    """Return the parameters as tab-separated text. Spreadsheets expect the local decimal mark."""
    return next(parameters(result)).write_csv(separator="\t", decimal_comma=decimal_comma)

"""A result as rounded, labelled tables for people: in the terminal, the window and reports."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from linreg_gui.core.cache import cache_last
from linreg_gui.core.formatting import format_number
from linreg_gui.data.table import Column, format_value
from linreg_gui.inference.effects.table import EstimateTable
from linreg_gui.inference.term_tests import has_sums_of_squares
from linreg_gui.presentation import numerals
from linreg_gui.presentation.effects import own_headings, shown_row, title_of
from linreg_gui.presentation.targets import target_of
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.study.results.effects import asked_tables
from linreg_gui.study.results.result import Result
from linreg_gui.study.results.sections import estimate_rows, records, term_tests

PREDICTIONS = {
    "value": "Prediction",
    "probability": "Probability",
    "extrapolated": "Range",
    "ci_low": "CI low",
    "ci_high": "CI high",
    "pi_low": "PI low",
    "pi_high": "PI high",
}
RATIOS = {"odds_ratio": "OR", "rate_ratio": "RR", "mean_ratio": "Ratio"}
HEADINGS = PREDICTIONS | {
    "class": "Class",
    "term": "Term",
    "estimate": "Estimate",
    "std_error": "Std. error",
    "t_value": "t",
    "z_value": "z",
    "p_value": "p",
    "ci_low": "{}% low",
    "ci_high": "{}% high",
    "low": "{}% low",
    "high": "{}% high",
    "vif": "VIF",
    **{f"{key}_{end}": f"{RATIOS[key]} {end}" for key in RATIOS for end in ("low", "high")},
    "x": "x",
    "y": "y",
}
ESTIMATES = (
    ("estimate", "ci_low", "ci_high", "std_error"),
    ("value", "ci_low", "ci_high", "pi_low", "pi_high"),
    ("x", "low", "high", "std_error"),
    ("y", "", ""),
    *((key, f"{key}_low", f"{key}_high") for key in RATIOS),
)
"""The JSON keys of each estimate, of the ends of its interval, and of others with its decimals."""
TWO_DECIMALS = ("t_value", "z_value", "_statistic", "_f", "vif", "aic", "bic", "log_likelihood")
"""The endings of the keys of test statistics, and of figures whose differences matter."""
ROUNDED_TOGETHER = 1000  # rows of predictions
IN_THE_TERM = ("parameter", "group")
TIME_KINDS = ("date", "duration")
TIME_UNITS = 1, 1 / 1440, 1 / 86_400, 1 / 86_400_000  # in days
MAX_DAYS = 700_000  # days: within the years 1 to 9999


def cell(name: str, value: Any) -> str:
    """Format a value that has no standard error of its own. `name` is its key in the JSON."""
    if isinstance(value, str):
        return value
    if name == "extrapolated":
        return "extrapolated" if value else "inside"
    if isinstance(value, int) or (name.endswith("df") and value is not None and value % 1 == 0):
        return numerals.whole(value)
    if name.endswith(("p_value", "_p")):
        return numerals.p_value(value)
    if name.endswith(TWO_DECIMALS):
        return numerals.statistic(value)
    if name.endswith("deviance"):
        return numerals.significant(value, numerals.EXACT_DIGITS)
    return numerals.share(value) if name.endswith("r_squared") else numerals.significant(value)


def coefficient_name(row: Mapping[str, Any]) -> str:
    """Name a row of the JSON's coefficients: its term, after its class if it has one."""
    return f"{row['class']}: {row['term']}" if "class" in row else row["term"]


def _time_text(column: Column, days: float) -> str:
    """Format an estimated date or duration, to about a thousandth of the column's range."""
    if not abs(days) < MAX_DAYS:
        return format_number(days)
    reach = (column.extremes[1] - column.extremes[0]) / 1000
    unit = next((each for each in TIME_UNITS if each <= reach), TIME_UNITS[-1])
    return format_value(round(days / unit) * unit, column.kind)


def _heading(name: str, level: float) -> str:
    """The column heading for a JSON key, with any confidence level filled in."""
    return HEADINGS.get(name, name.replace("_", " ").capitalize()).format(f"{100 * level:g}")


def _error_for_rounding(row: Mapping[str, Any], keys: Sequence[str]) -> float | None:
    """An estimate's standard error, or else an approximation from its interval's nearer end."""
    if "std_error" in keys and isinstance(error := row.get("std_error"), float):
        return error
    value, *ends = (row.get(key) for key in keys[:3])
    gaps = [
        abs(end - value) / 2 for end in ends if isinstance(end, float) and isinstance(value, float)
    ]
    coarser = 4 if keys[0] in RATIOS else 1  # a ratio's digits follow its interval's whole width
    return min((coarser * gap for gap in gaps if gap > 0), default=None)


def _cells(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    """Format rows of the JSON. An estimate and its interval get decimals that suit its error."""
    found: list[dict[str, str]] = [{} for _ in rows]
    for keys in ESTIMATES:
        places = [at for at, row in enumerate(rows) if isinstance(row.get(keys[0]), float)]
        pairs = [(rows[at][keys[0]], _error_for_rounding(rows[at], keys)) for at in places]
        for at, decimals in zip(places, numerals.decimals_for(pairs), strict=True):
            ratio = rows[at][keys[0]] if keys[0] in RATIOS else None
            for key in keys:
                if isinstance(value := rows[at].get(key), float):
                    found[at][key] = numerals.estimate(value, decimals, ratio=ratio)
    return [
        {key: own.get(key) or cell(key, value) for key, value in row.items()}
        for row, own in zip(rows, found, strict=True)
    ]


def grid(
    title: str, rows: Sequence[Mapping[str, Any]], level: float, errors: str = ""
) -> TextTable:
    """Format rows of the JSON, without empty columns. `errors` names robust standard errors."""
    names = [name for name in (rows[0] if rows else ()) if any(r[name] is not None for r in rows)]
    cells = [[row[name] for name in names] for row in _cells(rows)]
    headings = [
        f"{errors} std. error" if errors and name == "std_error" else _heading(name, level)
        for name in names
    ]
    return TextTable(title, headings, cells, 1 + ("class" in names), tuple(names))


def parameter_grid(result: Result, title: str = "Coefficients") -> TextTable:
    """Tabulate the coefficients, with every column that the JSON has."""
    if description := result.inference.covariance.description:
        title += f" ({description})"
    rows = [{key: row[key] for key in row if key not in IN_THE_TERM} for row in result.coefficients]
    for row in rows if result.inference.profiled else ():
        if row["std_error"]:  # so a missing end is one that the data do not bound
            row |= {end: "no limit" for end in ("ci_low", "ci_high") if row[end] is None}
    return grid(title, rows, result.settings.level, result.inference.covariance.label)


def term_tests_grid(result: Result) -> TextTable:
    """Tabulate the test of each term. Least squares has an analysis of variance table."""
    if not (tests := [row for row in term_tests(result) if row["statistic"] is not None]):
        return NO_TABLE
    rows = [
        {
            "Term": row["term"],
            "df": numerals.whole(row["df"]),
            row["method"]: numerals.statistic(row["statistic"]),
            "p": numerals.p_value(row["p_value"]),
            "Partial η²": numerals.fixed(row["partial_eta_squared"], 3),
            "GVIF": numerals.statistic(row["gvif"] if len(result.gvifs) > 1 else None),
        }
        for row in tests
    ]
    headings = [name for name in rows[0] if any(row[name] != numerals.MISSING for row in rows)]
    if has_sums_of_squares(result.inference):
        rows.append({"Term": "Residuals", "df": cell("df", result.problem.residual_df)})
        sums = [*(row["sum_of_squares"] for row in tests), result.problem.best_deviance]
        for row, text in zip(rows, numerals.column(sums), strict=True):
            row["Sum of squares"] = text
        headings.insert(1, "Sum of squares")
    cells = [[row.get(name, "") for name in headings] for row in rows]
    keys = tuple("vif" if name == "GVIF" else name for name in headings)
    return TextTable("Tests of terms (type II)", headings, cells, keys=keys)


def statistics_grid(result: Result) -> TextTable:
    """Tabulate the statistics that have a label and a value."""
    rows = [
        [figure.label, cell(figure.key, value)]
        for figure in result.figures
        if figure.label and (value := result.statistics[figure.key]) is not None
    ]
    return TextTable("Fit", ["Statistic", "Value"], rows)


def prediction_headings(result: Result) -> dict[str, str]:
    """Return the heading of each column of `result.predictions` that is not empty."""
    columns, design = result.predictions, result.problem.design
    known = (
        PREDICTIONS | {"value": f"Median {design.formula.y}"} if design.transform else PREDICTIONS
    )
    headings = known | {name: name for name in columns if name not in known}
    return {
        name: heading
        for name, heading in headings.items()
        if name == "value" or (name in columns and np.isfinite(columns[name]).any())
    }


@cache_last
def _prediction_cells(result: Result, block: int) -> list[dict[str, str]]:
    """Format a block of rows, so that a long table costs only what is looked at."""
    assert result.new_rows is not None
    rows = slice(block * ROUNDED_TOGETHER, (block + 1) * ROUNDED_TOGETHER)
    columns = {key: column[rows] for key, column in result.predictions.items()}
    found, times = _cells(records(columns)), target_of(result.problem).time_column()
    inestimable = result.predicted(result.new_rows).inestimable[rows]
    for at, row in enumerate(found):
        if row["value"] == numerals.MISSING:
            row["extrapolated"] = "no prediction"
            row |= {"value": "not estimable", "extrapolated": ""} if inestimable[at] else {}
        elif times is not None:
            row |= {
                key: _time_text(times, columns[key][at]) for key in row if key != "extrapolated"
            }
    return found


def prediction_cell(result: Result, name: str, row: int) -> str:
    block, place = divmod(row, ROUNDED_TOGETHER)
    return _prediction_cells(result, block)[place][name]


def _input_cell(column: Column, row: int) -> str:
    """A cell of the new rows, with the digits that it was given."""
    value = float(column.values[row])
    if column.kind == "number" and np.isfinite(value):
        return numerals.significant(value, numerals.MAX_DIGITS)
    return column.text(row)


def prediction_grid(result: Result, most: int, predictors: int | None = 4) -> TextTable:
    """Tabulate the first `most` predictions, beside the values of so many predictors, or all."""
    table, headings = result.new_rows, prediction_headings(result)
    assert table is not None
    title = "Predictions"
    if len(table) > most:
        title += f" (the first {most:,} of {len(table):,})"
    formula = result.problem.design.formula
    names = [*formula.x[:predictors], *([formula.y] if formula.y in table.by_name else [])]
    rows = [
        [_input_cell(table[name], row) for name in names]
        + [prediction_cell(result, name, row) for name in headings]
        for row in range(min(len(table), most))
    ]
    return TextTable(title, [*names, *headings.values()], rows)


def inverse_grid(result: Result) -> TextTable:
    """Tabulate the inverse predictions: the x that gives each measured y."""
    rows: list[dict[str, Any]] = [
        {"group": each.group} | each._asdict() for each in result.inverses
    ]
    design = result.problem.design
    column = design.table[design.formula.x[0]]
    for row in rows:
        if design.classes:
            row["readings"] = None
        if np.isnan(row["x"]):
            row["extrapolated"] = "no such x"
        if column.kind in TIME_KINDS:
            row |= {name: _time_text(column, row[name]) for name in ("x", "low", "high")}
    return grid("x from y", rows, result.settings.level, result.inference.covariance.label)


def estimate_grid(result: Result, table: EstimateTable) -> TextTable:
    """Tabulate effects, means, slopes, differences or derived quantities."""
    if not table:
        return NO_TABLE
    problem, errors = result.problem, result.inference.covariance.label
    rows = [shown_row(row) for row in estimate_rows(table)]
    found = grid(title_of(problem, table), rows, result.settings.level, errors)
    own = own_headings(problem, table)
    headings = [own.get(key, usual) for key, usual in zip(found.keys, found.headings, strict=True)]
    return found._replace(headings=headings, labels=len(set(found.keys) - set(table.columns)))


def estimate_grids(result: Result) -> list[TextTable]:
    """Return the tables of estimates that the settings ask for."""
    return [estimate_grid(result, table) for table in asked_tables(result) if table]


def prediction_grids(result: Result, most: int) -> list[TextTable]:
    """Return the tables of predictions and of inverse predictions, where the result has them."""
    forward = [] if result.new_rows is None else [prediction_grid(result, most)]
    return [*forward, inverse_grid(result)] if result.measured else forward

"""The coefficient table in parts that are narrow enough for the window."""

from collections.abc import Sequence
from dataclasses import replace

from linreg_gui.inference.effects.standardised import standardised_coefficients
from linreg_gui.presentation.result_tables import RATIOS, TextTable, grid, parameter_grid
from linreg_gui.study.results.result import Result
from linreg_gui.study.results.sections import records

NAMES = ("class", "term")
RATIO_KEYS = tuple(ratio + end for ratio in RATIOS for end in ("", "_low", "_high"))
TESTS = ("t_value", "z_value", "p_value")


def _columns(table: TextTable, keys: Sequence[str]) -> TextTable:
    """Select columns by their JSON keys, in this order."""
    places = [table.keys.index(key) for key in keys if key in table.keys]
    return table._replace(
        headings=[table.headings[place] for place in places],
        rows=[[row[place] for place in places] for row in table.rows],
        keys=tuple(table.keys[place] for place in places),
    )


def estimates_grid(result: Result, digits: int) -> TextTable:
    """Tabulate each estimate with its standard error, confidence interval and test."""
    if result.problem.no_optimum:
        rows = [{"term": name, "estimate": "none"} for name in result.problem.coefficient_names]
        return grid("Coefficients", rows, result.settings.level)
    table = parameter_grid(result, digits)
    keys = [key for key in table.keys if key not in (*RATIO_KEYS, "vif")]
    return _columns(table, sorted(keys, key=lambda key: key in TESTS))


def ratios_grid(result: Result, digits: int) -> TextTable:
    """Tabulate the odds, rate or mean ratios, which are the coefficients' exponentials."""
    ratio = result.problem.family.ratio_key
    if not ratio or result.problem.no_optimum:
        return TextTable("", [], [])
    table = _columns(parameter_grid(result, digits), (*NAMES, *RATIO_KEYS))
    return table._replace(title=f"{ratio.replace('_', ' ').capitalize()}s")


def standardised_grid(result: Result, digits: int) -> TextTable:
    """Tabulate the standardised coefficients with their intervals, and each term's VIF."""
    problem, estimate = result.problem, standardised_coefficients(result.inference)
    if estimate is None or problem.no_optimum:
        return TextTable("", [], [])
    columns = dict(
        zip(
            ("estimate", "ci_low", "ci_high"),
            estimate.interval(result.inference.level),
            strict=True,
        )
    )
    columns["vif"] = result.coefficient_columns["vif"]
    pairs = zip(problem.coefficient_labels, records(columns), strict=True)
    rows = [{**names, **row} for names, row in pairs if row["estimate"] is not None]
    return grid("Standardised coefficients", rows, result.inference.level, digits)


def estimates_draft(result: Result, digits: int) -> TextTable:
    """Like `estimates_grid`, with an ellipsis for each end of a profile interval."""
    table = estimates_grid(
        replace(result, inference=replace(result.inference, profiled=False)), digits
    )
    ends = [key in ("ci_low", "ci_high") for key in table.keys]
    rows = [
        ["…" if end else cell for cell, end in zip(row, ends, strict=True)] for row in table.rows
    ]
    return table._replace(rows=rows)

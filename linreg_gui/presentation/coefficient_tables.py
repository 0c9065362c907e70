"""The coefficient table in parts that are narrow enough for the window and for a page."""

from collections.abc import Iterable
from dataclasses import replace

from linreg_gui.core.formatting import count
from linreg_gui.presentation.kinds.catalogue import presenter_for
from linreg_gui.presentation.result_tables import RATIOS, grid, parameter_grid
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.study.results.result import Result

NAMES = ("class", "term")
RATIO_KEYS = tuple(ratio + end for ratio in RATIOS for end in ("", "_low", "_high"))
MAX_WITH_ZEROS = 40  # rows. A longer printed table omits the coefficients that are 0
TESTS = ("t_value", "z_value", "p_value")


def _without_ratios(table: TextTable, *others: str) -> TextTable:
    """Drop ratios and VIFs, put the interval before the test, and append the `others` columns."""
    keys = table.without((*RATIO_KEYS, "vif")).keys
    return table.select([*sorted(keys, key=lambda key: key in TESTS), *others])


def estimates_grid(result: Result) -> TextTable:
    """Tabulate each estimate with its standard error, confidence interval and test."""
    if result.problem.no_optimum:
        rows = [{"term": name, "estimate": "none"} for name in result.problem.coefficient_names]
        return grid("Coefficients", rows, result.settings.level)
    return _without_ratios(presenter_for(result.problem).parameter_grid(result))


def estimates_note(result: Result) -> str:
    return estimates_grid(result).note


def ratios_grid(result: Result) -> TextTable:
    """Tabulate the odds, rate or mean ratios, which are the coefficients' exponentials."""
    ratio = result.problem.family.ratio_key
    if not ratio or result.problem.no_optimum:
        return NO_TABLE
    table = parameter_grid(result).select((*NAMES, *RATIO_KEYS))
    return table._replace(title=f"{ratio.replace('_', ' ').capitalize()}s")


def standardised_grid(result: Result) -> TextTable:
    """Tabulate the standardised coefficients with their intervals, and the VIFs of several."""
    rows = [row | {"std_error": None} for row in result.section("standardised")]
    if len({row["term"] for row in rows}) > 1:
        vifs = {row["term"]: row["vif"] for row in result.coefficients}
        rows = [row | {"vif": vifs[row["term"]]} for row in rows]
    table = grid("Standardised coefficients", rows, result.inference.level)
    return _without_zeros(table, result, [row["estimate"] for row in rows])


def estimates_draft(result: Result) -> TextTable:
    """Like `estimates_grid`, with an ellipsis for each end of a profile interval."""
    table = estimates_grid(replace(result, inference=replace(result.inference, profiled=False)))
    ends = [key in ("ci_low", "ci_high") for key in table.keys]
    rows = [
        ["…" if end else cell for cell, end in zip(row, ends, strict=True)] for row in table.rows
    ]
    return table._replace(rows=rows)


def _without_zeros(table: TextTable, result: Result, values: Iterable[object]) -> TextTable:
    """Leave out of a long table the coefficients that a penalty has set to 0."""
    if len(table.rows) <= MAX_WITH_ZEROS or not result.problem.options.penalties:
        return table
    rows = [row for row, value in zip(table.rows, values, strict=True) if value]
    zeros = len(table.rows) - len(rows)
    note = f"Not listed: {count(zeros, 'coefficient')} of 0." if zeros else ""
    return table._replace(rows=rows, note=note) if rows else table


def printed_grids(result: Result) -> list[TextTable]:
    """The coefficients, their ratios and the tests of terms or of groups, for a document."""
    presenter = presenter_for(result.problem)
    parts = _without_ratios(presenter.parameter_grid(result), "vif"), ratios_grid(result)
    found = [
        *(_without_zeros(table, result, result.raw.tolist()) for table in parts),
        presenter.groups_grid(result),
        presenter.group_tests_grid(result),
        presenter.term_tests_grid(result),
    ]
    return [table for table in found if table.rows]

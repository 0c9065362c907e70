"""A result as rounded, labelled tables for people: in the terminal, the window and reports."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.formatting import digits_to_resolve, format_number
from linreg_gui.data.table import Column, format_value
from linreg_gui.inference.effects.table import EstimateTable
from linreg_gui.inference.residual_tests import Check
from linreg_gui.inference.violations import ordering_column, violations
from linreg_gui.models.curve.grouped_problem import GroupedCurveProblem
from linreg_gui.presentation.effects import own_headings, shown_row, title_of
from linreg_gui.presentation.parameter_box import with_error
from linreg_gui.presentation.wording import wording
from linreg_gui.study.results.effects import asked_tables
from linreg_gui.study.results.result import Result
from linreg_gui.study.results.sections import estimate_rows, records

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
INTERVALS = (
    ("estimate", "ci_low", "ci_high"),
    ("value", "ci_low", "ci_high"),
    ("x", "low", "high"),
    *((key, f"{key}_low", f"{key}_high") for key in RATIOS),
)
"""The JSON keys of each estimate and of the ends of its confidence interval."""
CHECKS = {
    "breusch_pagan": "Constant variance (Breusch–Pagan)",
    "durbin_watson": "Independence (Durbin–Watson)",
    "shapiro_wilk": "Normality (Shapiro–Wilk)",
    "curvature": "Linear in {} (added square)",
}
"""The assumption and the test of each check, by its name."""
FINDINGS = {
    "minor": "detectable, but too small to change a conclusion.",
    "allowed for": "the chosen standard errors do not assume it.",
    "not a series": "the rows are not in order of a predictor or a date.",
}
FIXED_DIGITS = {"t_value": 4, "z_value": 4, "vif": 3}
IN_THE_TERM = ("parameter", "group")
CURVE_STRIDE = 20
TIME_KINDS = ("date", "duration")
TIME_UNITS = 1, 1 / 1440, 1 / 86_400, 1 / 86_400_000  # in days
MAX_DAYS = 700_000  # days: within the years 1 to 9999


class TextTable(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]
    labels: int = 1  # how many of the first columns name the row
    keys: tuple[str, ...] = ()  # each column's key in the JSON, if the table comes from there


def cell(name: str, value: Any, digits: int = 6) -> str:
    """Format one value. `name` is its key in the JSON."""
    if isinstance(value, str):
        return value
    if name == "extrapolated":
        return "extrapolated" if value else "inside"
    if isinstance(value, int):
        return f"{value:,}"
    if name.endswith(("p_value", "_p")):
        return "<1e-300" if value == 0 else format_number(value, 3)
    return format_number(value, FIXED_DIGITS.get(name, digits))


def _time_text(column: Column, days: float) -> str:
    """Format an estimated date or duration, to about a thousandth of the column's range."""
    if not abs(days) < MAX_DAYS:
        return format_number(days)
    reach = (column.extremes[1] - column.extremes[0]) / 1000
    unit = next((each for each in TIME_UNITS if each <= reach), TIME_UNITS[-1])
    return format_value(round(days / unit) * unit, column.kind)


def _heading(name: str, level: float) -> str:
    return HEADINGS.get(name, name.replace("_", " ").capitalize()).format(f"{100 * level:g}")


def _row_digits(row: Mapping[str, Any], digits: int) -> dict[str, int]:
    """Return the digits that tell an estimate from its interval's ends, and a ratio from 1."""
    needed: dict[str, int] = {}
    for keys in INTERVALS:
        value, low, high = (row.get(key) for key in keys)
        if isinstance(value, float):
            gap = value - 1 if keys[0] in RATIOS else None
            if isinstance(low, float) and isinstance(high, float):
                gap = (high - low) / 2
            # A narrower interval than this is the rounding error of a perfect fit.
            if gap and abs(gap) > 1e-13 * abs(value):
                needed |= dict.fromkeys(keys, digits_to_resolve(value, gap, digits))
    return needed


def grid(
    title: str, rows: Sequence[Mapping[str, Any]], level: float, digits: int = 6, errors: str = ""
) -> TextTable:
    """Format rows of the JSON, without empty columns. `errors` names robust standard errors."""
    names = [name for name in (rows[0] if rows else ()) if any(r[name] is not None for r in rows)]
    cells = []
    for row in rows:
        needed = _row_digits(row, digits)
        cells.append([cell(name, row[name], needed.get(name, digits)) for name in names])
    headings = [
        f"{errors} std. error" if errors and name == "std_error" else _heading(name, level)
        for name in names
    ]
    return TextTable(title, headings, cells, 1 + ("class" in names), tuple(names))


def parameter_grid(result: Result, digits: int = 6) -> TextTable:
    """Tabulate the coefficients, or points on the curve of a local fit."""
    settings = result.settings
    if not result.coefficients:
        points = records(result.curve)
        return grid("Curve", [*points[:-1:CURVE_STRIDE], points[-1]], settings.level, digits)
    title = wording(result.problem).coefficients
    if description := result.inference.covariance.description:
        title += f" ({description})"
    rows = [{key: row[key] for key in row if key not in IN_THE_TERM} for row in result.coefficients]
    return grid(title, rows, settings.level, digits, result.inference.covariance.label)


def groups_grid(result: Result, digits: int = 6) -> TextTable:
    """Tabulate a curve for each group: groups in rows, and parameters in columns."""
    problem = result.problem
    if not isinstance(problem, GroupedCurveProblem) or problem.no_optimum:
        return TextTable("", [], [])
    errors = result.inference.coefficients.std_error * (1 if result.converged else np.nan)
    cells = np.array(
        [
            with_error(value, error, max(2, digits - 4)) if np.isfinite(value) else "no fit"
            for value, error in zip(
                result.raw.tolist(), np.nan_to_num(errors).tolist(), strict=True
            )
        ],
        dtype=object,
    )
    rows = [
        [group, *row]
        for group, row in zip(problem.groups.labels, cells[problem.places], strict=True)
    ]
    kind = result.inference.covariance.label
    title = (
        f"Groups (estimate ± {kind + ' ' * bool(kind)}std. error)" if result.intervals else "Groups"
    )
    return TextTable(title, [problem.groups.column, *problem.parameters], rows)


def group_tests_grid(result: Result, digits: int = 6) -> TextTable:
    """Tabulate the test of each separate parameter, that it is the same in all groups."""
    if not isinstance(result.problem, GroupedCurveProblem):
        return TextTable("", [], [])
    table = term_tests_grid(result, digits)
    headings = ["Parameter", *table.headings[1:]]
    return table._replace(title="Tests of a difference between the groups", headings=headings)


def group_grids(result: Result, digits: int = 6) -> list[TextTable]:
    tables = groups_grid(result, digits), group_tests_grid(result, digits)
    return [table for table in tables if table.rows]


def term_tests_grid(result: Result, digits: int = 6) -> TextTable:
    tests = [each for each in result.term_tests if np.isfinite(each.test.statistic)]
    rows = [
        [term, f"{test.df:g}", format_number(test.statistic, digits), cell("p_value", test.p_value)]
        for term, test in tests
    ]
    heads = ["Term", "df", tests[0].test.method if tests else "Statistic", "p"]
    if len(result.gvifs) > 1:
        heads.append("GVIF")
        for row in rows:
            row.append(cell("vif", result.gvifs.get(row[0], np.nan)))
    return TextTable("Tests of terms (type II)", heads, rows)


def needs_term_tests(result: Result) -> bool:
    """Check whether tests of whole terms say more than the tests of single coefficients."""
    terms = result.problem.terms
    return bool(terms and (terms.basis.categories or terms.basis.has_products or terms.outputs > 1))


def statistic_labels(result: Result) -> dict[str, str]:
    """Return the label of each statistic that has a value, by its JSON key."""
    values = result.statistics
    return {
        each.key: each.label
        for each in result.figures
        if each.label and values[each.key] is not None
    }


def statistics_grid(result: Result) -> TextTable:
    labels, figures = statistic_labels(result), result.statistics
    rows = [[label, cell(name, figures[name])] for name, label in labels.items()]
    return TextTable("Fit", ["Statistic", "Value"], rows)


def confusion_grid(result: Result) -> TextTable:
    """Confusion matrix: actual classes in rows, predicted classes in columns."""
    classes = result.problem.design.classes
    rows = [
        [f"Actual {label}", *(f"{n:,.0f}" if n % 1 == 0 else format_number(n) for n in counts)]
        for label, counts in zip(classes, result.confusion.round(9).tolist(), strict=True)
    ]
    title = "Confusion matrix"
    if len(classes) == 2:
        title += f" at a threshold of {result.threshold:g}"
    return TextTable(title, ["", *(f"Predicted {label}" for label in classes)], rows)


def checks_grid(result: Result, digits: int = 6) -> TextTable:
    """Tabulate the assumption checks, and say which violations are large enough to matter."""
    checks, inference = result.assumption_checks, result.inference
    large = {check for each in violations(inference) for check in each.checks} if checks else set()
    allowed = {
        "breusch_pagan": not inference.covariance.model_based,
        "durbin_watson": not inference.covariance.independent_rows,
    }

    def verdict(check: Check) -> str:
        if check in large:
            return "violated"
        if check.p_value >= 1 - inference.level:
            return "no evidence"
        if allowed.get(check.name):
            return "allowed for"
        unordered = check.name == "durbin_watson" and not ordering_column(result.problem.design)
        return "not a series" if unordered else "minor"

    rows = [
        [
            CHECKS[check.name].format(check.term),
            format_number(check.statistic, digits),
            cell("p_value", check.p_value),
            verdict(check),
        ]
        for check in checks
    ]
    return TextTable("Assumption checks", ["Assumption", "Statistic", "p", "Finding"], rows)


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


def prediction_cell(result: Result, name: str, row: int, digits: int = 6) -> str:
    columns = result.predictions
    if name in ("value", "extrapolated") and cell("value", columns["value"][row]) == format_number(
        None
    ):
        assert result.new_rows is not None
        if result.predicted(result.new_rows).inestimable[row]:
            return "not estimable" if name == "value" else ""
        if name == "extrapolated":
            return "no prediction"
    design = result.problem.design
    target = design.table[design.formula.y]
    in_own_units = not design.classes and (design.transform or not design.formula.target)
    if target.kind in TIME_KINDS and in_own_units and name != "extrapolated":
        return _time_text(target, columns[name][row])
    values = {key: column[row] for key, column in columns.items()}
    return cell(name, values[name], _row_digits(values, digits).get(name, digits))


def prediction_grid(result: Result, most: int, digits: int = 6) -> TextTable:
    table, headings = result.new_rows, prediction_headings(result)
    assert table is not None
    title = "Predictions"
    if len(table) > most:
        title += f" (the first {most:,} of {len(table):,})"
    formula = result.problem.design.formula
    names = [*formula.x[:4], *([formula.y] if formula.y in table.by_name else [])]
    rows = [
        [table[name].text(row) for name in names]
        + [prediction_cell(result, name, row, digits) for name in headings]
        for row in range(min(len(table), most))
    ]
    return TextTable(title, [*names, *headings.values()], rows)


def inverse_grid(result: Result, digits: int = 6) -> TextTable:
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
    return grid("x from y", rows, result.settings.level, digits, result.inference.covariance.label)


def estimate_grid(result: Result, table: EstimateTable, digits: int = 6) -> TextTable:
    """Tabulate effects, means, slopes, differences or derived quantities."""
    if not table:
        return TextTable("", [], [])
    problem, errors = result.problem, result.inference.covariance.label
    rows = [shown_row(row) for row in estimate_rows(table)]
    found = grid(title_of(problem, table), rows, result.settings.level, digits, errors)
    own = own_headings(problem, table)
    headings = [own.get(key, usual) for key, usual in zip(found.keys, found.headings, strict=True)]
    return found._replace(headings=headings, labels=len(set(found.keys) - set(table.columns)))


def estimate_grids(result: Result, digits: int = 6) -> list[TextTable]:
    """Return the tables of estimates that the settings ask for."""
    return [estimate_grid(result, table, digits) for table in asked_tables(result) if table]


def grids(result: Result, most_predictions: int = 1000, digits: int = 6) -> list[TextTable]:
    """Return every table of the result."""
    found = [*group_grids(result, digits), parameter_grid(result, digits)]
    if needs_term_tests(result):
        found.append(term_tests_grid(result, digits))
    found += estimate_grids(result, digits)
    found.append(statistics_grid(result))
    if result.problem.design.classes:
        found.append(confusion_grid(result))
    if result.asked.checks:
        found.append(checks_grid(result, digits))
    if result.new_rows is not None:
        found.append(prediction_grid(result, most_predictions, digits))
    if result.measured:
        found.append(inverse_grid(result, digits))
    return [table for table in found if table.rows]

"""A result as rounded, labelled tables for people: in the terminal, the window and reports."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.formatting import format_number
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.presentation.summary import conventions  # noqa: F401
from linreg_gui.study.result import Result, records

PREDICTIONS = {
    "value": "Prediction",
    "extrapolated": "Range",
    "ci_low": "CI low",
    "ci_high": "CI high",
    "pi_low": "PI low",
    "pi_high": "PI high",
}
HEADINGS = PREDICTIONS | {
    "term": "Term",
    "estimate": "Estimate",
    "std_error": "Std. error",
    "t_value": "t",
    "z_value": "z",
    "p_value": "p",
    "ci_low": "{}% low",
    "ci_high": "{}% high",
    "vif": "VIF",
    "odds_ratio": "Odds ratio",
    "odds_ratio_low": "OR low",
    "odds_ratio_high": "OR high",
    "low": "{}% low",
    "high": "{}% high",
}
STATISTICS = {
    "r_squared": "R²",
    "adjusted_r_squared": "Adjusted R²",
    "pseudo_r_squared": "McFadden's pseudo-R²",
    "residual_sd": "Residual SD",
    "residual_df": "Residual degrees of freedom",
    "f_statistic": "F statistic",
    "f_p_value": "p of the F test",
    "deviance": "Deviance",
    "null_deviance": "Null deviance",
    "lr_statistic": "Likelihood-ratio χ²",
    "lr_p_value": "p of the χ² test",
    "log_likelihood": "Log-likelihood",
    "aic": "AIC",
    "bic": "BIC",
    "cv_error": "Cross-validated error",
    "effective_terms": "Effective terms",
    "bandwidth": "Bandwidth τ",
}
SHORT = {"t_value": 4, "z_value": 4, "p_value": 3, "vif": 3, "f_p_value": 3, "lr_p_value": 3}


class TextTable(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]


def cell(name: str, value: Any, digits: int = 6) -> str:
    if name == "extrapolated":
        return "extrapolated" if value else "inside"
    if name.endswith("p_value") and value == 0:
        return "<1e-300"
    return value if isinstance(value, str) else format_number(value, SHORT.get(name, digits))


def grid(title: str, rows: Sequence[Mapping[str, Any]], level: float, digits: int = 6) -> TextTable:
    """Without the columns that hold nothing."""
    names = [name for name in (rows[0] if rows else ()) if any(r[name] is not None for r in rows)]
    headings = [HEADINGS.get(name, name).format(f"{100 * level:g}") for name in names]
    return TextTable(
        title, headings, [[cell(name, row[name], digits) for name in names] for row in rows]
    )


def parameter_grid(result: Result, digits: int = 6) -> TextTable:
    level = result.settings.level
    if isinstance(result.problem, LocalProblem):
        points = records(result.curve)
        return grid("Curve", [*points[:-1:20], points[-1]], level, digits)
    robust = " (HC3 errors)" * result.settings.robust
    return grid(f"Coefficients{robust}", result.coefficients, level, digits)


def statistic_labels(result: Result) -> dict[str, str]:
    """Of the statistics that have a value."""
    figures, labels = result.statistics, dict(STATISTICS)
    if figures.get("r_squared_kind") == "uncentred":
        labels |= {"r_squared": "R² (uncentred)", "adjusted_r_squared": "Adjusted R² (uncentred)"}
    measure = "log loss" if result.problem.design.classes else "RMS error"
    labels["cv_error"] = f"Cross-validated {measure}"
    return {name: label for name, label in labels.items() if figures.get(name) is not None}


def statistics_grid(result: Result) -> TextTable:
    labels, figures = statistic_labels(result), result.statistics
    rows = [[label, cell(name, figures[name])] for name, label in labels.items()]
    return TextTable("Fit", ["Statistic", "Value"], rows)


def confusion_grid(result: Result) -> TextTable:
    classes, counts = result.problem.design.classes, result.ranking.confusion(result.threshold)
    cells = [f"{number:,}" for number in counts]
    rows = [[f"is {classes[0]}", *cells[:2]], [f"is {classes[1]}", *cells[2:]]]
    title = f"Confusion matrix at a threshold of {result.threshold:g}"
    return TextTable(title, ["", *(f"called {name}" for name in classes)], rows)


def prediction_headings(result: Result) -> dict[str, str]:
    """Of the columns of `result.predictions` that hold something."""
    columns = result.predictions
    return {
        name: heading
        for name, heading in PREDICTIONS.items()
        if name == "value" or (name in columns and np.isfinite(columns[name]).any())
    }


def prediction_cell(result: Result, name: str, row: int, digits: int = 6) -> str:
    columns = result.predictions
    if name == "extrapolated" and np.isnan(columns["value"][row]):
        return "no prediction"
    return cell(name, columns[name][row], digits)


def prediction_grid(result: Result, most: int) -> TextTable:
    table, headings = result.new_rows, prediction_headings(result)
    assert table is not None
    title = "Predictions"
    if len(table) > most:
        title += f" (the first {most:,} of {len(table):,})"
    names = result.problem.design.formula.x[:4]
    rows = [
        [table[name].text(row) for name in names]
        + [prediction_cell(result, name, row) for name in headings]
        for row in range(min(len(table), most))
    ]
    return TextTable(title, [*names, *headings.values()], rows)


def inverse_grid(result: Result) -> TextTable:
    return grid(
        "x from y", [result.invert(y)._asdict() for y in result.measured], result.settings.level
    )


def grids(result: Result, most_predictions: int = 1000) -> list[TextTable]:
    """Every table that the result has."""
    found = [parameter_grid(result), statistics_grid(result)]
    if result.problem.design.classes:
        found.append(confusion_grid(result))
    if result.new_rows is not None:
        found.append(prediction_grid(result, most_predictions))
    return [*found, inverse_grid(result)] if result.measured else found

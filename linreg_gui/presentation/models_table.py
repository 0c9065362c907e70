"""The model comparison table: statistics, coefficients and nested tests, side by side."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.formatting import format_number, listing
from linreg_gui.design.expression import quote_name
from linreg_gui.design.roles import ROLES
from linreg_gui.design.rows import numbers_of
from linreg_gui.inference.comparison import compare, unlike
from linreg_gui.inference.restriction import Significance
from linreg_gui.models.catalogue import MODELS
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.problem import Problem
from linreg_gui.presentation.result_tables import TextTable, cell
from linreg_gui.study.results.result import Result
from linreg_gui.study.settings.declarations import SETTINGS, Settings

CRITERIA = ("aic", "bic")
NEED_SAME_DATA = (*CRITERIA, "holdout_error", "cv_error")
FIGURES = ("r_squared", "pseudo_r_squared", *NEED_SAME_DATA)
SETTINGS_SHOWN = {
    "where": "Where",
    "holdout": "Held out",
    **{name: SETTINGS[name].label for name in ROLES},
    "ridge": "Ridge λ",
    "lasso": "Lasso λ",
    "bandwidth": "Bandwidth τ",
}
FIGURE_DIGITS = {"aic": 6, "bic": 6}  # at least, as only their differences matter
COUNTS_SIGMA = (
    "So that they can be compared, these AICs and BICs count an estimated σ as a parameter."
)


class NamedFit(NamedTuple):
    name: str
    answer: Result


def formula_line(settings: Settings, problem: Problem) -> str:
    """The model's formula as it was typed, or as it could be."""
    if settings.formula:
        return settings.formula
    formula = problem.design.formula
    if isinstance(problem, CurveProblem):
        return f"{quote_name(formula.y)} ~ {problem.equation_text}"
    return formula.text(problem.design.table)


def _description(fits: Sequence[NamedFit]) -> list[list[str]]:
    """The formula, and whatever else sets the fits apart."""
    answers = [fit.answer for fit in fits]
    rows = [["Formula", *(formula_line(each.settings, each.problem) for each in answers)]]
    if len(set(models := [MODELS[answer.settings.model].label for answer in answers])) > 1:
        rows.append(["Model", *models])
    for name, label in SETTINGS_SHOWN.items():
        values = [getattr(answer.settings, name) for answer in answers]
        if len(set(values)) > 1:
            rows.append([label, *(cell(name, value, 3) if value else "" for value in values)])
    return rows


def _aligned(columns: Sequence[dict[str, str]]) -> list[list[str]]:
    """A row for each label that any of the columns has."""
    labels = dict.fromkeys(label for column in columns for label in column)
    return [[label, *(column.get(label, "") for column in columns)] for label in labels]


def _omits_sigma(answer: Result) -> bool:
    """Whether σ is estimated by least squares, whose AIC and BIC do not count it as a parameter."""
    return answer.problem.family.gaussian and "sigma" not in answer.problem.design.roles


def _sigma_penalty(answer: Result, key: str) -> float:
    per_parameter = {"aic": 2.0, "bic": math.log(answer.problem.observations)}
    return per_parameter.get(key, 0.0) * _omits_sigma(answer)


def _figure(answer: Result, key: str, digits: int, added: float) -> dict[str, str]:
    """One statistic's cell, by its label. The cross-validation method has a row of its own."""
    figure = next((each for each in answer.figures if each.key == key), None)
    if figure is None or not math.isfinite(float(figure.value)):
        return {}
    text = cell(key, float(figure.value) + added, max(digits, FIGURE_DIGITS.get(key, 0)))
    if key != "cv_error":
        return {figure.label: text}
    label = f"Cross-validated {answer.problem.family.error_label}"
    return {label: text, "… method": answer.cross_validation.method}


def _scored_data(answer: Result, key: str) -> list[Any]:
    """The rows, targets and weights that a statistic is computed on. They decide comparability."""
    problem = answer.problem
    design = problem.held_out if key == "holdout_error" else problem.design
    assert design is not None
    numbers = numbers_of(design.table, design.rows)
    scored = ~np.isin(numbers, answer.cross_validation.unscored if key == "cv_error" else ())
    weights = design.all_weights
    # Which class is positive changes the coding of y, and no error.
    columns = [design.table[name].values[design.rows] for name in design.formula.target_columns]
    arrays = [numbers, weights, *columns]
    # A probability density and a probability are not on the same scale.
    continuous = key in CRITERIA and problem.family.response == "number"
    return [design.formula.target_name, continuous, *(each[scored] for each in arrays)]


def _comparable(fits: Sequence[NamedFit], places: list[int], key: str) -> list[int]:
    """The largest group of these fits that was scored on the same data; of equals, the latest."""
    data = {place: _scored_data(fits[place].answer, key) for place in places}
    groups = [
        [other for other in places if all(map(np.array_equal, data[place], data[other]))]
        for place in reversed(places)
    ]
    return max(groups, key=len)


def _figures(fits: Sequence[NamedFit], digits: int) -> tuple[list[list[str]], list[str]]:
    """The rows of statistics, and a remark if some are withheld because they cannot be compared."""
    rows, withheld = [], set[int]()
    continuous = [fit.answer for fit in fits if fit.answer.problem.family.response == "number"]
    mixed = len({_omits_sigma(each) for each in continuous if _figure(each, "aic", 1, 0)}) > 1
    for key in FIGURES:
        columns = [
            _figure(fit.answer, key, digits, mixed * _sigma_penalty(fit.answer, key))
            for fit in fits
        ]
        places = [place for place, column in enumerate(columns) if column]
        if key in NEED_SAME_DATA and len(places) > 1:
            for place in set(places) - set(_comparable(fits, places, key)):
                columns[place] = {next(iter(columns[place])): "not comparable"}
                withheld.add(place)
        rows += _aligned(columns)
    rows.append(["Rows", *(f"{len(fit.answer.problem.design):,}" for fit in fits)])
    names = listing((fits[place].name for place in sorted(withheld)), len(withheld))
    remark = (
        f"{names}: scores on other rows, weights, targets or kinds of response are not "
        "comparable, so not shown."
    )
    return rows, [remark] * bool(withheld) + [COUNTS_SIGMA] * mixed


def _coefficients(answer: Result, digits: int) -> dict[str, str]:
    """Each estimate, with its standard error in brackets. A local fit has none."""
    cells = {}
    for row in answer.coefficients:
        name = f"{row['class']}: {row['term']}" if "class" in row else row["term"]
        cells[name] = format_number(row["estimate"], digits)
        if row.get("std_error") is not None:
            cells[name] += f" ({format_number(row['std_error'], 3)})"
    return cells


def _test_text(test: Significance, digits: int) -> str:
    statistic = format_number(test.statistic, digits)
    if math.isnan(test.residual_df):
        return f"χ²({test.df:g}) = {statistic}"
    return f"F({test.df:g}, {test.residual_df:g}) = {statistic}"


def _nested_tests(fits: Sequence[NamedFit], digits: int) -> tuple[list[list[str]], list[str]]:
    """Test each fit against the nearest nested fit to its left, or say why there is none."""
    columns, remarks = [dict[str, str]() for _ in fits], []
    for index, fit in enumerate(fits[1:], 1):
        for other in fits[index - 1 :: -1]:
            if test := compare(fit.answer.inference, other.answer.inference).test:
                columns[index] = {
                    "Nested test, p": cell("p_value", test.p_value),
                    "… against": other.name,
                    "… statistic": _test_text(test, digits),
                }
                break
        else:
            before = fits[index - 1]
            why = compare(fit.answer.inference, before.answer.inference).obstacle
            remark = f"{before.name} and {fit.name}: {why}"
            if unlike(before.answer.problem, fit.answer.problem):
                remark += " Nor can their AIC or BIC be compared."
            remarks.append(remark)
    return _aligned(columns), remarks


def models_grid(fits: Sequence[NamedFit], digits: int = 6) -> tuple[TextTable, list[str]]:
    """A column for each fit, and a sentence for each that could not be tested."""
    tests, remarks = _nested_tests(fits, digits)
    coefficients = _aligned([_coefficients(fit.answer, digits) for fit in fits])
    if coefficients:
        coefficients.insert(0, ["Estimates (std. errors)", *[""] * len(fits)])
    figures, withheld = _figures(fits, digits)
    rows = [*_description(fits), *tests, *figures, *coefficients]
    return TextTable("Models", ["", *(fit.name for fit in fits)], rows), [*remarks, *withheld]

"""The regression table: the coefficients, statistics and nested tests of several models."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.formatting import listing
from linreg_gui.design.roles import ROLES
from linreg_gui.design.rows import numbers_of
from linreg_gui.inference.comparison import compare
from linreg_gui.inference.restriction import Significance
from linreg_gui.inference.sandwich import Clustered
from linreg_gui.models.catalogue import MODELS
from linreg_gui.presentation import numerals
from linreg_gui.presentation.kinds.catalogue import presenter_for
from linreg_gui.presentation.result_tables import cell, coefficient_name
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.study.actions.kept_fits import current_fit
from linreg_gui.study.results.result import Result
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.study import Study

CRITERIA = ("aic", "bic")
NEED_SAME_DATA = (*CRITERIA, "holdout_error", "cv_error")
FIGURES = ("r_squared", "adjusted_r_squared", "pseudo_r_squared", *NEED_SAME_DATA)
SETTINGS_SHOWN = {
    "where": "Where",
    "holdout": "Held out",
    **{name: SETTINGS[name].label for name in ROLES if name != "cluster"},
    "ridge": "Ridge λ",
    "lasso": "Lasso λ",
    "bandwidth": "Bandwidth τ",
}
IN_BRACKETS = "Standard errors are in brackets."
COUNTS_SIGMA = (
    "So that they can be compared, these AICs and BICs count an estimated σ as a parameter."
)


class NamedFit(NamedTuple):
    name: str
    answer: Result


class ModelTables(NamedTuple):
    printed: TextTable  # in the usual order, with the coefficients first
    on_screen: TextTable  # with the coefficients last, so that they do not hide the comparison
    remarks: list[str]


def _description(fits: Sequence[NamedFit]) -> list[list[str]]:
    """Rows for the target, the kind of model and each setting in which the fits differ."""
    answers, rows = [fit.answer for fit in fits], []
    if len(set(targets := [each.problem.design.formula.target_name for each in answers])) > 1:
        rows.append(["Target", *targets])
    if len(set(models := [MODELS[answer.settings.model].label for answer in answers])) > 1:
        rows.append(["Model", *models])
    for name, label in SETTINGS_SHOWN.items():
        values = [getattr(answer.settings, name) for answer in answers]
        if len(set(values)) > 1:
            rows.append([label, *(cell(name, value) if value else "" for value in values)])
    return rows


def _aligned(columns: Sequence[dict[str, str]]) -> list[list[str]]:
    """A row for each label that any of the columns has."""
    labels = dict.fromkeys(label for column in columns for label in column)
    return [[label, *(column.get(label, "") for column in columns)] for label in labels]


def _has_density(answer: Result) -> bool:
    """Whether the likelihood is a probability density, and so not on a probability's scale."""
    return answer.problem.family.response == "number"


def _omits_sigma(answer: Result) -> bool:
    """Whether σ is estimated by least squares, whose AIC and BIC do not count it as a parameter."""
    return answer.problem.family.gaussian and "sigma" not in answer.problem.design.roles


def _sigma_penalty(answer: Result, key: str) -> float:
    """The amount that counting an estimated σ as a parameter adds to the AIC or BIC."""
    per_parameter = {"aic": 2.0, "bic": math.log(answer.problem.observations)}
    return per_parameter.get(key, 0.0) * _omits_sigma(answer)


def _statistic_cells(answer: Result, key: str, added: float) -> dict[str, str]:
    """One statistic's cell, by its label. The cross-validation method has a row of its own."""
    figure = next((each for each in answer.figures if each.key == key), None)
    if figure is None or not math.isfinite(float(figure.value)):
        return {}
    text = cell(key, float(figure.value) + added)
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
    continuous = key in CRITERIA and _has_density(answer)
    return [design.formula.target_name, continuous, *(each[scored] for each in arrays)]


def _comparable(fits: Sequence[NamedFit], places: list[int], key: str) -> list[int]:
    """The largest group of these fits scored on the same data. A tie goes to the latest."""
    data = {place: _scored_data(fits[place].answer, key) for place in places}
    groups = [
        [other for other in places if all(map(np.array_equal, data[place], data[other]))]
        for place in reversed(places)
    ]
    return max(groups, key=len)


def _kind_of_errors(answer: Result) -> str:
    if not (answer.intervals and answer.coefficients):
        return "none"
    covariance, roles = answer.inference.covariance, answer.problem.design.formula.roles
    if isinstance(covariance, Clustered):
        return f"Clustered by {roles['cluster']}"
    return covariance.label or "Classical"


def _statistic_rows(fits: Sequence[NamedFit]) -> tuple[list[list[str]], list[str]]:
    """The rows of statistics, and a remark if some are withheld because they cannot be compared."""
    rows = [["n", *(numerals.whole(len(fit.answer.problem.design)) for fit in fits)]]
    withheld = set[int]()
    continuous = [fit.answer for fit in fits if _has_density(fit.answer)]
    mixed = len({_omits_sigma(each) for each in continuous if _statistic_cells(each, "aic", 0)}) > 1
    for key in FIGURES:
        columns = [
            _statistic_cells(fit.answer, key, mixed * _sigma_penalty(fit.answer, key))
            for fit in fits
        ]
        places = [place for place, column in enumerate(columns) if column]
        if key in NEED_SAME_DATA and len(places) > 1:
            for place in set(places) - set(_comparable(fits, places, key)):
                columns[place] = {next(iter(columns[place])): "not comparable"}
                withheld.add(place)
        rows += _aligned(columns)
    rows.append(["Standard errors", *(_kind_of_errors(fit.answer) for fit in fits)])
    names = listing((fits[place].name for place in sorted(withheld)), len(withheld))
    remark = (
        f"{names}: scores on other rows, weights, targets or kinds of response are not "
        "comparable, so not shown."
    )
    return rows, [remark] * bool(withheld) + [COUNTS_SIGMA] * mixed


def _coefficients(fits: Sequence[NamedFit]) -> list[list[str]]:
    """A row of estimates for each term, and under it their standard errors in brackets."""
    found = [(place, row) for place, fit in enumerate(fits, 1) for row in fit.answer.coefficients]
    pairs = [(row["estimate"], row["std_error"]) for _, row in found]
    terms: dict[str, tuple[list[str], list[str]]] = {}
    for (place, row), cells in zip(found, numerals.with_errors(pairs, "(", ")"), strict=True):
        name, blank = coefficient_name(row), [""] * len(fits)
        estimates, errors = terms.setdefault(name, ([name, *blank], ["", *blank]))
        estimates[place], errors[place] = cells
    return [row for pair in terms.values() for row in pair if any(row)]


def _test_text(test: Significance) -> str:
    statistic = numerals.statistic(test.statistic)
    if math.isnan(test.residual_df):
        return f"χ²({test.df:g}) = {statistic}"
    return f"F({test.df:g}, {test.residual_df:g}) = {statistic}"


def _nested_tests(fits: Sequence[NamedFit]) -> tuple[list[list[str]], list[str]]:
    """Test each fit against the nearest nested fit to its left, or say why there is none."""
    columns, remarks = [dict[str, str]() for _ in fits], []
    for index, fit in enumerate(fits[1:], 1):
        for other in fits[index - 1 :: -1]:
            if test := compare(fit.answer.inference, other.answer.inference).test:
                columns[index] = {
                    "Tested against": other.name,
                    "… statistic": _test_text(test),
                    "… p": numerals.p_value(test.p_value),
                }
                break
        else:
            before = fits[index - 1]
            why = compare(fit.answer.inference, before.answer.inference).obstacle
            remarks.append(f"{before.name} and {fit.name}: {why}")
    return _aligned(columns), remarks


def _joined(fits: Sequence[NamedFit], *parts: list[list[str]]) -> TextTable:
    """Join blocks of rows into one table, with a line between them."""
    *rules, _ = accumulate(map(len, filter(None, parts)))
    headings, rows = ["", *(fit.name for fit in fits)], [row for part in parts for row in part]
    return TextTable("Models", headings, rows, rules=tuple(rules), note=IN_BRACKETS)


def model_tables(fits: Sequence[NamedFit]) -> ModelTables:
    """A column for each fit, with its formula first, and a sentence on what cannot be compared."""
    tests, remarks = _nested_tests(fits)
    figures, withheld = _statistic_rows(fits)
    formulas = [presenter_for(fit.answer.problem).formula(fit.answer.settings) for fit in fits]
    described, coefficients = [["Formula", *formulas], *_description(fits)], _coefficients(fits)
    return ModelTables(
        _joined(fits, described, coefficients, figures, tests),
        _joined(fits, described, figures, tests, coefficients),
        [*remarks, *withheld],
    )


def printed_models_grid(study: Study) -> TextTable:
    """The kept models and the current one, for a page: formulas and remarks are in the note."""
    if not study.kept_fits:
        return NO_TABLE
    fits = [NamedFit(fit.name, fit.answer) for fit in study.kept_fits]
    if current_fit(study) is None:
        fits.append(NamedFit("This model", study.answer))
    table, _, remarks = model_tables(fits)
    formulas, *rows = table.rows
    named = (f"{fit.name}: {formula}." for fit, formula in zip(fits, formulas[1:], strict=True))
    return table._replace(
        rows=rows,
        rules=tuple(rule - 1 for rule in table.rules if rule > 1),
        note=" ".join([table.note, *named, *remarks]),
    )

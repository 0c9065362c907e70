"""The words and tables of a nonlinear curve, and of a curve for each group."""

import re
from collections.abc import Iterator

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import count, format_estimate, format_number, signed
from linreg_gui.design.expression import ExpressionError, parse, quote_name
from linreg_gui.inference.effects.predictors import Varied, predictors_of
from linreg_gui.models.curve.grouped_problem import GroupedCurveProblem
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.presentation import numerals
from linreg_gui.presentation.equations import Coefficients, curve_text
from linreg_gui.presentation.kinds.presenter import Presenter
from linreg_gui.presentation.phrases import (
    confidence,
    enumerated,
    estimator,
    standard_errors,
    wald_tests,
)
from linreg_gui.presentation.result_tables import parameter_grid, term_tests_grid
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.presentation.typesetting import as_operand, can_typeset, summands
from linreg_gui.study.results.result import Result
from linreg_gui.study.settings.declarations import SETTINGS, Settings

MAX_STATED = 5  # parameters in a sentence
PROFILE_AND_WALD = (
    "The intervals are profile intervals, and p is from the Wald test. Where they disagree on "
    "whether a parameter may be 0, the interval is the more accurate."
)
TOKEN = re.compile(r"`[^`]*`|'[^']*'|\de-|[*-]")  # a quoted name or text, an exponent, or a sign


def _for_reading(token: re.Match[str]) -> str:
    """Use printed signs, and drop a name's backticks. A quoted text and an exponent stay."""
    text = token[0]
    return as_operand(text[1:-1]) if text[0] == "`" else {"*": "·", "-": "−"}.get(text, text)


def _tests_disagree(result: Result) -> bool:
    """Whether a profile interval and its p-value disagree on whether a parameter may be 0."""
    return result.inference.profiled and any(
        (row["ci_low"] <= 0 <= row["ci_high"]) == (row["p_value"] < 1 - result.settings.level)
        for row in result.coefficients
        if None not in (row["ci_low"], row["ci_high"], row["p_value"])
    )


class CurvePresenter(Presenter):
    problem: CurveProblem
    optimum_label = "Best found"

    def model_name(self, settings: Settings) -> str:
        return "Nonlinear"

    def formula(self, settings: Settings) -> str:
        y = quote_name(self.problem.design.formula.y)
        return settings.formula or f"{y} ~ {self.problem.equation_text}"

    def brief_formula(self, settings: Settings) -> str:
        return self.formula(settings)

    def heading_formula(self, settings: Settings) -> str:
        return settings.formula or f"{self.problem.design.formula.y} ~ {self.problem.equation_text}"

    def equations(self, fit: Coefficients, *, whole: bool = True) -> list[str]:
        right = TOKEN.sub(_for_reading, curve_text(self.problem, fit.raw))
        return [f"{self.problem.design.formula.target_name} = {right}"]

    def typeset_terms(self, raw: Floats) -> list[str]:
        if not np.isfinite(raw).all():
            return []
        try:
            expression = parse(curve_text(self.problem, raw), self.problem.design.table.by_name)
        except ExpressionError:  # with its numbers, it is longer than an expression may be
            return []
        return summands(expression) if can_typeset(expression) else []

    def findings(self, result: Result) -> list[str]:
        if not result.intervals or len(result.coefficients) > MAX_STATED:
            return []
        stated, table = [], parameter_grid(result).select(("term", "estimate", "ci_low", "ci_high"))
        for name, value, *ends in table.rows:
            has_interval = len(ends) == 2 and numerals.MISSING not in ends
            stated.append(f"{name} = {value}" + (f" ({' to '.join(ends)})" if has_interval else ""))
        level = confidence(result)
        return [f"The estimates, with {level} confidence intervals, are {', '.join(stated)}."]

    def parameter_grid(self, result: Result) -> TextTable:
        table = parameter_grid(result, "Parameters")
        return table._replace(note=PROFILE_AND_WALD) if _tests_disagree(result) else table

    def main_predictors(self, result: Result, most: int) -> list[Varied]:
        return list(predictors_of(self.problem.design).values()) if result.given.effects else []

    def fitting_methods(self, result: Result) -> Iterator[str]:
        settings, formula = result.settings, self.formula(result.settings)
        name = SETTINGS["curve"].kind.choices.get(settings.curve or "")
        curve = f"“{name}”, {formula}," if name else formula
        method = estimator(result, nonlinear=self.problem.is_nonlinear)
        yield f"The curve {curve} was fitted by {method}."
        yield from self.constraints(settings)

    def constraints(self, settings: Settings) -> Iterator[str]:
        """State the parameters' fixed values and bounds."""
        limits = [f"{name} = {signed(format_number(at))}" for name, at in settings.fixed.items()]
        for name, ends in settings.bounds.items():
            limits += [
                f"{name} {sign} {signed(format_number(end))}"
                for sign, end in zip("≥≤", ends, strict=True)
                if end is not None and np.isfinite(end)
            ]
        if limits:
            yield f"The constraints were {', '.join(limits)}."

    def inference_methods(self, result: Result) -> Iterator[str]:
        yield standard_errors(result)
        yield wald_tests(result, profiled=result.inference.profiled and self.problem.is_nonlinear)


class GroupedCurvePresenter(CurvePresenter):
    problem: GroupedCurveProblem

    def findings(self, result: Result) -> list[str]:
        problem, sentences, unclear = self.problem, [], []
        for name, test in result.term_tests:
            if test.p_value < 1 - result.settings.level:
                values = result.raw[problem.places[:, problem.parameters.index(name)]]
                low, high = (
                    f"{format_estimate(values[at], digits=4)} for {problem.groups.labels[at]}"
                    for at in (np.nanargmin(values), np.nanargmax(values))
                )
                p = numerals.p_phrase(test.p_value)
                sentences.append(f"The groups differ in {name} ({p}), from {low} to {high}.")
            elif np.isfinite(test.p_value):
                unclear.append(name)
        if unclear:
            sentences.append(f"There is no clear difference in {enumerated(unclear)}.")
        return sentences

    def groups_grid(self, result: Result) -> TextTable:
        problem, groups = self.problem, self.problem.groups
        if problem.no_optimum:
            return NO_TABLE
        errors = result.inference.coefficients.std_error * (1 if result.converged else np.nan)
        columns = [("group", groups.column, list(groups.labels))]  # a key, a heading and cells
        for name, places in zip(problem.parameters, problem.places.T, strict=True):
            pairs = list(zip(result.raw[places].tolist(), errors[places].tolist(), strict=True))
            values, margins = zip(*numerals.with_errors(pairs, "± "), strict=True)
            fitted = ["no fit" if cell == numerals.MISSING else cell for cell in values]
            columns.append(("estimate", name, fitted))
            if any(margins):
                columns.append(("std_error", "± SE", list(margins)))
        keys, headings, cells = zip(*columns, strict=True)
        kind = f"{result.inference.covariance.label} std. error".strip()
        title = f"Groups (estimate ± {kind})" if result.intervals else "Groups"
        rows = [list(row) for row in zip(*cells, strict=True)]
        return TextTable(title, list(headings), rows, keys=keys)

    def group_tests_grid(self, result: Result) -> TextTable:
        table = term_tests_grid(result)
        headings = ["Parameter", *table.headings[1:]]
        return table._replace(title="Tests of a difference between the groups", headings=headings)

    def constraints(self, settings: Settings) -> Iterator[str]:
        groups = self.problem.groups
        shared = enumerated(settings.share) or "no parameter"
        yield (
            f"Each of the {count(len(groups.labels), 'level')} of {groups.column} had its own "
            f"curve, with {shared} in common."
        )
        yield from super().constraints(settings)

    def inference_methods(self, result: Result) -> Iterator[str]:
        yield from super().inference_methods(result)
        if result.term_tests:
            test = "extra-sum-of-squares" if result.inference.covariance.model_based else "Wald"
            yield f"Each parameter was compared between the groups by the {test} test."

"""The words and tables of a sum of terms: a linear or generalised linear model."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from linreg_gui.core.formatting import count, format_estimate
from linreg_gui.design.expression.derivatives import ONE
from linreg_gui.design.factors import Level
from linreg_gui.inference.calibration import is_straight_line
from linreg_gui.inference.effects.predictors import Number, Varied, predictors_of
from linreg_gui.inference.restriction import uses_deviance
from linreg_gui.models.families.links import LOG, LOGIT
from linreg_gui.models.penalties.penalty import sparse_among
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.presentation.effects import is_indicator
from linreg_gui.presentation.equations import Coefficients, level_equation, sum_equations
from linreg_gui.presentation.kinds.presenter import Presenter
from linreg_gui.presentation.phrases import (
    confidence,
    enumerated,
    estimator,
    standard_errors,
    wald_tests,
)
from linreg_gui.presentation.result_tables import term_tests_grid
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.study.results.result import Result

LINKS = {LOG: " with a log link", LOGIT: " with a logit link"}


class TermsPresenter(Presenter):
    problem: TermsProblem

    def baselines(self) -> list[str]:
        levels = self.problem.design.basis.baselines.items()
        return [f"The baseline of “{name}” is {level}." for name, level in levels]

    def equations(self, fit: Coefficients, *, whole: bool = True) -> list[str]:
        return sum_equations(self.problem, fit, whole=whole)

    def level_equations(
        self, fit: Coefficients, levels: Sequence[Level], *, whole: bool
    ) -> list[str]:
        return [level_equation(self.problem, fit, level, whole=whole) for level in levels]

    def _needs_term_tests(self) -> bool:
        basis = self.problem.basis
        return bool(basis.categories or basis.has_products or self.problem.outputs > 1)

    def term_tests_grid(self, result: Result) -> TextTable:
        return term_tests_grid(result) if self._needs_term_tests() else NO_TABLE

    def findings(self, result: Result) -> list[str]:
        if is_straight_line(self.problem):
            return [self._slope(result), self._selected(result)]
        return [self._selected(result), *self._significance(result)]

    def _slope(self, result: Result) -> str:
        """State the slope of a straight line, with its confidence interval."""
        row, target = result.coefficients[-1], self.problem.design.formula.target_name
        slope, low, high = row["estimate"], row["ci_low"], row["ci_high"]
        if slope is None:
            return ""
        margin = None if low is None or self.problem.fits_exactly else (high - low) / 2
        change = f"{'rises' if slope > 0 else 'falls'} by {format_estimate(abs(slope), margin, 4)}"
        sentence = f"For each unit of {row['term']}, {target} {change}"
        if low is None:
            return f"{sentence}."
        interval = " to ".join(format_estimate(end, margin, 4) for end in (low, high))
        return f"{sentence} ({confidence(result)} interval for the slope: {interval})."

    def _selected(self, result: Result) -> str:
        """State how many coefficients a sparse penalty keeps."""
        if not sparse_among(self.problem.penalties):
            return ""
        pairs = zip(result.coefficients, cycle(self.problem.basis.terms))
        slopes = [row for row, term in pairs if term.factors]
        kept = sum(bool(row["estimate"]) for row in slopes)
        return f"The penalty keeps {kept:,} of {count(len(slopes), 'coefficient')}."

    def _significance(self, result: Result) -> Iterator[str]:
        """State which terms are significant, and which are not."""
        threshold = 1 - result.settings.level
        if self._needs_term_tests():
            tests = [(term, test.p_value) for term, test in result.term_tests]
        else:
            slopes = result.coefficients[self.problem.basis.intercept :]
            tests = [(row["term"], row["p_value"]) for row in slopes if row["p_value"] is not None]
        if clear := [term for term, p in tests if p < threshold]:
            evidence = f"There is evidence (p < {threshold:.3g})"
            yield f"{evidence} of an association with {enumerated(clear)}."
        if unclear := [term for term, p in tests if p >= threshold]:
            terms = enumerated(unclear)
            yield f"Given the other terms, there is no clear association with {terms}."

    def main_predictors(self, result: Result, most: int) -> list[Varied]:
        """Leave out those that a penalty removed. Of too many, the largest coefficients decide."""
        of_columns = self._column_sizes()
        sizes = {
            predictor: max(of_columns.get(name, 0.0) for name in predictor.columns)
            for predictor in predictors_of(self.problem.design).values()
        }
        kept = [predictor for predictor, size in sizes.items() if size]
        return sorted(kept, key=lambda each: -sizes[each]) if len(kept) > most else kept

    def _column_sizes(self) -> dict[str, float]:
        """For each column, the largest standardised coefficient of a term that reads it."""
        factor, terms = self.problem.factor, self.problem.basis.terms
        raw = np.abs(np.nan_to_num(self.problem.best_raw)).reshape(-1, len(terms)).max(axis=0)
        sizes: dict[str, float] = {}
        for term, size in zip(terms, (raw * factor.deviations(factor.raw_x)).tolist(), strict=True):
            sizes |= {name: max(size, sizes.get(name, 0.0)) for name in term.columns}
        return sizes

    def _is_curved_in(self, predictor: Varied) -> bool:
        """Whether a number has several terms of its own, as in a polynomial or a spline."""
        if not isinstance(predictor, Number):
            return False
        return sum(set(term.columns) == {predictor.column} for term in self.problem.basis.terms) > 1

    def is_linear_in(self, predictor: Varied) -> bool:
        plain = self.problem.family.link.is_identity and not self.problem.design.transform
        if not (plain and isinstance(predictor, Number)) or self._is_curved_in(predictor):
            return False
        return all(slope == ONE for slope in predictor.derivatives.values())

    def effect_caveat(self, predictor: Varied) -> str:
        caveat, name = super().effect_caveat(predictor), predictor.name
        if not caveat and self._is_curved_in(predictor):
            caveat = f"; the fit is curved, so this varies with {name}"
        if is_indicator(self.problem, predictor) and not self.is_linear_in(predictor):
            caveat += f". This is a slope: for the change from 0 to 1, make {name} a category"
        return caveat

    def fitting_methods(self, result: Result) -> Iterator[str]:
        name, formula = self.model_name(result.settings), self.brief_formula(result.settings)
        link, method = LINKS.get(self.problem.family.link, ""), estimator(result)
        yield f"{name} regression{link} was used to fit the model {formula}, by {method}."

    def inference_methods(self, result: Result) -> Iterator[str]:
        yield standard_errors(result)
        yield wald_tests(result)
        if self._needs_term_tests():
            covariance = result.inference.covariance
            chi_squared = "likelihood-ratio" if uses_deviance(covariance) else "Wald χ²"
            test = "F" if np.isfinite(covariance.df) else chi_squared
            yield f"Terms were tested by type II {test} tests."

"""The test of a model against a smaller one that is nested in it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.core.notes import Note, Remark
from linreg_gui.design.coding import basis_for
from linreg_gui.design.formula_parser import parse_formula
from linreg_gui.design.terms import Basis
from linreg_gui.inference.restriction import (
    WITHIN,
    Significance,
    nested_tests,
    restriction_to,
    root_for_tests,
    significance,
)
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.terms_problem import TermsProblem

OTHER_MODEL = Remark("They are different kinds of model, so there is no test between them.")
OTHER_TARGET = Remark("They do not have the same target, so there is no test between them.")
OTHER_ROWS = Remark("They are not fitted to the same rows, so there is no test between them.")
OTHER_WEIGHTS = Remark("They weight the rows differently, so there is no test between them.")
OTHER_DATA = Remark("They are not fitted to the same data, so there is no test between them.")
NOT_NESTED = Remark(
    "The smaller model is not a special case of the larger, so there is no test between them. "
    "Compare their AIC or their validation errors."
)
DEPENDENT_ROWS = Remark(
    "The F test between two curves assumes independent rows, so there is none with these errors."
)
EQUIVALENT = Remark("The two models are the same fit, so there is nothing to test.")


class Comparison(NamedTuple):
    """A test of nested models, or the reason why there is none."""

    test: Significance | None
    obstacle: Note | None = None


@cache_last
def against(inference: Inference, problem: TermsProblem, text: str) -> Comparison:
    """Test a sum of terms against a smaller formula, on its own rows."""
    design = problem.design
    table, own = design.table, design.formula
    formula = parse_formula(table, text, own, "against")
    if (formula.y, formula.target) != (own.y, own.target):
        return Comparison(None, OTHER_TARGET)
    if inference.obstacle:
        return Comparison(None, inference.obstacle)
    rows = slice(None) if design.subset is None else design.subset
    values = dict(design.values)
    values |= {name: table[name].values[rows] for name in formula.x if name not in values}
    variables = (each.variable for each in formula.predictors(table))
    if not all(np.isfinite(each.values(values)).all() for each in variables):
        return Comparison(None, NOT_NESTED)
    return _against_terms(inference, problem, basis_for(table, formula, values), values)


def compare(one: Inference, other: Inference) -> Comparison:
    """Test the larger of two fits against the smaller, with the larger's kind of errors."""
    larger, smaller = (one, other) if one.problem.size >= other.problem.size else (other, one)
    big, small = larger.problem, smaller.problem
    if obstacle := one.no_tests or other.no_tests or _mismatch(big, small) or larger.obstacle:
        return Comparison(None, obstacle)
    if small.options.penalties:
        return Comparison(None, smaller.obstacle)
    if isinstance(big, TermsProblem) and isinstance(small, TermsProblem):
        values = {**big.design.values, **small.design.values}
        return _against_terms(larger, big, small.basis, values)
    if not larger.covariance.independent_rows:
        return Comparison(None, DEPENDENT_ROWS)
    if not _reproduces(big, small):
        return Comparison(None, NOT_NESTED)
    df = round(big.effective_terms - small.effective_terms)
    if df < 1:
        return Comparison(None, EQUIVALENT)
    rise = (small.best_deviance - big.best_deviance) / larger.covariance.dispersion
    return Comparison(significance(larger.covariance, rise, df, likelihood=False))


def _mismatch(one: FittedModel, other: FittedModel) -> Note | None:
    """The difference of model or data that rules out a test between two fits, if there is one."""
    first, second = one.design, other.design
    if type(one.family) is not type(other.family):
        return OTHER_MODEL
    if (first.formula.y, first.formula.target) != (second.formula.y, second.formula.target):
        return OTHER_TARGET
    if not np.array_equal(first.rows, second.rows):
        return OTHER_ROWS
    if not (
        _equal_or_both_none(first.weights, second.weights)
        and _equal_or_both_none(first.offset, second.offset)
    ):
        return OTHER_WEIGHTS
    shared = [first.formula.y, *(name for name in first.values if name in second.values)]
    if first.table is not second.table and not all(
        np.array_equal(first.table[name].values[first.rows], second.table[name].values[first.rows])
        for name in shared
    ):
        return OTHER_DATA
    return None


def _equal_or_both_none(one: Floats | None, other: Floats | None) -> bool:
    return one is other if one is None or other is None else np.array_equal(one, other)


def _against_terms(
    inference: Inference, problem: TermsProblem, smaller: Basis, values: Mapping[str, Floats]
) -> Comparison:
    """Test the fit against the model with the `smaller` terms, if that is nested in it."""
    restriction = restriction_to(problem, root_for_tests(inference.covariance), smaller, values)
    if restriction is None:
        return Comparison(None, NOT_NESTED)
    if not restriction.df:
        return Comparison(None, EQUIVALENT)
    return Comparison(nested_tests(inference.covariance, [(None, restriction)])[0])


def _reproduces(larger: FittedModel, smaller: FittedModel) -> bool:
    """Whether the larger model can reproduce the smaller one's fitted values."""
    imitation = larger.refit(replace(larger.design, y=smaller.best_predictor, held_out=None))
    return imitation.best_deviance <= WITHIN**2 * larger.null_deviance

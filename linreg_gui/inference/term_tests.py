"""Type II tests: each term of a formula, given all others but the interactions that contain it.

Each test compares two nested models, so it depends only on what their terms span. Its degrees of
freedom are the difference of their ranks.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.design.coding import basis_for
from linreg_gui.design.formula import INVARIANT, FormulaTerm, term_name
from linreg_gui.design.matrix import Design
from linreg_gui.inference.covariance import Covariance
from linreg_gui.inference.restriction import (
    Restriction,
    RestrictionToFew,
    Significance,
    nested_tests,
    restriction_to,
    root_for_tests,
    significance,
)
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.linalg.null_space import estimable_combinations
from linreg_gui.linalg.triangular import SMALL
from linreg_gui.models.curve.grouped_problem import GroupedCurveProblem
from linreg_gui.models.families.family import Dispersion
from linreg_gui.models.statistic import Statistic
from linreg_gui.models.terms_problem import TermsProblem

Omitted = frozenset[int]
"""The places in the formula of the terms that a smaller model lacks."""


class TermTest(NamedTuple):
    term: str
    test: Significance


@cache_last
@np.errstate(all="ignore")
def term_tests(inference: Inference, problem: TermsProblem) -> list[TermTest]:
    """Test each term of the formula. The inference must have no `obstacle`."""
    terms = problem.design.formula.terms_on(problem.design.table)
    submodels = _Submodels(problem, terms, inference.covariance)
    interactions = [place for place, term in enumerate(terms) if len(term) > 1]
    above = [frozenset(at for at in interactions if _contains(terms[at], term)) for term in terms]
    without = cache(submodels.without)
    pairs = [(without(omitted), without(omitted | {at})) for at, omitted in enumerate(above)]
    tests = nested_tests(inference.covariance, pairs)
    return [TermTest(term_name(term), test) for term, test in zip(terms, tests, strict=True)]


def has_sums_of_squares(inference: Inference) -> bool:
    """Whether the tests are F tests of sums of squares: least squares with classical errors."""
    covariance = inference.covariance
    return inference.problem.family.gaussian and covariance.model_based and covariance.df < np.inf


def effect_size(inference: Inference, test: Significance) -> tuple[float, float]:
    """A term's sum of squares SS and partial η² = SS / (SS + RSS); NaN if they do not apply."""
    if not has_sums_of_squares(inference):
        return np.nan, np.nan
    chi_squared = test.statistic * test.df
    share = chi_squared / (chi_squared + test.residual_df)
    return chi_squared * inference.covariance.dispersion, share


@cache_last
@np.errstate(all="ignore")
def group_tests(inference: Inference, problem: GroupedCurveProblem) -> list[TermTest]:
    """Test each separate parameter of a curve for each group. There must be no `obstacle`."""
    covariance = inference.covariance
    return [TermTest(name, _test_of_groups(problem, covariance, name)) for name in problem.separate]


def _test_of_groups(
    problem: GroupedCurveProblem, covariance: Covariance, name: str
) -> Significance:
    """Test that a curve's parameter is the same in all groups.

    It is the extra-sum-of-squares test against a fit that shares it, or Wald's test under
    sandwich errors.
    """
    first, *others = places = problem.separate[name]
    if not (problem.identified | problem.on_bound)[problem.kept[places]].all():
        chi_squared = np.nan
    elif covariance.model_based:
        rise = problem.deviance_sharing(name) - problem.best_deviance
        chi_squared = rise / covariance.dispersion
    else:
        values, root = problem.best_scaled[problem.kept], covariance.root
        step = Restriction(values[others] - values[first], root[others] - root[first]).step
        chi_squared = float(step @ step)
    return significance(covariance, chi_squared, len(others), likelihood=covariance.model_based)


@cache_last
@np.errstate(all="ignore")
def overall_test(inference: Inference, problem: TermsProblem) -> list[Statistic]:
    """Test that every slope is 0."""
    covariance = inference.covariance
    slopes = problem.kept % len(problem.basis) >= problem.basis.intercept
    likelihood = covariance.model_based or (covariance.df == np.inf and covariance.independent_rows)
    likelihood &= problem.family.dispersion is not Dispersion.ROBUST
    if inference.obstacle:
        chi_squared = np.nan
    elif likelihood:
        chi_squared = (problem.null_deviance - problem.best_deviance) / covariance.dispersion
    else:
        estimates = problem.best_scaled.ravel()[problem.kept]
        step = Restriction(estimates[slopes], covariance.root[slopes]).step
        chi_squared = float(step @ step)
    test = significance(covariance, float(chi_squared), int(slopes.sum()), likelihood=likelihood)
    key, label, name = "lr" if likelihood else "wald", test.method, "χ²"
    if test.method == "F":
        key, label, name = "f", "F statistic", "F"
    return [
        Statistic(f"{key}_statistic", label, test.statistic),
        Statistic(f"{key}_p_value", f"p of the {name} test", test.p_value),
    ]


def _contains(interaction: FormulaTerm, term: FormulaTerm) -> bool:
    """Whether an interaction contains a term of lower order, as a:b contains a."""
    return len(interaction) > len(term) and all(
        any(one.covers(other) or other.covers(one) for one in interaction) for other in term
    )


def _has_category(term: FormulaTerm) -> bool:
    return any(each.is_category for each in term)


class _Submodels:
    """The models that lack some of a formula's terms, as restrictions on the whole model."""

    def __init__(
        self, problem: TermsProblem, terms: Sequence[FormulaTerm], covariance: Covariance
    ) -> None:
        self._problem, self._terms = problem, terms
        self._root = root = root_for_tests(covariance)
        self._full_root = problem.with_dropped(root) if problem.reduction.repeats else root
        self._invertible = covariance.model_based  # a sandwich may be singular
        self._columns = defaultdict(list)
        for index, term in enumerate(problem.basis.terms):
            self._columns[term.origin].append(index)

    def _rows(self, columns: Sequence[int] | Ints) -> Floats:
        """(outputs, columns, 1 + size): each coefficient, then its row of the covariance root."""
        problem = self._problem
        places = np.add.outer(len(problem.basis) * np.arange(problem.outputs), columns)
        return np.dstack((problem.best_scaled.take(places), self._full_root[places]))

    @cached_property
    def _is_hierarchical(self) -> bool:
        """Whether the formula has each term that is left when one category is taken from a term."""
        present = set(map(frozenset, self._terms))
        if self._problem.basis.intercept:
            present.add(frozenset())
        return all(
            term - {each} in present for term in present for each in term if each.is_category
        )

    def _needs_recoding(self, omitted: Omitted) -> bool:
        """Whether a remaining term may need the baseline it left out, as b does in 0 + a + b."""
        if self._is_hierarchical:
            return False
        sides = {at in omitted for at, term in enumerate(self._terms) if _has_category(term)}
        return len(sides) == 2

    def without(self, omitted: Omitted) -> Restriction:
        """The restriction that removes the `omitted` terms from the model."""
        problem, design = self._problem, self._problem.design
        if self._needs_recoding(omitted):
            rest = tuple(term for at, term in enumerate(self._terms) if at not in omitted)
            formula = replace(design.formula, terms=rest, baseline=(), coding=INVARIANT)
            basis = basis_for(design.table, formula, design.values)
            if restriction := restriction_to(problem, self._root, basis, design.values):
                return restriction

        def smaller() -> Design:
            terms = tuple(term for term in problem.basis.terms if term.origin not in omitted)
            return design.with_basis(replace(problem.basis, terms=terms).centred_where_exact())

        columns = np.array([at for origin in sorted(omitted) for at in self._columns[origin]], int)
        null_space, to_raw = problem.reduction.null_space, problem.factor.to_raw
        # The raw coefficients are to be 0. Unless another term's centring contributes to them, it
        # is the same, and far more accurate, to say that the scaled ones are.
        others = np.delete(np.arange(len(to_raw)), columns)
        if to_raw[np.ix_(columns, others)].any():
            rows = to_raw[columns] @ self._rows(np.arange(len(to_raw)))
            null_rows = null_space.raw[columns]
        elif self._invertible and not null_space and len(columns) > max(SMALL, 2 * len(others)):
            free = np.flatnonzero(np.isin(problem.kept % len(to_raw), others)).tolist()
            return RestrictionToFew(problem.best_scaled.ravel(), self._root, smaller, free)
        else:
            rows, null_rows = self._rows(columns), null_space.cleaned[columns]
        if null_rows.any():
            rows = estimable_combinations(null_rows) @ rows
        rows = rows.reshape(-1, rows.shape[-1])
        return Restriction(rows[:, 0], rows[:, 1:], smaller)

"""Variance inflation factors, from the correlations of the coefficients (Fox and Monette, 1992)."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.design.formula import term_name
from linreg_gui.linalg.factor import product_norms, triangle_of
from linreg_gui.linalg.reduction import Reduction
from linreg_gui.linalg.triangular import is_upper, upper_inverse
from linreg_gui.models.coordinates import compact
from linreg_gui.models.terms_problem import TermsProblem


class _Roots(NamedTuple):
    """Roots of V, the covariance of the raw coefficients without the intercept, and of V⁻¹.

    Each is a pair (A, B), with one row of A for each coefficient. The matrix is AB(AB)ᵀ.
    """

    terms: Ints  # the coefficients' places in the basis
    covariance: tuple[Floats, Floats]
    precision: tuple[Floats, Floats]


@cache_last
def _covariance_roots(problem: TermsProblem) -> _Roots:
    """Factor the coefficients' covariance, or that of least squares if the model has none."""
    if problem.factor.wide:  # least squares would not determine the coefficients
        empty = np.zeros((0, 0)), np.zeros((0, 0))
        return _Roots(np.zeros(0, dtype=np.intp), empty, empty)
    reduction = problem.reduction
    if reduction.penalised:
        reduction = Reduction(problem.factor)
    own = problem.outputs == 1 and not (problem.reduction.penalised or problem.no_optimum)
    if own and not problem.family.link.is_identity:
        root = problem.information_root
        if is_upper(root):
            upper = upper_inverse(root)
        else:
            upper = triangle_of(np.linalg.inv(root).astype(float))
    else:
        root, upper = reduction.inverse, reduction.upper
    first = int(problem.basis.intercept)
    precision = compact(reduction.from_raw)[:, first:].T, upper[first:].T
    return _Roots(reduction.kept[first:], (compact(reduction.to_raw)[first:], root), precision)


@cache_last
@np.errstate(all="ignore")
def vifs(problem: TermsProblem) -> Floats:
    """Each coefficient's variance inflation factor, uncentred if there is no intercept."""
    terms, covariance, precision = _covariance_roots(problem)
    factors = np.full(len(problem.basis), np.nan)
    factors[terms] = (product_norms(*covariance) * product_norms(*precision)) ** 2
    return np.tile(factors, problem.outputs)


@np.errstate(all="ignore")
def generalised_vifs(problem: TermsProblem) -> dict[str, float]:
    """The GVIF of each of the formula's terms, by name. An aliased term has none."""
    terms, *pairs = _covariance_roots(problem)
    origins = np.array([term.origin for term in problem.basis.terms])
    aliased = set(origins[problem.reduction.null_space.raw.any(axis=1)].tolist())
    columns = defaultdict(list)
    for column, origin in enumerate(origins[terms].tolist()):
        if origin >= 0 and origin not in aliased:
            columns[origin].append(column)

    singles = vifs(problem)

    def gvif(own: list[int]) -> float:
        if len(own) == 1:
            return float(singles[terms[own[0]]])
        if 2 * len(own) > len(terms):  # the other coefficients together have the same GVIF
            own = np.delete(np.arange(len(terms)), own).tolist()
        first, second = (triangle_of((left[own] @ right).T).diagonal() for left, right in pairs)
        return float(np.exp(2 * np.log(np.abs(first * second)).sum()))

    terms_of_formula = problem.design.formula.terms_on(problem.design.table)
    return {term_name(terms_of_formula[origin]): gvif(own) for origin, own in columns.items()}

"""A test for each term of a formula, with all of a category's levels together.

They are of type II: a term is tested given all the others, less the interactions that hold it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.design.formula import FormulaTerm, term_name
from linreg_gui.design.matrix import Design
from linreg_gui.inference.restriction import (
    Restriction,
    Significance,
    by_likelihood,
    deviance_rises,
    root_for_tests,
    significance,
)
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.terms_problem import TermsProblem

MAX_REFITTED = 2_000_000
"""Past this many rows × terms, plain numeric terms get Wald's test, which needs no further fit."""


class TermTest(NamedTuple):
    term: str
    test: Significance


@cache_last
@np.errstate(all="ignore")
def term_tests(inference: Inference) -> list[TermTest]:
    """Empty where the model is no sum of terms, or has no standard errors."""
    problem = inference.problem.terms
    if problem is not inference.problem or problem is None or inference.obstacle:
        return []
    terms = problem.design.formula.terms_on(problem.design.table)
    likelihood = by_likelihood(inference) and not _large_and_plain(problem.design)
    restrictions = _Restrictions(problem, root_for_tests(inference, likelihood=likelihood))
    interactions = [place for place, term in enumerate(terms) if len(term) > 1]
    # For each term: the formula's terms that hold it, and then itself as well.
    above = [tuple(other for other in interactions if _holds(terms[other], term)) for term in terms]
    dfs = [len(restrictions.places([place])) for place in range(len(terms))]
    tested = [(*above[place], place) for place, df in enumerate(dfs) if df]

    chi_squared = {}
    if likelihood:
        wanted = {frozenset(part) for each in tested for part in (each, each[:-1])}
        sets = sorted(sorted(each) for each in wanted if restrictions.places(each))
        found = deviance_rises(problem, [restrictions.without(each) for each in sets])
        rises = defaultdict(float, zip(map(frozenset, sets), found, strict=True))
        for each in tested:
            chi_squared[each[-1]] = rises[frozenset(each)] - rises[frozenset(each[:-1])]
    else:
        for each in tested:
            own = restrictions.without(each[:-1], each[-1:]).whitened()[1][-dfs[each[-1]] :]
            chi_squared[each[-1]] = float(own.dot(own))
    return [
        TermTest(
            term_name(term),
            significance(inference, chi_squared.get(place, np.nan), df, likelihood=likelihood),
        )
        for place, (term, df) in enumerate(zip(terms, dfs, strict=True))
    ]


def _large_and_plain(design: Design) -> bool:
    """Whether each term is one numeric column, and the restricted fits would cost several fits."""
    plain = design.formula.terms is None and not design.basis.categories
    return plain and design.formula.degree == 1 and len(design) * design.width > MAX_REFITTED


def _holds(interaction: FormulaTerm, term: FormulaTerm) -> bool:
    return len(interaction) > len(term) and all(
        any(one.covers(other) or other.covers(one) for one in interaction) for other in term
    )


class _Restrictions:
    """That the raw coefficients of some of the formula's terms are 0."""

    def __init__(self, problem: TermsProblem, root: Floats) -> None:
        self.problem = problem
        self.scaled = problem.best_scaled.ravel()[problem.kept], root
        self._places = defaultdict(list)
        for place, index in enumerate(problem.kept % len(problem.basis)):
            self._places[problem.basis.terms[index].origin].append(place)

    @cached_property
    def raw(self) -> tuple[Floats, Floats]:
        problem = self.problem
        return problem.best_raw[problem.kept], problem.scaled_to_raw @ self.scaled[1]

    def places(self, origins: Iterable[int]) -> list[int]:
        """Among the kept coefficients."""
        return [place for origin in origins for place in self._places[origin]]

    def without(self, *groups: Sequence[int]) -> Restriction:
        """With one group's conditions after another's."""
        estimates, roots, so_far = [], [], []
        for group in groups:
            places = self.places(group)
            so_far += places
            # Unless another term spills into these, it is the same, and far more accurate, to
            # say that their centred forms' coefficients are 0.
            shares = self.problem.scaled_to_raw[so_far]
            spills = np.count_nonzero(shares) > np.count_nonzero(shares[:, so_far])
            values, root = self.raw if spills else self.scaled
            estimates.append(values[places])
            roots.append(root[places])

        def design() -> Design:
            whole, gone = self.problem.basis, {origin for group in groups for origin in group}
            kept = (whole.terms[index] for index in self.problem.reduction.kept)
            terms = tuple(term for term in kept if term.origin not in gone)
            return self.problem.design.with_basis(replace(whole, terms=terms).centred_where_exact())

        return Restriction(np.concatenate(estimates), np.vstack(roots), design)

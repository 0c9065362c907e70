"""The predictors whose effects a report describes."""

from contextlib import suppress

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.inference.effects.predictors import Varied, predictor_named, predictors_of
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.study.results.effects import has_effects
from linreg_gui.study.results.result import Result

MAX_PREDICTORS = 9


def _sizes(problem: TermsProblem) -> dict[str, float]:
    """For each column, the largest standardised coefficient of a term that reads it."""
    factor, terms = problem.factor, problem.basis.terms
    raw = np.abs(np.nan_to_num(problem.best_raw)).reshape(-1, len(terms)).max(axis=0)
    sizes: dict[str, float] = {}
    for term, size in zip(terms, (raw * factor.deviations(factor.raw_x)).tolist(), strict=True):
        sizes |= {name: max(size, sizes.get(name, 0.0)) for name in term.columns}
    return sizes


def main_predictors(result: Result) -> tuple[Varied, ...]:
    """Choose the predictors to describe: those asked for, then the others of a sum of terms.

    If there are too many, the largest standardised coefficients decide. A predictor that a penalty
    has removed is left out.
    """
    problem, asked, chosen = result.problem, result.given, []
    if not (result.converged and has_effects(problem)) or problem.no_optimum:
        return ()
    for name in (*asked.means[:1], *asked.slopes[:1]):
        with suppress(InputError):  # a note says why
            chosen.append(predictor_named(problem.design, name))
    others = list(predictors_of(problem.design).values())
    if isinstance(problem, TermsProblem):
        of_columns = _sizes(problem)
        sizes = {each: max(of_columns.get(name, 0.0) for name in each.columns) for each in others}
        others = [each for each in others if sizes[each]]
        if len(others) > MAX_PREDICTORS:
            others.sort(key=lambda each: -sizes[each])
    elif not asked.effects:
        others = []
    return tuple(dict.fromkeys([*chosen, *others]))[:MAX_PREDICTORS]

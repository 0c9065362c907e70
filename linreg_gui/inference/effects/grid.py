"""The reference grid: numbers at their means, and categories weighted equally (Searle, 1980)."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import permutations

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.design.terms import Basis
from linreg_gui.inference.effects.predictors import (
    Grouping,
    Number,
    observation_weights,
    predictors_of,
)
from linreg_gui.inference.effects.slopes import changing_terms, curve_slopes, term_slopes
from linreg_gui.inference.quantity import Quantity
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.predictor import Values
from linreg_gui.models.terms_problem import TermsProblem

MAX_CELLS = 30_000_000


def crossed(*axes: Values) -> dict[str, Floats]:
    """Every combination of one point from each axis. The last axis changes fastest."""
    places = np.indices([len(next(iter(axis.values()))) for axis in axes])
    pairs = zip(axes, places, strict=True)
    return {name: x[at.ravel()] for axis, at in pairs for name, x in axis.items()}


@cache_last
def column_means(problem: FittedModel) -> dict[str, float]:
    weights = observation_weights(problem)
    return {
        name: float(np.average(x, weights=weights)) for name, x in problem.design.values.items()
    }


@cache_last
def _groupings(problem: FittedModel) -> list[Grouping]:
    return [each for each in predictors_of(problem.design).values() if isinstance(each, Grouping)]


@cache_last
def _nesting(problem: FittedModel) -> dict[Grouping, tuple[Grouping, Ints]]:
    """Map each nested category to its outer category, and to the outer level of each of its levels.

    Of several such outer categories, it is the one with the most levels.
    """
    groupings, values = sorted(_groupings(problem), key=len), problem.design.values
    places = {each: each.places(values) for each in groupings} if len(groupings) > 1 else {}
    nesting = {}
    for inner, outer in permutations(groupings, 2):
        if len(inner) > len(outer):
            within = np.zeros(len(inner), dtype=np.intp)
            within[places[inner]] = places[outer]
            if (within[places[inner]] == places[outer]).all():
                nesting[inner] = outer, within
    return nesting


def _grid_cells(
    problem: FittedModel, points: Values, columns: Collection[str], terms: int
) -> tuple[dict[str, Floats], Floats]:
    """Complete some points with the other `columns`, for an average over categories.

    Return the values as (points × cells,) and the weights as (points, cells). A nested category
    is averaged within the levels of its outer one.
    """
    nesting, groupings = _nesting(problem), _groupings(problem)
    given = [each for each in groupings if each.columns[0] in points]
    needed = [each for each in groupings if not set(each.columns).isdisjoint(columns)]
    for each in needed:  # this also visits what it appends
        outer = [nesting[each][0]] if each in nesting else []
        inner = [other for other, (within, _) in nesting.items() if within is each]
        needed += [other for other in outer + inner if other not in needed]
    averaged = [each for each in needed if each not in given]
    count = len(next(iter(points.values())))
    if count * terms * np.prod([float(len(each)) for each in averaged]) > MAX_CELLS:
        raise InputError("There are too many combinations of levels to average over.")
    values = crossed(points, *(each.values for each in averaged))
    weights: Floats = np.ones(len(next(iter(values.values()))))
    for each in needed:
        if each in nesting:
            around, within = nesting[each]
            places = within[each.places(values)]
            weights *= (places == around.places(values)) / np.bincount(within)[places]
    weights = weights.reshape(count, -1)
    means = column_means(problem)
    values |= {name: np.full(weights.size, means[name]) for name in columns if name not in values}
    return values, weights / weights.sum(axis=1, keepdims=True)


def _averaged(weights: Floats, values: Floats) -> Floats:
    """The weighted mean over each point's cells: (…, points × cells) becomes (…, points)."""
    values = np.broadcast_to(values, (*values.shape[:-1], weights.size))
    by_point = values.reshape(*values.shape[:-1], *weights.shape)
    return np.asarray(np.where(weights == 0, 0, by_point * weights).sum(axis=-1))


def _mean_terms(problem: FittedModel, points: Values, number: Number | None) -> Floats:
    """(terms, points): each term, or its slope, averaged over just the categories that it reads."""
    basis, terms = problem.design.basis, problem.design.basis.terms
    varied = {*points, *(name for each in _groupings(problem) for name in each.columns)}
    by_columns: Mapping[frozenset[str], list[int]] = defaultdict(list)
    for place in changing_terms(basis, number) if number else range(len(terms)):
        by_columns[frozenset(varied.intersection(terms[place].columns))].append(place)
    means = np.zeros((len(terms), len(next(iter(points.values())))))
    pairs = ((inner, outer) for inner, (outer, _) in _nesting(problem).items())
    nested = any(each.columns[0] in points for pair in pairs for each in pair)
    for columns, places in by_columns.items():
        varies = nested or not columns.isdisjoint(points)
        at = points if varies else {name: x[:1] for name, x in points.items()}
        own = tuple(terms[place] for place in places)
        read = {name for term in own for name in term.columns}
        values, weights = _grid_cells(problem, at, read, len(places))
        found = term_slopes(own, number, values) if number else Basis(own).expand(values)
        means[places] = _averaged(weights, found)
    return means


@np.errstate(all="ignore")
def marginal_predictor(
    problem: FittedModel, points: Values, number: Number | None = None
) -> Quantity:
    """h, or its slope in a `number`, at points that give some columns, averaged over the grid.

    It has no offset, and is (points,) or (outputs, points).
    """
    if isinstance(problem, TermsProblem):
        return Quantity.of_terms(problem, _mean_terms(problem, points, number))
    values, weights = _grid_cells(problem, points, problem.design.values, len(problem.best_raw))
    at = curve_slopes(problem, number, values) if number else Quantity.predictor(problem, values)
    return Quantity(problem, _averaged(weights, at.value), _averaged(weights, at.gradient.T).T)

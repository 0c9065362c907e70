"""The derivatives of a model's terms, or of a curve, with respect to a numeric predictor."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.design.expression import evaluate
from linreg_gui.design.factors import Component, Factor, FactorValues, Power, Variable
from linreg_gui.design.terms import Basis, Term
from linreg_gui.inference.effects.predictors import Number
from linreg_gui.inference.quantity import Quantity
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.predictor import Values

NEAR_ZERO = 1e-20, 1e-30, 1e-40
"""The shares of the largest x at which a curve's slope is followed towards x = 0."""
SETTLED = 1e-7
"""A smaller relative change in the slope between those points counts as no change."""
MIN_DECAY = 1e-3
"""Where the changes differ by a smaller share, rounding errors would spoil the extrapolation."""


@cache_last
def _terms_by_variable(basis: Basis) -> dict[Variable, list[int]]:
    places = defaultdict(list)
    for place, term in enumerate(basis.terms):
        for factor in term.factors:
            places[factor.variable].append(place)
    return places


def changing_terms(basis: Basis, number: Number) -> list[int]:
    """The places of the terms that change with a number."""
    return sorted({at for each in number.derivatives for at in _terms_by_variable(basis)[each]})


def term_slopes(terms: Sequence[Term], number: Number, values: Values) -> Floats:
    """Differentiate terms by the product rule, as (terms, rows); (terms, 1) if all are constant."""
    rows = FactorValues(values)
    used = {factor.variable for term in terms for factor in term.factors}
    inner = {
        variable: evaluate(slope, values)
        for variable, slope in number.derivatives.items()
        if variable in used  # the others may need columns that `values` lacks
    }
    slopes = []
    for term in terms:
        total = np.zeros(1)
        for factor in term.factors:
            if factor.variable in inner:
                product = _factor_slope(factor, rows) * inner[factor.variable]
                for other in term.factors:
                    product = product if other is factor else product * rows.factor(other)
                total = total + product
        slopes.append(total)
    return np.array(np.broadcast_arrays(*slopes))


def _factor_slope(factor: Factor, rows: FactorValues) -> Floats | float:
    """The derivative of a factor with respect to its variable."""
    if isinstance(factor, Power):
        lower = rows.factor(factor.to_the(factor.power - 1)) if factor.power > 1 else 1.0
        return factor.power / factor.scale * lower
    assert isinstance(factor, Component)
    return rows.expanded(factor.variable, factor.expansion, slopes=True)[factor.index]


@np.errstate(all="ignore")
def curve_slopes(problem: FittedModel, number: Number, values: Values) -> Quantity:
    """A curve's exact slope at some points. Where x starts at 0, it is the limit from above."""
    assert isinstance(problem, CurveProblem)
    column = number.column
    slopes, gradients = problem.derivative_in(column, values)
    (low, high), at_zero = problem.design.ranges[column], values[column] == 0
    if low >= 0 and at_zero.any():
        rows = {name: x[at_zero] for name, x in values.items()}
        near = ({**rows, column: rows[column] + share * high} for share in NEAR_ZERO)
        limit = _limit([problem.derivative_in(column, each) for each in near])
        slopes[at_zero], gradients[:, at_zero] = limit
    return Quantity(problem, slopes, gradients.T)


def _limit(sequence: Sequence[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The limit at 0 of the slopes at `NEAR_ZERO`, and its gradient.

    Near 0 a curve may go like xᵖ, as a dose–response curve does. At 0 itself, the derivative's
    formula may then be 0 × ∞. Towards 0, the changes in the slope form a geometric sequence. If
    they grow (p < 1), the limit is infinite. If they shrink, Aitken's extrapolation gives it.
    """
    slopes, gradients = map(np.array, zip(*sequence, strict=True))
    first, second = np.diff(slopes, axis=0)
    changing = np.abs(second) > SETTLED * np.abs(slopes[-1])
    converges = changing & (np.abs(second) < np.abs(first))
    share = np.where(converges, second / (first - second), 0.0)
    limit = np.where(changing & ~converges, second * np.inf, slopes[-1] + share * second)
    limit[changing & np.isclose(first, second, rtol=MIN_DECAY, atol=0)] = np.nan
    of_first, of_second = np.diff(gradients, axis=0)
    return limit, gradients[-1] + (2 * share + share**2) * of_second - share**2 * of_first

"""The derivatives of a model's terms, or of a curve, with respect to a numeric predictor."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.core.cache import cache_last
from linreg_gui.design.expression import evaluate
from linreg_gui.design.factors import Component, Factor, FactorValues, Power, Variable
from linreg_gui.design.terms import Basis, Term
from linreg_gui.inference.effects.predictors import Number
from linreg_gui.inference.quantity import Quantity
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.predictor import Values

STEP = 1e-5
"""The relative step of a central difference, which leaves about ten digits."""
MIN_RATIO = 0.11
"""A constant rounding error in the rise gives changes of ratio 0.1 in `_limit_at_zero`."""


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


def curve_slopes(problem: FittedModel, number: Number, values: Values) -> Quantity:
    """A curve's slope at some points, by central differences. They stay on x's side of 0."""
    x, (low, high) = values[number.column], problem.design.ranges[number.column]
    step = np.full_like(x, STEP * (high - low))
    if low >= 0:  # doses may span many powers of ten
        step = np.where(x > 0, np.minimum(step, STEP * x), STEP * step)
    slopes = _difference_quotient(problem, number, values, step)
    if low >= 0 and (x == 0).any():
        wider = (_difference_quotient(problem, number, values, step * 10**k) for k in (1, 2, 3))
        return _limit_at_zero([slopes, *wider], x == 0)
    return slopes


def _difference_quotient(
    problem: FittedModel, number: Number, values: Values, step: Floats
) -> Quantity:
    x = values[number.column]
    below, above = np.where(x == 0, x, x - step), x + step
    ends = (Quantity.predictor(problem, {**values, number.column: at}) for at in (above, below))
    rise = next(ends) - next(ends)
    return rise.mapped(rise.value / (above - below), 1 / (above - below))


@np.errstate(all="ignore")
def _limit_at_zero(quotients: Sequence[Quantity], at_zero: Flags) -> Quantity:
    """The limit of four difference quotients whose steps grow tenfold, on the rows `at_zero`.

    Near 0 a curve may go like xᵖ, as a dose–response curve does. Its quotient then depends on the
    step, however small that is, and the changes form a geometric sequence of ratio 10ᵖ⁻¹. For
    p < 1 the slope is infinite. For p > 1 Aitken's extrapolation gives it. Changes that are not
    geometric are rounding error, and leave the first quotient as it is.
    """
    slope = quotients[0]
    first, second, third = (wide - narrow for narrow, wide in pairwise(quotients))
    ratio = second.value / first.value
    geometric = np.isclose(third.value / second.value, ratio, rtol=0.02)
    is_power = at_zero & geometric & (ratio > MIN_RATIO)
    finite = is_power & (ratio > 1)
    share = np.where(finite, 1 / (ratio - 1), 0.0)
    value = np.where(finite, slope.value - share * first.value, slope.value)
    value = np.where(is_power & ~finite, np.copysign(np.inf, -first.value), value)
    share = share[:, None]
    change = share**2 * second.gradient - (2 * share + share**2) * first.gradient
    return Quantity(slope.problem, value, slope.gradient + np.where(finite[:, None], change, 0.0))

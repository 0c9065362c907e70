"""A fitted equation as text, with enough digits to reproduce the fit."""

import math
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import format_number, rounded_to, scientific, shortened, superscript
from linreg_gui.core.sampling import sample_rows
from linreg_gui.design.factors import Component, Factor, FactorValues, Level, Power
from linreg_gui.design.splines import NaturalSpline
from linreg_gui.design.terms import Term
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.models.predictor import Values
from linreg_gui.models.problem import Problem
from linreg_gui.models.terms_problem import TermsProblem
from linreg_gui.presentation.targets import target_of

MAX_TERMS = 4
"""An abridged equation shows this many terms."""
MIN_DIGITS, MAX_DIGITS = 4, 17
MAX_UNCENTRED_DIGITS = 8
"""A polynomial that needs more digits than this is written in its centred form."""
TOLERANCE = 5e-4
"""The error that rounding the coefficients may cause, as a fraction of the range of the fit."""
CHECKED_ROWS = 64
NOISE = 1e-15
"""A term this much smaller than the largest one is rounding error, and its coefficient is 0."""

Products = list[tuple[Term, float]]


class Coefficients(NamedTuple):
    """One fit, in the data's units and for the centred and scaled terms."""

    raw: Floats
    scaled: Floats


class TruncatedPower(Power):
    """(x − knot)₊ⁿ, which is 0 below the knot. Its `centre` is the knot."""

    def values(self, rows: FactorValues, out: Floats | None = None) -> Floats:
        return np.power(np.maximum(rows.variable(self.variable) - self.centre, 0), self.power, out)


def _checked_rows(problem: Problem) -> Values:
    """The sample of rows on which the effect of rounding is checked."""
    return problem.design.part(sample_rows(len(problem.design), CHECKED_ROWS))


@np.errstate(all="ignore")
def _digits_needed(coefficients: Floats, predict: Callable[[Floats], Floats]) -> int:
    """Return the fewest significant digits at which the predictions stay within `TOLERANCE`."""
    exact = predict(coefficients)
    if not (finite := np.isfinite(exact)).any():
        return MIN_DIGITS
    allowed = TOLERANCE * (np.ptp(exact[finite]) or np.abs(exact[finite]).max())
    for digits in range(MIN_DIGITS, MAX_DIGITS):
        rounded = np.array([float(f"{value:.{digits}g}") for value in coefficients.tolist()])
        if np.abs(predict(rounded) - exact)[finite].max() <= allowed:
            return digits
    return MAX_DIGITS


def curve_text(problem: CurveProblem, raw: Floats) -> str:
    """Write the right side of a curve's equation, with the digits that its parameters need."""
    rows = _checked_rows(problem)
    digits = _digits_needed(raw, lambda parameters: problem.predictor(parameters, rows))
    return problem.fitted_equation(raw, digits)


def _term_values(products: Products, rows: Values) -> Floats:
    """Evaluate each term on these rows, as (terms, rows)."""
    factors = FactorValues(rows)
    matrix = np.empty((len(products), len(next(iter(rows.values())))))
    for out, (term, _) in zip(matrix, products, strict=True):
        term.write(out, factors)
    return matrix


@np.errstate(all="ignore")
def _sum_digits(products: Products, rows: Values) -> int:
    """Return the significant digits that the coefficients of a sum of terms need."""
    matrix = _term_values(products, rows)
    return _digits_needed(np.array([value for _, value in products]), lambda each: each @ matrix)


@np.errstate(all="ignore")
def _without_noise(products: Products, rows: Values) -> Products:
    """Write 0 for a coefficient such as 9.9e-32. A term that is 0 on these rows is not judged."""
    values = np.abs([value for _, value in products])
    sizes = values * np.abs(_term_values(products, rows)).max(axis=1)
    noise = (sizes > 0) & (sizes < NOISE * sizes.max(initial=0, where=np.isfinite(sizes)))
    return [
        (term, 0.0 if zero else value) for (term, value), zero in zip(products, noise, strict=True)
    ]


def _as_powers(factor: Factor) -> list[tuple[tuple[Factor, ...], float]]:
    """Write a spline's column as a weighted sum of truncated powers. Other factors stay."""
    if not (
        isinstance(factor, Component) and isinstance(spline := factor.expansion, NaturalSpline)
    ):
        return [((factor,), 1.0)]
    resolution = TOLERANCE / 10 * np.diff(spline.knots).min()
    knots = tuple(rounded_to(knot, resolution) for knot in spline.knots)
    slope, cubes = replace(spline, knots=knots).truncated_powers(factor.index)
    return [
        ((), -slope * knots[0]),
        ((Power(factor.variable, 1, 0.0, 1.0),), slope),
        *(
            ((TruncatedPower(factor.variable, 3, knot, 1.0),), cube)
            for knot, cube in zip(knots, cubes.tolist(), strict=True)
        ),
    ]


@np.errstate(all="ignore")
def _splines_written_out(products: Products) -> Products:
    """Rewrite each spline in the truncated power basis, which a reader can evaluate."""
    if not any(isinstance(each, Component) for term, _ in products for each in term.factors):
        return products
    sums: dict[Term, float] = defaultdict(float)
    for term, value in products:
        for parts in product(*map(_as_powers, term.factors)):
            factors = tuple(each for part, _ in parts for each in part)
            sums[Term(factors)] += value * math.prod(share for _, share in parts)
    return list(sums.items())


def _products(problem: TermsProblem, fit: Coefficients, output: int) -> tuple[Products, int]:
    """Return one output's terms with their coefficients, and the digits that they need.

    Terms that are dropped or penalised to zero are left out.
    """
    raw, scaled = (each.reshape(problem.outputs, -1)[output] for each in fit)
    present, basis, rows = ~np.isnan(raw), problem.basis, _checked_rows(problem)
    if problem.options.penalties and raw[present].any():
        present &= raw != 0
    products = [(basis.raw.terms[at], float(raw[at])) for at in np.flatnonzero(present)]
    products = _splines_written_out(_without_noise(products, rows))
    digits = _sum_digits(products, rows)
    polynomial = any(term.degree > 1 for term, _ in products)
    if digits > MAX_UNCENTRED_DIGITS and polynomial and np.isfinite(scaled).all():
        products = _centred([(basis.terms[at], scaled[at]) for at in np.flatnonzero(scaled)])
        products = _splines_written_out(products)
        digits = _sum_digits(products, rows)
    return products, digits


def _centred(scaled: Products) -> Products:
    """Rewrite centred and scaled terms with round centres and no scales."""
    like = {
        factor.variable.key: factor.recentred(rounded_to(factor.centre, factor.scale), 1.0)
        for term, _ in scaled
        for factor in term.powers
    }
    sums: dict[Term, Fraction] = defaultdict(Fraction)
    for term, value in scaled:
        for part, share in term.multiplied_out(like):
            sums[part] += share * Fraction(value)
    return [(term, float(value)) for term, value in sums.items()]


def _factor_text(factor: Factor) -> str:
    """Write one factor of a term, as in `area²`, `region[North]` or `(year − 2004)²`."""
    truncated = "₊" * isinstance(factor, TruncatedPower)
    if isinstance(factor, Power) and (factor.centre or truncated):
        centre = repr(float(abs(factor.centre))).removesuffix(".0")
        sign = "+" if factor.centre < 0 else "−"
        difference = f"({factor.variable.name}\xa0{sign}\xa0{centre}){truncated}"  # no line breaks
        return difference + (superscript(factor.power) if factor.power > 1 else "")
    return re.sub(r"\^(\d+)$", lambda found: superscript(found[1]), factor.name)


def _sum_text(products: Products, digits: int, *, whole: bool) -> str:
    """Write a sum of terms. If not `whole`, it has a few terms and short names."""
    parts = []
    for term, value in products if whole else products[:MAX_TERMS]:
        names = [_factor_text(factor) for factor in term.factors]
        names = names if whole else [shortened(name, 22) for name in names]
        number = scientific(format_number(abs(value), digits))
        parts += ["−" if value < 0 else "+", "·".join([number, *names])]
    if len(products) > MAX_TERMS and not whole:
        parts += ["+", "…"]
    return parts[0].strip("+") + " ".join(parts[1:]) if parts else "0"


def _left_sides(problem: TermsProblem, *, whole: bool) -> list[str]:
    """Name the linear predictor of each output."""
    design, formula = problem.design, problem.design.formula
    target = formula.target_name if whole else shortened(formula.target_name, 22)
    if design.offset is not None:
        target += f" / {formula.denominator}"
    return [problem.family.link.label.format(event) for event in target_of(problem).events(target)]


def sum_equations(problem: TermsProblem, fit: Coefficients, *, whole: bool) -> list[str]:
    """Write the equation of each output of a sum of terms."""
    return [
        f"{left} = {_sum_text(*_products(problem, fit, output), whole=whole)}"
        for output, left in enumerate(_left_sides(problem, whole=whole))
    ]


def level_equation(problem: TermsProblem, fit: Coefficients, level: Level, *, whole: bool) -> str:
    """Return the equation for one level of the model's only category."""
    (left,), (products, digits) = _left_sides(problem, whole=whole), _products(problem, fit, 0)
    sums: dict[Term, float] = defaultdict(float)
    for term, value in products:
        if set(term.levels) <= {level}:
            sums[Term(tuple(factor for factor in term.factors if factor != level))] += value
    products = sorted(sums.items(), key=lambda product: bool(product[0].factors))
    digits = max(digits, _sum_digits(products, _checked_rows(problem)))
    return f"{left} = {_sum_text(products, digits, whole=whole)}"

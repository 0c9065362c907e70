"""Building a basis from a formula's terms: treatment coding, centring and scaling."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import product
from operator import attrgetter, itemgetter

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import listing
from linreg_gui.core.sampling import RowsOf, sample_of, sample_rows
from linreg_gui.data.limits import MAX_TERMS
from linreg_gui.data.table import Table, closest, format_value
from linreg_gui.design.expression import nearest
from linreg_gui.design.expression.binding import levels_of
from linreg_gui.design.expression.tree import Categorical
from linreg_gui.design.factors import Category, Component, Factor, Level, Power, Variable
from linreg_gui.design.formula import (
    ALL_LEVELS,
    INVARIANT,
    Formula,
    FormulaTerm,
    Predictor,
    contains,
)
from linreg_gui.design.terms import INTERCEPT, Basis, ColumnTerm, Term

CENTRING_SAMPLE = 512
"""A centre and a scale only keep the arithmetic accurate, so a few rows are enough for them."""

MAX_SAMPLED_CELLS = 2**20
"""With thousands of columns, the sample has fewer rows."""

Reader = Callable[[Mapping[str, Floats]], Floats]
"""Gives one variable's values from the columns."""


def basis_for(table: Table, formula: Formula, values: Mapping[str, Floats]) -> Basis:
    """Build the basis of a formula from its columns' values on the fitted rows."""
    plain, others = formula.split_terms(table)
    predictors, formula_terms = formula.other_predictors(table), tuple(others.values())
    if any(each.expansion or each.variable.expression.learns for each in predictors):
        fitted = {each: _fitted(each, values) for each in predictors}
        predictors = list(fitted.values())
        formula_terms = tuple(tuple(fitted[each] for each in term) for term in formula_terms)
    categories = {
        each.variable: _category(table, each.variable, values)
        for each in predictors
        if each.is_category
    }
    categories = _with_baselines(table, formula, categories)
    terms = {INTERCEPT.key: INTERCEPT} if formula.intercept else {}
    coded = _coded_factors(formula_terms, formula, categories)
    for origin, choices in zip(others, coded, strict=True):
        if len(plain) + len(terms) + math.prod(map(len, choices)) > MAX_TERMS:
            raise InputError(f"The model has more than {MAX_TERMS:,} terms, which is the limit.")
        for factors in product(*reversed(choices)):  # the first factor changes fastest, as in R
            term = Term(_merged(reversed(factors)), origin)
            terms.setdefault(term.key, term)
    basis = _centred(Basis(tuple(terms.values()), tuple(categories.values())), values)
    readers = [itemgetter(name) for name in plain.values()]
    shifts = _centres_and_scales(readers, values, centred=formula.intercept)
    columns = map(ColumnTerm, plain.values(), *shifts, plain)
    return replace(basis, terms=tuple(sorted((*basis.terms, *columns), key=attrgetter("origin"))))


def _fitted(predictor: Predictor, values: Mapping[str, Floats]) -> Predictor:
    """Return the predictor with its constants, such as means and knots, learnt from `values`."""
    variable, expansion = learned(predictor.variable, values), predictor.expansion
    if expansion:
        expansion = expansion.learned(variable.values(values), variable.name)
    elif not variable.learnt:
        return predictor
    return replace(predictor, variable=variable, expansion=expansion)


def learned(variable: Variable, values: Mapping[str, Floats]) -> Variable:
    """Learn a variable's constants, such as means, from the fitted rows; check it is finite."""
    variable = variable.learned(values)
    if variable.learnt and not np.isfinite(variable.values(values)).all():
        raise InputError(
            f"{variable.name} has no value on some rows, and leaving them out changes what it "
            "learns from the rest. Choose the rows with a condition."
        )
    return variable


def _centred(raw: Basis, values: Mapping[str, Floats]) -> Basis:
    """Centre each number where that leaves the model the same, and scale those in products."""
    multiplied = {f.variable for term in raw.terms if term.degree > 1 for f in term.powers}

    variables = list(dict.fromkeys(f.variable for term in raw.terms for f in term.powers))
    places = {place for place, each in enumerate(variables) if each in multiplied}
    centres, scales = _centres_and_scales([each.values for each in variables], values, places)
    centre, scale = (dict(zip(variables, each, strict=True)) for each in (centres, scales))

    @cache
    def uncentred_scale(variable: Variable) -> float:
        own = [0] if variable in multiplied else []
        return _centres_and_scales([variable.values], values, own, centred=False)[1][0]

    def scaled(factor: Power) -> Power:
        variable = factor.variable
        kept = factor.centre == centre[variable]
        return factor.recentred(
            factor.centre, scale[variable] if kept else uncentred_scale(variable)
        )

    centred = raw.with_powers(lambda f: f.recentred(centre[f.variable], 1.0))
    return centred.centred_where_exact().with_powers(scaled)


def _centres_and_scales(
    variables: Sequence[Reader],
    values: Mapping[str, Floats],
    multiplied: Collection[int] = (),
    *,
    centred: bool = True,
) -> tuple[list[float], list[float]]:
    """Each variable's `middle`, and its scale.

    The scale is 1, unless the variable is extreme in size or its index is among the `multiplied`.
    """
    if not variables:
        return [], []
    size = min(CENTRING_SAMPLE, MAX_SAMPLED_CELLS // len(variables))
    rows = sample_rows(len(next(iter(values.values()))), size)
    centres, spreads = np.zeros((2, len(variables)))
    few = values if isinstance(rows, slice) else RowsOf(values, rows)
    for start in range(0, len(variables), 200):  # so that the samples stay in the cache
        progress.report()
        some = slice(start, start + 200)
        samples = np.array([variable(few) for variable in variables[some]])
        if centred:
            samples.partition(place := samples.shape[1] // 2)
            centres[some] = samples[:, place]
        with np.errstate(all="ignore"):
            spreads[some] = np.abs(samples - centres[some, None]).max(axis=1)
    scales, extreme = [1.0] * len(variables), ~((spreads > 1e-30) & (spreads < 1e30))
    for index in {*np.flatnonzero(extreme).tolist(), *multiplied}:
        spread = spreads[index] or np.abs(variables[index](values) - centres[index]).max()
        if index in multiplied or not 1e-30 < spread < 1e30:
            scales[index] = math.ldexp(1, math.frexp(spread)[1] - 1)
    return centres.tolist(), scales


def _coded_factors(
    terms: Sequence[FormulaTerm], formula: Formula, categories: Mapping[Variable, Category]
) -> Iterable[list[list[Factor]]]:
    """For each term, yield the factors into which each of its predictors expands.

    A category loses its baseline where an earlier term spans the rest of its term. Without an
    intercept, the first category that would lose it keeps it. Under `ALL_LEVELS`, it does so only
    where the choice of baseline would merely change one coefficient's sign.
    """
    spare_level = not formula.intercept
    spans = _spans if formula.coding == INVARIANT else contains
    for place, term in enumerate(terms):
        choices: list[list[Factor]] = []
        for predictor in term:
            if not predictor.is_category:
                choices.append(_numeric_factors(predictor))
                continue
            rest = [each for each in term if each is not predictor]
            contrasts = not rest or any(spans(earlier, rest) for earlier in terms[:place])
            if spare_level:
                contrasts = spare_level = False
            category = categories[predictor.variable]
            if formula.coding == ALL_LEVELS and len(category.levels) > 1:
                contrasts = formula.intercept and not rest and len(category.levels) == 2
            others: list[Factor] = [each for each in category.levels if each != category.baseline]
            choices.append(others if contrasts else [category.baseline, *others])
        yield choices


def _spans(term: FormulaTerm, part: Sequence[Predictor]) -> bool:
    """Whether `part` is the term summed over some categories. x:a spans x, but not a."""
    numbers = {each.variable for each in term if not each.is_category}
    return contains(term, part) and numbers <= {each.variable for each in part}


def _numeric_factors(predictor: Predictor) -> list[Factor]:
    if expansion := predictor.expansion:
        return [
            Component(predictor.variable, expansion, index, f"{predictor.name}[{index + 1}]")
            for index in range(len(expansion))
        ]
    if len(predictor.powers) == 1:
        return [Power(predictor.variable, predictor.powers[0], spelling=predictor.name)]
    return [Power(predictor.variable, power) for power in predictor.powers]


def _merged(factors: Iterable[Factor]) -> tuple[Factor, ...]:
    """Merge the powers of one variable into one factor."""
    merged: dict[object, Factor] = {}
    for factor in factors:
        key = factor.variable if isinstance(factor, Power) else factor
        if isinstance(before := merged.get(key), Power) and isinstance(factor, Power):
            power = before.power + factor.power
            factor = Power(factor.variable, power, spelling=f"{before.name}:{factor.name}")
        merged[key] = factor
    return tuple(merged.values())


def middle(values: Floats) -> float:
    """The median of a sample. It is a data value, so a constant column centres to exactly 0."""
    sample = sample_of(values, CENTRING_SAMPLE)
    return float(np.partition(sample, len(sample) // 2)[len(sample) // 2])


def _category(table: Table, variable: Variable, values: Mapping[str, Floats]) -> Category:
    """Build a category from its levels in the fitted rows. Refuse one with too many levels."""
    found = variable.values(values)
    column = table[variable.column] if variable.column else None
    computed = variable.learnt or variable.expression
    kind = column.kind if column else "text" if isinstance(computed, Categorical) else "number"
    labels = levels_of(computed, table) if kind == "text" else ()
    if column and kind == "text" and len(found) == len(table):
        present = np.arange(len(column.levels), dtype=float)
    elif kind == "text":
        present = np.flatnonzero(np.bincount(found.astype(np.intp))).astype(float)
    else:
        present = np.unique(found) + 0.0  # turns −0 into 0
    many = len(present) > MAX_TERMS or len(present) > max(50, len(found) / 2)
    if many or len(present) == len(found) > 2:
        what = "it is an ID rather than a category" if kind == "text" else "it is not a category"
        raise InputError(
            f"“{variable.name}” has {len(present):,} different values in {len(found):,} rows, "
            f"so {what} and cannot be a predictor."
        )
    levels = tuple(
        Level(variable, labels[int(value)], value, is_text=True)
        if labels
        else Level(variable, format_value(value, kind), value, is_text=False)
        for value in present.tolist()
    )
    return Category(variable, levels, levels[0])


def _with_baselines(
    table: Table, formula: Formula, categories: Mapping[Variable, Category]
) -> dict[Variable, Category]:
    """Apply the chosen baselines. One for a column that is not in the model is ignored."""
    chosen = dict(categories)
    for given, _ in formula.baseline:
        named = [each for each in categories if each.name == given]
        name = "" if named else table[table.closest(given)].name
        variable = named[0] if named else Variable.of_column(name)
        if category := categories.get(variable):
            place = baseline_place(formula, given, category.labels, category.baseline.is_text)
            chosen[variable] = replace(category, baseline=category.levels[place])
        elif name in formula.numeric_columns(table):
            raise InputError(
                f"“{name}” is a number in this model, so it has no baseline. "
                "C() in a formula makes it a category.",
                [_default_baseline_fix(formula, given)],
            )
    return chosen


def baseline_place(formula: Formula, given: str, labels: Sequence[str], is_text: bool) -> int:
    """Return the index in `labels` of the baseline that was chosen for the column `given`."""
    baselines = dict(formula.baseline)
    text = baselines[given]
    if not is_text:
        with suppress(ValueError):
            text = format_value(float(text), "number")
    if (text := closest(text, labels)) in labels:
        return labels.index(text)
    near = nearest(text, labels)
    shown = listing((f"“{each}”" for each in labels), len(labels))
    fixes = [Fix(f"Use {near}", {"baseline": baselines | {given: near}})] if near else []
    raise InputError(
        f"The baseline “{baselines[given]}” is not a value of “{given}” in the rows that are "
        f"fitted. They hold {shown}.",
        [*fixes, _default_baseline_fix(formula, given)],
    )


def _default_baseline_fix(formula: Formula, given: str) -> Fix:
    others = {name: level for name, level in formula.baseline if name != given}
    return Fix("Use the usual baseline", {"baseline": others})

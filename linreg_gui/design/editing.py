"""Editing a formula one column at a time, for the window's menus.

Each function returns changes to the settings. They hold a formula's text only when `y`, `x`,
`degree` and `intercept` cannot express the model.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.data.table import Table, format_value
from linreg_gui.design.expression import Apply, Name, parse, quote_name, quote_text
from linreg_gui.design.expression.operations import Precedence
from linreg_gui.design.expression.writing import precedence
from linreg_gui.design.factors import Variable
from linreg_gui.design.formula import Formula, FormulaTerm, Predictor, columns_of, contains
from linreg_gui.design.splines import NaturalSpline

Changes = dict[str, Any]
TRANSFORMS = ("log", "sqrt")
CATEGORY = "category"


class ColumnUse(NamedTuple):
    """How a model uses one column."""

    is_target: bool
    transform: str | None  # one of TRANSFORMS, CATEGORY, "other", or None for the column as it is
    degree: int  # its highest power; 0 for a category
    partners: tuple[str, ...]  # the columns that it interacts with
    spline: int = 0  # the number of terms of its spline, if it has one


def use_of(table: Table, formula: Formula, column: str) -> ColumnUse:
    if column == formula.y:
        transform = _transform_name(formula.target, column) if formula.target else None
        return ColumnUse(True, transform, 1, ())
    terms = [term for term in formula.terms_on(table) if column in columns_of([term])]
    own = [each for term in terms for each in term if column in each.variable.columns]
    if not own:
        return ColumnUse(False, None, 0, ())
    transform = _transform_name(own[0].variable, column)
    if own[0].is_category and table[column].kind != "text":
        transform = CATEGORY
    crossed = columns_of(term for term in terms if len(term) > 1)
    degree = max((power for each in own for power in each.powers), default=0)
    spline = max(len(each.expansion or ()) for each in own)
    partners = tuple(name for name in crossed if name != column)
    return ColumnUse(False, transform, degree, partners, spline)


def _transform_name(variable: Variable, column: str) -> str | None:
    if variable.column:
        return None
    return next(
        (name for name in TRANSFORMS if variable == _function_of_column(name, column)), "other"
    )


def _function_of_column(function: str, column: str) -> Variable:
    return Variable.of(Apply(function, (Name(column),)), f"{function}({quote_name(column)})")


def _settings_for_terms(table: Table, formula: Formula, terms: Iterable[FormulaTerm]) -> Changes:
    distinct = {frozenset(term): tuple(dict.fromkeys(term)) for term in terms if term}
    new = formula.with_terms(table, list(distinct.values()))
    plain = new.terms is None and new.target is None
    changes: Changes = {"formula": None if plain else new.text(table)}
    changes |= {"y": new.y, "x": new.x, "degree": new.degree, "intercept": new.intercept}
    numbers = new.numeric_columns(table)
    if any(name in numbers for name, _ in formula.baseline):
        changes["baseline"] = {name: to for name, to in formula.baseline if name not in numbers}
    return changes


def _terms_without_column(terms: Iterable[FormulaTerm], column: str) -> list[FormulaTerm]:
    return [term for term in terms if column not in columns_of([term])]


def _terms_with_columns(table: Table, formula: Formula, *columns: str) -> list[FormulaTerm]:
    """Return the formula's terms, plus a term for each of these columns that it lacks."""
    absent = (table[name] for name in dict.fromkeys(columns) if name not in formula.x)
    added = [(Predictor.of_column(column, formula.degree),) for column in absent]
    return [*formula.terms_on(table), *added]


def set_columns(table: Table, formula: Formula, columns: Iterable[str]) -> Changes:
    """Use exactly these predictors. Those that stay keep their transforms and interactions."""
    wanted = dict.fromkeys(columns)
    terms = _terms_with_columns(table, formula, *wanted)
    return _settings_for_terms(
        table, formula, (t for t in terms if set(columns_of([t])) <= set(wanted))
    )


def set_target(table: Table, formula: Formula, column: str) -> Changes:
    """Set the target. If it was the only predictor, the old target takes its place."""
    terms = _terms_without_column(formula.terms_on(table), column)
    terms = terms or [(Predictor.of_column(table[formula.y]),)]
    if column != formula.y:
        formula = replace(formula, y=column, target=None)
    return _settings_for_terms(table, formula, terms)


def _change_predictors(
    table: Table, formula: Formula, column: str, change: Callable[[Predictor], Predictor]
) -> Changes:
    """Change each predictor that reads only this column, adding the column if it is absent."""
    terms = (
        tuple(change(each) if each.variable.columns == (column,) else each for each in term)
        for term in _terms_with_columns(table, formula, column)
    )
    return _settings_for_terms(table, formula, terms)


def _first_power(variable: Variable) -> Predictor:
    text = variable.key if variable.column else variable.name
    return Predictor(variable, (1,), text, variable.name)


def _spline(variable: Variable, df: int) -> Predictor:
    text = f"spline({variable.key}, {df})"
    return Predictor(variable, (1,), text, text, NaturalSpline(df))


def set_transform(table: Table, formula: Formula, column: str, transform: str | None) -> Changes:
    """Set a column's transform: one of TRANSFORMS, CATEGORY (for a predictor), or None."""
    function = _function_of_column(transform, column) if transform in TRANSFORMS else None
    if column == formula.y:
        return _settings_for_terms(
            table, replace(formula, target=function), formula.terms_on(table)
        )
    if table[column].kind == "text":
        new = Predictor.of_column(table[column])
    elif transform == CATEGORY:
        text = f"C({quote_name(column)})"
        new = Predictor(Variable.of(Name(column), text), (), text, text)
    else:
        use, variable = use_of(table, formula, column), function or Variable.of_column(column)
        new = _first_power(variable).polynomial(max(use.degree, 1))
        new = _spline(variable, use.spline) if use.spline else new
    return _change_predictors(table, formula, column, lambda predictor: new)


def set_degree(table: Table, formula: Formula, column: str, degree: int) -> Changes:
    """Use the powers 1 to `degree` of a numeric column, or of its transform."""
    return _reshaped(table, formula, column, lambda each: _first_power(each).polynomial(degree))


def set_spline(table: Table, formula: Formula, column: str, df: int) -> Changes:
    """Use a natural cubic spline of `df` terms in a numeric column, or in its transform."""
    return _reshaped(table, formula, column, lambda variable: _spline(variable, df))


def _reshaped(
    table: Table, formula: Formula, column: str, shape: Callable[[Variable], Predictor]
) -> Changes:
    """Rebuild a column's predictors with `shape`. C(x) becomes a number; other categories stay."""

    def change(predictor: Predictor) -> Predictor:
        if not predictor.is_category:
            return shape(predictor.variable)
        is_number = predictor.variable.column and table[column].kind != "text"
        return shape(Variable.of_column(column)) if is_number else predictor

    return _change_predictors(table, formula, column, change)


def set_interaction(
    table: Table, formula: Formula, column: str, other: str, present: bool = True
) -> Changes:
    """Add the interaction of two columns, or remove every term that contains both."""
    if not present:
        terms = formula.terms_on(table)
        crossed = [t for t in terms if len(t) > 1 and {column, other} <= set(columns_of([t]))]
        return _settings_for_terms(table, formula, (term for term in terms if term not in crossed))
    kept = _terms_with_columns(table, formula, column, other)
    left, right = (
        dict.fromkeys(each for term in kept for each in term if name in each.variable.columns)
        for name in (column, other)
    )
    order = list(dict.fromkeys(each for term in kept for each in term))
    pairs = [tuple(sorted((one, two), key=order.index)) for one in left for two in right]
    new = (pair for pair in pairs if not any(len(t) == 2 and contains(t, pair) for t in kept))
    return _settings_for_terms(table, formula, [*kept, *new])


def set_baseline(formula: Formula, column: str, level: str | None) -> Changes:
    """Set a category's baseline. None restores the first level."""
    others = {name: each for name, each in formula.baseline if name != column}
    return {"baseline": others if level is None else others | {column: level}}


def condition_for(table: Table, column: str, row: int, sign: str = "==") -> str:
    """Write a condition that compares a column with its value in one row."""
    cells, name = table[column], quote_name(column)
    value = float(cells.values[row])
    if not np.isfinite(value):
        return f"missing({name})" if sign == "==" else f"not missing({name})"
    if cells.kind == "number":
        return f"{name} {sign} {format_value(value, cells.kind)}"
    return f"{name} {sign} {quote_text(cells.text(row))}"


def both_conditions(first: str | None, second: str) -> str:
    """Join two conditions with `and`. The first must be a valid condition, or None."""
    if not first:
        return second
    loose = precedence(parse(first)) < Precedence.AND
    return f"({first}) and {second}" if loose else f"{first} and {second}"

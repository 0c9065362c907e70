"""Derived quantities: expressions in the coefficients, with errors by the delta method."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing
from linreg_gui.core.notes import Remark
from linreg_gui.design.expression import (
    Expression,
    Name,
    Program,
    Text,
    derivative,
    nearest,
    parse,
    substitute,
)
from linreg_gui.design.expression.operations import ELEMENTARY
from linreg_gui.design.expression.tokens import quote_name
from linreg_gui.design.expression.tree import walk
from linreg_gui.inference.effects.table import EstimateTable, wald_columns
from linreg_gui.inference.quantity import Quantity
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.fitted_model import FittedModel

OPERATIONS = {*ELEMENTARY, "+", "-", "*", "/", "^", "negative"}
PATH_POINTS = 401


def read_derived(text: str, names: Sequence[str]) -> Expression:
    """Parse an expression in coefficients, whose names such as `Km[treated]` need no backticks.

    The longest name wins, so `x^2` is the coefficient of that name if there is one.
    """
    special = [name for name in names if name in text and quote_name(name) != name]
    choices = "|".join(map(re.escape, sorted(special, key=len, reverse=True))) or "(?!)"
    quoted = re.sub(
        rf"`(?:[^`]|``)*`|(?<![\w.])({choices})(?![\w.])",
        lambda found: quote_name(found[1]) if found[1] else found[0],
        text,
    )
    known = f"The coefficients are {listing(names, len(names), 12)}."
    try:
        expression = parse(quoted, names)
    except InputError as error:
        raise InputError(f"“{text}” cannot be read. {error} {known}") from None
    if unknown := [name for name in expression.names if name not in names]:
        near = nearest(unknown[0], names)
        hint = f"Did you mean {near}?" if near else known
        raise InputError(f"There is no coefficient “{unknown[0]}”. {hint}")
    if expression.operations - OPERATIONS or any(isinstance(n, Text) for n in walk(expression)):
        functions = ", ".join(ELEMENTARY)
        raise InputError(f"A derived quantity can use only arithmetic and {functions}.")
    if not expression.names:
        raise InputError(f"“{text}” uses no coefficient. {known}")
    return expression


def usable_names(problem: FittedModel) -> list[str]:
    """The coefficients, and a curve's parameters, which stand for their value in each group."""
    labels = problem.coefficient_labels
    parameters = (parameter for label in labels if (parameter := label.get("parameter")))
    return list(dict.fromkeys([*problem.coefficient_names, *parameters]))


def _separate_parameters(problem: FittedModel) -> dict[str, dict[str, Expression]]:
    """For each fitted group, the coefficient that each of its own parameters stands for."""
    groups: dict[str, dict[str, Expression]] = defaultdict(dict)
    labels = problem.coefficient_labels
    for label in (labels[place] for place in problem.kept):
        if (group := label.get("group")) is not None:
            groups[group][str(label["parameter"])] = Name(str(label["term"]))
    return groups


def _for_each_group(
    problem: FittedModel, definitions: Mapping[str, str | Expression]
) -> dict[str, Expression]:
    """Parse the definitions. One that uses a separate parameter becomes one for each group."""
    expressions, usable, names = {}, usable_names(problem), set(problem.coefficient_names)
    for term, given in definitions.items():
        expression = read_derived(given, usable) if isinstance(given, str) else given
        if names.issuperset(expression.names):
            expressions[term] = expression
        else:
            for group, own in _separate_parameters(problem).items():
                expressions[f"{term}[{group}]"] = substitute(expression, own)
    return expressions


@np.errstate(all="ignore")
def derived_quantities(
    inference: Inference, definitions: Mapping[str, str | Expression]
) -> EstimateTable:
    """Estimate each named expression.

    A monotonic function of one coefficient takes that coefficient's interval.
    """
    problem, rows, notes = inference.problem, [], []
    names = problem.coefficient_names
    expressions = _for_each_group(problem, definitions)
    for term, expression in expressions.items():
        places = [names.index(name) for name in expression.names]
        coefficients = Quantity.coefficients(problem, places)
        point = dict(zip(expression.names, coefficients.value, strict=True))
        slopes = [derivative(expression, name) for name in expression.names]
        value, *jacobian = Program([expression, *slopes])(point)
        quantity = coefficients.chained(np.array([value]), np.array([jacobian]))
        row = wald_columns(quantity.estimate(inference.covariance), inference.level)
        gradients = zip(places, coefficients.gradient, strict=True)
        free = [place for place, gradient in gradients if place in problem.kept and gradient.any()]
        if not np.isfinite(row["estimate"][0]):
            row = dict.fromkeys(row, np.array([np.nan]))
            cause = "it depends on which aliased term is dropped"
            cause = cause if np.isfinite(value) else "it has no value at these coefficients"
            notes.append(Remark(f"“{term}” is not estimable: {cause}."))
        elif len(free) == 1 and np.isfinite(row["std_error"][0]):
            own = inference.coefficient_intervals
            ends = own.low[free[0]], own.high[free[0]]
            if mapped := _mapped_interval(expression, point, names[free[0]], ends):
                row |= {"ci_low": np.array(mapped[:1]), "ci_high": np.array(mapped[1:])}
                if np.isnan(mapped).any():
                    notes.append(Remark(f"The data do not bound “{term}” where its end is absent."))
        rows.append(row)
    keys = "estimate", "std_error", "ci_low", "ci_high"
    columns = {key: np.array([row[key][0] for row in rows]) for key in keys}
    labels = [{"term": term} for term in expressions]
    return EstimateTable("derived", labels, columns, remarks=tuple(notes))


def _mapped_interval(
    expression: Expression, point: Mapping[str, Floats], name: str, ends: tuple[float, float]
) -> tuple[float, float] | None:
    """Map one coefficient's interval through the expression; `None` if that is not monotonic.

    An end is NaN if a pole or the edge of the domain lies between it and the estimate.
    """
    program = Program([expression, derivative(expression, name)])
    sign = float(np.sign(program(point)[1]))
    if not abs(sign) > 0:
        return None
    mapped = []
    for end in ends:
        path = np.linspace(point[name], end, PATH_POINTS)
        values, slopes = np.broadcast_arrays(*program({**point, name: path}), path)[:2]
        steps = sign * np.sign(end - point[name]) * np.diff(values)
        if (sign * slopes < 0).any():
            return None
        unbroken = np.isfinite(values).all() and (steps >= -1e-12 * np.abs(values[1:])).all()
        mapped.append(float(values[-1]) if unbroken else np.nan)
    return (mapped[0], mapped[1]) if sign > 0 else (mapped[1], mapped[0])

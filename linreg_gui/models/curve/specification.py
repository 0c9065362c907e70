"""Reads a curve's equation from the settings, and decides which names are parameters."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import listing
from linreg_gui.data.table import Column, Table, closest
from linreg_gui.design.expression import (
    Apply,
    Expression,
    ExpressionError,
    Name,
    Number,
    bind,
    parse_equation,
    quote_name,
)
from linreg_gui.design.expression.operations import SERIES
from linreg_gui.design.expression.tree import LEARNING, walk
from linreg_gui.design.formula import Formula, Predictor
from linreg_gui.design.formula_parser import with_target
from linreg_gui.models.curve.gallery import CURVES

MAX_PARAMETERS = 30
PEAKED = [name for name, each in CURVES.items() if each.peak]


class Curve(NamedTuple):
    """A curve's expression and the names of its parameters."""

    expression: Expression  # bound to the table
    parameters: tuple[str, ...]  # in order of first appearance


def read_curve(
    table: Table,
    base: Formula,
    *,
    formula: str | None,
    curve: str | None,
    fixed: Mapping[str, float],
    start: object,
    peaks: int = 1,
    bounds: Collection[str] = (),
    share: Collection[str] = (),
) -> tuple[Formula, Curve]:
    """Return `base` with the curve's target and columns, and the curve itself."""
    if formula and curve:
        raise InputError(
            "A ready curve takes the place of a formula. Give one or the other.",
            [Fix("Use the formula", {"curve": None}), Fix("Use the curve", {"formula": None})],
        )
    if not formula:
        return _ready_curve(table, base, curve, peaks)
    if peaks > 1:
        raise InputError(
            f"A typed equation takes no number of peaks. That goes with {' and '.join(PEAKED)}.",
            [Fix("Fit the equation as it is", {"peaks": None})],
        )
    started = [name.partition("[")[0] for name in start] if isinstance(start, Mapping) else []
    declared = {*fixed, *bounds, *share, *started}
    return _typed_curve(table, base, formula, declared)


def is_equation(table: Table, text: str) -> bool:
    """Whether a formula is a curve's equation: a non-additive part has a parameter and a column.

    A mere sum of names is more likely a formula with a misspelt column.
    """
    try:
        _, curve = _typed_curve(table, Formula("", ()), text, set())
    except InputError:
        return False
    return any(
        isinstance(node, Apply)
        and node.operation not in ("+", "-")
        and 0 < len(set(node.names) - set(curve.parameters)) < len(node.names)
        for node in walk(curve.expression)
    )


def _typed_curve(
    table: Table, formula: Formula, text: str, declared: set[str]
) -> tuple[Formula, Curve]:
    """Parse the equation in `text`. A `declared` name is always a parameter."""
    try:
        left, right = parse_equation(text, table.by_name)
        if left is not None:
            formula = with_target(table, formula, left, text)
        parameters = tuple(name for name in right.names if name not in table.by_name)
        for node in walk(right):
            if isinstance(node, Name) and node.name in parameters and node.name not in declared:
                _refuse_misspelt_column(table, node, {*right.names, *formula.target_columns})
            if isinstance(node, Apply) and node.operation in (*LEARNING, *SERIES):
                message = "A curve's equation reads one row at a time. Compute this as a column."
                raise ExpressionError(message, node.span)
        expression = bind(right, table, parameters)
    except ExpressionError as error:
        raise error.located("formula", text) from None
    columns = tuple(name for name in expression.names if name not in parameters)
    if not columns:
        known = listing((quote_name(name) for name in table.by_name), len(table.columns), 12)
        raise InputError(f"The curve reads no column. The columns are {known}.")
    if not parameters:
        raise InputError(
            "The curve has nothing to fit. Any name that is not a column is a parameter, "
            f"as a and b in a*exp(b*{quote_name(columns[0])})."
        )
    if len(parameters) > MAX_PARAMETERS:
        raise InputError(
            f"The curve has more than {MAX_PARAMETERS} parameters, which is the limit."
        )
    return _on_columns(table, formula, columns), Curve(expression, parameters)


def _refuse_misspelt_column(table: Table, name: Name, used: set[str]) -> None:
    """Refuse a name that is probably a misspelt column.

    Short names are too alike to judge. A numbered or extended form of a column that the equation
    also uses, such as x0 beside x, is a usual name for a parameter.
    """
    word = name.name.casefold()
    for column in table.by_name:
        known, present = column.casefold(), column in used
        if closest(name.name, [column]) == column:
            typo = not present or len(word) > 2
        elif word.startswith(known) and (
            len(word) > len(known) + 1 or (present and word[-1].isdigit())
        ):
            typo = False
        else:
            typo = max(len(word), len(known)) > 3 and _one_edit_apart(word, known)
            typo = typo or (len(word) > 3 and known.startswith(word) and not present)
        if typo:
            raise ExpressionError(
                f"“{name.name}” is not a column, but is very like one. (If it is a parameter, "
                "rename it or give it a start.)",
                name.span,
                quote_name(column),
            )


def _one_edit_apart(one: str, other: str) -> bool:
    """Whether the Damerau–Levenshtein distance between two names is 1."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    return max(len(one), len(other)) <= 1 or (len(one) == 2 and one == other[::-1])


def _ready_curve(
    table: Table, formula: Formula, name: str | None, peaks: int
) -> tuple[Formula, Curve]:
    """A curve from the gallery, applied to the formula's predictor."""
    if name not in CURVES:
        lack = f"There is no curve “{name}”." if name else "A curve needs an equation."
        raise InputError(
            f"{lack} Give a formula such as y ~ a*exp(b*x), or one of {', '.join(CURVES)}."
        )
    by = formula.roles.get("by")
    formula = replace(formula, x=tuple(each for each in formula.x if each != by) or formula.x)
    if peaks > 1 and not CURVES[name].peak:
        raise InputError(
            f"The curve “{name}” takes no number of peaks. That goes with {' and '.join(PEAKED)}.",
            [Fix(f"Use {key}", {"curve": key}) for key in PEAKED],
        )
    numeric = [each for each in formula.x if table[each].kind != "text"]
    if len(formula.x) != 1 or not numeric:
        fixes = [Fix(f"Use {each}", {"x": (each,)}) for each in numeric[:3]]
        if len(numeric) == 1 and not by:
            group = next(each for each in formula.x if each not in numeric)
            fixes.insert(
                0, Fix(f"Fit a curve for each {group}", {"x": tuple(numeric), "by": group})
            )
        raise InputError("A ready curve needs exactly one predictor, which holds numbers.", fixes)
    column = table[numeric[0]]
    ready = CURVES[name].with_peaks(peaks)
    expression = ready.expression(column.name, _origin(column), table.by_name)
    parameters = tuple(each for each in expression.names if each != column.name)
    return _on_columns(table, formula, formula.x), Curve(expression, parameters)


def _origin(column: Column) -> Number | None:
    """The origin of x: its first value if 0 is far outside the data, as with years."""
    low, high = column.extremes
    if min(abs(low), abs(high)) <= 2 * (high - low):
        return None
    return Number(float(low))


def _on_columns(table: Table, formula: Formula, columns: tuple[str, ...]) -> Formula:
    """The formula of a curve that reads these columns. The groups follow, as a category."""
    terms = None
    if by := formula.roles.get("by"):
        if columns == (by,) or by == formula.y:
            raise InputError(
                f"“{by}” cannot both divide the rows into groups and be the curve's only "
                "predictor or its target.",
                [Fix("Fit one curve to all rows", {"by": None, "share": None})],
            )
        columns = (*(name for name in columns if name != by), by)
        *others, group = (Predictor.of_column(table[name]) for name in columns)
        terms = (*((each,) for each in others), (replace(group, powers=()),))
    return replace(formula, x=columns, terms=terms, degree=1, intercept=True)


def check_names(curve: Curve, setting: str, given: Collection[str]) -> None:
    """Refuse a setting that names anything but the curve's parameters."""
    if unknown := [name for name in given if name not in curve.parameters]:
        known = [name for name in given if name in curve.parameters]
        kept = {name: given[name] for name in known} if isinstance(given, Mapping) else known
        raise InputError(
            f"The curve has no parameter “{unknown[0]}”. It has {', '.join(curve.parameters)}.",
            [Fix(f"Forget {unknown[0]}", {setting: kept or None})],
        )

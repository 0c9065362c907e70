"""Expressions on a table: names become its columns, and quoted texts its levels and dates."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing
from linreg_gui.data.editing import parse_cell
from linreg_gui.data.table import Column, Table, closest
from linreg_gui.design.expression.operations import COMPARISONS, LOGICAL, TESTS
from linreg_gui.design.expression.parser import parse
from linreg_gui.design.expression.program import evaluate
from linreg_gui.design.expression.tokens import ExpressionError, nearest, quote_name, quote_text
from linreg_gui.design.expression.tree import Apply, Expression, Name, Number, Recoded, Text
from linreg_gui.design.expression.writing import label

TRUTH_VALUES = {"false": 0.0, "true": 1.0}
MAX_LEVELS_SEARCHED = 5000
"""Among more levels than this, a mistyped one is refused with no search for the nearest."""


def condition_on(table: Table, text: str) -> Expression:
    """A condition that is parsed, bound to the table, and known to be true or false."""
    return _Binder(table, ()).truth(parse(text, table.by_name))


def rows_meeting(table: Table, condition: Expression) -> Floats:
    """For each row, 1 if it meets the bound condition, 0 if not, NaN if a gap leaves it open."""
    truth = evaluate(condition, {name: table[name].values for name in condition.names})
    return np.broadcast_to(truth, len(table))


def bind(expression: Expression, table: Table, parameters: Collection[str] = ()) -> Expression:
    """The same expression, ready to be evaluated on the `values` of the table's columns.

    Every name but the `parameters` must be a column, and text can only be compared.
    """
    return _Binder(table, parameters).number(expression)


def column_named(table: Table, name: Name) -> Column:
    """The column of this name, or of one that differs from it only in case or spacing."""
    column = table.by_name.get(closest(name.name, table.by_name))
    if column is None:
        message = f"There is no column “{name.name}”."
        if near := nearest(name.name, table.by_name):
            raise ExpressionError(message, name.span, quote_name(near))
        known = listing((f"“{each}”" for each in table.by_name), len(table.columns), 30)
        raise ExpressionError(f"{message} The columns are {known}.", name.span)
    if column.doubt:
        raise InputError(column.doubt.message, column.doubt.fixes)
    return column


class _Binder:
    def __init__(self, table: Table, parameters: Collection[str]) -> None:
        self.table = table
        self.parameters = parameters

    def column(self, node: Expression) -> Column | None:
        if isinstance(node, Name) and node.name not in self.parameters:
            return column_named(self.table, node)
        return None

    def truth(self, node: Expression) -> Expression:
        """A node that must be true or false. A column of 0 and 1 is that as it stands."""
        column, node = self.column(node), self.number(node)
        if column and (np.isin(column.values, (0, 1)) | np.isnan(column.values)).all():
            return Apply("==", (node, Number(1.0)), span=node.span)
        if not (isinstance(node, Apply) and node.operation in TESTS):
            raise ExpressionError(
                f"“{label(node)}” is not true or false. Compare it with something, as in x > 0.",
                node.span,
            )
        return node

    def number(self, node: Expression) -> Expression:
        """A node that must have a numeric value."""
        if isinstance(node, Text):
            raise ExpressionError(
                "Quoted text can only be compared with a column. A name goes in backticks.",
                node.span,
                quote_name(node.text) if node.text in self.table.by_name else None,
            )
        if column := self.column(node):
            if column.kind == "text":
                raise ExpressionError(f"“{column.name}” holds text, not numbers.", node.span)
            return Name(column.name, span=node.span)
        if not isinstance(node, Apply):
            return node
        if node.operation == "missing" and (column := self.column(node.operands[0])):
            return replace(node, operands=(Name(column.name),))
        if node.operation in (*COMPARISONS, "in"):
            return self.comparison(node)
        bound = self.truth if node.operation in LOGICAL else self.number
        return replace(node, operands=tuple(map(bound, node.operands)))

    def comparison(self, node: Apply) -> Expression:
        mirrored = node.operation != "in" and isinstance(node.operands[0], Text | Number)
        subject, *others = reversed(node.operands) if mirrored else node.operands
        if column := self.column(subject):
            if column.kind == "text" and node.operation not in ("==", "!=", "in"):
                raise ExpressionError(
                    f"“{column.name}” holds text, which is compared with ==, != or in.", node.span
                )
            operands = [Name(column.name), *(self.value_of(column, each) for each in others)]
        else:
            operands = [self.number(each) for each in (subject, *others)]
        if node.operation == "in" and any(each.names for each in operands[1:]):
            raise ExpressionError("The list after “in” holds values, not columns.", node.span)
        return replace(node, operands=tuple(reversed(operands) if mirrored else operands))

    def value_of(self, column: Column, node: Expression) -> Expression:
        """A node that is compared with the column."""
        taken = (*self.table.by_name, *self.parameters)
        if isinstance(node, Name) and node.name.lower() in TRUTH_VALUES and node.name not in taken:
            node = Number(TRUTH_VALUES[node.name.lower()], node.name, span=node.span)
        if column.kind == "text":
            other = isinstance(node, Name) and self.table.by_name.get(node.name)
            if other and other.kind == "text":
                code_of = {level: float(code) for code, level in enumerate(column.levels)}
                codes = tuple(code_of.get(level, -1.0) for level in other.levels)
                return Recoded(other.name, codes, span=node.span)
            return _level(column, node)
        if isinstance(node, Number) and column.kind == "date":
            raise ExpressionError(
                f"“{column.name}” holds dates. Compare it with one, such as '2024-01-31'.",
                node.span,
            )
        if not isinstance(node, Text):
            return self.number(node)
        try:
            value = parse_cell(column, node.text, self.table.options)
        except InputError as error:
            raise ExpressionError(str(error), node.span) from None
        if value is None:
            raise ExpressionError(
                f"To find the gaps, write missing({quote_name(column.name)}).", node.span
            )
        return Number(float(value), quote_text(node.text), span=node.span)


def _level(column: Column, node: Expression) -> Text:
    """One of a text column's levels. Any other text is refused: it is nearly always a slip."""
    levels = column.levels
    few = levels if len(levels) <= MAX_LEVELS_SEARCHED else ()
    if isinstance(node, Text | Number):
        text = closest(node.text if isinstance(node, Text) else label(node), few)
        if text in levels:
            return Text(text, float(levels.index(text)), span=node.span)
        shown = listing((f"“{level}”" for level in levels), len(levels))
        message = f"“{column.name}” has no value “{text}”. It has {shown}."
    else:
        text = node.name if isinstance(node, Name) else ""
        message = f"“{column.name}” holds text, so it is compared with a text in quotes."
    near = nearest(text, few)
    raise ExpressionError(message, node.span, near and quote_text(near))

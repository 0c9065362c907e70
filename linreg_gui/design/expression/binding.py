"""Binding an expression to a table: resolving its names and texts, and checking its types."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing
from linreg_gui.data.editing import parse_cell
from linreg_gui.data.options import Kind
from linreg_gui.data.table import Column, Table, closest
from linreg_gui.design.expression.learning import intervals, learn
from linreg_gui.design.expression.operations import (
    COMPARISONS,
    DATE_PARTS,
    LOGICAL,
    TESTS,
    WEEKDAYS,
)
from linreg_gui.design.expression.parser import parse
from linreg_gui.design.expression.program import evaluate
from linreg_gui.design.expression.tokens import ExpressionError, nearest, quote_name, quote_text
from linreg_gui.design.expression.tree import (
    Apply,
    Categorical,
    Expression,
    Name,
    Number,
    Recoded,
    Text,
)
from linreg_gui.design.expression.writing import label

TRUTH_VALUES = {"false": 0.0, "true": 1.0}
MAX_LEVELS_SEARCHED = 5000
"""With more levels than this, the error for a mistyped level suggests no other."""


def condition_on(table: Table, text: str) -> Expression:
    """Parse a row condition, bind it to the table, and check that it is true or false."""
    return _Binder(table, ()).truth(parse(text, table.by_name))


def rows_meeting(table: Table, condition: Expression) -> Floats:
    """(rows,): 1 where a bound condition is true, 0 where it is false, and NaN if it is unknown."""
    columns = {name: table[name].values for name in condition.names}
    return np.broadcast_to(evaluate(learn(condition, columns), columns), len(table))


def bind(expression: Expression, table: Table, parameters: Collection[str] = ()) -> Expression:
    """Bind a numeric expression, so that it can be evaluated on the columns' `values`.

    Every name must be a column or one of the `parameters`.
    """
    return _Binder(table, parameters).number(expression)


def bind_any(expression: Expression, table: Table) -> Expression:
    """Like `bind`, but the value may also be a category."""
    return _Binder(table, ()).value(expression)


def kind_of(node: Expression, table: Table) -> Kind:
    """The column kind of a bound expression's value. A difference of dates is a number of days."""
    if isinstance(node, Text | Categorical | Recoded):
        return "text"
    if isinstance(node, Name):
        return table[node.name].kind if table.has(node.name) else "number"
    if not isinstance(node, Apply):
        return "number"
    if node.operation in ("lag", "mean", "round"):
        return kind_of(node.operands[0], table)
    if node.operation not in ("+", "-", "diff", "ifelse"):
        return "number"
    kinds = [kind_of(operand, table) for operand in node.operands]
    if "date" not in kinds:
        return "duration" if "duration" in kinds else "number"
    if node.operation == "diff" or (node.operation != "ifelse" and kinds[0] == kinds[1]):
        return "number"
    return "date"


def levels_of(node: Expression, table: Table) -> tuple[str, ...]:
    """The levels of a bound expression whose value is a category, in the order of their codes."""
    if isinstance(node, Name):
        return table[node.name].levels
    if isinstance(node, Text):
        return (node.text,)
    assert isinstance(node, Categorical)
    if not node.levels and node.learns:
        raise ExpressionError(
            "The intervals of this cut depend on the data, so they cannot be named here. "
            "Give its breaks, as in cut(x, c(10, 20)).",
            node.span,
        )
    return node.levels


def recoded(node: Expression, own: Sequence[str], levels: Sequence[str]) -> Expression:
    """Convert a category's codes from its `own` levels to other `levels`."""
    code_of = {level: float(code) for code, level in enumerate(levels)}
    if isinstance(node, Text):
        return replace(node, code=code_of[node.text])
    codes = tuple(code_of.get(level, -1.0) for level in own)
    return Recoded("recode", (node,), codes, span=node.span)


def column_named(table: Table, name: Name) -> Column:
    """Find the column of this name, or of one that differs from it only in case or spacing."""
    column = table.by_name.get(closest(name.name, table.by_name))
    if column is None:
        message = f"There is no column “{name.name}”."
        if near := nearest(name.name, table.by_name):
            raise ExpressionError(message, name.span, quote_name(near))
        known = listing((f"“{each}”" for each in table.by_name), len(table.columns), 30)
        raise ExpressionError(f"{message} The columns are {known}.", name.span)
    if column.ambiguity:
        raise InputError(column.ambiguity.message, column.ambiguity.fixes)
    return column


def _shown(node: Expression) -> str:
    """Write an expression for an error message."""
    return node.name if isinstance(node, Name) else label(node)


class _Binder:
    """Resolves the names in an expression against a table, and checks the operands' types."""

    def __init__(self, table: Table, parameters: Collection[str]) -> None:
        self.table = table
        self.parameters = parameters

    def is_column(self, node: Expression) -> bool:
        return isinstance(node, Name) and node.name not in self.parameters

    def value(self, node: Expression) -> Expression:
        """Bind a node of any kind. Quoted text is not a value by itself."""
        if isinstance(node, Text):
            raise ExpressionError(
                "Quoted text can only be compared with a column. A name goes in backticks.",
                node.span,
                quote_name(node.text) if node.text in self.table.by_name else None,
            )
        if isinstance(node, Name) and self.is_column(node):
            return Name(column_named(self.table, node).name, span=node.span)
        if not isinstance(node, Apply):
            return node
        if node.operation in (*COMPARISONS, "in"):
            return self.comparison(node)
        if node.operation == "ifelse":
            return self.ifelse(node)
        if node.operation in ("missing", "lag", "round", "cut", "cut_equal", *DATE_PARTS):
            return self.call(node)
        bound = self.truth if node.operation in LOGICAL else self.number
        return replace(node, operands=tuple(map(bound, node.operands)))

    def number(self, node: Expression) -> Expression:
        """Bind a node that must be numeric."""
        bound = self.value(node)
        if isinstance(bound, Name | Categorical) and kind_of(bound, self.table) == "text":
            raise ExpressionError(f"“{_shown(bound)}” holds text, not numbers.", node.span)
        return bound

    def truth(self, node: Expression) -> Expression:
        """Bind a node that must be true or false. A column of 0 and 1 counts as that."""
        node = self.number(node)
        if isinstance(node, Name) and self.is_column(node):
            values = self.table[node.name].values
            if (np.isin(values, (0, 1)) | np.isnan(values)).all():
                return Apply("==", (node, Number(1.0)), span=node.span)
        if not (isinstance(node, Apply) and node.operation in TESTS):
            raise ExpressionError(
                f"“{label(node)}” is not true or false. Compare it with something, as in x > 0.",
                node.span,
            )
        return node

    def call(self, node: Apply) -> Expression:
        """Bind a function whose argument or result may be a date or a category."""
        name, (argument, *options) = node.operation, node.operands
        argument = self.value(argument) if name in ("missing", "lag") else self.number(argument)
        if name != "missing" and not set(argument.names).isdisjoint(self.parameters):
            message = "A parameter cannot be inside this function, which has no useful derivative."
            raise ExpressionError(message, node.span)
        kind, operands = kind_of(argument, self.table), (argument, *options)
        if name in DATE_PARTS and kind != "date":
            message = f"{name} needs dates, and “{_shown(argument)}” does not hold them."
            raise ExpressionError(message, argument.span)
        if name == "cut":
            breaks = [self.constant(argument, each) for each in options]
            return replace(intervals(argument, breaks, kind), span=node.span)
        if name == "cut_equal":
            return Categorical(name, operands, (), kind, span=node.span)
        if name == "weekday" or (name, kind) == ("lag", "text"):
            levels = WEEKDAYS if name == "weekday" else levels_of(argument, self.table)
            return Categorical(name, operands, levels, span=node.span)
        return replace(node, operands=operands)

    def constant(self, subject: Expression, node: Expression) -> Number:
        """Bind a break of `cut`, which is a literal of the same kind as `subject`."""
        if isinstance(bound := self.like(subject, node), Number):
            return bound
        raise ExpressionError("A break is a number, or a date in quotes.", node.span)

    def ifelse(self, node: Apply) -> Expression:
        condition = self.truth(node.operands[0])
        branches = [n if isinstance(n, Text) else self.value(n) for n in node.operands[1:]]
        kinds = [kind_of(branch, self.table) for branch in branches]
        if kinds == ["text", "text"]:
            own = [levels_of(branch, self.table) for branch in branches]
            levels = tuple(sorted({*own[0], *own[1]}))
            coded = (recoded(*pair, levels) for pair in zip(branches, own, strict=True))
            return Categorical("ifelse", (condition, *coded), levels, span=node.span)
        if "text" in kinds:
            place = kinds.index("text")
            if not isinstance(branches[place], Text) or kinds[1 - place] == "number":
                message = "The two values of ifelse must both be numbers, dates or text."
                raise ExpressionError(message, node.span)
            branches[place] = self.like(branches[1 - place], branches[place])
        return replace(node, operands=(condition, *branches))

    def comparison(self, node: Apply) -> Expression:
        """Bind a comparison, reading the other operands as the same kind as its subject."""
        mirrored = node.operation != "in" and isinstance(node.operands[0], Text | Number)
        first, *others = reversed(node.operands) if mirrored else node.operands
        subject = self.value(first)
        if kind_of(subject, self.table) == "text" and node.operation not in ("==", "!=", "in"):
            message = f"“{_shown(subject)}” holds text, which is compared with ==, != or in."
            raise ExpressionError(message, node.span)
        operands = [subject, *(self.like(subject, each) for each in others)]
        if node.operation == "in" and any(each.names for each in operands[1:]):
            raise ExpressionError("The list after “in” holds values, not columns.", node.span)
        return replace(node, operands=tuple(reversed(operands) if mirrored else operands))

    def like(self, subject: Expression, node: Expression) -> Expression:
        """Bind a node that must have the kind of a bound `subject`, reading text as that kind."""
        kind, name = kind_of(subject, self.table), _shown(subject)
        taken = (*self.table.by_name, *self.parameters)
        if isinstance(node, Name) and node.name.lower() in TRUTH_VALUES and node.name not in taken:
            node = Number(TRUTH_VALUES[node.name.lower()], node.name, span=node.span)
        if kind == "text":
            levels = levels_of(subject, self.table)
            if isinstance(node, Apply) or (isinstance(node, Name) and node.name in taken):
                other = self.value(node)
                if kind_of(other, self.table) == "text":
                    return recoded(other, levels_of(other, self.table), levels)
            if isinstance(node, Text):
                names = self.table.new_level_names(subject.names, levels)
                node = replace(node, text=names.get(node.text, node.text))
            return _level(name, levels, node)
        if isinstance(node, Number) and kind == "date" and self.is_column(subject):
            message = f"“{name}” holds dates. Compare it with one, such as '2024-01-31'."
            raise ExpressionError(message, node.span)
        if not isinstance(node, Text) or (kind == "number" and not self.is_column(subject)):
            return self.number(node)
        column = self.table[name] if self.is_column(subject) else Column(name, kind, np.zeros(0))
        try:
            value = parse_cell(column, node.text, self.table.options)
        except InputError as error:
            raise ExpressionError(str(error), node.span) from None
        if value is None:
            message = f"To find missing values, write missing({label(subject)})."
            raise ExpressionError(message, node.span)
        return Number(float(value), quote_text(node.text), span=node.span)


def _level(name: str, levels: Sequence[str], node: Expression) -> Text:
    """Bind one of a category's levels. Any other text is refused, as it is usually a typo."""
    few = levels if len(levels) <= MAX_LEVELS_SEARCHED else ()
    if isinstance(node, Text | Number):
        text = closest(node.text if isinstance(node, Text) else label(node), few)
        if text in levels:
            return Text(text, float(levels.index(text)), span=node.span)
        shown = listing((f"“{level}”" for level in levels), len(levels))
        message = f"“{name}” has no value “{text}”. It has {shown}."
    else:
        text = node.name if isinstance(node, Name) else ""
        message = f"“{name}” holds text, so it is compared with a text in quotes."
    near = nearest(text, few)
    raise ExpressionError(message, node.span, near and quote_text(near))

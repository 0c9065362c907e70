"""The expression language of formulas, conditions and curves. It is never run as Python."""

from linreg_gui.design.expression.binding import bind, condition_on, rows_meeting
from linreg_gui.design.expression.derivatives import derivative
from linreg_gui.design.expression.operations import FUNCTIONS
from linreg_gui.design.expression.parser import parse, parse_equation
from linreg_gui.design.expression.program import Program, evaluate
from linreg_gui.design.expression.tokens import ExpressionError, nearest, quote_name, quote_text
from linreg_gui.design.expression.tree import Apply, Expression, Name, Number, Text, substitute
from linreg_gui.design.expression.writing import label, source

__all__ = [
    "FUNCTIONS",
    "Apply",
    "Expression",
    "ExpressionError",
    "Name",
    "Number",
    "Program",
    "Text",
    "bind",
    "condition_on",
    "derivative",
    "evaluate",
    "label",
    "nearest",
    "parse",
    "parse_equation",
    "quote_name",
    "quote_text",
    "rows_meeting",
    "source",
    "substitute",
]

"""Expressions as LaTeX, in the subset that matplotlib can typeset."""

import re

from linreg_gui.core.formatting import printable
from linreg_gui.design.expression import Apply, Expression, Name, Number, label
from linreg_gui.design.expression.operations import OPERATIONS, Precedence
from linreg_gui.design.expression.tree import walk
from linreg_gui.design.expression.writing import precedence

FUNCTIONS = {"log": r"\ln", "log10": r"\log_{10}", "log2": r"\log_{2}", "atan": r"\arctan"} | {
    name: f"\\{name}" for name in ("exp", "sin", "cos", "tan", "tanh")
}
TEMPLATES = {"sqrt": r"\sqrt{%s}", "abs": r"\left|%s\right|"}
OPERATORS = ("+", "-", "*", "/", "^", "negative")
CHARACTERS = (
    {each: f"\\{each}" for each in "_$%#{}"}
    | {" ": r"\;", "\\": r"{\backslash}", "-": "\u2010", "^": "\u02c6", "~": "{\u223c}"}
    | {"'": "\u2019", '"': "\u201d", "`": "\u2018"}
)
"""How a name's characters are written where LaTeX would give them a meaning."""


def as_operand(name: str) -> str:
    """Put a name in brackets if it would read as arithmetic, as `mg/L` would after a slash."""
    outside = re.sub(r"\([^()]*\)|\[[^][]*\]", "", name)
    return f"({name})" if re.search("[+*/^−·]|(?<!\\w)-|^[\\d.]+$", outside) else name


def _name(name: str) -> str:
    """Write a name as text. Braces keep a sign from being spaced as an operator."""
    return "".join(
        CHARACTERS.get(each, each if each.isalnum() else f"{{{each}}}")
        for each in as_operand(printable(name))
    )


def can_typeset(expression: Expression) -> bool:
    """Check that it has only arithmetic and the usual functions."""
    return all(
        isinstance(node, Number | Name)
        or (isinstance(node, Apply) and node.operation in (*FUNCTIONS, *TEMPLATES, *OPERATORS))
        for node in walk(expression)
    )


def _brackets(text: str) -> str:
    """Put LaTeX in brackets, which are enlarged if it has a fraction."""
    return rf"\left({text}\right)" if r"\dfrac" in text else f"({text})"


def latex(node: Expression, *, inline: bool = False) -> str:
    """Write an expression without spaces. If `inline`, a division has a slash and no bar."""
    if isinstance(node, Name):
        return _name(node.name)
    if isinstance(node, Number):
        text = re.sub(r"(?<=[\d.])[eE]\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", label(node))
        return text.replace("pi", "π").replace("-", "{-}")
    assert isinstance(node, Apply)
    name, (first, *others) = node.operation, node.operands

    def operand(each: Expression, least: int = 0, *, inline: bool = inline) -> str:
        text = latex(each, inline=inline)
        power_of_ten = least > Precedence.PRODUCT and isinstance(each, Number) and "^" in text
        return _brackets(text) if precedence(each) < least or power_of_ten else text

    if name in FUNCTIONS:
        return FUNCTIONS[name] + _brackets(operand(first))
    if name in TEMPLATES:
        return TEMPLATES[name] % operand(first)
    if name == "negative":
        return "{-}" + operand(first, Precedence.PRODUCT)
    if name == "^":
        return f"{operand(first, Precedence.ATOM)}^{{{operand(others[0], inline=True)}}}"
    if name == "/" and not inline:
        return rf"\dfrac{{{operand(first, inline=True)}}}{{{operand(others[0], inline=True)}}}"
    own = OPERATIONS[name].precedence
    left, right = operand(first, own), operand(others[0], own + 1)
    if right.startswith("{-}"):
        right = _brackets(right)
    return left + {"*": r"{\cdot}"}.get(name, name) + right


def summands(expression: Expression) -> list[str]:
    """Return the LaTeX of each term of a sum, with its sign. A line may break between them."""
    if not (isinstance(expression, Apply) and expression.operation in ("+", "-")):
        return [latex(expression)]
    first, last = expression.operands
    text = latex(last) if precedence(last) > Precedence.SUM else _brackets(latex(last))
    return [*summands(first), rf"{{{expression.operation}}}\;{text}"]

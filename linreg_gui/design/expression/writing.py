"""Writing an expression as text, or as numpy code."""

import math
from collections.abc import Callable

from linreg_gui.design.expression.operations import OPERATIONS, Precedence
from linreg_gui.design.expression.tokens import quote_name, quote_text
from linreg_gui.design.expression.tree import (
    Apply,
    Categorical,
    Derived,
    Expression,
    Name,
    Number,
    Text,
)


def label(expression: Expression) -> str:
    """Write an expression in its standard spelling, which parses back to the same tree."""
    if isinstance(expression, Derived):
        return label(expression.definition)
    if isinstance(expression, Name):
        return quote_name(expression.name)
    if isinstance(expression, Text):
        return quote_text(expression.text)
    if isinstance(expression, Number):
        return expression.spelling or repr(float(expression.value)).removesuffix(".0")
    assert isinstance(expression, Apply)
    operands = _operands(expression, [label(operand) for operand in expression.operands])
    return OPERATIONS[expression.operation].label.format(*operands)


def source(expression: Expression, name_source: Callable[[str], str]) -> str:
    """Write a learnt expression as numpy code. Users' text enters it only through `repr`.

    `name_source` gives the code for a name's values: floats, or texts for a text column.
    """

    def write(node: Expression) -> str:
        if isinstance(node, Name):
            return name_source(node.name)
        if isinstance(node, Text):
            return repr(node.text)
        if isinstance(node, Number):
            text = repr(float(node.value))
            return "np.pi" if node.value == math.pi else text.replace("nan", "np.nan")
        assert isinstance(node, Apply)
        operands = _operands(node, [write(operand) for operand in node.operands])
        code = OPERATIONS[node.operation].source.format(*operands)
        if isinstance(node, Categorical) and node.operation in ("cut", "weekday"):
            return f"_labels({code}, {node.levels!r})"
        return code

    return write(expression)


def precedence(node: Expression) -> Precedence:
    if isinstance(node, Derived):
        return precedence(node.definition)
    if isinstance(node, Apply):
        return OPERATIONS[node.operation].precedence
    return Precedence.SIGN if isinstance(node, Number) and node.value < 0 else Precedence.ATOM


def _operands(node: Apply, texts: list[str]) -> list[str]:
    """Prepare a node's operands for its template, adding brackets where they are needed."""
    own = precedence(node)
    if node.operation == "cut":
        return [texts[0], ", ".join(texts[1:])]
    if own == Precedence.ATOM:
        return [", ".join(texts)]
    # Operators group from the left, but for powers; comparisons do not group.
    first = own + 1 if own in (Precedence.POWER, Precedence.COMPARISON) else own
    lowest = [first] + [own if own == Precedence.POWER else own + 1] * (len(texts) - 1)
    texts = [
        f"({text})" if precedence(operand) < needed else text
        for operand, text, needed in zip(node.operands, texts, lowest, strict=True)
    ]
    return [texts[0], ", ".join(texts[1:])] if node.operation == "in" else texts

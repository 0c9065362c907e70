"""An expression as text: for people, and as numpy code."""

import math
from collections.abc import Callable

from linreg_gui.design.expression.operations import LOGICAL, OPERATIONS, TESTS, Precedence
from linreg_gui.design.expression.tokens import quote_name, quote_text
from linreg_gui.design.expression.tree import Apply, Expression, Name, Number, Text


def label(expression: Expression) -> str:
    """The expression in its standard spelling, which parses back to the same tree."""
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
    """A Python expression on `np`. Users' text enters it only through `repr`.

    `name_source` gives the code for a name's values: floats, or texts for a text column.
    """

    def write(node: Expression, *, as_number: bool = True) -> str:
        if isinstance(node, Name):
            return name_source(node.name)
        if isinstance(node, Text):
            return repr(node.text)
        if isinstance(node, Number):
            return "np.pi" if node.value == math.pi else repr(float(node.value))
        assert isinstance(node, Apply)
        logical = node.operation in LOGICAL
        operands = [write(operand, as_number=not logical) for operand in node.operands]
        code = OPERATIONS[node.operation].source.format(*_operands(node, operands))
        return f"np.where({code}, 1.0, 0.0)" if as_number and node.operation in TESTS else code

    return write(expression)


def precedence(node: Expression) -> Precedence:
    if isinstance(node, Apply):
        return OPERATIONS[node.operation].precedence
    return Precedence.SIGN if isinstance(node, Number) and node.value < 0 else Precedence.ATOM


def _operands(node: Apply, texts: list[str]) -> list[str]:
    """The texts of a node's operands, in brackets where they need them."""
    own = precedence(node)
    if own == Precedence.ATOM:
        return texts
    # Operators group from the left, but for powers; comparisons do not group.
    first = own + 1 if own in (Precedence.POWER, Precedence.COMPARISON) else own
    lowest = [first] + [own if own == Precedence.POWER else own + 1] * (len(texts) - 1)
    texts = [
        f"({text})" if precedence(operand) < needed else text
        for operand, text, needed in zip(node.operands, texts, lowest, strict=True)
    ]
    return [texts[0], ", ".join(texts[1:])] if node.operation == "in" else texts

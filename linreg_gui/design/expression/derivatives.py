"""Symbolic differentiation, with terms of 0 and factors of 1 simplified away."""

import math
from collections.abc import Callable

from linreg_gui.design.expression.operations import DATE_PARTS, TESTS
from linreg_gui.design.expression.tree import Apply, Expression, Name, Number, walk

ZERO, ONE = Number(0.0), Number(1.0)
STEP_FUNCTIONS = {*TESTS, *DATE_PARTS, "round", "cut", "recode"}


def derivative(expression: Expression, name: str, *, power_rule: bool = False) -> Expression:
    """The partial derivative in one name; `Number(0)` if the expression does not depend on it.

    It is built from the expression's own nodes, so a `Program` of both computes those once.
    `power_rule` differentiates uᵛ as v·uᵛ⁻¹, which is slower, but is also right at u = 0 if v ≤ 1.
    """
    derivatives: dict[int, Expression] = {}
    for node in walk(expression):
        if isinstance(node, Name) and node.name == name:
            derivatives[id(node)] = ONE
        elif isinstance(node, Apply) and any(
            derivatives[id(each)] != ZERO for each in node.operands
        ):
            derivatives[id(node)] = _chain_rule(node, derivatives, power_rule)
        else:
            derivatives[id(node)] = ZERO
    return derivatives[id(expression)]


def _chain_rule(node: Apply, derivatives: dict[int, Expression], power_rule: bool) -> Expression:
    """The derivative of a node, given those of the nodes below it by their `id`."""
    if node.operation in STEP_FUNCTIONS:
        return ZERO
    if node.operation == "ifelse":
        condition, *branches = node.operands
        return Apply("ifelse", (condition, *(derivatives[id(each)] for each in branches)))
    u, du = node.operands[0], derivatives[id(node.operands[0])]
    if node.operation in _OUTER_DERIVATIVES:
        return _times(_OUTER_DERIVATIVES[node.operation](u, node), du)
    v, dv = node.operands[1], derivatives[id(node.operands[1])]
    if node.operation == "+":
        return _plus(du, dv)
    if node.operation == "-":
        return _plus(du, _negative(dv))
    if node.operation in ("*", "chain"):
        return _plus(_times(du, v), _times(u, dv))
    if node.operation == "/":
        return _plus(_divide(du, v), _times(_divide(node, v), _negative(dv)))
    if isinstance(v, Number):
        return _times(_power(u, v.value - 1), _times(v, du))
    if power_rule and dv == ZERO:
        return _times(Apply("^", (u, Apply("-", (v, ONE)))), _times(v, du))
    # Through the logarithm, so that the costly power is computed only once.
    of_log = _plus(_times(v, _log_derivative(u, derivatives)), _times(dv, _call("log", u)))
    return _times(node, of_log)


def _log_derivative(node: Expression, derivatives: dict[int, Expression]) -> Expression:
    """The derivative of log(node). Factors that are constant, and may be 0, drop out of it."""
    if derivatives[id(node)] != ZERO and isinstance(node, Apply) and node.operation in ("*", "/"):
        left, right = (_log_derivative(operand, derivatives) for operand in node.operands)
        return _plus(left, right if node.operation == "*" else _negative(right))
    return _times(derivatives[id(node)], _divide(ONE, node))


_OUTER_DERIVATIVES: dict[str, Callable[[Expression, Expression], Expression]] = {
    # From the operand u and the function's value f.
    "negative": lambda u, f: Number(-1.0),
    "log": lambda u, f: _divide(ONE, u),
    "log10": lambda u, f: _divide(Number(1 / math.log(10)), u),
    "log2": lambda u, f: _divide(Number(1 / math.log(2)), u),
    "exp": lambda u, f: f,
    "sqrt": lambda u, f: _divide(Number(0.5), f),
    "abs": lambda u, f: _call("sign", u),
    "sign": lambda u, f: ZERO,
    "positive_part": lambda u, f: _call("sign", f),
    "sin": lambda u, f: _call("cos", u),
    "cos": lambda u, f: _negative(_call("sin", u)),
    "tan": lambda u, f: _plus(ONE, _power(f, 2)),
    "atan": lambda u, f: _divide(ONE, _plus(ONE, _power(u, 2))),
    "tanh": lambda u, f: _plus(ONE, _negative(_power(f, 2))),
}


def _call(function: str, operand: Expression) -> Expression:
    return Apply(function, (operand,))


def _operand_of_negation(node: Expression) -> Expression | None:
    """Return u if the node is −u, and otherwise None."""
    return node.operands[0] if isinstance(node, Apply) and node.operation == "negative" else None


def _negative(node: Expression) -> Expression:
    if isinstance(node, Number):
        return Number(0.0 - node.value)
    return _operand_of_negation(node) or _call("negative", node)


def _plus(left: Expression, right: Expression) -> Expression:
    if isinstance(left, Number) and isinstance(right, Number):
        return Number(left.value + right.value)
    if left == ZERO:
        return right
    if right == ZERO:
        return left
    if subtracted := _operand_of_negation(right):
        return Apply("-", (left, subtracted))
    return Apply("+", (left, right))


def _times(left: Expression, right: Expression) -> Expression:
    if isinstance(right, Number):
        left, right = right, left
    if isinstance(left, Number):
        if isinstance(right, Number):
            return Number(left.value * right.value)
        if left.value in (0, 1, -1):
            return {0: ZERO, 1: right, -1: _negative(right)}[int(left.value)]
    if (plain_left := _operand_of_negation(left)) and (plain_right := _operand_of_negation(right)):
        return _times(plain_left, plain_right)
    return Apply("chain", (left, right))


def _divide(top: Expression, bottom: Expression) -> Expression:
    return top if top == ZERO or bottom == ONE else Apply("/", (top, bottom))


def _power(base: Expression, exponent: float) -> Expression:
    if exponent == 0:
        return ONE
    return base if exponent == 1 else Apply("^", (base, Number(float(exponent))))

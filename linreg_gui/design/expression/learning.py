"""Stateful functions: `mean`, `sd`, `scale` and `cut(x, n)` learn constants from some rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import format_number
from linreg_gui.data.options import Kind
from linreg_gui.data.table import format_value
from linreg_gui.design.expression.program import evaluate
from linreg_gui.design.expression.tokens import ExpressionError
from linreg_gui.design.expression.tree import LEARNING, Apply, Categorical, Expression, Number
from linreg_gui.design.expression.writing import label


def learn(
    node: Expression, columns: Mapping[str, Floats], rows: slice | np.ndarray = slice(None)
) -> Expression:
    """Replace each stateful function by what it learns from these `rows` of the columns.

    Missing values are skipped. The result has constants in their place, for use on any rows.
    """
    if not (isinstance(node, Apply) and node.learns):
        return node
    operands = tuple(learn(operand, columns, rows) for operand in node.operands)
    if node.operation not in LEARNING:
        return replace(node, operands=operands)
    values = evaluate(operands[0], columns)
    values = values[rows] if np.ndim(values) else np.array([values])
    values = values[np.isfinite(values)]
    name = label(node.operands[0])
    if len(values) < (1 if node.operation == "mean" else 2):
        raise ExpressionError(f"{name} has too few values for {label(node)}.", node.span)
    if node.operation in ("scale", "cut_equal") and values.min() == values.max():
        raise ExpressionError(f"{label(node)} has no value, since {name} is constant.", node.span)
    if isinstance(node, Categorical):
        edges = np.linspace(values.min(), values.max(), int(evaluate(operands[1], {})) + 1)
        return intervals(operands[0], list(map(Number, edges[1:-1].tolist())), node.break_kind)
    mean = Number(float(values.mean()))
    if node.operation == "mean":
        return mean
    sd = Number(float(values.std(ddof=1)))
    return sd if node.operation == "sd" else Apply("/", (Apply("-", (operands[0], mean)), sd))


def intervals(argument: Expression, breaks: Sequence[Number], kind: Kind) -> Categorical:
    """Make a `cut` at ascending breaks. Intervals are right-closed; the outer two are unbounded."""
    for before, after in pairwise(breaks):
        if after.value <= before.value:
            raise ExpressionError("The breaks must be in ascending order.", after.span)
    for digits in range(3, 18):
        texts = [_break_label(each, kind, digits) for each in breaks]
        if len(set(texts)) == len(texts):
            break
    inner = (f"({low}, {high}]" for low, high in pairwise(texts))
    return Categorical("cut", (argument, *breaks), (f"≤ {texts[0]}", *inner, f"> {texts[-1]}"))


def _break_label(number: Number, kind: Kind, digits: int) -> str:
    if number.spelling:
        return number.spelling.strip("'")
    if kind == "number":
        return format_number(number.value, max(digits, len(f"{abs(number.value):.0f}")))
    return format_value(number.value // 1 if (kind, digits) == ("date", 3) else number.value, kind)

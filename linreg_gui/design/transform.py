"""A transformed target, such as log(y), and its back-transformation to the units of y."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.design.expression import (
    Apply,
    Expression,
    Name,
    Number,
    evaluate,
    parse,
    source,
    substitute,
)
from linreg_gui.design.factors import Variable

# p is max(h, 0) and n is max(−h, 0). An interval can reach below 0, outside a function's range.
_INVERSES = {
    "log": "exp(h)",
    "log10": "10^h",
    "log2": "2^h",
    "exp": "log(p)",
    "sqrt": "p^2",
    "negative": "-h",
}
# By operator, and by whether the target is on its left. k is the other operand.
_OPERATOR_INVERSES = {
    ("+", True): "h - k",
    ("+", False): "h - k",
    ("-", True): "h + k",
    ("-", False): "k - h",
    ("*", True): "h/k",
    ("*", False): "h/k",
    ("/", True): "h*k",
    ("/", False): "k/p",
    ("^", True): "p^(1/k)",
    ("^", False): "log(p)/log(k)",
}


@dataclass(frozen=True)
class Transform:
    """An invertible function of the target's column."""

    forward: Variable
    inverse: Expression  # of the name h
    decreasing: bool  # so that the ends of an interval change places

    def to_model(self, y: Floats) -> Floats:
        return self.forward.values({self.forward.columns[0]: y})

    def to_data(self, h: Floats) -> Floats:
        return np.asarray(evaluate(self.inverse, {"h": h}))

    def interval(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Back-transform an interval from the model's scale to the column's units."""
        low, high = self.to_data(low), self.to_data(high)
        return (high, low) if self.decreasing else (low, high)

    @property
    def inverse_source(self) -> str:
        """numpy code for the inverse, as a function of `h`."""
        return source(self.inverse, lambda name: name)


def transform_of(target: Variable, y: Floats) -> Transform | None:
    """Invert a function of one column on its values y. Return None if it has no inverse."""
    inverse = _inverse_of(target.learnt or target.expression, {target.columns[0]: y[:1]})
    if inverse is None:
        return None
    ends = np.array([y.min(), y.max()])
    low, high = target.values({target.columns[0]: ends})
    transform = Transform(target, inverse, decreasing=bool(high < low))
    # Each step is monotonic on the branch that its inverse gives, so the two ends decide.
    back = transform.to_data(np.array([low, high]))
    return transform if np.allclose(back, ends, 1e-6, 1e-6 * float(np.ptp(ends))) else None


def _inverse_of(node: Expression, row: Mapping[str, Floats]) -> Expression | None:
    """Solve h = node for the column, by inverting one operation after another.

    Where an operation has a negative and a positive branch, as 1/y has, `row` shows which.
    """
    inverse: Expression = Name("h")
    while isinstance(node, Apply):
        left, right = node.operands[0], node.operands[-1]
        given: Mapping[str, Expression] = {}
        if node.operation == "/" and not left.names and evaluate(node, row)[0] < 0:
            step, given, node = "-k/n", {"k": left}, right
        elif node.operation == "^" and not right.names and evaluate(left, row)[0] < 0:
            sign = "n" if evaluate(node, row)[0] < 0 else "p"
            step, given, node = f"-({sign}^(1/k))", {"k": right}, left
        elif node.operation in _INVERSES:
            step, node = _INVERSES[node.operation], left
        elif node.operation == "/" and (total := _odds_total(left, right)):
            step, given, node = "k/(1 + 1/p)", {"k": total}, left
        elif (key := (node.operation, bool(left.names))) in _OPERATOR_INVERSES:
            if left.names and right.names:
                return None
            node, other = (left, right) if left.names else (right, left)
            step, given = _OPERATOR_INVERSES[key], {"k": other}
        else:
            return None
        positive = Apply("positive_part", (inverse,))
        negative = Apply("positive_part", (Apply("negative", (inverse,)),))
        inverse = substitute(parse(step), {"h": inverse, "p": positive, "n": negative, **given})
    return inverse


def _odds_total(top: Expression, bottom: Expression) -> Number | None:
    """Return k if the fraction is the odds u/(k − u), and otherwise None."""
    if isinstance(bottom, Apply) and bottom.operation == "-" and bottom.operands[1] == top:
        return bottom.operands[0] if isinstance(bottom.operands[0], Number) else None
    return None

"""Random starting values that suit the data's units, for any equation.

Each node of the expression gets a target size, from the root down. The whole should be about y.
The argument of exp() should change by about 1 between two rows. A parameter that is added to x
should be like some x. A parameter takes the value that its node's target asks for.
"""

from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.design.expression import Apply, Expression, Name, evaluate
from linreg_gui.design.expression.operations import COMPARISONS, OPERATIONS
from linreg_gui.models.curve.residuals import Residuals

PROBES = 12
"""Each draw looks at this many random rows."""


class Aim(NamedTuple):
    """The target size of a node. Arrays are (draws, 1)."""

    size: Floats
    measure: str = "value"  # at a row; "change" between two rows; or "range" over all rows
    level: Floats | float = 0.0  # where a parameter that is added should put it


@np.errstate(all="ignore")
def draw_starts(
    residuals: Residuals, count: int, random: np.random.Generator, frequencies: Floats | None = None
) -> Floats:
    """Draw starting values, as (draws, parameters). Some may lie outside the curve's domain.

    Some of the sines get one of the `frequencies`.
    """
    drawing = _Drawing(residuals, count, random, frequencies)
    drawing.visit(residuals.equation.expression, Aim(drawing.y))
    return np.hstack([drawing.values[name] for name in residuals.equation.parameters])


class _Drawing:
    """Draws starting values by walking the expression tree from its root."""

    def __init__(
        self,
        residuals: Residuals,
        count: int,
        random: np.random.Generator,
        frequencies: Floats | None,
    ) -> None:
        self.random, self.shape, self.rows = random, (count, 1), len(residuals)
        probes = random.integers(len(residuals), size=(count, PROBES))
        first = next(iter(residuals.columns.values()))
        probes[:, :2] = first.argmin(), first.argmax()
        self.likely_angles = None if frequencies is None else frequencies * np.ptp(first)
        self.columns = residuals.columns.keys()
        self.values = {name: column[probes] for name, column in residuals.columns.items()}
        self.y = residuals.y[probes[:, -1:]]

    def chance(self, probability: float) -> Flags:
        """A flag for each draw, which is true with this probability."""
        return self.random.random(self.shape) < probability

    def between(self, low: float, high: float, *, negative: float = 0.0) -> Floats:
        """Draw log-uniform numbers, of which a fraction is negated."""
        sizes = np.exp(self.random.uniform(np.log(low), np.log(high), self.shape))
        return np.where(self.chance(negative), -sizes, sizes)

    def at_a_row(self, values: Floats) -> Floats:
        """Pick each draw's value at one of its probe rows, at random."""
        values = np.broadcast_to(values, (self.shape[0], PROBES))
        return np.take_along_axis(values, self.random.integers(PROBES, size=self.shape), axis=1)

    def measured(self, values: Floats, measure: str) -> Floats:
        """The size of known values: at one row, as a change between rows, or as their range."""
        value = self.at_a_row(values)
        if measure == "value" or np.shape(values)[-1:] != (PROBES,):
            return value
        whole = np.ptp(values, axis=1, keepdims=True)
        if measure == "range":
            return whole
        change = np.abs(value - self.at_a_row(values))
        return np.where(self.chance(0.25), value, np.where(change > 0, change, whole))

    def is_open(self, node: Expression) -> bool:
        """Whether the node contains a parameter that has not been drawn."""
        return any(name not in self.values for name in node.names)

    def varies(self, node: Expression) -> bool:
        """Whether the node reads a data column, and so varies between rows."""
        return any(name in self.columns for name in node.names)

    def visit(self, node: Expression, aim: Aim) -> Floats:
        """Draw the node's remaining parameters, and return its values as (draws, probes)."""
        if not self.is_open(node):
            return evaluate(node, self.values)
        aim = aim._replace(size=np.where(np.isfinite(aim.size) & (aim.size != 0), aim.size, 1.0))
        if isinstance(node, Name):
            self.values[node.name] = aim.size
            return aim.size
        assert isinstance(node, Apply)
        if node.operation in ("+", "-", *COMPARISONS):
            operands = self.sum(node, aim)
        elif node.operation in ("*", "/"):
            operands = self.product(node, aim)
        elif node.operation == "^":
            operands = self.power(node, aim)
        else:
            inner = self.argument(node.operation, aim)
            operands = [self.visit(operand, inner) for operand in node.operands]
        return OPERATIONS[node.operation].compute(*operands)

    def in_turn(self, node: Apply) -> tuple[Expression, Expression, bool]:
        """Order two operands so that the second adapts to the first; also say if they swapped."""
        left, right = node.operands
        swapped = (self.is_open(left), not self.varies(left)) > (
            self.is_open(right),
            not self.varies(right),
        )
        return (right, left, True) if swapped else (left, right, False)

    def sum(self, node: Apply, aim: Aim) -> list[Floats]:
        """Draw the parameters of a sum, difference or comparison. Returns its operands."""
        first, second, swapped = self.in_turn(node)
        sign = 1 if node.operation == "+" else -1
        first_sign, second_sign = (sign, 1) if swapped else (1, sign)
        known = self.visit(first, aim._replace(size=first_sign * aim.size))
        term = first_sign * known
        alike = self.at_a_row(term) * self.between(0.02, 50, negative=0.25 if sign > 0 else 0.6)
        if self.varies(second):
            # In a function's argument each term has the same aim. Elsewhere, terms are alike.
            own = aim.size * self.between(0.2, 5, negative=0.3)
            share = 0.8 if aim.measure != "value" else 0.3 if self.varies(first) else 0.1
            wanted = np.where(self.chance(share), own, alike)
        elif self.varies(first):
            offset = aim.level - self.place_along(term)
            wanted = np.where(self.chance(0.4 if sign > 0 else 0.85), offset, alike)
        else:
            wanted = np.where(self.chance(0.5), aim.size - self.at_a_row(term), alike)
        other = self.visit(second, aim._replace(size=second_sign * wanted))
        return [other, known] if swapped else [known, other]

    def place_along(self, values: Floats) -> Floats:
        """Draw a location near one of the values, within their range, or beyond either end."""
        low, high = values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True)
        one, other = self.at_a_row(values), self.at_a_row(values)
        inside = one + (other - one) * self.random.random(self.shape) ** 3
        beyond = (high - low) * self.between(0.003, 10, negative=0.5)
        return np.where(self.chance(0.75), inside, beyond + np.where(beyond < 0, low, high))

    def product(self, node: Apply, aim: Aim) -> list[Floats]:
        """Draw the parameters of a product or quotient. Returns its operands."""
        first, second, swapped = self.in_turn(node)
        known = self.visit(first, Aim(np.ones(self.shape)))
        divides = node.operation == "/"
        size = self.measured(1 / known if divides and swapped else known, aim.measure)
        if divides and not swapped:
            other = self.visit(second, Aim(size / aim.size))
        else:
            level = aim.level / size if not self.varies(first) else 0.0
            other = self.visit(second, Aim(aim.size / size, aim.measure, level))
        return [other, known] if swapped else [known, other]

    def power(self, node: Apply, aim: Aim) -> list[Floats]:
        """Draw the parameters of a power. Returns its base and exponent."""
        base, exponent = node.operands
        if not (self.is_open(exponent) or self.varies(exponent)):
            power = self.visit(exponent, aim)
            return [self.visit(base, Aim(np.abs(aim.size) ** (1 / power), aim.measure)), power]
        growth = self.argument("exp", aim).size
        if self.varies(exponent) and not self.varies(base):
            powers = self.visit(exponent, Aim(growth, "change"))
            return [self.visit(base, Aim(np.exp(growth / self.measured(powers, "change")))), powers]
        bases = self.visit(base, Aim(self.between(0.4, 2.5)))
        steep = growth / self.measured(np.log(bases), "change")
        plain = self.between(0.15, 6, negative=0.35)
        size = np.where(self.chance(0.25) & np.isfinite(steep), steep, plain)
        return [bases, self.visit(exponent, Aim(size))]

    def argument(self, function: str, aim: Aim) -> Aim:
        """The target size of a function's argument, given that of its result."""
        if function == "negative":
            return Aim(-aim.size, aim.measure, -aim.level)
        if function in ("abs", "sqrt"):
            return Aim(aim.size ** (2 if function == "sqrt" else 1), aim.measure)
        if function in ("sin", "cos"):
            # Up to two rows a cycle. Each frequency's basin is equally wide, hence the even share.
            fastest = np.pi * max(self.rows - 1, 2)
            even = self.random.uniform(0, fastest, self.shape)
            angle = np.where(self.chance(0.4), even, self.between(1, fastest))
            if self.likely_angles is not None and len(self.likely_angles):
                likely = self.random.choice(self.likely_angles, self.shape)
                angle = np.where(self.chance(0.6), likely, angle)
            return Aim(angle, "range")
        if function in ("exp", "tanh", "atan", "tan"):
            level = np.log(np.abs(aim.size)) * self.chance(0.5 if function == "exp" else 0)
            return Aim(self.between(0.1, 20, negative=0.5), "change", level)
        return Aim(self.between(0.05, 20))

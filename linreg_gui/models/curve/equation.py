"""A curve's expression, with its parameters and its derivatives in them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.design.expression import Apply, Expression, Number, Program, derivative, substitute
from linreg_gui.design.expression.operations import TESTS, Value
from linreg_gui.design.expression.tree import walk


class Equation:
    """f(columns; parameters). Every name in the expression that is no parameter is a column."""

    def __init__(self, expression: Expression, parameters: Sequence[str]) -> None:
        self.expression = expression
        self.parameters = tuple(parameters)
        self.slopes = [derivative(expression, name) for name in parameters]
        self.linear = self._linear()
        self.nonlinear = [index for index in range(len(self)) if index not in self.linear]

    def __len__(self) -> int:
        return len(self.parameters)

    def _linear(self) -> list[int]:
        """The parameters in which f is jointly linear, which linear least squares can solve."""
        compared = {
            name
            for node in walk(self.expression)
            if isinstance(node, Apply) and node.operation in TESTS
            for name in node.names
        }
        reads = {
            name: set(slope.names)
            for name, slope in zip(self.parameters, self.slopes, strict=True)
            if name not in compared and name not in slope.names
        }
        chosen: set[str] = set()
        for name in sorted(reads, key=lambda name: len(reads[name] & reads.keys())):
            if not reads[name] & chosen:
                chosen.add(name)
        return [index for index, name in enumerate(self.parameters) if name in chosen]

    @cached_property
    def is_periodic(self) -> bool:
        """Whether a parameter stands inside a sine, a cosine or a tangent."""
        return any(
            isinstance(node, Apply)
            and node.operation in ("sin", "cos", "tan")
            and not set(node.names).isdisjoint(self.parameters)
            for node in walk(self.expression)
        )

    def holding(self, held: Mapping[str, float]) -> Equation:
        """The same equation with some parameters fixed at numbers."""
        expression = substitute(self.expression, {name: Number(v) for name, v in held.items()})
        return Equation(expression, [name for name in self.parameters if name not in held])

    def differentiated(self, column: str) -> Equation:
        """∂f/∂column, as an equation in the same parameters."""
        return Equation(derivative(self.expression, column, power_rule=True), self.parameters)

    @cached_property
    def value(self) -> Program:
        """A program for f alone."""
        return Program([self.expression])

    @cached_property
    def first_order(self) -> Program:
        """A program for the derivative in each parameter, followed by f."""
        return Program([*self.slopes, self.expression])

    @cached_property
    def linear_parts(self) -> Program:
        """A program for the multiplier of each linear parameter, then f, with those at 0."""
        return Program([*(self.slopes[index] for index in self.linear), self.expression])

    @cached_property
    def second_order(self) -> Program:
        """The second derivatives in the order of `np.triu_indices`, then f."""
        pairs = zip(*np.triu_indices(len(self)), strict=True)
        bends = [derivative(self.slopes[one], self.parameters[other]) for one, other in pairs]
        return Program([*bends, self.expression])

    def run(self, program: Program, columns: Mapping[str, Floats], at: Floats) -> list[Value]:
        """Evaluate a program. `at` is (parameters,), or (sets, parameters) for (sets, rows)."""
        each = at if at.ndim == 1 else at.T[:, :, None]
        return program({**columns, **dict(zip(self.parameters, each, strict=True))})

    def stacked(self, program: Program, columns: Mapping[str, Floats], at: Floats) -> Floats:
        """Evaluate a program, as (outputs, rows) or (sets, outputs, rows)."""
        outputs, rows = self.run(program, columns, at), next(iter(columns.values())).shape[-1]
        stack = np.empty((*at.shape[:-1], len(outputs), rows))
        for index, output in enumerate(outputs):
            stack[..., index, :] = output
        return stack

    def values(self, columns: Mapping[str, Floats], at: Floats) -> Floats:
        """Evaluate f, as (rows,) or (sets, rows)."""
        return self.stacked(self.value, columns, at)[..., 0, :]

    def jacobian(self, columns: Mapping[str, Floats], at: Floats) -> Floats:
        """∂f/∂parameters, as (parameters, rows)."""
        return self.stacked(self.first_order, columns, at)[:-1]

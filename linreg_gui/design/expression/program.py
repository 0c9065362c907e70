"""Evaluating expressions on arrays."""

from collections.abc import Callable, Hashable, Mapping, Sequence

import numpy as np

from linreg_gui.design.expression.operations import OPERATIONS, Value
from linreg_gui.design.expression.tree import Apply, Expression, Name, Number, Recoded, Text, walk

MULTIPLIED_POWERS = 8
"""Up to this whole power, multiplying is many times quicker than `pow`, and nearly as accurate."""


class Program:
    """Expressions compiled to a list of numpy calls, with common subexpressions computed once.

    It holds no state between calls, so threads can share it.
    """

    def __init__(self, expressions: Sequence[Expression]) -> None:
        self._slots: dict[Hashable, int] = {}
        self._constants: list[Value] = []  # one entry for every slot
        self._inputs: dict[str, int] = {}
        self._steps: list[tuple[Callable[..., Value], tuple[int, ...], int, list[int]]] = []
        slots: dict[int, int] = {}
        for node in walk(*expressions):
            if isinstance(node, Apply):
                operands = tuple(slots[id(operand)] for operand in node.operands)
                if isinstance(node, Recoded):
                    operands += (self._slot(("codes", node.codes), np.array([*node.codes, -1])),)
                slots[id(node)] = self._apply(node.operation, *operands)
            elif isinstance(node, Name):
                slots[id(node)] = self._inputs[node.name] = self._slot(node.name)
            else:
                assert isinstance(node, Number | Text)
                slots[id(node)] = self._number(node.code if isinstance(node, Text) else node.value)
        self._outputs = [slots[id(expression)] for expression in expressions]
        # Free each array after its last use, so that the next one reuses its place in the cache.
        needed = set(self._outputs)
        for _, operands, _, freed in reversed(self._steps):
            freed += set(operands) - needed
            needed.update(operands)

    def _slot(self, key: Hashable, constant: Value = None) -> int:
        """Return the index of the storage slot for `key`, adding the slot if it is new."""
        if key not in self._slots:
            self._slots[key] = len(self._constants)
            self._constants.append(constant)
        return self._slots[key]

    def _number(self, value: float) -> int:
        return self._slot(value, np.float64(value))

    def _apply(self, operation: str, *operands: int) -> int:
        """Add a step unless it exists, and return its result's slot. Simplify small powers."""
        if operation == "^" and (power := self._constants[operands[1]]) is not None:
            base = operands[0]
            if power == 1:
                return base
            if power == 0.5:
                return self._apply("sqrt", base)
            if power in range(2, MULTIPLIED_POWERS + 1):
                return self._apply("*", self._apply("^", base, self._number(power - 1)), base)
            if -power in (0.5, *range(1, MULTIPLIED_POWERS + 1)):
                positive = self._apply("^", base, self._number(-power))
                return self._apply("/", self._number(1), positive)
        if operation in ("+", "*", "chain"):
            operands = tuple(sorted(operands))
        key = operation, operands
        if key not in self._slots:
            self._steps.append((OPERATIONS[operation].compute, operands, self._slot(key), []))
        return self._slots[key]

    @np.errstate(all="ignore")
    def __call__(self, values: Mapping[str, Value]) -> list[Value]:
        """Evaluate the expressions, given a float or an array for each name. Shapes broadcast.

        A value that depends on no array is a scalar, and one may be an input array itself or the
        same array as another: copy before writing. Outside a function's domain it is NaN.
        """
        slots = self._constants.copy()
        for name, slot in self._inputs.items():
            slots[slot] = values[name]
        for compute, operands, result, freed in self._steps:
            slots[result] = compute(*[slots[operand] for operand in operands])
            for slot in freed:
                slots[slot] = None
        return [slots[slot] for slot in self._outputs]


def evaluate(expression: Expression, values: Mapping[str, Value]) -> Value:
    """Evaluate one expression. For many calls, keep a `Program`."""
    return Program([expression])(values)[0]

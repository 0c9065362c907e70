"""The nodes of an expression. Two trees are equal whatever their places in a text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

Span = tuple[int, int]
"""From the first character to just past the last."""


@dataclass(frozen=True)
class Expression:
    span: Span = field(default=(0, 0), compare=False, repr=False, kw_only=True)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns and parameters that it reads, in order of first appearance."""
        return tuple(dict.fromkeys(node.name for node in walk(self) if isinstance(node, Name)))

    @property
    def depth(self) -> int:
        return 1


@dataclass(frozen=True)
class Number(Expression):
    value: float
    spelling: str = field(default="", compare=False)  # as typed: pi, 1e-3, '2024-01-31'


@dataclass(frozen=True)
class Name(Expression):
    """A column or a parameter."""

    name: str


@dataclass(frozen=True)
class Recoded(Name):
    """A text column that is compared with another, and so takes that one's codes."""

    codes: tuple[float, ...]  # for each of its own levels; −1 where the other has no such level


@dataclass(frozen=True)
class Text(Expression):
    text: str
    code: float = float("inf")  # once bound, its place in the levels of a column


@dataclass(frozen=True)
class Apply(Expression):
    """An operator or a function, by its key in `OPERATIONS`."""

    operation: str
    operands: tuple[Expression, ...]

    @cached_property
    def depth(self) -> int:
        return 1 + max(operand.depth for operand in self.operands)


def walk(*roots: Expression) -> Iterator[Expression]:
    """Every node once, operands first and from left to right.

    Derivatives are deep and share their branches, so this neither recurses nor compares trees.
    """
    seen: set[int] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        node, ready = stack.pop()
        if ready:
            yield node
        elif id(node) not in seen:
            seen.add(id(node))
            stack.append((node, True))
            if isinstance(node, Apply):
                stack += [(operand, False) for operand in reversed(node.operands)]


def substitute(expression: Expression, replacements: Mapping[str, Expression]) -> Expression:
    """The expression with other expressions in the place of some names."""
    new: dict[int, Expression] = {}
    for node in walk(expression):
        if isinstance(node, Apply):
            new[id(node)] = replace(node, operands=tuple(new[id(each)] for each in node.operands))
        else:
            new[id(node)] = replacements.get(node.name, node) if isinstance(node, Name) else node
    return new[id(expression)]

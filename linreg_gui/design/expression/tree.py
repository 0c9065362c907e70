"""The syntax tree of an expression. Equality ignores the nodes' places in the text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from linreg_gui.data.options import Kind

LEARNING = ("mean", "sd", "scale", "cut_equal")
"""The stateful functions, which learn constants from the data."""

Span = tuple[int, int]
"""The start and the end of a part of a text, as in a slice."""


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

    @cached_property
    def operations(self) -> frozenset[str]:
        """The operators and functions that it uses."""
        return frozenset(node.operation for node in walk(self) if isinstance(node, Apply))

    @property
    def learns(self) -> bool:
        """Whether it has a stateful function, which `learn` must replace before evaluation."""
        return not self.operations.isdisjoint(LEARNING)


@dataclass(frozen=True)
class Number(Expression):
    value: float
    spelling: str = field(default="", compare=False)  # as typed: pi, 1e-3, '2024-01-31'


@dataclass(frozen=True)
class Name(Expression):
    """A column or a parameter."""

    name: str

    learns = False

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)


@dataclass(frozen=True)
class Derived(Name):
    """A column that a model computes from whole columns, such as lag(x). See `Table.derived`."""

    definition: Expression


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


@dataclass(frozen=True)
class Categorical(Apply):
    """A function whose value is a category: the code of one of its `levels`."""

    levels: tuple[str, ...]  # empty until they are learnt
    break_kind: Kind = "number"  # of the breaks that `cut` has yet to learn


@dataclass(frozen=True)
class Recoded(Apply):
    """A category in the codes of another category, with which it is compared or combined."""

    codes: tuple[float, ...]  # for each of its own levels; −1 where the other has no such level


def walk(*roots: Expression) -> Iterator[Expression]:
    """Yield every node once, in post-order.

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
    """Replace some names by other expressions."""
    new: dict[int, Expression] = {}
    for node in walk(expression):
        if isinstance(node, Apply):
            new[id(node)] = replace(node, operands=tuple(new[id(each)] for each in node.operands))
        else:
            new[id(node)] = replacements.get(node.name, node) if isinstance(node, Name) else node
    return new[id(expression)]

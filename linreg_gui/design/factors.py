"""Variables, and the factors that a term multiplies: powers, level indicators and components."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from linreg_gui.core import double_double
from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.double_double import Pair
from linreg_gui.design.expression import Apply, Expression, Name, Program, label, quote_name, source
from linreg_gui.design.expression.learning import learn
from linreg_gui.design.expression.operations import Precedence
from linreg_gui.design.expression.writing import precedence

LOOKUP_SPAN = 100_000
"""Whole-number levels within this span use a look-up table in place of a binary search."""


@dataclass(frozen=True)
class Variable:
    """A column, or an expression of columns."""

    key: str  # its standard spelling
    expression: Expression = field(compare=False, repr=False)  # bound to the table
    name: str = field(compare=False)  # as the formula spells it
    learnt: Expression | None = field(default=None, compare=False, repr=False)  # see `learned`

    def __hash__(self) -> int:
        return hash(self.key)

    @classmethod
    def of(cls, expression: Expression, name: str) -> Variable:
        return cls(label(expression), expression, name)

    @classmethod
    def of_column(cls, name: str) -> Variable:
        return cls(quote_name(name), Name(name), name)

    @property
    def column(self) -> str | None:
        """The column's name if the variable is a plain column, and otherwise None."""
        return self.expression.name if isinstance(self.expression, Name) else None

    @property
    def columns(self) -> tuple[str, ...]:
        return self.expression.names

    @property
    def source(self) -> str:
        """numpy code on a mapping `x`, which holds floats, or texts for a text column."""
        expression = self.learnt or self.expression
        code = source(expression, lambda name: f"x[{name!r}]")
        return code if precedence(expression) == Precedence.ATOM else f"({code})"

    @cached_property
    def _program(self) -> Program:
        return Program([self.learnt or self.expression])

    @property
    def is_scaled(self) -> bool:
        """Whether it is scale(u), where u learns nothing."""
        node = self.expression
        return isinstance(node, Apply) and node.operation == "scale" and not node.operands[0].learns

    def learned(self, columns: Mapping[str, Floats]) -> Variable:
        """Return the variable with its constants, such as means, learnt from these rows."""
        if not self.expression.learns:
            return self
        return replace(self, learnt=learn(self.expression, columns))

    def values(self, columns: Mapping[str, Floats]) -> Floats:
        """(rows,), from the columns' values, with text as codes.

        A variable that has not learnt its means yet takes them from these rows.
        """
        if self.learnt is None and self.expression.learns:
            return self.learned(columns).values(columns)
        if isinstance(self.expression, Name):
            return columns[self.expression.name]
        values = self._program(columns)[0]
        return values if self.columns else np.full(len(next(iter(columns.values()))), values)


class Factor(Protocol):
    """One factor of a term: a function of one variable. It is immutable and hashable."""

    @property
    def variable(self) -> Variable: ...

    @property
    def name(self) -> str: ...

    @property
    def key(self) -> Hashable:
        """An identity that ignores the centre, the scale and whatever else was learnt."""

    @property
    def source(self) -> str:
        """numpy code, as for a `Variable`, that can be multiplied without brackets."""

    def values(self, rows: FactorValues, out: Floats | None = None) -> Floats:
        """(rows,), written to `out` if that is given."""

    def exact_values(self, rows: FactorValues) -> Pair:
        """The values in double-double precision."""

    def to_dict(self) -> dict[str, Any]:
        """Its `level`, `centre`, `scale` and `power`, for the exported JSON."""


class Expansion(Hashable, Protocol):
    """A stateful transform of one number into several columns. It is immutable and hashable."""

    def __len__(self) -> int:
        """The number of columns."""

    def learned(self, x: Floats, name: str) -> Expansion:
        """Return the transform with its state, such as knots, learnt from x. Errors use `name`."""

    def columns(self, x: Floats) -> Floats:
        """(columns, rows)"""

    def slopes(self, x: Floats) -> Floats:
        """(columns, rows): the derivative of each column."""

    def source(self, x: str, index: int) -> str:
        """numpy code for one column, given the code for x."""

    def to_dict(self, index: int) -> dict[str, Any]:
        """Describe one column for the exported JSON."""


class FactorValues:
    """A cache of the variables and factors that have been computed on some rows."""

    def __init__(self, columns: Mapping[str, Floats]) -> None:
        self.columns = columns
        self._variables: dict[str, Floats] = {}
        self._factors: dict[Factor, Floats] = {}
        self._exact: dict[Factor, Pair] = {}
        self._expanded: dict[tuple[Variable, Expansion, bool], Floats] = {}

    def variable(self, variable: Variable, *, keep: bool = True) -> Floats:
        values = self._variables.get(variable.key)
        if values is None:
            values = variable.values(self.columns)
            if keep:
                self._variables[variable.key] = values
        return values

    def factor(self, factor: Factor, out: Floats | None = None) -> Floats:
        values = self._factors.get(factor)
        if values is None:
            values = self._factors[factor] = factor.values(self, out)
        elif out is not None:
            out[:] = values
        return values

    def expanded(self, variable: Variable, expansion: Expansion, *, slopes: bool = False) -> Floats:
        """The columns of a variable's expansion, or their derivatives, as (columns, rows)."""
        if (key := (variable, expansion, slopes)) not in self._expanded:
            compute = expansion.slopes if slopes else expansion.columns
            self._expanded[key] = compute(self.variable(variable))
        return self._expanded[key]

    def exact(self, factor: Factor) -> Pair:
        """A factor's values in double-double precision."""
        if factor not in self._exact:
            self._exact[factor] = factor.exact_values(self)
        return self._exact[factor]


@dataclass(frozen=True)
class Power:
    """A power of a centred and scaled variable: ((variable − centre) / scale) ** power."""

    variable: Variable
    power: int = 1
    centre: float = 0.0
    scale: float = 1.0  # a power of two, so that dividing by it is exact
    spelling: str = field(default="", compare=False)  # where the formula has its own: I(x^2)

    @property
    def name(self) -> str:
        name = self.variable.name
        return self.spelling or (name if self.power == 1 else f"{name}^{self.power}")

    @property
    def key(self) -> Hashable:
        return self.variable.key, self.power

    @property
    def source(self) -> str:
        code = self.variable.source
        if self.centre:
            code = f"({code} {'+' if self.centre < 0 else '-'} {abs(self.centre)!r})"
        if self.scale != 1:
            code = f"({code} / {self.scale!r})"
        return code if self.power == 1 else f"{code} ** {self.power}"

    def recentred(self, centre: float, scale: float) -> Power:
        """Return the same power with another centre and scale."""
        return Power(self.variable, self.power, centre, scale, self.spelling)

    def to_the(self, power: int) -> Power:
        """Return the same centred and scaled variable with another exponent."""
        return Power(self.variable, power, self.centre, self.scale)

    def values(self, rows: FactorValues, out: Floats | None = None) -> Floats:
        if self.power > 1:
            lower, first = rows.factor(self.to_the(self.power - 1)), rows.factor(self.to_the(1))
            return np.multiply(lower, first, out=out)
        values = np.subtract(rows.variable(self.variable, keep=False), self.centre, out=out)
        if self.scale != 1:
            values /= self.scale
        return values

    def exact_values(self, rows: FactorValues) -> Pair:
        if self.power > 1:
            lower, first = rows.exact(self.to_the(self.power - 1)), rows.exact(self.to_the(1))
            return double_double.multiply(lower, first)
        high, low = double_double.add(rows.variable(self.variable), -self.centre)
        return high / self.scale, low / self.scale

    def to_dict(self) -> dict[str, Any]:
        return {"level": None, "centre": self.centre, "scale": self.scale, "power": self.power}


@dataclass(frozen=True)
class Component:
    """One column of a variable's expansion."""

    variable: Variable
    expansion: Expansion
    index: int
    name: str = field(compare=False)

    @property
    def key(self) -> Hashable:
        return self.variable.key, type(self.expansion), len(self.expansion), self.index

    @property
    def source(self) -> str:
        return self.expansion.source(self.variable.source, self.index)

    def values(self, rows: FactorValues, out: Floats | None = None) -> Floats:
        return np.positive(rows.expanded(self.variable, self.expansion)[self.index], out=out)

    def exact_values(self, rows: FactorValues) -> Pair:
        return (values := rows.factor(self)), np.zeros_like(values)

    def to_dict(self) -> dict[str, Any]:
        return dict.fromkeys(("level", "centre", "scale", "power")) | self.expansion.to_dict(
            self.index
        )


@dataclass(frozen=True)
class Level:
    """An indicator (dummy) variable: 1 where a category has this level, and 0 elsewhere."""

    variable: Variable
    label: str
    value: float  # the variable's value there; for text, the level's place in its column's levels
    is_text: bool

    @property
    def name(self) -> str:
        return f"{self.variable.name}[{self.label}]"

    @property
    def key(self) -> Hashable:
        return self.variable.key, self.label

    @property
    def source(self) -> str:
        return f"({self.variable.source} == {self.label if self.is_text else self.value!r})"

    def values(self, rows: FactorValues, out: Floats | None = None) -> Floats:
        variable = rows.variable(self.variable)
        return np.equal(variable, self.value, out=np.empty(len(variable)) if out is None else out)

    def exact_values(self, rows: FactorValues) -> Pair:
        values = rows.factor(self)
        return values, np.zeros_like(values)

    def to_dict(self) -> dict[str, Any]:
        return {"level": self.label, "centre": 0.0, "scale": 1.0, "power": 1}


@dataclass(frozen=True)
class Category:
    """A categorical predictor, with the levels that occur in the fitted rows."""

    variable: Variable
    levels: tuple[Level, ...]  # in the column's order, which is by `value`
    baseline: Level

    @cached_property
    def values(self) -> Floats:
        return np.array([level.value for level in self.levels])

    @property
    def labels(self) -> list[str]:
        return [level.label for level in self.levels]

    def seen(self, values: Floats) -> Flags:
        """Whether each of the variable's values is one of the levels."""
        return np.isin(values, self.values)

    @cached_property
    def _lookup(self) -> Ints | None:
        """A table from whole numbers to level indices, or None if the levels do not suit one."""
        first, last = self.values[[0, -1]]
        if (self.values % 1).any() or last - first > LOOKUP_SPAN:
            return None
        return np.searchsorted(self.values, first + np.arange(last - first + 1))

    @np.errstate(invalid="ignore")
    def places(self, values: Floats) -> Ints:
        """The index in `levels` of each value. It is arbitrary for a value that is not `seen`."""
        if self._lookup is None:
            return np.searchsorted(self.values[:-1], values)
        offsets = (values - self.values[0] if self.values[0] else values).astype(np.intp)
        return self._lookup.take(offsets, mode="clip")

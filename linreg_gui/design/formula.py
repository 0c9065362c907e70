"""The specification of a model: its target, terms, column roles and rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from linreg_gui.core.cache import FrozenMapping, cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.data.table import Column, Table
from linreg_gui.design.computed import with_derived_inputs
from linreg_gui.design.expression import ExpressionError, Name, bind, parse, quote_name, substitute
from linreg_gui.design.expression.tree import Derived, walk
from linreg_gui.design.factors import Expansion, Variable
from linreg_gui.design.replicates import NO_WEIGHTS, REPLICATE_WEIGHTS
from linreg_gui.design.roles import ROLES
from linreg_gui.design.target import Encoding, as_numbers

RECIPROCAL_WEIGHTS = ("1/x", "1/x^2", "1/x²", "1/y", "1/y^2", "1/y²")
"""In these weights, x stands for the first numeric predictor, and y for the target's column."""

READY_WEIGHTS = (*RECIPROCAL_WEIGHTS, *REPLICATE_WEIGHTS)

INVARIANT, ALL_LEVELS = "invariant", "all levels"
"""Codings in which the baseline changes no fitted value: without a penalty, and under one."""

MAX_DEGREE = 30


@dataclass(frozen=True)
class Predictor:
    """An operand of a formula: a category, some powers of a number, or its expansion."""

    variable: Variable
    powers: tuple[int, ...]  # none for a category
    text: str = field(compare=False)  # as it is typed
    name: str = field(compare=False)  # as it is shown
    expansion: Expansion | None = None  # of the first power, before it has learnt anything

    def __hash__(self) -> int:
        return hash(self.variable.key)

    @classmethod
    def of_column(cls, column: Column, degree: int = 1) -> Predictor:
        variable = Variable.of_column(column.name)
        if column.kind == "text":
            return cls(variable, (), variable.key, column.name)
        return cls(variable, (1,), variable.key, column.name).polynomial(degree)

    @property
    def is_category(self) -> bool:
        return not self.powers

    def polynomial(self, degree: int) -> Predictor:
        """Turn a linear predictor into a polynomial with the powers 1 to `degree`."""
        if degree == 1:
            return self
        text, name = (f"poly({each}, {degree})" for each in (self.text, self.name))
        return Predictor(self.variable, tuple(range(1, degree + 1)), text, name)

    def covers(self, other: Predictor) -> bool:
        """Whether its columns include all of the other's, as poly(x, 2) includes x."""
        alike = (self.variable, self.is_category) == (other.variable, other.is_category)
        return alike and self.expansion == other.expansion and set(other.powers) <= set(self.powers)


FormulaTerm = tuple[Predictor, ...]
"""One predictor, or the interaction of several. It stands for one or more coefficients."""


def contains(term: FormulaTerm, part: Iterable[Predictor]) -> bool:
    """Whether each predictor in `part` is covered by one in the term."""
    return all(any(each.covers(predictor) for each in term) for predictor in part)


def term_name(term: FormulaTerm) -> str:
    return ":".join(predictor.name for predictor in term)


def columns_of(terms: Iterable[FormulaTerm]) -> tuple[str, ...]:
    names = (name for term in terms for each in term for name in each.variable.columns)
    return tuple(dict.fromkeys(names))


def _linear_column(term: FormulaTerm) -> str | None:
    """The column's name, if the term is the first power of a table's column under that name."""
    first = term[0]
    linear = len(term) == 1 and first.powers == (1,) and not first.expansion
    named = type(first.variable.expression) is Name and first.name == first.variable.column
    return first.name if linear and named else None


def formula_text(target: str, terms: Sequence[FormulaTerm], intercept: bool) -> str:
    """Write a formula, with `*` for each interaction whose lower-order terms are all present."""
    present = set(map(frozenset, terms))
    order = {each: at for at, each in enumerate(dict.fromkeys(p for term in terms for p in term))}
    written: set[frozenset[Predictor]] = set()
    parts = []
    for term in sorted(terms, key=len, reverse=True):
        if frozenset(term) not in written:
            sizes = range(1, len(term) + 1)
            whole = 2 ** len(term) <= len(terms) + 1 and present.issuperset(
                lower := {frozenset(each) for size in sizes for each in combinations(term, size)}
            )
            if whole:
                written |= lower
            text = (" * " if whole else ":").join(predictor.text for predictor in term)
            parts.append((not whole, [order[predictor] for predictor in term], text))
    return _joined(target, [text for *_, text in sorted(parts)], intercept)


def _joined(target: str, right: list[str], intercept: bool) -> str:
    return f"{target} ~ " + (" + ".join(right if intercept else ["0", *right]) or "1")


@dataclass(frozen=True)
class Formula:
    """A model's specification. Without `terms`, each of `x` is a main effect of this `degree`."""

    y: str  # the target's column; its first, if it has several
    x: tuple[str, ...]  # the columns that the terms read
    degree: int = 1
    intercept: bool = True
    roles: Mapping[str, str] = field(default_factory=FrozenMapping)  # as typed, by `ROLES` name
    encode: Encoding = as_numbers
    positive: str | None = None
    exclude: tuple[int, ...] = ()  # row numbers
    target: Variable | None = None  # a transformed target, such as log(y)
    terms: tuple[FormulaTerm, ...] | None = None  # main effects first
    baseline: tuple[tuple[str, str], ...] = ()  # (column, level)
    where: str | None = None  # a condition
    holdout: float | str | None = None  # a fraction of the rows, or a condition
    seed: int = 0  # chooses the rows of that fraction
    coding: str = INVARIANT  # of categories; also ALL_LEVELS, or "treatment" for R's own rule

    @property
    def target_name(self) -> str:
        """The target as it is shown, such as `log(price)`."""
        return self.target.name if self.target else self.y

    @property
    def target_columns(self) -> tuple[str, ...]:
        return self.target.columns if self.target else (self.y,)

    @property
    def denominator(self) -> str | None:
        """The column of trials or exposure, if the model is of the target per unit of one."""
        return next((text for name, text in self.roles.items() if ROLES[name].divides_target), None)

    def special_columns(self, table: Table) -> tuple[str, ...]:
        """The columns of the target and of the roles, which `.` leaves out."""
        return (self.y, *self.target_columns, *role_columns(table, self.roles))

    def columns(self, table: Table) -> list[Column]:
        """Every column that the fit reads."""
        names = [*self.target_columns, *self.x, *role_columns(table, self.roles)]
        return [table[name] for name in dict.fromkeys(names)]

    def derived_inputs(self, table: Table) -> dict[str, Derived]:
        """The derived columns that the fit reads, such as `lag(x)`, by name."""
        variables = [self.target, *(each.variable for each in self.other_predictors(table))]
        variables += self.role_variables(table).values()
        nodes = walk(*(variable.expression for variable in variables if variable))
        return {node.name: node for node in nodes if isinstance(node, Derived)}

    def source_columns(self, table: Table, names: Iterable[str] | None = None) -> tuple[str, ...]:
        """The table's own columns behind these `names`, or behind all that the fit reads."""
        derived = self.derived_inputs(table)
        names = [column.name for column in self.columns(table)] if names is None else names
        sources = (derived[name].definition.names if name in derived else [name] for name in names)
        return tuple(dict.fromkeys(name for each in sources for name in each))

    def uses_replicate_weights(self, table: Table) -> bool:
        weights = self.roles.get("weights")
        return weights in REPLICATE_WEIGHTS and weights not in table.by_name

    @cache_last
    def role_variables(self, table: Table) -> dict[str, Variable]:
        """The column or expression of each role. Weights from replicates have none."""
        variables = {}
        for name, text in self.roles.items():
            if variable := _role_variable(table, name, text):
                variables[name] = variable
            elif text in RECIPROCAL_WEIGHTS:
                expression = substitute(parse(text), self._reciprocal_names(table, text))
                variables[name] = Variable.of(expression, text)
        return variables

    def _reciprocal_names(self, table: Table, weights: str) -> dict[str, Name]:
        """Map the x or y in weights such as 1/x to the column that it stands for."""
        if "y" in weights:
            if table[self.y].kind == "text":
                raise InputError(f"Weights of {weights} need a numeric target.", [NO_WEIGHTS])
            return {"y": Name(self.y)}
        if not (numeric := self.numeric_columns(table)):
            raise InputError(f"Weights of {weights} need a numeric predictor.", [NO_WEIGHTS])
        return {"x": Name(numeric[0])}

    @cache_last
    def terms_on(self, table: Table) -> tuple[FormulaTerm, ...]:
        """The formula's terms: `terms`, or else a main effect for each column of `x`."""
        if self.terms is not None:
            return self.terms
        return tuple(self._term(table, place) for place in range(len(self.x)))

    @cache_last
    def split_terms(self, table: Table) -> tuple[dict[int, str], dict[int, FormulaTerm]]:
        """The plain columns and the other terms, each by its place in `terms_on`.

        A plain column is a number that enters the model once, as it is. It needs only its name,
        which keeps thousands of columns quick.
        """
        if self.terms is None:
            columns = [table[name] for name in self.x]
            names = [c.name if c.kind != "text" and self.degree == 1 else None for c in columns]
        else:
            names = [_linear_column(term) for term in self.terms]
        others = {at: self._term(table, at) for at, name in enumerate(names) if name is None}
        uses = Counter([*names, *columns_of(others.values())])
        plain = {at: name for at, name in enumerate(names) if name and uses[name] == 1}
        return plain, {at: self._term(table, at) for at in range(len(names)) if at not in plain}

    def _term(self, table: Table, place: int) -> FormulaTerm:
        if self.terms is not None:
            return self.terms[place]
        return (Predictor.of_column(table[self.x[place]], self.degree),)

    @cache_last
    def predictors(self, table: Table) -> list[Predictor]:
        return list(dict.fromkeys(each for term in self.terms_on(table) for each in term))

    def other_predictors(self, table: Table) -> list[Predictor]:
        """The predictors, apart from the plain columns of `split_terms`."""
        terms = self.split_terms(table)[1].values()
        return list(dict.fromkeys(each for term in terms for each in term))

    @cache_last
    def numeric_columns(self, table: Table) -> list[str]:
        """The columns of `x` that enter the model as numbers."""
        plain, others = self.split_terms(table)
        by_place = {place: (name,) for place, name in plain.items()} | {
            place: columns_of((each,) for each in term if not each.is_category)
            for place, term in others.items()
        }
        names = dict.fromkeys(name for place in sorted(by_place) for name in by_place[place])
        return [name for name in names if not table.has(name) or table[name].kind != "text"]

    def with_terms(self, table: Table, terms: Sequence[FormulaTerm]) -> Formula:
        """Replace the terms. `terms` stays None if `x` and `degree` can express them."""
        ordered = tuple(sorted(terms, key=len))
        degree = max((len(each.powers) for term in terms for each in term), default=1) or 1
        plain = replace(self, x=columns_of(ordered), degree=degree, terms=None)
        if not table.by_name.keys() >= set(plain.x):  # a derived column needs a formula
            return replace(plain, degree=1, terms=ordered)
        texts = [
            [[each.text for each in term] for term in either]
            for either in (plain.terms_on(table), ordered)
        ]
        return plain if texts[0] == texts[1] else replace(plain, degree=1, terms=ordered)

    def text(self, table: Table) -> str:
        """Write the formula, as in `log(price) ~ area * region`."""
        target = self.target.name if self.target else quote_name(self.y)
        if self.terms is None and self.degree == 1:  # there may be thousands, so build no terms
            return _joined(target, [*map(quote_name, self.x)], self.intercept)
        return formula_text(target, self.terms_on(table), self.intercept)


def role_columns(table: Table, roles: Mapping[str, str]) -> tuple[str, ...]:
    """The columns that the roles name."""
    variables = (_role_variable(table, name, text) for name, text in roles.items())
    return tuple(column for variable in variables if variable for column in variable.columns)


def _role_variable(table: Table, role: str, text: str) -> Variable | None:
    """The column of this name, or else the expression. None for ready weights, such as 1/x."""
    if text in table.by_name or not ROLES[role].expression:
        return Variable.of_column(table[text].name)
    if role == "weights" and text in READY_WEIGHTS:
        return None
    try:
        return Variable.of(
            with_derived_inputs(bind(parse(text, table.by_name), table), table), text
        )
    except ExpressionError as error:
        raise error.located(role, text) from None

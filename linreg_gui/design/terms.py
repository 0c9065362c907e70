"""Terms, which are products of factors, and the basis that a model's terms make up."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, reduce
from itertools import product
from typing import Any, cast

import numpy as np

from linreg_gui.core import double_double, progress
from linreg_gui.core.arrays import Flags, Floats
from linreg_gui.core.double_double import Pair
from linreg_gui.design.factors import (
    Category,
    Component,
    Expansion,
    Factor,
    FactorValues,
    Level,
    Power,
    Variable,
)


@dataclass(frozen=True, eq=False)
class Term:
    """One column of the design matrix: a product of factors. With none, it is the intercept."""

    factors: tuple[Factor, ...] = ()
    origin: int = -1  # the place of its term in the formula

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.factors == other.factors

    def __hash__(self) -> int:
        return hash(self.factors)

    @cached_property
    def name(self) -> str:
        """Its coefficient's name, as in `log(area)`, `area^2` or `area:region[North]`."""
        return ":".join([factor.name for factor in self.factors]) or "intercept"

    @cached_property
    def key(self) -> Hashable:
        """An identity that ignores centres, scales and the order of the factors."""
        return frozenset(factor.key for factor in self.factors)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for f in self.factors for name in f.variable.columns))

    @property
    def powers(self) -> list[Power]:
        return [factor for factor in self.factors if isinstance(factor, Power)]

    @property
    def levels(self) -> tuple[Level, ...]:
        return tuple(factor for factor in self.factors if isinstance(factor, Level))

    @property
    def is_indicator(self) -> bool:
        """Whether it has no numeric factor, and so is 0 or 1."""
        return len(self.levels) == len(self.factors)

    @property
    def degree(self) -> int:
        """The sum of its numeric factors' powers."""
        return sum(factor.power for factor in self.powers)

    @cached_property
    def is_linear(self) -> bool:
        """Whether it is the first power of one number, as most terms are."""
        factors = self.factors
        return len(factors) == 1 and isinstance(factors[0], Power) and factors[0].power == 1

    @property
    def shift(self) -> tuple[float, float]:
        """A linear term's centre and scale. They are 0 and 1 for any other term."""
        return (self.powers[0].centre, self.powers[0].scale) if self.is_linear else (0.0, 1.0)

    @property
    def source(self) -> str:
        """numpy code on a mapping `x`, which holds floats, or texts for a text column."""
        return " * ".join(factor.source for factor in self.factors) or "1.0"

    def to_dict(self) -> dict[str, Any]:
        """Describe the term for the JSON. Unless it is one factor of a column, list the factors."""
        plain = {"term": self.name, "column": None, "level": None, "centre": 0.0, "scale": 1.0}
        if not self.factors:
            return plain | {"power": 0}
        if len(self.factors) == 1 and (column := self.factors[0].variable.column):
            return plain | {"column": column} | self.factors[0].to_dict()
        factors = [
            {"column": f.variable.column, "expression": f.variable.key, **f.to_dict()}
            for f in self.factors
        ]
        return plain | {"centre": None, "scale": None, "power": None, "factors": factors}

    def write(self, out: Floats, rows: FactorValues) -> None:
        """Write the term's value on each row to `out`."""
        if not self.factors:
            out[:] = 1
        elif len(self.factors) == 1:
            rows.factor(self.factors[0], out)
        else:
            first, second, *others = map(rows.factor, self.factors)
            np.multiply(first, second, out=out)
            for values in others:
                out *= values

    def with_powers(self, change: Callable[[Power], Power]) -> Term:
        """Apply a change to each `Power` factor."""
        if not self.powers:
            return self
        factors = (change(each) if isinstance(each, Power) else each for each in self.factors)
        return Term(tuple(factors), self.origin)

    def multiplied_out(self, like: Mapping[str, Power]) -> Iterator[tuple[Term, Fraction]]:
        """Expand into (term, multiplier) pairs, with variables centred and scaled `like` those.

        The term of the highest powers comes first, and no multiplier is 0.
        """
        sums = [
            _binomial(factor, like.get(factor.variable.key, factor))
            if isinstance(factor, Power)
            else [(factor, Fraction(1))]
            for factor in self.factors
        ]
        for parts in product(*sums):
            factors = tuple(factor for factor, _ in parts if factor is not None)
            yield Term(factors), math.prod((share for _, share in parts), start=Fraction(1))


class ColumnTerm(Term):
    """The linear term of a numeric column. A model may have thousands, so its factor is lazy."""

    is_linear, levels, shift = True, (), (0.0, 1.0)

    def __init__(self, name: str, centre: float, scale: float, origin: int) -> None:
        vars(self).update(name=name, shift=(centre, scale), origin=origin)

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        return (Power(Variable.of_column(self.name), 1, *self.shift),)

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.name,)

    def write(self, out: Floats, rows: FactorValues) -> None:
        centre, scale = self.shift
        np.subtract(rows.columns[self.name], centre, out)
        if scale != 1:
            out /= scale


def _binomial(old: Power, new: Power) -> list[tuple[Factor | None, Fraction]]:
    """Expand a power about another centre and scale (binomial theorem). The power 0 is None."""
    stretch = Fraction(new.scale) / Fraction(old.scale)
    shift = (Fraction(new.centre) - Fraction(old.centre)) / Fraction(old.scale)
    return [
        (
            new.to_the(power) if power else None,
            math.comb(old.power, power) * stretch**power * shift ** (old.power - power),
        )
        for power in (range(old.power, -1, -1) if shift else [old.power])
    ]


INTERCEPT = Term()


def _matrix(values: Floats, down: Any, across: Any, shape: tuple[int, int], sparse: bool) -> Floats:
    """A matrix from its non-zero values and their places."""
    places = down.astype(np.intp), across.astype(np.intp)
    if sparse:
        from scipy.sparse import csr_array

        return cast(Floats, csr_array((values, places), shape))
    matrix = np.zeros(shape)
    matrix[places] = values
    return matrix


@dataclass(frozen=True)
class Basis:
    """A model's terms in order, with the intercept first if there is one.

    A term is centred only if the lower-order terms of its expansion are present too. So the
    centred terms span the same space as the raw ones.
    """

    terms: tuple[Term, ...]
    categories: tuple[Category, ...] = ()

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def intercept(self) -> bool:
        return not self.terms[0].factors

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        used = (factor.variable for term in self.terms for factor in term.factors)
        return tuple(dict.fromkeys((*used, *(each.variable for each in self.categories))))

    def learns(self, *, penalised: bool = True) -> bool:
        """Whether the fit depends on values that were learnt from its rows, such as a mean.

        Without a penalty, `scale(x)` changes no fitted value where x can be centred exactly.
        """
        computed = (term for term in self.terms if not isinstance(term, ColumnTerm))
        factors = [factor for term in computed for factor in term.factors]
        if any(isinstance(factor, Component) for factor in factors):
            return True
        variables = [each.variable for each in factors] + [c.variable for c in self.categories]
        learnt = {variable for variable in variables if variable.learnt}
        if penalised or not learnt:
            return bool(learnt)
        shifted = self.with_powers(lambda factor: factor.recentred(1.0, 1.0)).centred_where_exact()
        factors = [f for term in shifted.terms for f in term.factors if f.variable in learnt]
        return not all(isinstance(f, Power) and f.centre and f.variable.is_scaled for f in factors)

    def relearned(self, values: Mapping[str, Floats]) -> Basis:
        """Return the same terms with their means and knots learnt from other rows."""
        variables = {variable: variable.learned(values) for variable in self.variables}

        @cache
        def expanded(variable: Variable, expansion: Expansion) -> Expansion:
            return expansion.learned(variables[variable].values(values), variable.name)

        def moved(each: Any) -> Any:
            if isinstance(each, Component):
                each = replace(each, expansion=expanded(each.variable, each.expansion))
            return replace(each, variable=variables[each.variable])

        terms = (Term(tuple(map(moved, term.factors)), term.origin) for term in self.terms)
        return replace(self, terms=tuple(terms), categories=tuple(map(moved, self.categories)))

    @cached_property
    def has_products(self) -> bool:
        """Whether a term is a power or an interaction of a number, which centring changes."""
        return any(not term.is_linear and term.powers for term in self.terms)

    @cached_property
    def linear_shifts(self) -> tuple[Floats, Floats]:
        """(terms,): each linear term's centre and scale. They are 0 and 1 for the other terms."""
        shifts = [term.shift for term in self.terms]
        return np.array([each[0] for each in shifts]), np.array([each[1] for each in shifts])

    @property
    def baselines(self) -> dict[str, str]:
        """The baseline (reference) level of each category that has one, by its name."""
        alone = {term.factors[0] for term in self.terms if term.levels and len(term.factors) == 1}
        used = {level for term in self.terms for level in term.levels}
        return {
            category.variable.name: category.baseline.label
            for category in self.categories
            if category.baseline not in alone
            and (category.baseline not in used or not alone.isdisjoint(category.levels))
        }

    @cached_property
    def complete_categories(self) -> list[list[int]]:
        """The places of the terms of each category whose levels add up to the intercept."""
        if not (self.intercept and self.categories):
            return []
        alone = {term.levels: at for at, term in enumerate(self.terms) if term.is_indicator}
        found = ([alone.get((level,), 0) for level in each.levels] for each in self.categories)
        return [sorted(places) for places in found if all(places)]

    @property
    def offsets(self) -> Floats:
        """(terms,): the sensitivity of each term to relative rounding errors in its columns."""
        shifts = [sum(f.power * abs(f.centre) / f.scale for f in t.powers) for t in self.terms]
        return np.array(shifts, dtype=float)

    @cached_property
    def raw(self) -> Basis:
        """The same terms in the data's own units."""
        return self.with_powers(lambda factor: factor.recentred(0.0, 1.0))

    def centred_on(self, point: Mapping[str, Floats]) -> Basis:
        """The same terms, centred on one row, whose columns are given as arrays of length 1."""
        moved = self.with_powers(
            lambda factor: factor.recentred(float(factor.variable.values(point)[0]), factor.scale)
        )
        return moved.centred_where_exact()

    def with_powers(self, change: Callable[[Power], Power]) -> Basis:
        return replace(self, terms=tuple(term.with_powers(change) for term in self.terms))

    def centred_where_exact(self) -> Basis:
        """Reset to 0 each centre that would change the span of the terms."""
        present = {term.key for term in self.terms}

        def centred(term: Term) -> Term:
            if term.is_linear and INTERCEPT.key in present:
                return term
            keys: list[frozenset[Hashable]] = [frozenset(factor.key for factor in term.factors)]

            def settled(factor: Power) -> Power:
                lower = [set(), *({factor.to_the(power).key} for power in range(1, factor.power))]
                needed = [key - {factor.key} | other for key in keys for other in lower]
                if not present.issuperset(needed):
                    return factor.recentred(0.0, factor.scale)
                keys.extend(needed)
                return factor

            return term.with_powers(settled)

        return replace(self, terms=tuple(map(centred, self.terms)))

    @np.errstate(all="ignore")
    def fill(self, out: Floats, values: Mapping[str, Floats]) -> Floats:
        """Write one term to each row of `out`, from the columns' values; codes for text."""
        rows = FactorValues(values)
        for index, (term, own) in enumerate(zip(self.terms, out, strict=False), 1):
            if not index % 250:
                progress.report()
            term.write(own, rows)
        return out

    def expand(self, values: Mapping[str, Floats]) -> Floats:
        """The design matrix, as (terms, rows)."""
        count = len(next(iter(values.values())))
        return self.fill(np.empty((len(self), count)), values)

    def expand_exactly(self, values: Mapping[str, Floats]) -> Pair:
        """The design matrix in double-double precision."""
        high, low = np.zeros((2, len(self), len(next(iter(values.values())))))
        rows = FactorValues(values)
        for index, term in enumerate(self.terms):
            if term.factors:
                pairs = map(rows.exact, term.factors)
                high[index], low[index] = reduce(double_double.multiply, pairs)
            else:
                high[index] = 1
        return high, low

    def defined(self, values: Mapping[str, Floats]) -> Flags:
        """(rows,): whether every column and expression has a value, and every level was fitted."""
        checks = [np.isfinite(column) for column in values.values()]
        checks += [np.isfinite(each.values(values)) for each in self.variables if not each.column]
        checks += [each.seen(each.variable.values(values)) for each in self.categories]
        return reduce(np.logical_and, checks)

    def _shares(self, other: Basis) -> Iterator[tuple[int, int, Fraction | float]]:
        """Expand each term in `other`'s terms, as (index there, index here, multiplier).

        A multiplier is exact, but for one rounding where a linear term is centred in both.
        Terms that `other` lacks are skipped.
        """
        places = {term.key: index for index, term in enumerate(other.terms)}
        usual = {f.variable.key: f for term in reversed(other.terms) for f in term.powers}
        known: dict[Term, dict[int, Fraction]] = {}

        def shares_of(term: Term) -> dict[int, Fraction]:
            there = places.get(term.key)
            if there is not None and term == other.terms[there]:
                return {there: Fraction(1)}
            if term not in known:
                like, shares = usual, {}
                if there is not None:
                    like = {factor.variable.key: factor for factor in other.terms[there].powers}
                (_, leading), *lower = term.multiplied_out(like)
                if there is not None:
                    shares[there] = leading
                for part, share in lower:
                    for index, inner in shares_of(part).items():
                        shares[index] = shares.get(index, 0) + share * inner
                known[term] = shares
            return known[term]

        for here, term in enumerate(self.terms):
            if term.is_linear and (there := places.get(term.key)) is not None:
                old, new = term.powers[0], other.terms[there].powers[0]
                yield there, here, new.scale / old.scale
                if other.intercept:
                    yield 0, here, (new.centre - old.centre) / old.scale
            else:
                yield from ((there, here, share) for there, share in shares_of(term).items())

    def conversion(self, other: Basis, *, sparse: bool = False) -> Floats:
        """The matrix that turns coefficients of these terms into coefficients of `other`'s."""
        there, here, shares = np.array([*self._shares(other)], dtype=float).reshape(-1, 3).T
        return _matrix(shares, there, here, (len(other), len(self)), sparse)

    def raw_conversions(self, *, sparse: bool = False) -> tuple[Floats, Floats]:
        """The conversions to the `raw` basis and from it."""
        if self.has_products:
            return self.conversion(self.raw, sparse=sparse), self.raw.conversion(
                self, sparse=sparse
            )
        centres, scales = self.linear_shifts
        every, moved, shape = np.arange(len(self)), np.flatnonzero(centres), (len(self), len(self))
        there, here = np.append(every, 0 * moved), np.append(every, moved)
        to_raw = np.append(1 / scales, -centres[moved] / scales[moved])
        from_raw = np.append(scales, centres[moved])
        return _matrix(to_raw, there, here, shape, sparse), _matrix(
            from_raw, there, here, shape, sparse
        )

    def shares_in(self, other: Basis) -> Iterator[tuple[int, int, Fraction]]:
        """The entries of `conversion` as fractions, which are exact to or from a raw basis."""
        return ((there, here, Fraction(share)) for there, here, share in self._shares(other))

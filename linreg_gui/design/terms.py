"""Model terms: powers of a centred and scaled column, or one level of a text column."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import comb

import numpy as np

from linreg_gui.core.arrays import Floats


@dataclass(frozen=True)
class Term:
    """((x − centre) / scale) ** power, or 1 where a text column has `level`."""

    column: str
    power: int = 1
    centre: float = 0.0
    scale: float = 1.0  # a power of two, so that dividing by it is exact
    level: str | None = None
    code: int = 0  # the level's place in its column's levels

    @property
    def name(self) -> str:
        if self.power == 0:
            return "intercept"
        if self.level is not None:
            return f"{self.column}[{self.level}]"
        return self.column if self.power == 1 else f"{self.column}^{self.power}"

    def key(self, power: int) -> tuple[str, int, str | None]:
        """Names this term's relative of another power, whatever its centre and scale."""
        return (self.column, power, self.level) if power else ("", 0, None)


INTERCEPT = Term("", power=0)


@dataclass(frozen=True)
class Basis:
    """Terms in order: the intercept if there is one, and each column's powers ascending."""

    terms: tuple[Term, ...]

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def intercept(self) -> bool:
        return self.terms[0].power == 0

    @cached_property
    def raw(self) -> Basis:
        """The same terms in the data's own units."""
        return Basis(tuple(replace(term, centre=0.0, scale=1.0) for term in self.terms))

    def fill(self, out: Floats, values: Mapping[str, Floats]) -> Floats:
        """Write one term to each row of `out`. Text columns are given as codes."""
        for index, term in enumerate(self.terms):
            row = out[index]
            if term.power == 0:
                row[:] = 1
            elif term.level is not None:
                np.equal(values[term.column], term.code, out=row)
            elif term.power == 1:
                np.subtract(values[term.column], term.centre, out=row)
                if term.scale != 1:
                    row /= term.scale
            else:
                np.multiply(out[index - 1], out[index - term.power + 1], out=row)
        return out

    def expand(self, values: Mapping[str, Floats]) -> Floats:
        """The terms × rows matrix."""
        count = len(next(iter(values.values())))
        return self.fill(np.empty((len(self), count)), values)

    def shares_in(self, other: Basis) -> Iterator[tuple[int, int, Fraction]]:
        """Each term here as a sum of `other`'s terms: (index there, index here, exact share).

        Terms that `other` lacks are passed over.
        """
        places = {term.key(term.power): index for index, term in enumerate(other.terms)}
        for here, term in enumerate(self.terms):
            if term.power == 0 or term.level is not None:
                if (there := places.get(term.key(term.power))) is not None:
                    yield there, here, Fraction(1)
            elif (first := places.get(term.key(1))) is not None:
                new = other.terms[first]
                stretch = Fraction(new.scale) / Fraction(term.scale)
                shift = (Fraction(new.centre) - Fraction(term.centre)) / Fraction(term.scale)
                for power in range(term.power + 1):
                    if (there := places.get(term.key(power))) is not None:
                        share = stretch**power * shift ** (term.power - power)
                        yield there, here, comb(term.power, power) * share

    def conversion(self, other: Basis) -> Floats:
        """The matrix that turns coefficients of these terms into coefficients of `other`'s."""
        matrix = np.zeros((len(other), len(self)))
        for there, here, share in self.shares_in(other):
            matrix[there, here] = share
        return matrix

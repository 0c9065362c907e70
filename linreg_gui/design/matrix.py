"""The rows and terms of one fit. The terms × rows matrix is made a block at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.passes import Outcome, cross_products, for_blocks, over_blocks, per_row
from linreg_gui.data import limits
from linreg_gui.data.table import Column, Table
from linreg_gui.design.rows import flaw
from linreg_gui.design.target import Encoding, as_numbers
from linreg_gui.design.terms import Basis

RECIPROCAL_WEIGHTS = {"1/x": 1, "1/x^2": 2, "1/x²": 2}


@dataclass(frozen=True)
class Formula:
    y: str
    x: tuple[str, ...]
    degree: int = 1
    intercept: bool = True
    weights: str | None = None  # a column, or one of RECIPROCAL_WEIGHTS
    encode: Encoding = as_numbers
    positive: str | None = None
    exclude: tuple[int, ...] = ()  # row numbers
    exposure: str | None = None  # a column whose log is added to θᵀx
    trials: str | None = None  # a column: y counts successes out of this many

    def columns(self, table: Table) -> list[Column]:
        """Every column that the fit reads."""
        names = [self.y, *self.x, *filter(None, (self.exposure, self.trials))]
        if self.weights and (self.weights in table.by_name or not self.weight_power(table)):
            names.append(self.weights)
        return [table[name] for name in dict.fromkeys(names)]

    def weight_power(self, table: Table) -> int:
        """n for weights of 1/xⁿ, else 0. A column of that name comes first."""
        return 0 if self.weights in table.by_name else RECIPROCAL_WEIGHTS.get(self.weights or "", 0)


@dataclass(frozen=True, eq=False)
class Design:
    table: Table
    formula: Formula
    basis: Basis
    values: Mapping[str, Floats]  # each predictor, on the rows that are used
    y: Floats  # as the loss encodes it
    y_centre: float
    weights: Floats | None  # times the trials, if there are any
    subset: Ints | None  # the table's rows that are used; None for all
    excluded: Ints
    classes: tuple[str, ...] = ()  # the label of y = 0, 1, …, if y is a class
    notes: tuple[str, ...] = ()
    offset: Floats | None = None  # the log of each row's exposure
    trials: Floats | None = None

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def rows(self) -> Ints:
        return np.arange(len(self)) if self.subset is None else self.subset

    @cached_property
    def used(self) -> Flags:
        used = np.zeros(len(self.table), dtype=bool)
        used[slice(None) if self.subset is None else self.subset] = True
        return used

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return {name: (float(x.min()), float(x.max())) for name, x in self.values.items()}

    def why_left_out(self, row: int) -> str:
        if self.subset is None or self.used[row]:
            return ""
        if reason := flaw(self.table, self.formula.columns(self.table), row):
            return reason
        place = np.searchsorted(self.excluded, row)
        return (
            "excluded by choice" if row in self.excluded[place : place + 1] else "its weight is 0"
        )

    def part(self, rows: slice | Ints) -> dict[str, Floats]:
        return {name: values[rows] for name, values in self.values.items()}

    def weights_at(self, rows: slice | Ints) -> Floats | float:
        return 1.0 if self.weights is None else self.weights[rows]

    def terms_at(self, rows: slice | Ints) -> Floats:
        return self.basis.expand(self.part(rows))

    def over_blocks(self, work: Callable[[slice], Outcome]) -> Iterator[Outcome]:
        return over_blocks(work, len(self), len(self.basis))

    def per_row(self, work: Callable[[slice], Floats]) -> Floats:
        return per_row(work, len(self), len(self.basis))

    def total(self, work: Callable[[slice], Floats]) -> float:
        """The weighted sum of a number for each row."""

        def part(rows: slice) -> float:
            return float((work(rows) * self.weights_at(rows)).sum())

        return sum(over_blocks(part, len(self), 6))

    def augmented(self, rows: slice) -> Floats:
        """√w · [1, terms, centred y]. The 1 is there even without an intercept."""
        block = np.empty((len(self.basis) + 2 - self.basis.intercept, rows.stop - rows.start))
        block[0] = 1
        self.basis.fill(block[1 - self.basis.intercept :], self.part(rows))
        np.subtract(self.y[rows], self.y_centre, out=block[-1])
        if self.weights is not None:
            block *= np.sqrt(self.weights[rows])
        return block

    @cached_property
    @np.errstate(all="ignore")
    def gram(self) -> Floats:
        """Cross-products of the augmented columns. Not finite if any value is missing."""
        gram = np.zeros(())
        for products in self.over_blocks(lambda rows: cross_products(self.augmented(rows))):
            gram = gram + products
            if not np.isfinite(gram.trace()):
                break
        return gram

    @cached_property
    def matrix(self) -> Floats:
        """All terms × all rows, for the methods that pass over the rows again and again."""
        cells = len(self) * len(self.basis)
        limits.check(self.table.name, cells, limits.MAX_CELLS, "values in its model's terms")
        matrix = np.empty((len(self.basis), len(self)))

        def fill(rows: slice) -> None:
            self.basis.fill(matrix[:, rows], self.part(rows))

        for_blocks(fill, len(self), len(self.basis))
        return matrix

    def reweighted(self, factors: Floats) -> Design:
        """The rows with a factor above 0, weighted by it and centred on the heaviest."""
        rows = np.flatnonzero(factors)
        heaviest = int(factors.argmax())
        terms = (
            replace(term, centre=float(self.values[term.column][heaviest])) if term.power else term
            for term in self.basis.terms
        )
        return replace(
            self,
            basis=Basis(tuple(terms)),
            values=self.part(rows),
            y=self.y[rows],
            y_centre=float(self.y[heaviest]),
            weights=factors[rows] * self.weights_at(rows),
            subset=rows if self.subset is None else self.subset[rows],
        )

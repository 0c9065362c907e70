"""The design of one fit: its rows and terms. The design matrix is built one block at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from linreg_gui.core import passes
from linreg_gui.core.arrays import Flags, Floats, Ints
from linreg_gui.core.notes import Note
from linreg_gui.core.passes import Outcome
from linreg_gui.core.sampling import RowsOf
from linreg_gui.data import limits
from linreg_gui.data.table import Table
from linreg_gui.design.blocks import TermBlock, TermStorage
from linreg_gui.design.factors import Category
from linreg_gui.design.formula import Formula
from linreg_gui.design.rows import RowSelection, flaw
from linreg_gui.design.terms import Basis
from linreg_gui.design.transform import Transform

GRAM_PARTS = 10
MAX_TERMS_IN_PARTS = 500
MAX_NARROW = 400
"""Up to this many terms, a matrix of terms × terms is cheap however few rows there are."""


@dataclass(frozen=True, eq=False)
class Design:
    """The data of one fit: its rows, basis, target and weights."""

    table: Table
    formula: Formula
    basis: Basis
    values: Mapping[str, Floats]  # each column that the terms read, on the rows that are used
    y: Floats  # on the model's scale, and as the loss encodes it
    y_centre: float
    weights: Floats | None  # the product of the roles' factors, such as weights × trials
    subset: Ints | None  # the table's rows that are used; None for all
    selection: RowSelection
    classes: tuple[str, ...] = ()  # the label of y = 0, 1, …, if y is a class
    notes: tuple[Note, ...] = ()
    roles: Mapping[str, Floats] = field(default_factory=dict)  # (rows,) by `ROLES` name
    transform: Transform | None = None  # if the target is an invertible function of its column
    held_out: Design | None = None  # the held-out rows, with the same terms

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def offset(self) -> Floats | None:
        """(rows,): the log of the exposure, which is added to θᵀx."""
        return np.log(self.roles["exposure"]) if "exposure" in self.roles else None

    @property
    def trials(self) -> Floats | None:
        return self.roles.get("trials")

    @cached_property
    def rows(self) -> Ints:
        """The indices of the table's rows that the fit uses."""
        return np.arange(len(self)) if self.subset is None else self.subset

    @cached_property
    def used(self) -> Flags:
        """(table rows,): whether the fit uses each row."""
        used = np.zeros(len(self.table), dtype=bool)
        used[slice(None) if self.subset is None else self.subset] = True
        return used

    @property
    def excluded(self) -> Ints:
        """The indices of the table's rows that the user excluded."""
        return self.selection.excluded

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        return {name: (float(x.min()), float(x.max())) for name, x in self.values.items()}

    @cached_property
    def categories(self) -> dict[str, Category]:
        """The categorical predictors that are plain columns, by name."""
        by_column = {each.variable.column: each for each in self.basis.categories}
        return {name: by_column[name] for name in self.values if name in by_column}

    def why_left_out(self, row: int) -> str:
        note = self.selection.note_on(row)
        if note is None:
            return ""
        return note.reason or flaw(self.table, self.formula.columns(self.table), row)

    def part(self, rows: slice | Ints) -> dict[str, Floats]:
        """The predictors' columns on some rows."""
        return {name: values[rows] for name, values in self.values.items()}

    def weights_at(self, rows: slice | Ints) -> Floats | float:
        return 1.0 if self.weights is None else self.weights[rows]

    @property
    def all_weights(self) -> Floats:
        """(rows,): each row's weight, which is 1 in an unweighted fit. It is read-only."""
        return np.broadcast_to(self.weights_at(slice(None)), len(self))

    @property
    def is_wide(self) -> bool:
        """Whether there are so many terms that `matrix` takes the place of the Gram matrix."""
        return len(self.basis) > min(max(len(self), MAX_NARROW), limits.MAX_DENSE_TERMS)

    @cached_property
    def storage(self) -> TermStorage:
        return TermStorage(self.basis)

    def block(self, rows: slice | Ints) -> TermBlock:
        """The design matrix of some rows, with large categories stored as codes."""
        if self.is_wide and not self.basis.categories:
            return TermBlock(len(self.basis), self.matrix[:, rows], np.arange(len(self.basis)), [])
        return self.storage.block(self.part(rows), len(self.y[rows]))

    @property
    def width(self) -> int:
        """The effective number of terms, for choosing the size of a `block`."""
        return self.storage.width

    def over_blocks(self, work: Callable[[slice], Outcome]) -> Iterator[Outcome]:
        """Yield the result of `work` on each block of rows."""
        return passes.over_blocks(work, len(self), len(self.basis))

    def per_row(self, work: Callable[[slice], Floats]) -> Floats:
        """Compute one value for each row, calling `work` on one block of rows at a time."""
        return passes.per_row(work, len(self), len(self.basis))

    def total(self, work: Callable[[slice], Floats]) -> float:
        """Sum a function of the rows, with the rows' weights."""

        def part(rows: slice) -> float:
            return float((work(rows) * self.weights_at(rows)).sum())

        return sum(passes.over_blocks(part, len(self), 6))

    def augmented_block(self, rows: slice | Ints) -> TermBlock:
        """√w · [1, terms, centred y]. The 1 is there even without an intercept."""
        storage, values, shift = self.storage, RowsOf(self.values, rows), 1 - self.basis.intercept
        count = len(y := self.y[rows])
        size = len(self.basis) + shift + 1
        written = np.empty((len(storage.dense) + shift + 1, count))
        written[0] = 1
        storage.dense.fill(written[shift:], values)
        np.subtract(y, self.y_centre, out=written[-1])
        coded = [
            rows._replace(group=rows.group._replace(places=rows.group.places + shift))
            for rows in storage.coded(values, count)
        ]
        if self.weights is not None:
            written *= (roots := np.sqrt(self.weights[rows]))
            coded = [rows._replace(values=rows.times(roots)) for rows in coded]
        places = np.concatenate((np.arange(shift), storage.dense_places + shift, [size - 1]))
        return TermBlock(size, written, places, coded)

    def compressed_blocks(self) -> Iterator[Floats]:
        """Yield each block's QR triangle. The cross-products of their stack are `gram`."""
        storage = self.storage
        written = len(self.basis) - len(storage.groups[0].places) if storage.groups else self.width
        parts: Sequence[slice | Ints] = passes.blocks(len(self), written)
        if storage.groups:
            cells = storage.coded(self.values, len(self))[0].codes
            order = np.argsort(cells.astype(np.uint16), kind="stable")  # a radix sort
            parts = [order[rows] for rows in parts]
        return passes.mapped(
            lambda rows: self.augmented_block(rows).compressed(),
            parts,
            together=written <= passes.NARROW,
        )

    @cached_property
    def gram(self) -> Floats:
        """The Gram matrix of the augmented columns. It is not finite if a value is missing."""
        with np.errstate(all="ignore"):
            parts = self.partial_grams
            return parts[0] if len(parts) == 1 else parts.sum(axis=0)

    @cached_property
    @np.errstate(all="ignore")
    def mean_squares(self) -> Floats:
        """(terms + 1,): of each term and of the centred y. Not finite if a value is missing."""
        if not self.is_wide:
            return self.gram.diagonal()[1 - self.basis.intercept :] / self.gram[0, 0]
        matrix, shares = self.matrix, self.all_weights / self.all_weights.sum()
        squares = np.vecdot(matrix, matrix if self.weights is None else matrix * shares)
        squares /= len(self) if self.weights is None else 1
        return np.append(squares, shares @ (self.y - self.y_centre) ** 2)

    @cached_property
    @np.errstate(all="ignore")
    def partial_grams(self) -> Floats:
        """(parts, …): partial sums of `gram`. On many rows, blocks are added to ten in turn."""
        size, blocks = (
            len(self.basis) + 2 - self.basis.intercept,
            passes.blocks(len(self), self.width),
        )
        parts = GRAM_PARTS if len(blocks) >= GRAM_PARTS and size <= MAX_TERMS_IN_PARTS else 1
        grams = np.zeros((parts, size, size))
        products = passes.over_blocks(
            lambda rows: self.augmented_block(rows).cross_products(), len(self), self.width
        )
        for index, each in enumerate(products):
            each.add_to(grams[index % parts])
            if not np.isfinite(grams[index % parts].diagonal()).all():
                break
        return grams

    @cached_property
    def matrix(self) -> Floats:
        """The whole design matrix, (terms, rows), for methods that make many passes."""
        cells = len(self) * len(self.basis)
        limits.check(self.table.name, cells, limits.MAX_CELLS, "values in its model's terms")
        matrix = np.empty((len(self.basis), len(self)))

        def fill(rows: slice) -> None:
            self.basis.fill(matrix[:, rows], RowsOf(self.values, rows))

        passes.for_blocks(fill, len(self), len(self.basis))
        return matrix

    def subset_design(self, rows: Ints) -> Design:
        """Select rows by their ascending indices in this design. The basis stays the same."""
        return replace(
            self,
            values=self.part(rows),
            y=self.y[rows],
            weights=None if self.weights is None else self.weights[rows],
            subset=rows if self.subset is None else self.subset[rows],
            roles={name: values[rows] for name, values in self.roles.items()},
            held_out=None,
        )

    def with_basis(self, basis: Basis) -> Design:
        """Return the same rows with another basis, which reads the same `values`."""
        y_centre = self.y_centre if basis.intercept else 0.0
        return replace(self, basis=basis, y_centre=y_centre, held_out=None)

    def reweighted(self, factors: Floats) -> Design:
        """Multiply the weights by `factors`, drop rows at 0, and centre on the largest factor."""
        rows = np.flatnonzero(factors)
        heaviest = int(factors.argmax())
        return replace(
            self.subset_design(rows),
            basis=self.basis.centred_on(self.part(slice(heaviest, heaviest + 1))),
            y_centre=float(self.y[heaviest]),
            weights=factors[rows] * self.weights_at(rows),
        )

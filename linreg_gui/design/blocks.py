"""Blocks of the design matrix that store a category as codes, in place of indicator columns.

Among terms that differ only in their levels, at most one is non-zero on any row. So a product
with all of them is one look-up or one `bincount`, however many levels there are.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.passes import combinations_of, cross_products, inner_products
from linreg_gui.design.factors import Category, FactorValues
from linreg_gui.design.terms import Basis, Term

MIN_CODED = 12
"""With fewer terms than this, indicator columns and BLAS are as fast."""


class CodedGroup(NamedTuple):
    """Terms that are a shared multiplier times the indicator of a level or a cell of levels."""

    categories: tuple[Category, ...]
    multiplier: Term
    cells: Ints  # (terms of the group,)
    places: Ints  # (terms of the group,), in the basis

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(category.levels) for category in self.categories)


class CodedRows(NamedTuple):
    """A coded group's values on some rows."""

    group: CodedGroup
    codes: Ints  # (rows,): each row's cell
    values: Floats | None  # (rows,): the multiplier; None for 1

    def times(self, values: Floats | None) -> Floats | None:
        """Multiply one value for each row by the multiplier. None stands for all ones."""
        if values is None or self.values is None:
            return self.values if values is None else values
        return self.values * values

    def sums(self, values: Floats | None) -> Floats:
        """(terms of the group,): each term's inner product with one value for each row."""
        totals = np.bincount(self.codes, self.times(values), math.prod(self.group.shape))
        return totals[self.group.cells].astype(float)

    def dense(self) -> Floats:
        """(terms of the group, rows)"""
        indicators = np.equal(self.group.cells[:, None], self.codes).astype(float)
        return indicators if self.values is None else indicators * self.values

    def at_rows(self, coefficients: Floats) -> Floats:
        """(…, rows): the sum of the group's terms, from (…, all terms)."""
        by_cell = np.zeros((*coefficients.shape[:-1], math.prod(self.group.shape)))
        by_cell[..., self.group.cells] = coefficients[..., self.group.places]
        found = by_cell.take(self.codes, axis=-1)
        return found if self.values is None else found * self.values


class TermStorage:
    """The storage plan of a basis: some terms as dense columns, and large categories as codes."""

    def __init__(self, basis: Basis) -> None:
        self.size = len(basis)
        groups = _coded_groups(basis) if basis.categories else []
        self.groups = sorted(groups, key=lambda group: -len(group.places))
        dense = np.ones(len(basis), dtype=bool)
        for group in self.groups:
            dense[group.places] = False
        self.dense_places = np.flatnonzero(dense)
        self.dense = Basis(tuple(basis.terms[place] for place in self.dense_places.tolist()))

    @property
    def width(self) -> int:
        """The approximate number of arrays in a block, which decides its number of rows."""
        return len(self.dense) + 2 * len(self.groups)

    def block(self, values: Mapping[str, Floats], count: int) -> TermBlock:
        dense = self.dense.fill(np.empty((len(self.dense), count)), values)
        return TermBlock(self.size, dense, self.dense_places, self.coded(values, count))

    def coded(self, values: Mapping[str, Floats], count: int) -> list[CodedRows]:
        """Compute each coded group's cell codes and multiplier on `count` rows."""
        rows, coded = FactorValues(values), []
        codes: dict[tuple[int, ...], Ints] = {}
        for group in self.groups:
            key = tuple(map(id, group.categories))
            if key not in codes:
                places = [each.places(rows.variable(each.variable)) for each in group.categories]
                crossed = len(places) > 1
                codes[key] = np.ravel_multi_index(places, group.shape) if crossed else places[0]
            multiplier = None
            if group.multiplier.factors:
                group.multiplier.write(multiplier := np.empty(count), rows)
            coded.append(CodedRows(group, codes[key], multiplier))
        return coded


def _coded_groups(basis: Basis) -> list[CodedGroup]:
    """Find the groups of indicator terms that are large enough to store as codes."""
    categories = {category.variable: category for category in basis.categories}
    level_places = {
        level: place for each in basis.categories for place, level in enumerate(each.levels)
    }
    members = defaultdict(list)
    for place, term in enumerate(basis.terms):
        if levels := term.levels:
            others = tuple(factor for factor in term.factors if factor not in levels)
            members[tuple(level.variable for level in levels), others].append(place)
    groups = []
    for (variables, others), places in members.items():
        crossed = tuple(categories[variable] for variable in variables)
        shape = [len(category.levels) for category in crossed]
        if len(places) >= MIN_CODED and math.prod(shape) <= 4 * len(places):
            indices = [[level_places[level] for level in basis.terms[at].levels] for at in places]
            cells = np.ravel_multi_index(tuple(np.transpose(indices)), shape)
            groups.append(CodedGroup(crossed, Term(others), np.array(cells), np.array(places)))
    return groups


class CrossProducts(NamedTuple):
    """A matrix of (terms, terms), as its non-zero parts. A category's own part is diagonal."""

    parts: list[tuple[Any, Floats]]  # an index into the matrix, and the values there

    def add_to(self, total: Floats) -> None:
        for index, values in self.parts:
            total[index] += values


@dataclass(frozen=True, eq=False)
class TermBlock:
    """X, the design matrix of some rows, as (terms, rows)."""

    size: int  # the number of terms
    dense_rows: Floats  # (terms that are not coded, rows)
    dense_places: Ints
    coded: list[CodedRows]

    def predictor(self, coefficients: Floats) -> Floats:
        """θᵀX: (rows,) from (terms,), or (outputs, rows) from (outputs, terms)."""
        if not self.coded:
            return combinations_of(coefficients, self.dense_rows)
        total = coefficients[..., self.dense_places] @ self.dense_rows
        for rows in self.coded:
            total += rows.at_rows(coefficients)
        return total

    def gradient(self, values: Floats) -> Floats:
        """Xv: (terms,) from (rows,), or (outputs, terms) from (outputs, rows)."""
        if not self.coded:
            return inner_products(values, self.dense_rows)
        totals = np.empty((*values.shape[:-1], self.size))
        totals[..., self.dense_places] = values @ self.dense_rows.T
        for rows in self.coded:
            for total, row in zip(np.atleast_2d(totals), np.atleast_2d(values), strict=True):
                total[rows.group.places] = rows.sums(row)
        return totals

    def part(self, rows: slice | Ints) -> TermBlock:
        """Some of the block's rows. Groups that share their codes still do."""
        parts = {id(each.codes): each.codes[rows] for each in self.coded}
        coded = [
            CodedRows(group, parts[id(codes)], None if values is None else values[rows])
            for group, codes, values in self.coded
        ]
        return TermBlock(self.size, self.dense_rows[:, rows], self.dense_places, coded)

    def scaled(self, factors: Floats) -> TermBlock:
        """Multiply each row of the data by its factor."""
        coded = [rows._replace(values=rows.times(factors)) for rows in self.coded]
        return replace(self, dense_rows=self.dense_rows * factors, coded=coded)

    def cross_products(self, weights: Floats | None = None) -> CrossProducts:
        """X diag(w) Xᵀ, for weights that are not negative."""
        if weights is not None:
            return self.scaled(np.sqrt(weights)).cross_products()
        if not self.coded:
            return CrossProducts([(..., cross_products(self.dense_rows))])
        parts: list[tuple[Any, Floats]] = []

        def add(down: Ints, across: Ints, part: Floats) -> None:
            parts.extend(((np.ix_(down, across), part), (np.ix_(across, down), part.T)))

        if len(dense := self.dense_places):
            parts.append((np.ix_(dense, dense), cross_products(self.dense_rows)))
            for rows in self.coded:
                add(dense, rows.group.places, np.array([rows.sums(x) for x in self.dense_rows]))
        for one, other in combinations_with_replacement(self.coded, 2):
            if one is other:
                parts.append(((one.group.places,) * 2, one.sums(one.values)))
            else:
                add(one.group.places, other.group.places, _coded_products(one, other))
        return CrossProducts(parts)

    def quadratic(self, matrix: Floats) -> Floats:
        """The quadratic form xᵀAx of each row, as (rows,), for a symmetric A of (terms, terms)."""
        dense = self.dense_places
        total = np.einsum(
            "ij,ij->j", matrix[np.ix_(dense, dense)] @ self.dense_rows, self.dense_rows
        )
        for rows in self.coded:
            total += 2 * np.einsum("ij,ij->j", rows.at_rows(matrix[dense]), self.dense_rows)
        for one, other in combinations_with_replacement(self.coded, 2):
            if one is other:
                total += np.asarray(one.times(one.at_rows(matrix.diagonal())))
                continue
            by_cells = np.zeros((math.prod(one.group.shape), math.prod(other.group.shape)))
            by_cells[np.ix_(one.group.cells, other.group.cells)] = matrix[
                np.ix_(one.group.places, other.group.places)
            ]
            found = one.times(other.times(by_cells[one.codes, other.codes]))
            total += 2 * np.asarray(found)
        return total

    def dense(self) -> Floats:
        """X as a dense array."""
        if not self.coded:
            return self.dense_rows
        matrix = np.empty((self.size, self.dense_rows.shape[1]))
        matrix[self.dense_places] = self.dense_rows
        for rows in self.coded:
            matrix[rows.group.places] = rows.dense()
        return matrix

    def compressed(self) -> Floats:
        """C, as (few, terms), with CᵀC = XXᵀ, by QR, which does not square the condition number.

        Within a run of rows in one cell of the first coded group, that group is a single column.
        Gram–Schmidt eliminates it from all runs at once. So rows should be sorted by that cell.
        """
        if not self.coded:
            return np.asarray(np.linalg.qr(self.dense_rows.T, mode="r"))
        codes = self.coded[0].codes
        by_cell = [rows for rows in self.coded if rows.codes is codes]
        others = [rows for rows in self.coded if rows.codes is not codes]
        places = np.concatenate([self.dense_places, *(rows.group.places for rows in others)])
        multipliers = (np.ones(len(codes)) if r.values is None else r.values for r in by_cell)
        columns = np.vstack([*multipliers, self.dense_rows, *(rows.dense() for rows in others)])
        starts = np.flatnonzero(np.diff(codes, prepend=-1))
        counts, first = np.diff(starts, append=len(codes)), len(by_cell)
        parts = []
        for index, column in enumerate(columns[:first]):
            shares = np.zeros((len(columns), len(starts)))
            shares[index] = lengths = np.sqrt(np.add.reduceat(column**2, starts))
            unit = column / np.where(lengths > 0, lengths, 1).repeat(counts)
            for share, later in zip(shares[index + 1 :], columns[index + 1 :], strict=True):
                for _ in range(2):  # the second pass restores what cancellation lost
                    share += (found := np.add.reduceat(later * unit, starts))
                    later -= found.repeat(counts) * unit
            parts.append(part := np.zeros((len(starts), self.size)))
            part[:, places] = shares[first:].T
            for rows, share in zip(by_cell, shares, strict=False):
                runs, terms = np.nonzero(codes[starts, None] == rows.group.cells)
                part[runs, rows.group.places[terms]] = share[runs]
        triangle = np.asarray(np.linalg.qr(columns[first:].T, mode="r"))
        parts.append(np.zeros((len(triangle), self.size)))
        parts[-1][:, places] = triangle
        return np.vstack(parts)


def _coded_products(one: CodedRows, other: CodedRows) -> Floats:
    """(terms of one group, terms of the other): their inner products."""
    if one.codes is other.codes:
        return one.sums(other.values)[:, None] * (one.group.cells[:, None] == other.group.cells)
    down, across = math.prod(one.group.shape), math.prod(other.group.shape)
    sums = np.bincount(one.codes * across + other.codes, one.times(other.values), down * across)
    return sums.reshape(down, across)[np.ix_(one.group.cells, other.group.cells)].astype(float)

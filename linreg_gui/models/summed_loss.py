"""Any smooth loss, summed over the rows in cache-sized blocks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.passes import NARROW, cross_products, for_blocks, over_blocks
from linreg_gui.design.blocks import CrossProducts, TermBlock
from linreg_gui.models.families.family import Derivatives, Family

Rows = slice | Ints

CODED_COST = 100
"""A sum by level, for one dense term, costs about as much as this many entries of a Hessian."""


class Evaluation(NamedTuple):
    """The loss and its derivatives at one point."""

    loss: float
    gradient: Floats
    hessian: Floats  # empty, unless it was asked for
    extents: Floats | None = None  # each dense term's largest absolute value, likewise


def dense_block(matrix: Floats) -> TermBlock:
    return TermBlock(len(matrix), matrix, np.zeros(0, dtype=np.intp), [])


@dataclass(frozen=True, eq=False)
class SummedLoss:
    """The summed loss as a function of b, which holds each output's coefficients in turn."""

    family: Family
    terms: Callable[[Rows], TermBlock]
    width: int  # what a row of `terms` costs, as a number of terms
    y: Floats
    weights: Floats | None
    offset: Floats | None
    penalty: Floats  # P in ½‖Pb‖²
    outputs: int = 1
    to_terms: Floats | None = None  # from b to the coefficients of `terms`, if they differ
    multiple: float = 1.0  # how many rows each of these stands for

    def __len__(self) -> int:
        return len(self.y)

    @property
    def size(self) -> int:
        return int(self.penalty.shape[1])

    def in_coordinates(self, to_b: Floats) -> SummedLoss:
        """The same loss as a function of θ, where b = to_b @ θ."""
        to_terms = to_b if self.to_terms is None else self.to_terms @ to_b
        return replace(self, penalty=self.penalty @ to_b, to_terms=to_terms)

    def holding(self, matrix: Floats) -> SummedLoss:
        """The same loss with its (terms, rows) matrix in memory, for repeated passes."""
        return replace(self, terms=lambda rows: dense_block(matrix[:, rows]))

    def part(self, rows: slice | Ints) -> SummedLoss:
        """An estimate of the whole loss from some rows."""
        y, block = self.y[rows], self.terms(rows)
        part = replace(
            self,
            y=y,
            weights=_rows_or_none(self.weights, rows),
            offset=_rows_or_none(self.offset, rows),
            multiple=self.multiple * len(self) / len(y),
        )
        if not block.coded:
            return part.holding(np.ascontiguousarray(block.dense_rows))
        places = np.arange(len(self))[rows] if isinstance(rows, slice) else rows
        return replace(part, terms=lambda some: self.terms(places[some]))

    def coefficients(self, b: Floats) -> Floats:
        """The coefficients of `terms`, as (terms,) or (outputs, terms)."""
        flat = b if self.to_terms is None else self.to_terms @ b
        return flat if self.outputs == 1 else flat.reshape(self.outputs, -1)

    def derivatives(self, product: Floats, rows: Rows) -> Derivatives:
        """These rows' losses and derivatives, where Xb without the offset is `product`."""
        h = product if self.offset is None else product + self.offset[rows]
        return self.family.derivatives(h, self.y[rows], _rows_or_none(self.weights, rows))

    def weighted(self, values: Floats, rows: Rows = slice(None)) -> Floats:
        """Multiply these rows' values by their weights."""
        return values if self.weights is None else values * self.weights[rows]

    @np.errstate(over="ignore", invalid="ignore")
    def evaluate(self, b: Floats, *, hessian: bool = False, extents: bool = False) -> Evaluation:
        """Compute the loss, the gradient and optionally the Hessian, in one pass over the rows."""
        coefficients = self.coefficients(b)
        size = coefficients.size
        largest: list[Floats] = []

        def work(rows: Rows) -> tuple[float, Floats, CrossProducts]:
            block = self.terms(rows)
            if extents and not block.coded:
                largest.extend((block.dense_rows.max(axis=1), -block.dense_rows.min(axis=1)))
            values, slopes, curvatures = self.derivatives(block.predictor(coefficients), rows)
            return (
                float(self.weighted(values, rows).sum()),
                block.gradient(self.weighted(slopes, rows)).ravel(),
                self._hessian(block, curvatures, rows) if hessian else CrossProducts([]),
            )

        width = size if hessian and self.outputs > 1 else self._width
        loss, gradient = 0.0, np.zeros(size)
        second = np.zeros((size, size) if hessian else ())
        for sums in over_blocks(work, len(self), width):
            loss += sums[0]
            gradient += sums[1]
            sums[2].add_to(second)
        if (to_terms := self.to_terms) is not None:
            gradient = gradient @ to_terms
        penalised = self.penalty @ b
        return Evaluation(
            self.multiple * loss + float(penalised.dot(penalised)) / 2,
            self.multiple * gradient + penalised @ self.penalty,
            self._completed(second) if hessian else np.zeros(0),
            np.max(largest, axis=0) if largest else None,
        )

    @np.errstate(over="ignore", invalid="ignore")
    def gradient(self, b: Floats, predictor: Floats | None = None) -> Floats:
        """Compute only the gradient, for finding a start. Each row's h goes to `predictor`."""
        coefficients = self.coefficients(b)

        def work(rows: slice) -> Floats:
            block = self.terms(rows)
            h = block.predictor(coefficients) + (0 if self.offset is None else self.offset[rows])
            if predictor is not None:
                predictor[..., rows] = h
            slopes = self.family.slope(h, self.y[rows], _rows_or_none(self.weights, rows))
            return block.gradient(self.weighted(slopes, rows)).ravel()

        gradient = np.sum([*over_blocks(work, len(self), self._width)], axis=0)
        if self.to_terms is not None:
            gradient = gradient @ self.to_terms
        return self.multiple * gradient + self.penalty @ b @ self.penalty

    def changes_less(self, step: Floats, limit: float, extents: Floats | None) -> bool:
        """Whether a step in b changes every row's h by less than `limit`.

        The `extents` of an evaluation usually decide this without a pass over the rows.
        """
        coefficients = self.coefficients(step)
        if extents is not None and (np.abs(coefficients) @ extents < limit).all():
            return True

        def work(rows: slice) -> float:
            return float(np.abs(self.terms(rows).predictor(coefficients)).max())

        return max(over_blocks(work, len(self), self._width)) < limit

    @np.errstate(over="ignore", invalid="ignore")
    def expected_information(self, b: Floats) -> Floats:
        """The Hessian with the Fisher information in place of each row's second derivative."""
        coefficients = self.coefficients(b)

        def work(rows: slice) -> CrossProducts:
            block = self.terms(rows)
            h = block.predictor(coefficients) + (0 if self.offset is None else self.offset[rows])
            information = self.family.information(
                h, self.y[rows], _rows_or_none(self.weights, rows)
            )
            return self._hessian(block, information, rows)

        total = np.zeros((coefficients.size,) * 2)
        for products in over_blocks(work, len(self), self._width):
            products.add_to(total)
        return self._completed(total)

    def _completed(self, hessian: Floats) -> Floats:
        """The Hessian in b, with the penalty, from these rows' Hessian in `terms`."""
        if self.to_terms is not None:
            hessian = self.to_terms.T @ hessian @ self.to_terms
        hessian *= self.multiple
        return hessian + self.penalty.T @ self.penalty if self.penalty.size else hessian

    @property
    def _width(self) -> int:
        """The cost of one row as a number of terms, which sets the size of a block."""
        return self.width + 3 * (self.outputs - 1)

    def _hessian(self, block: TermBlock, curvatures: Floats, rows: Rows) -> CrossProducts:
        if self.outputs == 1:
            return block.cross_products(self.weighted(curvatures, rows))
        # A row adds (diag(p) − ppᵀ) ⊗ xxᵀ.
        cost = CODED_COST * (len(block.dense_rows) + 2) if block.coded else NARROW**2
        if block.size**2 > cost:
            return softmax_hessian(block, curvatures, _rows_or_none(self.weights, rows))
        terms = block.dense()
        if self.weights is not None:
            terms = terms * np.sqrt(self.weights[rows])
        size = len(terms)
        hessian = np.zeros((self.outputs * size,) * 2)
        for start in range(0, terms.shape[1], step := max(256, 200_000 // len(hessian))):
            some = terms[:, start : start + step]
            shares = (curvatures[:, None, start : start + step] * some).reshape(len(hessian), -1)
            hessian -= cross_products(shares)
            for output, diagonal in enumerate((shares @ some.T).reshape(-1, size, size)):
                own = slice(output * size, (output + 1) * size)
                hessian[own, own] += diagonal
        return CrossProducts([(..., hessian)])

    def products(self, b: Floats) -> Floats:
        """The linear predictor without the offset, as (rows,) or (outputs, rows)."""
        coefficients = self.coefficients(b)
        products = np.empty((*coefficients.shape[:-1], len(self)))

        def fill(rows: slice) -> None:
            products[..., rows] = self.terms(rows).predictor(coefficients)

        for_blocks(fill, len(self), self.width)
        return products


def softmax_hessian(block: TermBlock, shares: Floats, weights: Floats | None) -> CrossProducts:
    """The softmax Hessian, from one weighted Gram matrix for each pair of classes.

    `shares` has each output's probabilities, as (outputs, rows). The rest is the baseline's.
    """
    size, outputs, parts = block.size, len(shares), []
    baseline = np.maximum(1 - shares.sum(axis=0), 0)
    every = [*shares, baseline] if baseline.max() > 1e-14 else shares

    def placed(index: Any, down: int, across: int) -> Any:
        if index is ...:
            return np.s_[down * size : (down + 1) * size, across * size : (across + 1) * size]
        return index[0] + down * size, index[1] + across * size

    for one, other in combinations(range(len(every)), 2):
        both = every[one] * every[other] * (1 if weights is None else weights)
        for index, values in block.cross_products(both).parts:
            parts.append((placed(index, one, one), values))
            if other < outputs:
                parts.append((placed(index, other, other), values))
                parts.append((placed(index, one, other), negated := -values))
                parts.append((placed(index, other, one), negated))
    return CrossProducts(parts)


def _rows_or_none(values: Floats | None, rows: Rows) -> Floats | None:
    return None if values is None else values[rows]

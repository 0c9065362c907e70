"""Any smooth loss, summed over the rows in cache-sized blocks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.passes import cross_products, for_blocks, over_blocks
from linreg_gui.models.losses.loss import Derivatives, Loss


class Evaluation(NamedTuple):
    loss: float
    gradient: Floats
    hessian: Floats  # of the penalty alone, unless it was asked for


@dataclass(frozen=True, eq=False)
class SummedLoss:
    """The summed loss as a function of b, which holds each output's coefficients in turn."""

    loss: Loss
    terms: Callable[[slice | Ints], Floats]  # terms × those rows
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
        """As a function of θ, where b = to_b @ θ."""
        to_terms = to_b if self.to_terms is None else self.to_terms @ to_b
        return replace(self, penalty=self.penalty @ to_b, to_terms=to_terms)

    def holding(self, matrix: Floats) -> SummedLoss:
        """With all its terms at hand, which pays over many passes."""
        return replace(self, terms=lambda rows: matrix[:, rows])

    def part(self, rows: slice | Ints) -> SummedLoss:
        """An estimate of the whole loss from some rows."""
        y, terms = self.y[rows], np.ascontiguousarray(self.terms(rows))
        return replace(
            self,
            terms=lambda some: terms[:, some],
            y=y,
            weights=_at(self.weights, rows),
            offset=_at(self.offset, rows),
            multiple=self.multiple * len(self) / len(y),
        )

    def coefficients(self, b: Floats) -> Floats:
        """Of `terms`, as (terms,) or (outputs, terms)."""
        flat = b if self.to_terms is None else self.to_terms @ b
        return flat if self.outputs == 1 else flat.reshape(self.outputs, -1)

    def derivatives(self, product: Floats, rows: slice) -> Derivatives:
        """Of these rows' losses, where the coefficients times the terms are `product`."""
        h = product if self.offset is None else product + self.offset[rows]
        return self.loss.derivatives(h, self.y[rows], _at(self.weights, rows))

    def weighted(self, values: Floats, rows: slice = slice(None)) -> Floats:
        return values if self.weights is None else values * self.weights[rows]

    @np.errstate(over="ignore", invalid="ignore")
    def evaluate(self, b: Floats, *, hessian: bool = False) -> Evaluation:
        """One pass over the rows."""
        coefficients = self.coefficients(b)

        def part(rows: slice) -> tuple[float, Floats, Floats | float]:
            terms = self.terms(rows)
            values, slopes, curvatures = self.derivatives(coefficients @ terms, rows)
            return (
                float(self.weighted(values, rows).sum()),
                (self.weighted(slopes, rows) @ terms.T).ravel(),
                self._hessian(terms, curvatures, rows) if hessian else 0.0,
            )

        size = coefficients.size
        loss, gradient, second = 0.0, np.zeros(size), np.zeros((size, size))
        width = size if hessian else coefficients.shape[-1] + self.outputs - 1
        for value, slope, curvature in over_blocks(part, len(self), width):
            loss, gradient, second = loss + value, gradient + slope, second + curvature
        if (to_terms := self.to_terms) is not None:
            gradient = gradient @ to_terms
            second = to_terms.T @ second @ to_terms if hessian else np.zeros((len(b), len(b)))
        penalised = self.penalty @ b
        return Evaluation(
            self.multiple * loss + float(penalised.dot(penalised)) / 2,
            self.multiple * gradient + penalised @ self.penalty,
            self.multiple * second + self.penalty.T @ self.penalty if hessian else second,
        )

    def _hessian(self, terms: Floats, curvatures: Floats, rows: slice) -> Floats:
        if self.outputs == 1:
            return cross_products(terms * np.sqrt(self.weighted(curvatures, rows)))
        # A row adds (diag(p) − ppᵀ) ⊗ xxᵀ.
        if self.weights is not None:
            terms = terms * np.sqrt(self.weights[rows])
        shares = (curvatures[:, None] * terms).reshape(-1, terms.shape[1])
        hessian, diagonal = -cross_products(shares), shares @ terms.T
        for start in range(0, len(shares), len(terms)):
            own = slice(start, start + len(terms))
            hessian[own, own] += diagonal[own]
        return hessian

    def products(self, b: Floats) -> Floats:
        """The coefficients times the terms at every row, as (rows,) or (outputs, rows)."""
        coefficients = self.coefficients(b)
        products = np.empty((*coefficients.shape[:-1], len(self)))

        def fill(rows: slice) -> None:
            products[..., rows] = coefficients @ self.terms(rows)

        for_blocks(fill, len(self), coefficients.shape[-1])
        return products


def _at(values: Floats | None, rows: slice | Ints) -> Floats | None:
    return None if values is None else values[rows]

"""Locally weighted regression. The solvers work on the line at one query point."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.sampling import sample_of
from linreg_gui.linalg.factor import Factor
from linreg_gui.models.least_squares import LeastSquaresProblem
from linreg_gui.models.local.kernels import KERNELS
from linreg_gui.models.local.smoother import Smoother, leave_one_out
from linreg_gui.models.problem import ObjectiveOptions


class Scores(NamedTuple):
    r_squared: float
    residual_sd: float
    effective_terms: float
    residual_df: float
    cv_error: float


class LocalProblem(LeastSquaresProblem):
    """`design` holds all the rows; `factor.design` holds those near the query, reweighted."""

    def __init__(
        self,
        smoother: Smoother,
        options: ObjectiveOptions,
        kernel: str,
        bandwidth: float | None,
        query: tuple[float, ...] | None,
    ) -> None:
        design = smoother.design
        self.smoother = smoother
        self.kernel = kernel
        self.bandwidth = bandwidth or smoother.suggest(kernel)
        if query is None:
            query = tuple(float(np.median(sample_of(x))) for x in design.values.values())
        self.query = dict(zip(design.values, query, strict=True))
        squares = self._squares()
        if not (closeness := self._closeness(squares)).any():
            # There is no line where no row has weight, so the query moves to the nearest row.
            self.query = {name: float(x[squares.argmin()]) for name, x in design.values.items()}
            closeness = self._closeness(self._squares())
        self.closeness = closeness
        super().__init__(Factor(design.reweighted(closeness)), options, refine=False)
        self.design = design

    @property
    def query_values(self) -> dict[str, Floats]:
        return {name: np.array([value]) for name, value in self.query.items()}

    @np.errstate(over="ignore")
    def _squares(self) -> Floats:
        offsets = self.smoother.x - self.smoother.place(self.query_values)
        offsets /= self.bandwidth
        offsets *= offsets
        return offsets[0] if self.smoother.single else offsets.sum(axis=0)

    def _closeness(self, squares: Floats) -> Floats:
        return KERNELS[self.kernel].weights(squares, squares.min(keepdims=True))

    @cached_property
    @np.errstate(all="ignore")
    def scores(self) -> Scores:
        """Of the whole curve. On large data they come from a sample of the rows."""
        y, weights, fitted, leverage = self.smoother.scored(self.kernel, self.bandwidth)
        rows = len(self.design)
        squares = np.mean(weights * (y - fitted) ** 2)
        total = np.mean(weights * (y - np.average(y, weights=weights)) ** 2)
        share = leverage.mean()
        free = 1 - share if share < 1 - 1e-9 else np.nan
        return Scores(
            float(1 - squares / total),
            float(np.sqrt(squares / free)),
            float(rows * share),
            float(rows * free),
            leave_one_out(y, weights, fitted, leverage),
        )

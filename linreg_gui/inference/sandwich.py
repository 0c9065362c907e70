"""Sandwich covariances, which do not assume the model's variance function (Zeileis, 2006)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from linreg_gui.core import passes
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.formatting import count
from linreg_gui.core.notes import Note, Remark
from linreg_gui.data import limits
from linreg_gui.inference import notes
from linreg_gui.inference.covariance import Covariance
from linreg_gui.inference.influence import deletion
from linreg_gui.models.fitted_model import FittedModel
from linreg_gui.models.statistic import Statistic

ENOUGH_CLUSTERS = 30


class Sandwich(Covariance, ABC):
    """A sandwich covariance G M Gᵀ: G is the information root, M the covariance of Gᵀ × score."""

    model_based = False

    @property
    @abstractmethod
    def _meat(self) -> Floats:
        """The middle matrix M of the sandwich, as (size, size)."""

    def _own_obstacle(self) -> Note | None:
        return super()._own_obstacle() if self.problem.residual_df > 1e-6 else notes.NO_RESIDUAL_DF

    def _root(self) -> Floats:
        """Directions without variance are left out, so that no test divides by rounding error."""
        values, vectors = np.linalg.eigh(self._meat)
        kept = values >= 1e-15 * len(values) * values.max(initial=0)
        return self.problem.information_root @ (vectors[:, kept] * np.sqrt(values[kept]))

    def _scores(self, h: Floats, rows: slice) -> Floats:
        """The gradient of each row's weighted loss, as (size, rows). `h` is of all the rows."""
        problem, design = self.problem, self.problem.design
        slopes = problem.family.derivatives(h[rows], design.y[rows]).slope
        return problem.gradients(design.part(rows)) * (slopes * design.weights_at(rows))


class HC3(Sandwich):
    """Heteroscedasticity-consistent errors, with each residual divided by 1 − its leverage."""

    label = "HC3"

    @cached_property
    def _residuals(self) -> Floats:
        """Weighted residuals over 1 − leverage. The observations in a row count as independent."""
        problem, design = self.problem, self.problem.design
        problem.leverages()  # computed once, before the threads need them

        def part(rows: slice) -> Floats:
            step = deletion(problem, rows)
            return step.slope / step.residual_share * np.sqrt(design.weights_at(rows) * step.weight)

        return passes.per_row(part, len(design), 12)

    def _own_obstacle(self) -> Note | None:
        if (obstacle := super()._own_obstacle()) or not np.isnan(self._residuals).any():
            return obstacle
        return notes.leverage_one(self.problem.design, np.isnan(self._residuals))

    @cached_property
    def _meat(self) -> Floats:
        problem = self.problem

        def part(rows: slice) -> Floats:
            whitened = problem.information_root.T @ problem.gradients(problem.design.part(rows))
            return passes.cross_products(whitened * self._residuals[rows])

        return np.asarray(sum(problem.design.over_blocks(part)))


@dataclass(frozen=True)
class Clustered(Sandwich):
    """Cluster-robust errors, from the summed scores of each cluster, as in R's `vcovCL`."""

    column: str = ""  # to try other clusters than those of the design's role

    label = "Clustered"
    independent_rows = False

    @property
    def description(self) -> str:
        return f"errors from {count(self.clusters, 'cluster')}"

    @cached_property
    def _codes(self) -> Ints:
        """(rows,): each row's cluster, numbered from 0."""
        design, column = self.problem.design, self.column
        labels = design.table[column].values[design.rows] if column else design.roles["cluster"]
        if np.ptp(labels) > 4 * len(labels) or (np.floor(labels) != labels).any():
            return np.unique(labels, return_inverse=True)[1]
        offsets = (labels - labels.min()).astype(np.intp)  # whole numbers need no sorting
        return ((np.bincount(offsets) > 0).cumsum() - 1)[offsets]

    @cached_property
    def clusters(self) -> int:
        return int(self._codes.max()) + 1

    @property
    def df(self) -> float:
        return self.clusters - 1

    def _own_obstacle(self) -> Note | None:
        name = self.column or self.problem.design.formula.roles["cluster"]
        if self.clusters < 2:
            return Remark(
                f"There is a single cluster: “{name}” has the same value in every fitted row. "
                "Clustered standard errors need at least two clusters."
            )
        if (obstacle := super()._own_obstacle()) or self._meat.trace() > 1e-14 * self.dispersion:
            return obstacle
        return Remark(
            f"The model fits each cluster of “{name}” separately, so there are no clustered "
            "standard errors."
        )

    @cached_property
    def _meat(self) -> Floats:
        problem, codes, clusters = self.problem, self._codes, self.clusters
        design, cells = problem.design, clusters * problem.size
        limits.check(design.table.name, cells, limits.MAX_CELLS, "clusters × coefficients")
        h = problem.best_predictor

        def part(rows: slice) -> Floats:
            return np.array([np.bincount(codes[rows], x, clusters) for x in self._scores(h, rows)])

        blocks = passes.blocks(len(design), problem.size)
        sums = sum(passes.mapped(part, blocks, together=cells <= passes.BLOCK_CELLS))
        factor = clusters / (clusters - 1)
        if problem.family.gaussian:
            factor *= (problem.observations - 1) / problem.residual_df
        return factor * passes.cross_products(problem.information_root.T @ np.asarray(sums))

    def caution(self) -> Note | None:
        if self.clusters >= ENOUGH_CLUSTERS:
            return None
        return Remark(
            f"There are only {self.clusters} clusters. With fewer than {ENOUGH_CLUSTERS}, "
            "clustered standard errors tend to be too small. A joint test of more than "
            f"{count(self.clusters - 1, 'coefficient')} is not possible."
        )

    def statistics(self, deviance: float) -> list[Statistic]:
        return [Statistic("clusters", "Clusters", self.clusters)]


@dataclass(frozen=True)
class NeweyWest(Sandwich):
    """Errors that allow for autocorrelation of the rows in file order, with Bartlett's weights."""

    asked: int | str  # the number of lags, or "auto"

    label = "Newey–West"
    independent_rows = False

    @classmethod
    def of(cls, problem: FittedModel, choice: Any) -> Self:
        return cls(problem, choice)

    @property
    def lags(self) -> int:
        automatic = int(4 * (len(self.problem.design) / 100) ** (2 / 9))
        return self.asked if isinstance(self.asked, int) else automatic

    @property
    def description(self) -> str:
        return f"Newey–West errors, {count(self.lags, 'lag')}"

    def _own_obstacle(self) -> Note | None:
        problem = self.problem
        if self.lags >= (rows := len(problem.design)):
            return Remark(
                f"Newey–West standard errors need fewer lags than rows, but there are "
                f"{self.lags:,} lags and {rows:,} rows."
            )
        if problem.counts is not None and not np.allclose(problem.counts, 1):
            return Remark(
                "Newey–West standard errors need one observation in each row, in order of time, "
                "but these weights are frequencies."
            )
        return super()._own_obstacle()

    @cached_property
    def _meat(self) -> Floats:
        """M from the cross-products of moving sums of lags + 1 rows: Bartlett's weights."""
        problem, lags, total = self.problem, self.lags, len(self.problem.design)
        h = problem.best_predictor

        def part(rows: slice) -> Floats:
            scores = self._scores(h, slice(max(rows.start - lags, 0), rows.stop))
            padding = 1 + max(lags - rows.start, 0), lags if rows.stop == total else 0
            running = np.pad(problem.information_root.T @ scores, ((0, 0), padding)).cumsum(axis=1)
            return passes.cross_products(running[:, lags + 1 :] - running[:, : -lags - 1])

        products = np.asarray(sum(problem.design.over_blocks(part)))
        return products / (lags + 1) * total / problem.residual_df

    def statistics(self, deviance: float) -> list[Statistic]:
        return [Statistic("lags", "Newey–West lags", self.lags)]

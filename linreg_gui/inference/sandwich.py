"""Sandwich covariances, which do not assume the model's variance function (Zeileis, 2006)."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.notes import Note
from linreg_gui.core.passes import cross_products
from linreg_gui.inference import notes
from linreg_gui.inference.covariance import Covariance
from linreg_gui.inference.influence import deletion


class Sandwich(Covariance, ABC):
    """G M Gᵀ, where G is the information root and M the covariance of Gᵀ × the summed score."""

    model_based = False

    @abstractmethod
    def _meat(self) -> Floats:
        """M, as (size, size)."""

    def _root(self) -> Floats:
        values, vectors = np.linalg.eigh(self._meat())
        return self.problem.information_root @ (vectors * np.sqrt(np.maximum(values, 0)))

    def _whitened_gradients(self, rows: slice) -> Floats:
        """Gᵀ∂h/∂b at some rows, as (size, rows)."""
        problem = self.problem
        return problem.information_root.T @ problem.gradients(problem.design.part(rows))


class HC3(Sandwich):
    """Heteroscedasticity-consistent errors, with each residual divided by 1 − its leverage."""

    label = "HC3"

    @cached_property
    def _residuals(self) -> Floats:
        """(rows,). The observations that one row stands for count as independent."""
        rows, weights = deletion(self.problem), self.problem.design.weights_at(slice(None))
        return rows.slope / rows.residual_share * np.sqrt(weights * rows.weight)

    def _own_obstacle(self) -> Note | None:
        if (obstacle := super()._own_obstacle()) or not np.isnan(self._residuals).any():
            return obstacle
        return notes.LeverageOne.among(self.problem.design, np.isnan(self._residuals))

    def _meat(self) -> Floats:
        def part(rows: slice) -> Floats:
            return cross_products(self._whitened_gradients(rows) * self._residuals[rows])

        return np.asarray(sum(self.problem.design.over_blocks(part)))

"""What a stepped run needs from a model: an objective, coordinates and a starting point."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import listing
from linreg_gui.core.notes import Note
from linreg_gui.design.matrix import Design
from linreg_gui.models.coordinates import Coordinates
from linreg_gui.models.penalties.penalty import Penalty
from linreg_gui.models.predictor import PredictorFunction, Values
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State
from linreg_gui.optim.suggest import Curvature

SIX_DIGITS = 5e-7

Start = str | tuple[float, ...] | Mapping[str, float]


class Convergence(NamedTuple):
    """The tests that end a run."""

    has_converged: Callable[[Floats], bool] | None  # θ has six correct digits; None if no optimum
    at_local_minimum: Callable[[State], bool] | None = None  # None if the loss is convex
    explain: Callable[[State], Note | None] = lambda state: None  # a failure, in the model's terms


class SolverProblem(PredictorFunction):
    """An objective in θ, which holds the `kept` coefficients in the solver's coordinates."""

    objective: Objective
    coordinates: Coordinates  # the solver's
    standard: Coordinates  # in which all coefficients are of comparable size
    divisor: float  # of the summed loss
    start_labels: Mapping[str, str] = {}  # of the named starts that mean something else here
    surface_rows = 0  # how many sampled rows `surface` is estimated from; 0 if it is exact

    @property
    def resolved(self) -> dict[str, Any]:
        """The values that the model chose for its automatic settings."""
        return {}

    @property
    def penalties(self) -> list[Penalty]:
        """The penalties that are added to the summed loss, as functions of θ."""
        return []

    @property
    def parameter_ranges(self) -> Mapping[str, tuple[float, float]]:
        """The range of each coefficient that has a slider."""
        return {}

    @property
    def spans(self) -> dict[str, tuple[float, float]]:
        """The useful range of each hyperparameter, for its slider."""
        return {}

    def scaled(self, theta: Floats) -> Floats:
        """The scaled coefficients at θ."""
        return self.with_dropped(self.coordinates.to_scaled @ theta).reshape(self.best_scaled.shape)

    @np.errstate(all="ignore")
    def raw(self, theta: Floats) -> Floats:
        """The raw coefficients at θ, with NaN for those that are dropped."""
        return self.with_dropped(self.coordinates.to_raw @ theta, np.nan)

    @abstractmethod
    def carry_from(self, other: SolverProblem) -> Floats:
        """The matrix that turns the θ of another problem of this model into the same fit here."""

    def starting_point(self, start: Start, seed: int) -> Floats:
        """θ for the `start` setting. Coefficients that a mapping leaves out are 0."""
        names = self.coefficient_names
        if isinstance(start, Mapping):
            if unknown := [name for name in start if name not in names]:
                known = listing(names, len(names))
                raise InputError(f"There is no “{unknown[0]}” to start. There are {known}.")
            start = tuple(start.get(name, 0.0) for name in names)
        if not isinstance(start, str):
            if len(start) != len(names):
                raise InputError(
                    f"The start needs {len(names)} numbers, for {listing(names, len(names))}."
                )
            return self.coordinates.from_raw @ np.array(start)[self.kept]
        if start != "random":
            return np.full(self.size, float(start == "ones"))
        # Drawn at the optimum's own scale, so that it differs visibly from zeros in any units.
        size = float(np.abs(self.standard_optimum).max()) if self.family.link.is_identity else 1.0
        standard = np.random.default_rng(seed).normal(0, size or 1.0, self.size)
        return self.coordinates.from_scaled @ self.standard.to_scaled @ standard

    def stepping_start(self, start: Start, seed: int) -> Start:
        """The start that a stepped run will use. Raises if no step can be taken from there."""
        return start

    def notes_on_start(self, start: Start, seed: int) -> list[Note]:
        """Notes on how the exact solver used the start that it was given."""
        return []

    @property
    @abstractmethod
    def curvature(self) -> Curvature:
        """The Hessian's extreme eigenvalues and trace, in θ."""

    @abstractmethod
    def surface(self, directions: Floats, offsets: Floats) -> Floats:
        """The loss surface: the excess at optimum + offsets @ directions, accurate enough to draw.

        `directions` is (2, size) and `offsets` is (points, 2).
        """

    @property
    def other_minima(self) -> Floats:
        """The known local minima, as (minima, size) in θ, lowest first."""
        return np.zeros((0, self.size))

    @property
    def objective_design(self) -> Design:
        """The rows that the objective sums over, which a batch's numbers refer to."""
        return self.design

    def slopes(self, theta: Floats, values: Values) -> Floats:
        """The Jacobian ∂h/∂θ of one output at any θ, as (its coefficients, points)."""
        gradients = self.gradients(values)
        return self.coordinates.to_scaled[: len(gradients), : len(gradients)].T @ gradients

    def largest_curvatures(self, rows: slice | Ints) -> Floats | float:
        """An upper bound on the second derivative in h of these rows' losses during a run."""
        return self.family.largest_curvature

    @cached_property
    def standard_optimum(self) -> Floats:
        """The optimum in standardised coefficients."""
        return self.standard.from_scaled @ self.best_scaled.ravel()[self.kept]

    @cached_property
    def to_standard(self) -> Floats:
        """The matrix from θ to standardised coefficients."""
        return self.standard.from_scaled @ self.coordinates.to_scaled

    @property
    @abstractmethod
    def convergence(self) -> Convergence:
        """How to tell that a run has ended, and why."""

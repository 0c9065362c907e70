"""A line search's function h(α), which is J(θ + αd) or J along a curved path, and its slope."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.objective import Objective, Slice
from linreg_gui.optim.state import Memory, State, Trial

Path = Callable[[float], Floats]
"""α → the θ that a step of that size reaches."""

MAX_TRIALS = 120
"""Enough to halve or double α through 36 orders of magnitude."""


class StepLength(NamedTuple):
    """The result of a line search: the step length, and what it stores for the next step."""

    alpha: float  # 0 when the search found no decrease
    memory: Memory = ()


class Line:
    """The loss along a search direction, with a record of trials. Non-finite values become inf."""

    def __init__(
        self, objective: Objective, state: State, direction: Floats, path: Path | None = None
    ) -> None:
        """`direction` is the path's tangent at α = 0."""
        self._path = path
        self._objective = objective
        self._state = state
        self.direction = direction
        self.convex = objective.convex
        self.trials: list[Trial] = []

    @cached_property
    def origin(self) -> Trial:
        """The value and the slope at α = 0."""
        return Trial(0.0, self._state.excess, float(self._state.gradient.dot(self.direction)))

    @cached_property
    def h(self) -> Slice:
        """The function from α to the loss above the minimum and its slope."""
        if (path := self._path) is None:
            return self._objective.along(self._state.theta, self.direction)

        def h(alpha: float) -> tuple[float, float]:
            theta = path(alpha)
            excess, gradient = self._objective.evaluate(theta)
            tangent = (path(1.000001 * alpha) - theta) / (1e-6 * alpha) if alpha else self.direction
            return excess, float(gradient.dot(tangent))

        return h

    @property
    def can_continue(self) -> bool:
        """Whether the search may go on: trials remain, and the direction is a descent direction."""
        return len(self.trials) < MAX_TRIALS and -math.inf < self.origin.slope < 0

    def __call__(self, alpha: float) -> Trial:
        value, slope = self.h(alpha)
        if not math.isfinite(value + slope):
            value = slope = math.inf
        self.trials.append(Trial(alpha, value, slope))
        return self.trials[-1]

    def sufficient(self, trial: Trial, c1: float, level: float | None = None) -> bool:
        """Armijo's condition, against h(0) or another `level`."""
        level = self.origin.value if level is None else level
        return trial.value <= level + c1 * trial.alpha * self.origin.slope

    def parabola_minimum(self, trial: Trial) -> float:
        """The minimiser of the parabola through h(0), h′(0) and `trial`; inf if it opens down."""
        drop = -self.origin.slope * trial.alpha
        curvature = trial.value - self.origin.value + drop
        return trial.alpha * (drop / (2 * curvature)) if curvature > 0 else math.inf

    def best(self) -> StepLength:
        """The trial with the lowest loss, for a search that has reached its limit."""
        return StepLength(min([self.origin, *self.trials], key=lambda trial: trial.value).alpha)

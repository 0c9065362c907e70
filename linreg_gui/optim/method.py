"""A method: a search direction and a line search, with values for all their hyperparameters."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.searches.line import Line, Path, StepLength
from linreg_gui.optim.state import Memory, State


class SearchDirection(NamedTuple):
    """A search direction, with what its solver stores for the next step."""

    direction: Floats
    memory: Memory = ()
    note: str = ""
    evaluations: int = 0  # made on all rows, beyond the gradient that the state holds
    path: Path | None = None  # where the step lands, if that is not θ + αd


Direction = Callable[[Objective, "Method", State], SearchDirection]
Search = Callable[[Line, "Method", State], StepLength]


@dataclass(frozen=True)
class Method:
    direction: Direction
    search: Search
    alpha: float
    batch: int | None = None  # the batch size; None for all
    seed: int = 0
    decay: float = 0.0
    momentum: float = 0.9
    memory: int = 10
    c1: float = 1e-4
    c2: float = 0.9

    def alpha_at(self, state: State) -> float:
        """The learning rate for the step from `state`. Decay starts at this method's first step."""
        return self.alpha / (1 + self.decay * (state.iteration - state.since))

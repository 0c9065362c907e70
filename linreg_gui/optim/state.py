"""The state of a solver after a step."""

from enum import StrEnum
from typing import NamedTuple

from linreg_gui.core.arrays import Floats

Memory = tuple[Floats, ...]
"""What a direction or a search carries to the next step. Arrays only, so that it can be saved."""


class Status(StrEnum):
    RUNNING = "running"
    CONVERGED = "converged"
    MAX_ITERATIONS = "max_iterations"
    STALLED = "stalled"
    DIVERGED = "diverged"
    SEPARATED = "separated"
    LOCAL_MINIMUM = "local_minimum"

    @property
    def words(self) -> str:
        """The status as it is written in messages."""
        longer = {
            Status.MAX_ITERATIONS: "at the step limit",
            Status.LOCAL_MINIMUM: "in a local minimum",
        }
        return longer.get(self, self.value)


class Trial(NamedTuple):
    """One trial of a line search: a step length, with the excess loss and the slope there."""

    alpha: float
    value: float
    slope: float


class State(NamedTuple):
    """A solver's state. `direction`, `alpha`, `trials` and `note` describe the last step."""

    iteration: int
    theta: Floats
    excess: float
    gradient: Floats
    direction: Floats
    alpha: float = 0.0
    trials: tuple[Trial, ...] = ()
    note: str = ""
    memory: Memory = ()
    search_memory: Memory = ()
    since: int = 0  # the iteration at which the present method took over
    reference: float = 0.0  # the excess at that iteration
    drawn: int = 0  # rows drawn into batches so far
    evaluations: int = 0
    passes: float = 0.0
    status: Status = Status.RUNNING

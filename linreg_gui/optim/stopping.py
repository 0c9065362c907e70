"""Stopping criteria, and the status that each gives a run."""

from collections.abc import Callable
from dataclasses import dataclass

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.method import Method
from linreg_gui.optim.objective import Objective
from linreg_gui.optim.state import State, Status

RUNAWAY = 1e6
"""A loss that is still rising at this many times its natural size has diverged."""


@dataclass(frozen=True)
class Stopping:
    """Stopping criteria. Convergence is tested against the known optimum, not the gradient."""

    has_converged: Callable[[Floats], bool] | None  # None when there is no finite optimum
    max_iter: int
    tol: float | None = None
    unstable: bool = False  # the method is known to diverge, however slowly
    at_local_minimum: Callable[[State], bool] | None = None

    def status_after(
        self, objective: Objective, method: Method, before: State, after: State
    ) -> Status:
        if after.status is not Status.RUNNING:
            return after.status
        if self.has_converged is not None and self.has_converged(after.theta):
            return Status.CONVERGED
        if self.at_local_minimum is not None and self.at_local_minimum(after):
            return Status.LOCAL_MINIMUM
        natural = max(after.reference, objective.baseline)
        if after.excess > before.excess and after.excess > RUNAWAY * natural:
            return Status.DIVERGED
        if self.has_converged is None and after.excess <= 1e-6 * objective.baseline:
            return Status.SEPARATED
        if self._stalled(objective, method, before, after):
            return Status.STALLED if self.has_converged else Status.SEPARATED
        if after.iteration < self.max_iter:
            return Status.RUNNING
        if self.unstable and after.excess > before.excess:
            return Status.DIVERGED
        return Status.MAX_ITERATIONS if self.has_converged else Status.SEPARATED

    def _stalled(self, objective: Objective, method: Method, before: State, after: State) -> bool:
        """Whether the loss changed by less than `tol`, or a step on all rows changed nothing."""
        measured = method.batch is None or after.iteration % objective.stride == 0
        if self.tol is not None and measured and abs(after.excess - before.excess) < self.tol:
            return True
        # One batch's gradient can be zero by chance, so that is not a stall.
        return (
            method.batch is None
            and after.excess == before.excess
            and bool((after.theta == before.theta).all())
        )

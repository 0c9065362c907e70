"""A segment of a run: consecutive steps under one set of settings."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import format_number
from linreg_gui.models.solver_problem import SolverProblem
from linreg_gui.optim import suggest
from linreg_gui.optim.catalogue import SEARCHES, SOLVERS, solvers_for
from linreg_gui.optim.method import Method
from linreg_gui.optim.objective import NEEDS, Capability
from linreg_gui.optim.stopping import Stopping
from linreg_gui.study.settings.declarations import SETTINGS, Settings


@dataclass(frozen=True, eq=False)
class RunSegment:
    start: int  # the iteration from which it steps
    asked: Settings  # as the user gave them
    settled: Settings  # with the automatic choices filled in
    method: Method
    stopping: Stopping

    @classmethod
    def plan(
        cls, problem: SolverProblem, start: int, asked: Settings, settled: Settings | None = None
    ) -> RunSegment:
        settled = settled or settle(problem, asked)
        solver = SOLVERS[settled.solver]
        method = Method(
            solver.direction,
            SEARCHES[settled.search or "fixed"].search,
            alpha=settled.alpha or 1.0,
            batch=batch_of(problem, settled),
            seed=settled.seed,
            decay=settled.decay or 0.0,
            momentum=settled.momentum,
            memory=settled.memory,
            c1=settled.c1,
            c2=solver.c2,
        )
        stopping = Stopping(
            problem.has_converged,
            max_iter=settled.max_iter,
            tol=settled.tol,
            unstable=problem.objective.quadratic and above_limit(problem, settled),
            at_local_minimum=problem.at_local_minimum,
        )
        return cls(start, asked, settled, method, stopping)

    @property
    def label(self) -> str:
        """The method in a few words."""
        settings = self.settled
        solver = SOLVERS[settings.solver].label
        if settings.search is None:
            return solver
        if settings.search == "fixed":
            return f"{solver}, {SOLVERS[settings.solver].symbol} = {format_number(settings.alpha)}"
        return f"{solver}, {SEARCHES[settings.search].label}"

    def difference(self, earlier: RunSegment) -> str:
        """Describe how the method differs from an earlier one; empty if it does not."""
        new, old = self.settled, earlier.settled
        if self.method == earlier.method:
            return ""
        if new.solver != old.solver:
            return SOLVERS[new.solver].label
        if new.search != old.search and new.search:
            return SEARCHES[new.search].label
        symbols = {"alpha": SOLVERS[new.solver].symbol}
        return ", ".join(
            f"{symbols.get(name) or SETTINGS[name].symbol or name} = "
            + format_number(getattr(new, name))
            for name in ("alpha", *new.solver_options)
            if getattr(new, name) != getattr(old, name)
        )


def batch_of(problem: SolverProblem, settings: Settings) -> int | None:
    solver = SOLVERS[settings.solver]
    if Capability.BATCHES not in solver.needs:
        return None
    return min(solver.batch or settings.batch_size, problem.objective.rows)


def is_plain_descent(settled: Settings) -> bool:
    """Whether this is gradient descent with a fixed learning rate."""
    return SOLVERS[settled.solver].steepest and settled.search == "fixed"


def above_limit(problem: SolverProblem, settled: Settings) -> bool:
    """Whether this is gradient descent with a fixed learning rate above the stable limit."""
    steady = is_plain_descent(settled) and not settled.decay
    return steady and (settled.alpha or 0) > problem.curvature.stable_limit


def suggested_alpha(problem: SolverProblem, settings: Settings) -> float:
    if batch := batch_of(problem, settings):
        return suggest.tidy(suggest.for_batches(problem.curvature, batch, problem.steepest_row))
    return suggest.tidy(SOLVERS[settings.solver].alpha(problem.curvature))


def settle(problem: SolverProblem, asked: Settings) -> Settings:
    """Fill in the automatic choices: the line search, learning rate, decay and start."""
    solver = SOLVERS[asked.solver]
    if asked.solver not in (usable := solvers_for(problem.objective)):
        stepping = next(name for name in usable if SOLVERS[name].searches)
        raise InputError(
            f"The {asked.solver} solver needs {NEEDS[solver.needs]}, which this model and penalty "
            f"do not have. They go with {', '.join(usable)}.",
            [Fix(f"Use {SOLVERS[stepping].label}", {"solver": stepping, "search": None})],
        )
    chosen: dict[str, Any] = {"search": None, "alpha": None, "decay": None}
    if solver.searches:
        if asked.search not in (None, *solver.searches):
            raise InputError(
                f"The {asked.solver} solver does not go with the {asked.search} line search. "
                f"It takes {', '.join(solver.searches)}.",
                [Fix("Use its default line search", {"search": solver.searches[0]})],
            )
        chosen = {
            "search": asked.search or solver.searches[0],
            "alpha": asked.alpha or suggested_alpha(problem, asked),
            "decay": solver.decay if asked.decay is None else asked.decay,
            "start": problem.stepping_start(asked.start, asked.seed),
        }
    return replace(asked, **chosen, **problem.settled)

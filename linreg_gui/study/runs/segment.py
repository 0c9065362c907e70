"""A segment of a run: consecutive steps under one set of settings."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import format_number
from linreg_gui.core.sampling import sample_rows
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
    given: Settings  # as the user gave them
    resolved: Settings  # with the automatic choices filled in
    method: Method
    stopping: Stopping

    @classmethod
    def plan(
        cls, problem: SolverProblem, start: int, given: Settings, resolved: Settings | None = None
    ) -> RunSegment:
        """Build a segment's method and stopping rule from the settings."""
        resolved = resolved or resolve(problem, given)
        solver = SOLVERS[resolved.solver]
        method = Method(
            solver.direction,
            SEARCHES[resolved.search or "fixed"].search,
            alpha=resolved.alpha or 1.0,
            batch=batch_of(problem, resolved),
            seed=resolved.seed,
            decay=resolved.decay or 0.0,
            momentum=resolved.momentum,
            memory=resolved.memory,
            c1=resolved.c1,
            c2=solver.c2,
        )
        stopping = Stopping(
            problem.convergence.has_converged,
            max_iter=resolved.max_iter,
            tol=resolved.tol,
            unstable=problem.objective.quadratic and above_limit(problem, resolved),
            at_local_minimum=problem.convergence.at_local_minimum,
        )
        return cls(start, given, resolved, method, stopping)

    @property
    def label(self) -> str:
        """The method in a few words."""
        return ", ".join(filter(None, (SOLVERS[self.resolved.solver].label, self.step_label)))

    @property
    def step_label(self) -> str:
        """The learning rate or the line search, in words. It is empty if the solver has neither."""
        settings = self.resolved
        if settings.search == "fixed":
            return f"{SOLVERS[settings.solver].symbol} = {format_number(settings.alpha)}"
        return SEARCHES[settings.search].label if settings.search else ""

    def difference(self, earlier: RunSegment) -> str:
        """Describe how the method differs from an earlier one; empty if it does not."""
        new, old = self.resolved, earlier.resolved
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
    """The batch size, or `None` if the solver does not use batches."""
    solver = SOLVERS[settings.solver]
    if Capability.BATCHES not in solver.needs:
        return None
    return min(solver.batch or settings.batch_size, problem.objective.rows)


def is_plain_descent(resolved: Settings) -> bool:
    """Whether this is gradient descent with a fixed learning rate."""
    return SOLVERS[resolved.solver].steepest and resolved.search == "fixed"


def above_limit(problem: SolverProblem, resolved: Settings) -> bool:
    """Whether this is gradient descent with a fixed learning rate above the stable limit."""
    steady = is_plain_descent(resolved) and not resolved.decay
    return steady and (resolved.alpha or 0) > problem.curvature.stable_limit


@cache_last
def _steepest_row(problem: SolverProblem) -> float:
    """About the largest curvature that a batch of one row can have."""
    design = problem.objective_design
    rows = sample_rows(len(design), 20_000)
    slopes = problem.slopes(problem.objective.optimum, design.part(rows))
    steepness = (slopes**2).sum(axis=0) * design.weights_at(rows)
    return (
        float((steepness * problem.largest_curvatures(rows)).max()) * len(design) / problem.divisor
    )


def suggested_alpha(problem: SolverProblem, settings: Settings) -> float:
    if batch := batch_of(problem, settings):
        return suggest.tidy(suggest.for_batches(problem.curvature, batch, _steepest_row(problem)))
    return suggest.tidy(SOLVERS[settings.solver].alpha(problem.curvature))


def resolve(problem: SolverProblem, given: Settings) -> Settings:
    """Fill in the automatic choices: the line search, learning rate, decay and start."""
    solver = SOLVERS[given.solver]
    if given.solver not in (usable := solvers_for(problem.objective)):
        stepping = next(name for name in usable if SOLVERS[name].searches)
        raise InputError(
            f"The {given.solver} solver needs {NEEDS[solver.needs]}, which this model and penalty "
            f"do not have. They go with {', '.join(usable)}.",
            [Fix(f"Use {SOLVERS[stepping].label}", {"solver": stepping, "search": None})],
        )
    chosen: dict[str, Any] = {"search": None, "alpha": None, "decay": None}
    if solver.searches:
        if given.search not in (None, *solver.searches):
            raise InputError(
                f"The {given.solver} solver does not go with the {given.search} line search. "
                f"It takes {', '.join(solver.searches)}.",
                [Fix("Use its default line search", {"search": solver.searches[0]})],
            )
        chosen = {
            "search": given.search or solver.searches[0],
            "alpha": given.alpha or suggested_alpha(problem, given),
            "decay": solver.decay if given.decay is None else given.decay,
            "start": problem.stepping_start(given.start, given.seed),
        }
    return replace(given, **chosen, **problem.resolved)

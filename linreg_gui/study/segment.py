"""A stretch of a run under one set of settings, with every open choice settled."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.formatting import format_number
from linreg_gui.models.least_squares import LeastSquaresProblem
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.models.problem import Problem
from linreg_gui.optim import suggest
from linreg_gui.optim.catalogue import SEARCHES, SOLVERS
from linreg_gui.optim.method import Method
from linreg_gui.optim.stopping import Stopping
from linreg_gui.study.settings import Settings

SYMBOLS = {"alpha": "α", "momentum": "β", "c1": "c₁", "batch_size": "batch", "ridge": "λ"}


@dataclass(frozen=True, eq=False)
class RunSegment:
    start: int  # the iteration from which it steps
    asked: Settings
    settled: Settings
    method: Method
    stopping: Stopping

    @classmethod
    def plan(
        cls, problem: Problem, start: int, asked: Settings, settled: Settings | None = None
    ) -> RunSegment:
        settled = settled or settle(problem, asked)
        solver = SOLVERS[settled.solver]
        method = Method(
            solver.direction,
            SEARCHES[settled.search or "fixed"].search,
            settled.alpha or 1.0,
            batch_of(problem, settled),
            settled.seed,
            settled.decay or 0.0,
            settled.momentum,
            settled.memory,
            settled.c1,
            solver.c2,
        )
        unstable = isinstance(problem, LeastSquaresProblem) and above_limit(problem, settled)
        stopping = Stopping(problem.arrived, settled.max_iter, settled.tol, unstable)
        return cls(start, asked, settled, method, stopping)

    @property
    def label(self) -> str:
        """The method in a few words."""
        settings = self.settled
        solver = SOLVERS[settings.solver].label
        if settings.search is None:
            return solver
        if settings.search == "fixed":
            return f"{solver}, α = {format_number(settings.alpha)}"
        return f"{solver}, {SEARCHES[settings.search].label}"

    def difference(self, earlier: RunSegment) -> str:
        """What changed in the method, or nothing."""
        new, old = self.settled, earlier.settled
        if self.method == earlier.method:
            return ""
        if new.solver != old.solver:
            return SOLVERS[new.solver].label
        if new.search != old.search and new.search:
            return SEARCHES[new.search].label
        return ", ".join(
            f"{SYMBOLS.get(name, name)} = {format_number(getattr(new, name))}"
            for name in ("alpha", *options_of(new))
            if getattr(new, name) != getattr(old, name)
        )


def options_of(settings: Settings) -> tuple[str, ...]:
    """The settings besides α that the solver and its search read."""
    return settings.solver_options


def batch_of(problem: Problem, settings: Settings) -> int | None:
    size = {"stochastic": 1, "minibatch": settings.batch_size}.get(settings.solver)
    return size and min(size, problem.objective.rows)


def above_limit(problem: Problem, settled: Settings) -> bool:
    """Whether this is plain gradient descent with an α that nothing guarantees."""
    plain = (settled.solver, settled.search) == ("gradient", "fixed") and not settled.decay
    return plain and (settled.alpha or 0) > problem.curvature.stable_limit


def suggested_alpha(problem: Problem, settings: Settings) -> float:
    if batch := batch_of(problem, settings):
        return suggest.tidy(suggest.for_batches(problem.curvature, batch, problem.steepest_row))
    return suggest.tidy(SOLVERS[settings.solver].alpha(problem.curvature))


def settle(problem: Problem, asked: Settings) -> Settings:
    """The settings with each `None` that matters replaced by the engine's choice."""
    solver = SOLVERS[asked.solver]
    chosen: dict[str, Any] = {"search": None, "alpha": None, "decay": None}
    if solver.searches:
        if asked.search not in (None, *solver.searches):
            raise InputError(
                f"The {asked.solver} solver does not go with the {asked.search} search. "
                f"It takes {', '.join(solver.searches)}.",
                [Fix("Use its natural search", {"search": solver.searches[0]})],
            )
        chosen = {
            "search": asked.search or solver.searches[0],
            "alpha": asked.alpha or suggested_alpha(problem, asked),
            "decay": solver.decay if asked.decay is None else asked.decay,
        }
    if isinstance(problem, LocalProblem):
        chosen |= {"bandwidth": problem.bandwidth, "query": tuple(problem.query.values())}
    if problem.design.classes:
        chosen["positive"] = problem.design.classes[1]
    return replace(asked, **chosen)


def starting_point(problem: Problem, settings: Settings) -> Floats:
    start = settings.start
    if not isinstance(start, str):
        if len(start) != len(problem.basis):
            names = ", ".join(problem.basis.names[:8])
            raise InputError(f"The start needs {len(problem.basis)} numbers, for {names}.")
        return problem.theta_from_raw(np.array(start))
    if start != "random":
        return np.full(problem.size, float(start == "ones"))
    # Drawn at the optimum's own scale, so that it differs visibly from zeros in any units.
    size = 1.0 if problem.design.classes else float(np.abs(problem.standard_optimum).max()) or 1.0
    standard = np.random.default_rng(settings.seed).normal(0, size, problem.size)
    return problem.coordinates.from_scaled @ problem.standard.to_scaled @ standard

"""Runs in the form in which they are hidden, deleted or saved. Each keeps its own data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from linreg_gui.core.errors import InputError
from linreg_gui.data.table import Table
from linreg_gui.models.problem import Problem
from linreg_gui.study.data import Data
from linreg_gui.study.runs.run import History, Run
from linreg_gui.study.runs.segment import RunSegment
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.settings.problems import build_problem

COMPARABLE = (
    *("degree", "intercept", "weights", "ridge", "lasso", "ridge_scale", "folds"),
    *("kernel", "bandwidth", "query", "standardize", "loss"),
)
"""Settings of the objective in which runs may differ and still be drawn on one chart."""


def comparison_key(data: Data, settings: Settings) -> dict[str, object]:
    """The data, rows, columns and model. Runs are drawn together only if they share these."""
    objective = settings.part("objective")
    if not isinstance(settings.holdout, float):
        objective.pop("seed", None)  # it decides a penalty here, and not the rows
    return {"data": data, **{name: objective[name] for name in objective if name not in COMPARABLE}}


def problem_for(table: Table, settings: Settings, known: Sequence[Run]) -> Problem:
    """Reuse the problem of a `known` run on the same table if it matches, or build one.

    A non-convex problem is always rebuilt, as its minimum can depend on the start.
    """
    wanted = settings.part("objective")
    for run in known:
        first = run.segments[0]
        same = wanted in (first.given.part("objective"), first.resolved.part("objective"))
        if same and run.problem.objective.convex:
            return run.problem
    return build_problem(table, settings, [run.problem for run in known])


class StoredSegment(NamedTuple):
    start: int
    given: Settings
    resolved: Settings


@dataclass(frozen=True, eq=False)
class StoredRun(History):
    """A run without its problem, which can be as large as the data and is built again."""

    data: Data
    segments: tuple[StoredSegment, ...]
    label: str

    @classmethod
    def of(cls, run: Run, data: Data) -> StoredRun:
        segments = tuple(StoredSegment(s.start, s.given, s.resolved) for s in run.segments)
        return cls(data, segments, run.label, **run.history())

    @property
    def settings(self) -> Settings:
        """The settings that the user gave, at the last step."""
        return self.segments[-1].given

    @cached_property
    def comparison_key(self) -> dict[str, object]:
        return comparison_key(self.data, self.settings)

    def restored(self, table: Table, known: Sequence[Run]) -> Run:
        """Rebuild the run on `table`, its edited data, sharing problems with `known` runs."""
        first = self.segments[0]
        problem = problem_for(table, replace(first.resolved, start=first.given.start), known)
        if any(len(state.theta) != problem.size for state in self.checkpoints):
            raise InputError(f"The study is damaged: run {self.number} does not fit its model.")
        segments = tuple(RunSegment.plan(problem, *segment) for segment in self.segments)
        return Run(problem, segments, **self.history())


def restore_runs(stored: Sequence[StoredRun], table: Table) -> list[Run]:
    runs: list[Run] = []
    for each in stored:
        runs.append(each.restored(table, runs))
    return runs

"""Data, edits, settings and runs, with the step that is on show. A study never changes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from linreg_gui.core.formatting import count, format_number, listing
from linreg_gui.data.editing import edited
from linreg_gui.data.table import Table
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.models.problem import Problem
from linreg_gui.optim.state import State
from linreg_gui.study.problems import build_problem, with_columns
from linreg_gui.study.result import Result
from linreg_gui.study.run import Run
from linreg_gui.study.settings import Settings
from linreg_gui.study.view import View

Edits = Mapping[tuple[int, int], float | str | None]
"""New values by row index and column index."""

MOST_RUNS = 24
CONTRASTS: dict[str, Callable[[Any], str]] = {
    "standardize": lambda on: "standardised" if on else "raw units",
    "loss": "{} loss".format,
    "degree": "degree {}".format,
    "ridge": "λ = {:g}".format,
    "bandwidth": lambda tau: f"τ = {format_number(tau, 3)}",
    "start": lambda at: (
        f"from {at if isinstance(at, str) else ', '.join(format_number(v, 3) for v in at[:2])}"
    ),
}


def revised(source: Table, edits: Edits) -> Table:
    """The table with the edits, and a note that lists them for every export."""
    if not edits:
        return source
    table = edited(source, edits)

    def told(row: int, index: int) -> str:
        old, new = (each.columns[index].text(row) or "empty" for each in (source, table))
        return f"“{source.columns[index].name}” on line {source.numbers[row]} from {old} to {new}"

    cells = (told(*cell) for cell in edits)
    note = f"{count(len(edits), 'cell')} edited by hand: {listing(cells, len(edits))}."
    return replace(table, notes=(*source.notes, note))


class Revision(NamedTuple):
    """What the user has done to the data. Undo moves between these."""

    edits: Edits
    exclude: tuple[int, ...]


class Shelf(NamedTuple):
    """Runs on other data or columns. They return when those do."""

    subject: tuple[object, ...] = ()
    runs: tuple[Run, ...] = ()


@dataclass(frozen=True, eq=False)
class Study:
    source: Table  # as it was read
    settings: Settings
    run: Run
    state: State  # of `run`, on show
    before: State | None  # the state that it was stepped from
    inference: Inference
    others: tuple[Run, ...] = ()  # kept for comparison
    clock: int = 0  # the step on show. In a race it can be past the end of `run`
    racing: frozenset[int] = frozenset()  # the numbers of runs that step together
    edits: Edits = field(default_factory=dict)
    undone: tuple[Revision, ...] = ()
    done: tuple[Revision, ...] = ()
    shelf: Shelf = field(default_factory=Shelf)
    title: str = ""
    about: str = ""
    view: View = field(default_factory=View)

    @classmethod
    def begin(cls, table: Table, settings: Settings, *, just_one: bool = False) -> Study:
        settings = with_columns(table, settings, just_one=just_one)
        return cls.of(table, settings, Run.begin(build_problem(table, settings), settings))

    @classmethod
    def of(cls, source: Table, settings: Settings, run: Run) -> Study:
        inference = Inference(run.problem, robust=settings.robust, level=settings.level)
        return cls(source, settings, run, run.checkpoints[0], None, inference)

    @property
    def problem(self) -> Problem:
        return self.run.problem

    @property
    def table(self) -> Table:
        """With the edits."""
        return self.problem.design.table

    @property
    def revision(self) -> Revision:
        return Revision(self.edits, self.settings.exclude)

    @property
    def runs(self) -> list[Run]:
        return sorted((self.run, *self.others), key=lambda run: run.number)

    @property
    def movers(self) -> list[Run]:
        """The runs that Play advances."""
        racers = [run for run in self.others if run.number in self.racing]
        return [self.run, *racers] if self.run.number in self.racing else [self.run]

    @property
    def length(self) -> int:
        return max(run.head.iteration for run in self.movers)

    @property
    def ended(self) -> bool:
        return self.clock >= self.length and all(run.finished for run in self.movers)

    @property
    def next_number(self) -> int:
        return self.runs[-1].number + 1

    def describe(self, run: Run) -> str:
        """What sets a run apart from the others: its method, then its objective and start."""
        mine, runs = run.segments[0].settled, self.runs
        parts = [
            words(getattr(mine, name))
            for name, words in CONTRASTS.items()
            if any(getattr(each.segments[0].settled, name) != getattr(mine, name) for each in runs)
        ]
        method = run.segments[-1].label
        if self.others and len({each.segments[-1].settled.solver for each in runs}) == 1:
            method = method.rpartition(", ")[2]
        if self.others and run.changes:
            method += f" from step {run.changes[-1][0]:,}"
        return ", ".join([method, *parts])

    @cached_property
    def result(self) -> Result:
        return Result(self.run, self.state, self.inference, self.settings.threshold)

    def showing(self, run: Run, clock: int, settings: Settings | None = None) -> Study:
        """With `run` in the present run's place, at one of its steps."""
        settings, inference = settings or self.settings, self.inference
        wanted = run.problem, settings.robust, settings.level
        if (inference.problem, inference.robust, inference.level) != wanted:
            inference = Inference(run.problem, robust=settings.robust, level=settings.level)
        at = min(clock, run.head.iteration)
        return replace(
            self,
            settings=settings,
            run=run,
            state=run.at(at),
            before=run.at(at - 1) if at else None,
            inference=inference,
            clock=clock,
        )

    def keeping_run(self) -> Study:
        """Ready for another run, with the present one kept if it has taken a step."""
        if not self.run.head.iteration:
            return self
        return replace(self, others=(*self.others, self.run)[1 - MOST_RUNS :])

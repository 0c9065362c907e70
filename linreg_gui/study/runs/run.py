"""The history of one run: its changes, a trace of every step, and checkpoints to replay from."""

from __future__ import annotations

import math
import time
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from itertools import islice
from operator import attrgetter
from typing import Any

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.models.problem import Problem
from linreg_gui.optim.state import State, Status
from linreg_gui.optim.step import begin, hand_over, step
from linreg_gui.study.runs.segment import RunSegment
from linreg_gui.study.runs.trace import Trace, row_of
from linreg_gui.study.settings.declarations import Settings

MAX_CHECKPOINTS = 4096
CHECKPOINT_BYTES = 60e6
_ITERATION = attrgetter("iteration")


@dataclass(frozen=True, eq=False, kw_only=True)
class History:
    """The steps of a run, with its number and name. A `Run` and a `StoredRun` both have these."""

    checkpoints: tuple[State, ...]  # ascending, with the first state and the last
    trace: Trace
    stride: int = 1  # between checkpoints, past the first few hundred steps
    number: int = 1  # tells the runs of a study apart
    name: str = ""  # given by the user
    warm_started: bool = False  # it began at another run's coefficients
    automatic: bool = False  # started by a change of the objective; the next change replaces it

    @property
    def head(self) -> State:
        """The state at the last step."""
        return self.checkpoints[-1]

    def history(self) -> dict[str, Any]:
        """The fields of `History`, as keyword arguments for a subclass."""
        return {each.name: getattr(self, each.name) for each in fields(History)}


@dataclass(frozen=True, eq=False)
class Run(History):
    """One run of a solver. It is immutable, so any thread may read it."""

    problem: Problem
    segments: tuple[RunSegment, ...]

    @classmethod
    def begin(
        cls, problem: Problem, settings: Settings, theta: Floats | None = None, number: int = 1
    ) -> Run:
        segment = RunSegment.plan(problem, 0, settings)
        start = problem.starting_point(settings.start, settings.seed) if theta is None else theta
        state = begin(problem.objective, start)
        if not math.isfinite(state.excess):
            raise InputError("The loss at this start is too large to compute. Start at zeros.")
        trace = Trace.of([row_of(state, 0)])
        run = cls(problem, (segment,), checkpoints=(state,), trace=trace, number=number)
        return replace(run, warm_started=theta is not None)

    @property
    def finished(self) -> bool:
        """Whether no step is left. A failed run can continue under new settings."""
        head, segment = self.head, self.segments[-1]
        if head.status is Status.CONVERGED or head.iteration >= segment.resolved.max_iter:
            return True
        return head.status is not Status.RUNNING and segment.start < head.iteration

    def segment_from(self, iteration: int) -> RunSegment:
        """The segment that takes the step from this iteration."""
        return self.segments[bisect_right(self.segments, iteration, key=attrgetter("start")) - 1]

    def segment_to(self, iteration: int) -> RunSegment:
        """The segment that took the step to this iteration."""
        return self.segment_from(max(iteration - 1, 0))

    @property
    def used(self) -> RunSegment:
        """The segment that took the last step. Settings typed since then have had no effect."""
        return self.segment_to(self.head.iteration)

    @property
    def label(self) -> str:
        """The method that was used, in a few words."""
        return self.used.label

    @property
    def changes(self) -> list[tuple[int, str]]:
        """Each step at which the method changes, with a description of the change."""
        segments = self.segments
        if self.finished and segments[-1] is not self.used:
            segments = segments[:-1]
        pairs = zip(segments[1:], segments, strict=False)
        return [(new.start, text) for new, old in pairs if (text := new.difference(old))]

    def checkpoint(self, iteration: int) -> State:
        """The last checkpoint at or before this iteration."""
        return self.checkpoints[bisect_right(self.checkpoints, iteration, key=_ITERATION) - 1]

    def at(self, iteration: int) -> State:
        """Any past state, replayed from the checkpoint before it."""
        state = self.checkpoint(iteration)
        missing = min(iteration, self.head.iteration) - state.iteration
        for index, state in enumerate(islice(self._states_after(state), missing)):  # noqa: B020, B007
            progress.report(index / missing)
        return state

    def states(self) -> Iterator[State]:
        """Every state in order."""
        for kept, following in zip(self.checkpoints, self.checkpoints[1:], strict=False):
            yield kept
            yield from islice(self._states_after(kept), following.iteration - kept.iteration - 1)
        yield self.head

    def handed_over(self, state: State) -> State:
        """The state that the next step starts from. A change of method clears its memory."""
        old = self.segment_to(state.iteration).method
        new = self.segment_from(state.iteration).method
        return state if old == new else hand_over(state, old, new)

    def _states_after(self, state: State) -> Iterator[State]:
        """Yield the following states. Each segment starts at a checkpoint, so one is enough."""
        objective, segment = self.problem.objective, self.segment_from(state.iteration)
        method, judge = segment.method, segment.stopping.status_after
        state = self.handed_over(state)
        while True:
            before, state = state, step(objective, method, state)
            if (status := judge(objective, method, before, state)) is not Status.RUNNING:
                state = state._replace(status=status)
            yield state

    def advanced(self, steps: float = math.inf, seconds: float = math.inf) -> Run:
        """The run after more steps: at least one, unless it has finished."""
        if self.finished:
            return self
        clock = time.perf_counter
        began = clock()
        offset = float(self.trace["seconds"][-1]) - began
        states, rows = [], []
        for state in self._states_after(self.head):
            now = clock()
            states.append(state)
            rows.append(row_of(state, now + offset))
            if state.status is not Status.RUNNING or len(states) >= steps or now - began > seconds:
                break
        run = replace(self, trace=self.trace.extended(rows))
        return run._with_checkpoints([*self.checkpoints[:-2]], [*self.checkpoints[-2:], *states])

    def completed(self) -> Run:
        """Return the run after all its remaining steps."""
        run = self
        while not run.finished:
            progress.report(run.head.iteration / run.segments[-1].resolved.max_iter)
            run = run.advanced(seconds=0.05)
        return run

    def _with_checkpoints(self, kept: list[State], fresh: list[State]) -> Run:
        """Thin the checkpoints to early steps, changes, every `stride`-th step and the last two."""
        last = fresh[-1]
        size = 1000 + 8 * len(last.theta) * (3 + len(last.memory)) + 150 * len(last.trials)
        room = max(64, min(MAX_CHECKPOINTS, int(CHECKPOINT_BYTES / size)))
        pinned = {segment.start for segment in self.segments} | {last.iteration - 1, last.iteration}
        stride = self.stride
        while True:
            kept += [
                state
                for state in fresh
                if state.iteration % stride == 0
                or state.iteration < room // 8
                or state.iteration in pinned
            ]
            if len(kept) <= room + len(pinned):
                return replace(self, checkpoints=tuple(kept), stride=stride)
            kept, fresh, stride = [], kept, 2 * stride

    def cut(self, state: State, number: int) -> Run:
        """A branch that shares this run's past up to `state`."""
        at = state.iteration
        return replace(
            self,
            segments=tuple(segment for segment in self.segments if segment.start < max(at, 1)),
            checkpoints=(*(kept for kept in self.checkpoints if kept.iteration < at), state),
            trace=self.trace.cut(at + 1),
            number=number,
            name="",
            automatic=False,
        )

    def steered(self, settings: Settings) -> Run:
        """Return the run with other method settings from its last step on."""
        at = self.head.iteration
        segments = tuple(segment for segment in self.segments if segment.start < at)
        if not segments or segments[-1].given.part("method") != settings.part("method"):
            segments += (RunSegment.plan(self.problem, at, settings),)
        return replace(self, segments=segments)

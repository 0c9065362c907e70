"""A run in a study file. Its trace and checkpoints are stored, as machines differ in last bits."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.data.table import Table
from linreg_gui.models.problem import Problem
from linreg_gui.optim.state import State, Status, Trial
from linreg_gui.study.problems import build_problem
from linreg_gui.study.run import Run
from linreg_gui.study.saved.archive import Archive, require
from linreg_gui.study.segment import RunSegment
from linreg_gui.study.settings import Settings
from linreg_gui.study.trace import COLUMNS, Trace


def pack_settings(settings: Settings, base: Settings) -> dict[str, Any]:
    """Only what differs from the study's own settings."""
    usual = base.to_dict()
    return {name: value for name, value in settings.to_dict().items() if value != usual[name]}


def pack_run(run: Run, base: Settings, archive: Archive) -> dict[str, Any]:
    parts = [part for state in run.checkpoints for part in _parts(state)]
    return {
        "number": run.number,
        "carried": run.carried,
        "stride": run.stride,
        "legs": [
            {
                "start": segment.start,
                "asked": pack_settings(segment.asked, base),
                "settled": pack_settings(segment.settled, base),
            }
            for segment in run.segments
        ],
        "trace": archive.put(run.trace.rows),
        "checkpoints": [
            [s.iteration, s.since, s.drawn, s.evaluations, s.status, s.note, *_memories(s)]
            for s in run.checkpoints
        ],
        "lengths": archive.put([len(part) for part in parts]),
        "values": archive.put(np.concatenate(parts)),
    }


def _memories(state: State) -> tuple[int, int]:
    return len(state.memory), len(state.search_memory)


def _parts(state: State) -> list[Floats]:
    scalars = np.array([state.excess, state.alpha, state.reference, state.passes])
    vectors = state.theta, state.gradient, state.direction, np.ravel(state.trials)
    return [scalars, *vectors, *state.memory, *state.search_memory]


def _state(header: list[Any], parts: Iterator[Floats], size: int) -> State:
    iteration, since, drawn, evaluations, status, note, memories, search_memories = header
    scalars, theta, gradient, direction, trials = islice(parts, 5)
    excess, alpha, reference, passes = scalars.tolist()
    require(len(theta) == len(gradient) == len(direction) == size, "a run does not fit its model")
    require(0 <= since <= iteration and drawn >= 0, "a checkpoint is out of order")
    return State(
        int(iteration),
        theta,
        excess,
        gradient,
        direction,
        alpha,
        tuple(Trial(*trial) for trial in trials.reshape(-1, 3).tolist()),
        str(note),
        tuple(islice(parts, memories)),
        tuple(islice(parts, search_memories)),
        int(since),
        reference,
        int(drawn),
        int(evaluations),
        passes,
        Status(status),
    )


def unpack_run(
    packed: dict[str, Any], base: Settings, archive: Archive, table: Table, known: list[Run]
) -> Run:
    segments = [
        (int(segment["start"]), base.changed(segment["asked"]), base.changed(segment["settled"]))
        for segment in packed["legs"]
    ]
    problem = _problem(table, segments[0][2], known)
    values, ends = archive.get(packed["values"]), archive.get(packed["lengths"]).cumsum()
    parts = (values[int(start) : int(end)].copy() for start, end in pairwise([0, *ends]))
    states = tuple(_state(header, parts, problem.size) for header in packed["checkpoints"])
    trace = Trace.of(archive.get(packed["trace"]).reshape(-1, len(COLUMNS)))
    kept, starts = [state.iteration for state in states], [segment[0] for segment in segments]
    for steps in (kept, starts):
        require(steps[0] == 0 and steps == sorted(set(steps)), "a run's steps are out of order")
    require(kept[-1] == trace.length - 1 and set(starts) <= set(kept), "a run is incomplete")
    return Run(
        problem,
        tuple(RunSegment.plan(problem, *segment) for segment in segments),
        states,
        trace,
        max(int(packed["stride"]), 1),
        int(packed["number"]),
        bool(packed["carried"]),
    )


def _problem(table: Table, settled: Settings, known: list[Run]) -> Problem:
    for run in known:
        if run.segments[0].settled.part("objective") == settled.part("objective"):
            return run.problem
    return build_problem(table, settled, [run.problem for run in known])

"""A run in a study file. Its trace and checkpoints are stored, as machines differ in last bits."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.state import State, Status, Trial
from linreg_gui.study.data import Data
from linreg_gui.study.runs.stored import StoredRun, StoredSegment
from linreg_gui.study.runs.trace import COLUMNS, Trace
from linreg_gui.study.saved.archive import Archive, require
from linreg_gui.study.saved.values import pack_settings
from linreg_gui.study.settings.declarations import Settings


def pack_run(run: StoredRun, base: Settings, archive: Archive) -> dict[str, Any]:
    parts = [part for state in run.checkpoints for part in _parts(state)]
    return {
        "number": run.number,
        "name": run.name,
        "label": run.label,
        "carried": run.warm_started,
        "automatic": run.automatic,
        "stride": run.stride,
        "segments": [
            {
                "start": segment.start,
                "asked": pack_settings(segment.given, base),
                "settled": pack_settings(segment.resolved, base),
            }
            for segment in run.segments
        ],
        "trace": {"columns": COLUMNS, "values": archive.put(run.trace.rows)},
        "checkpoints": list(map(_header, run.checkpoints)),
        "lengths": archive.put([len(part) for part in parts]),
        "values": archive.put(np.concatenate(parts)),
    }


def _header(state: State) -> list[Any]:
    """List the fields of a checkpoint that go in the manifest, with the sizes of its memories."""
    counts = state.iteration, state.since, state.drawn, state.evaluations
    return [*counts, state.status, state.note, len(state.memory), len(state.search_memory)]


def _parts(state: State) -> list[Floats]:
    """List a checkpoint's numbers as arrays, in the order in which they are saved."""
    scalars = np.array([state.excess, state.alpha, state.reference, state.passes])
    vectors = state.theta, state.gradient, state.direction, np.ravel(state.trials)
    return [scalars, *vectors, *state.memory, *state.search_memory]


def _unpack_state(header: list[Any], parts: Iterator[Floats]) -> State:
    iteration, since, drawn, evaluations, status, note, memories, search_memories = header
    scalars, theta, gradient, direction, trials = islice(parts, 5)
    excess, alpha, reference, passes = scalars.tolist()
    require(len(theta) == len(gradient) == len(direction), "a checkpoint is incomplete")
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


def _trace(packed: dict[str, Any], archive: Archive) -> Trace:
    """Read a trace by column name. A missing column is NaN, and an unknown one is ignored."""
    names = list(packed["columns"])
    saved = archive.get(packed["values"]).reshape(-1, len(names))
    blank = np.full(len(saved), np.nan)
    columns = [saved[:, names.index(name)] if name in names else blank for name in COLUMNS]
    return Trace.of(np.column_stack(columns))


def unpack_run(packed: dict[str, Any], base: Settings, archive: Archive, data: Data) -> StoredRun:
    segments = tuple(
        StoredSegment(
            int(each["start"]), base.changed(each["asked"]), base.changed(each["settled"])
        )
        for each in packed["segments"]
    )
    values, ends = archive.get(packed["values"]), archive.get(packed["lengths"]).cumsum()
    parts = (values[int(start) : int(end)].copy() for start, end in pairwise([0, *ends]))
    states = tuple(_unpack_state(header, parts) for header in packed["checkpoints"])
    trace = _trace(packed["trace"], archive)
    kept, starts = [state.iteration for state in states], [segment.start for segment in segments]
    for steps in (kept, starts):
        require(steps[0] == 0 and steps == sorted(set(steps)), "a run's steps are out of order")
    require(kept[-1] == trace.length - 1 and set(starts) <= set(kept), "a run is incomplete")
    return StoredRun(
        data=data,
        segments=segments,
        checkpoints=states,
        trace=trace,
        stride=max(int(packed["stride"]), 1),
        number=int(packed["number"]),
        name=str(packed["name"]),
        label=str(packed["label"]),
        warm_started=bool(packed["carried"]),
        automatic=bool(packed["automatic"]),
    )

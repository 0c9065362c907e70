"""The trace of a run: the loss, gradient norm, learning rate and cost at every step."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linreg_gui.core.arrays import Floats
from linreg_gui.optim.state import State

COLUMNS = ("excess", "gradient_norm", "alpha", "passes", "evaluations", "seconds")


def row_of(state: State, seconds: float) -> tuple[float, ...]:
    """Return one step's row of the trace, in the order of `COLUMNS`."""
    norm = math.hypot(*state.gradient.tolist())
    return state.excess, norm, state.alpha, state.passes, state.evaluations, seconds


@dataclass
class _Store:
    """A buffer that traces share, and the number of its rows in use."""

    values: Floats
    filled: int


@dataclass(frozen=True, eq=False)
class Trace:
    """An immutable (steps, `COLUMNS`) array. A longer trace shares its storage."""

    _store: _Store
    length: int

    @classmethod
    def of(cls, rows: Floats | Sequence[tuple[float, ...]]) -> Trace:
        return cls(_Store(np.array(rows, dtype=float), len(rows)), len(rows))

    @property
    def rows(self) -> Floats:
        return self._store.values[: self.length]

    def __getitem__(self, column: str) -> Floats:
        return self.rows[:, COLUMNS.index(column)]

    def cut(self, length: int) -> Trace:
        """Return the trace of the first `length` steps."""
        return Trace(self._store, length)

    def extended(self, rows: Sequence[tuple[float, ...]]) -> Trace:
        """Return a trace with these rows appended. This one is unchanged."""
        store, length = self._store, self.length + len(rows)
        if store.filled != self.length or length > len(store.values):
            store = _Store(np.empty((length * 3 // 2, len(COLUMNS))), 0)
            store.values[: self.length] = self.rows
        store.values[self.length : length] = rows
        store.filled = length
        return Trace(store, length)

"""Seeded random samples of rows, for charts and starting points. They never decide a result."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np

from linreg_gui.core.arrays import Floats, Ints

SAMPLE = 4096


@lru_cache(maxsize=8)
def sample_rows(rows: int, size: int = SAMPLE) -> slice | Ints:
    """Return `size` ascending row indices, or all rows if there are no more than that.

    They are random, because every k-th row would be biased in weekly or replicated data.
    """
    if rows <= size:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(rows, size, replace=False, shuffle=False))


def sample_of(values: Floats, size: int = SAMPLE) -> Floats:
    """The values in the rows that `sample_rows` chooses."""
    return values[sample_rows(len(values), size)]


class RowsOf(Mapping[str, Floats]):
    """Selected rows of named columns. A column's rows are extracted only when it is read."""

    def __init__(self, columns: Mapping[str, Floats], rows: slice | Ints) -> None:
        self._columns, self._rows = columns, rows

    def __getitem__(self, name: str) -> Floats:
        return self._columns[name][self._rows]  # `take` would first copy a strided column whole

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

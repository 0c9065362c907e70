"""Dealing rows to the folds of a cross-validation."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.passes import NARROW, STACK

DEFAULT_FOLDS = 10
MANY_ROWS = 50_000
"""From this many rows, short runs of them are dealt whole, since a run is read at full speed."""

LONGEST_RUN = STACK
RUNS_A_GROUP = 32
"""Even in a sorted file, each fold, and each level of average size, has this many runs."""

Pick = Callable[[Floats], Floats]
"""Takes some rows from a column."""


def run_length(rows: int, groups: int) -> int:
    """How many rows in a row go to one fold, where there are so many folds or levels."""
    return 1 if rows < MANY_ROWS else min(max(rows // groups // RUNS_A_GROUP, 1), LONGEST_RUN)


class FoldPart(NamedTuple):
    fold: int
    pick: Pick
    rows: int


class Deal:
    """Runs of rows, dealt at random to folds that get the same number of runs, or one more."""

    def __init__(self, rows: int, folds: int, seed: int, run: int) -> None:
        self.rows, self.folds, self.run = rows, folds, run
        self.fold_of_run: Ints = np.random.default_rng(seed).permutation(-(-rows // run)) % folds

    @property
    def fold_of_row(self) -> Ints:
        return np.repeat(self.fold_of_run, self.run)[: self.rows]

    def parts(self, most: int) -> Iterator[FoldPart]:
        """Every row once, in parts of one fold and of about `most` rows at most."""
        whole, rest = divmod(self.rows, self.run)
        for fold in range(self.folds):
            runs = np.flatnonzero(self.fold_of_run[:whole] == fold)
            for some in np.array_split(runs, len(runs) * self.run // most + 1):
                if len(some):
                    yield FoldPart(fold, self._picker(some), len(some) * self.run)
        if rest:
            yield FoldPart(int(self.fold_of_run[-1]), lambda column: column[-rest:], rest)

    def products_by_fold(self, block: Floats, start: int) -> Floats:
        """(folds, terms, terms), from a terms × rows block whose first run is at `start`."""
        terms, rows = block.shape
        if rows % self.run:
            block = np.pad(block, ((0, 0), (0, -rows % self.run)))
        runs = block.reshape(terms, -1, self.run).transpose(1, 0, 2)
        if terms > NARROW:
            products = runs @ runs.mT
        else:  # as in `cross_products`, BLAS's symmetric routine is slow here
            products = np.empty((len(runs), terms, terms))
            products[:, :-1] = runs[:, :-1] @ runs.mT
            products[:, -1, :-1] = products[:, :-1, -1]
            products[:, -1, -1] = np.vecdot(runs[:, -1], runs[:, -1])
        folds = self.fold_of_run[start // self.run :][: len(runs)]
        return np.tensordot(np.eye(self.folds)[:, folds], products, axes=1)

    def _picker(self, runs: Ints) -> Pick:
        end = self.rows - self.rows % self.run
        return lambda column: column[:end].reshape(-1, self.run).take(runs, axis=0).ravel()


class Picked(Mapping[str, Floats]):
    """Some rows of columns. Each is copied only when it is read, and so is still in the cache."""

    def __init__(self, columns: Mapping[str, Floats], pick: Pick) -> None:
        self._columns, self._pick = columns, pick

    def __getitem__(self, name: str) -> Floats:
        return self._pick(self._columns[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

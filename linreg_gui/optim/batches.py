"""Mini-batches. The order of the rows depends only on the seed and the epoch."""

from functools import lru_cache

import numpy as np

from linreg_gui.core.arrays import Ints


@lru_cache(maxsize=2)
def _shuffled_rows(rows: int, seed: int, epoch: int) -> Ints:
    return np.random.default_rng([seed, epoch]).permutation(rows)


def next_batch(rows: int, seed: int, drawn: int, size: int) -> Ints:
    """The rows that follow the first `drawn`. An epoch's last batch may be short."""
    epoch, offset = divmod(drawn, rows)
    return _shuffled_rows(rows, seed, epoch)[offset : offset + size]

"""Matching the rows of two versions of a table, such as before and after a reload."""

import numpy as np
from numpy.typing import NDArray

from linreg_gui.core import progress
from linreg_gui.core.arrays import Flags, Ints
from linreg_gui.data.table import Column, Table

Hashes = NDArray[np.uint64]


def same_cells(one: Table, other: Table) -> bool:
    return (
        list(one.by_name) == list(other.by_name)
        and np.array_equal(one.numbers, other.numbers)
        and one.malformed_rows == other.malformed_rows
        and all(
            (a.kind, a.levels, a.invalid_cells) == (b.kind, b.levels, b.invalid_cells)
            and np.array_equal(a.values, b.values, equal_nan=True)
            for a, b in zip(one.columns, other.columns, strict=True)
        )
    )


def match_rows(old: Table, new: Table) -> Ints:
    """Return, for each old row, the index of the new row with the same cells, or -1.

    Identical rows are paired in order. If most rows have no match, the column that causes the most
    mismatches is ignored, such as an ID that was renumbered or a column in new units.
    """
    names = [n for n, c in old.by_name.items() if n in new.by_name and new[n].kind == c.kind]
    keys = _row_hashes(old, names), _row_hashes(new, names)
    best = _paired(*keys) if names else np.full(len(old), -1)
    if _most_rows_matched(best):
        return best
    if old.options != new.options and np.array_equal(old.numbers, new.numbers):
        return np.arange(len(old))  # the same lines, read by other rules
    for seed, name in enumerate(names if len(names) > 1 else ()):
        progress.report(seed / len(names))
        rest = keys[0] - _hashes(old[name], seed), keys[1] - _hashes(new[name], seed)
        found = _paired(*rest)
        # What is left of a row may no longer tell it from others, and then a pairing is a guess.
        found[_is_duplicate(rest[0]) | _is_duplicate(rest[1])[found]] = -1
        if _most_rows_matched(found) and (found >= 0).sum() > (best >= 0).sum():
            best = found
    return best


def _most_rows_matched(found: Ints) -> bool:
    return bool(2 * np.count_nonzero(found >= 0) > len(found))


def _hashes(column: Column, seed: int) -> Hashes:
    import polars as pl

    return pl.Series(column.data).hash(seed).to_numpy()


def _row_hashes(table: Table, names: list[str]) -> Hashes:
    """Hash each row as the sum of its cells' hashes, so that a column can be subtracted again."""
    total = np.zeros(len(table), np.uint64)
    for seed, name in enumerate(names):
        progress.report()
        total += _hashes(table[name], seed)
    return total


def _is_duplicate(keys: Hashes) -> Flags:
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return sizes[groups] > 1


def _paired(old: Hashes, new: Hashes) -> Ints:
    """Pair the k-th old row that has a given key with the k-th new row that has it."""
    old_order, new_order = np.argsort(old, kind="stable"), np.argsort(new, kind="stable")
    old, new = old[old_order], new[new_order]
    places = np.searchsorted(new, old) + np.arange(len(old)) - np.searchsorted(old, old)
    inside = np.minimum(places, len(new) - 1)
    found = np.empty(len(old), np.intp)
    found[old_order] = np.where((places == inside) & (new[inside] == old), new_order[inside], -1)
    return found

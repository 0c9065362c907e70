"""Which rows a fit can use, and why the others are left out."""

from collections.abc import Sequence

import numpy as np

from linreg_gui.core.arrays import Flags, Ints
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import count, listing, rows_named
from linreg_gui.data.table import Column, Table


def indices_of(table: Table, numbers: Sequence[int]) -> Ints:
    """Where the rows with these numbers are in the table."""
    wanted = np.asarray(numbers, dtype=np.intp)
    known = table.numbers
    if isinstance(known, range):
        found = wanted - known.start
        absent = (found < 0) | (found >= len(known))
    else:
        found = np.searchsorted(known, wanted)
        absent = known[np.minimum(found, len(known) - 1)] != wanted
    if absent.any():
        raise InputError(
            f"There is no row {wanted[absent][0]} to exclude. "
            f"The rows are numbered from {known[0]} to {known[-1]}."
        )
    return found


def numbers_of(table: Table, indices: Ints) -> Ints:
    known = table.numbers
    return indices + known.start if isinstance(known, range) else known[indices]


def usable(table: Table, columns: Sequence[Column], excluded: Ints) -> tuple[Flags, list[str]]:
    """The rows that are whole, complete and not excluded, and a note for each other kind."""
    keep = np.ones(len(table), dtype=bool)
    notes = []
    if table.broken:
        keep[list(table.broken)] = False
        lines = (f"line {table.numbers[row]} ({why})" for row, why in table.broken.items())
        total = len(table.broken)
        notes.append(f"{count(total, 'row')} left out: {listing(lines, total)}.")
    for column in columns:
        if strays := [row for row in column.strays if keep[row]]:
            keep[strays] = False
            cells = (f"“{column.strays[row]}” on line {table.numbers[row]}" for row in strays)
            notes.append(
                f"{count(len(strays), 'row')} left out where “{column.name}” is not a "
                f"{column.kind}: {listing(cells, len(strays))}."
            )
    before = remaining = int(keep.sum())
    gappy = []
    for column in columns:
        keep &= np.isfinite(column.values)
        if remaining > (remaining := int(np.count_nonzero(keep))):
            gappy.append(f"“{column.name}”")
    if gappy:
        notes.append(
            f"{count(before - remaining, 'row')} left out for a missing value "
            f"in {listing(gappy, len(gappy))}."
        )
    if len(excluded):
        keep[excluded] = False
        numbers = rows_named(numbers_of(table, excluded))
        notes.append(f"{count(len(excluded), 'row')} excluded by choice: {numbers}.")
    return keep, notes


def flaw(table: Table, columns: Sequence[Column], row: int) -> str:
    """What is wrong with one row's cells, or nothing."""
    if row in table.broken:
        return table.broken[row]
    for column in columns:
        if row in column.strays:
            return f"“{column.strays[row]}” in “{column.name}” is not a {column.kind}"
        if not np.isfinite(column.values[row]):
            return f"“{column.name}” is missing"
    return ""

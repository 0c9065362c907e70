"""Merging levels that were typed in more than one way, such as North, north and NORTH."""

from dataclasses import replace

import numpy as np

from linreg_gui.core.errors import Fix
from linreg_gui.core.formatting import listing
from linreg_gui.core.notes import Remark
from linreg_gui.data.limits import MAX_DENSE_TERMS
from linreg_gui.data.options import choice_fix
from linreg_gui.data.table import Ambiguity, Column, Table

FIXES = (choice_fix("spellings", "merge"), choice_fix("spellings", "keep"))


def merge_spellings(table: Table, choice: str | None) -> Table:
    """Give each level its most common spelling, or ask the user where case may matter."""
    columns, notes = list(table.columns), list(table.notes)
    for index, column in enumerate(columns):
        if choice == "keep" or not _has_lookalikes(column):
            continue
        unclear = [group for group in column.lookalikes if not _clearly_same_level(group)]
        if unclear and choice is None:
            quoted = " and ".join(f"“{level}”" for level in unclear[0][:3])
            message = f"“{column.name}” has {quoted}, which may or may not be the same category."
            columns[index] = replace(
                column, ambiguity=column.ambiguity or Ambiguity(message, FIXES)
            )
        else:
            columns[index], changes = _merged(column)
            told = (f"“{old}” is read as “{new}”" for old, new in changes.items())
            text = f"In “{column.name}”, {listing(told, len(changes), 4)}."
            notes.append(Remark(text, (Fix("Keep them apart", {"spellings": "keep"}),)))
    options = replace(table.options, spellings=choice)
    return replace(table, columns=tuple(columns), notes=tuple(notes), options=options)


def _has_lookalikes(column: Column) -> bool:
    """Whether a category has levels that look alike. Columns of names or IDs are not checked."""
    if isinstance(column.data, np.ndarray):
        return False
    most = min(MAX_DENSE_TERMS, max(12, len(column.data) // 2))
    return column.repeats and len(column.level_series) <= most and bool(column.lookalikes)


def _clearly_same_level(group: tuple[str, ...]) -> bool:
    """Whether spellings surely mean one level. In Aa and aa, or mPa and MPa, case may matter."""
    usual = all(
        text in (text.lower(), text.upper(), text.title(), text.capitalize()) for text in group
    )
    letters = "".join(filter(str.isalpha, group[0])).lower()
    return usual and (len(letters) >= 3 or letters == "no")


def _merged(column: Column) -> tuple[Column, dict[str, str]]:
    """Give similar levels their most common spelling. Also return the changes, old to new."""
    assert not isinstance(column.data, np.ndarray)
    counts = dict(column.data.rename("level").value_counts().iter_rows())
    changes: dict[str, str] = {}
    for group in column.lookalikes:
        commonest = max(group, key=counts.__getitem__)
        changes |= {level: commonest for level in group if level != commonest}
    return replace(column, data=column.data.replace(changes)), changes

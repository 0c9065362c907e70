"""A table in a study file. It is stored as read, so a later reader cannot alter it."""

from collections.abc import Callable
from dataclasses import asdict
from itertools import zip_longest
from typing import Any, get_args

import numpy as np

from linreg_gui.core.arrays import Ints
from linreg_gui.core.errors import Fix
from linreg_gui.core.notes import Remark
from linreg_gui.data import limits
from linreg_gui.data.options import Kind, ReadOptions
from linreg_gui.data.table import Ambiguity, Column, Table
from linreg_gui.study.saved.archive import Archive, require


def pack_table(table: Table, archive: Archive) -> dict[str, Any]:
    numbers = table.numbers
    return {
        "name": table.name,
        "rows": len(table),
        "numbers": numbers.start if isinstance(numbers, range) else archive.put(numbers),
        "columns": [
            {
                "name": column.name,
                "kind": column.kind,
                "values": archive.put(column.values),
                "levels": column.levels,
                "stated_order": column.stated_order,
                "strays": [[int(row), text] for row, text in column.invalid_cells.items()],
                "as_typed": list(column.as_typed.items()),
                "doubt": column.ambiguity and asdict(column.ambiguity),
            }
            for column in table.columns
        ],
        "ranks": archive.put(table.ranks) if table.ranks_from else None,
        "broken": [[int(row), why] for row, why in table.malformed_rows.items()],
        "notes": [str(note) for note in table.notes],
        "note_fixes": [list(map(asdict, note.fixes)) for note in table.notes],
        "summary": table.summary,
        "options": asdict(table.options),
    }


def unpack_table(packed: dict[str, Any], archive: Archive) -> Table:
    name, rows, first = str(packed["name"]), int(packed["rows"]), packed["numbers"]
    limits.check_shape(name, rows, len(packed["columns"]))
    numbers = (
        range(first, first + rows) if isinstance(first, int) else archive.get(first).astype(int)
    )
    require(len(numbers) == rows, "the row numbers do not match the rows")
    notes = zip_longest(packed["notes"], packed.get("note_fixes", ()), fillvalue=())
    return Table(
        tuple(_unpack_column(column, archive, rows) for column in packed["columns"]),
        numbers,
        name,
        _unpack_texts_by_row(packed["broken"], rows),
        tuple(Remark(str(text), _unpack_fixes(fixes)) for text, fixes in notes),
        str(packed["summary"]),
        ReadOptions(**packed["options"]).checked(),
        ranks_from=_ranks(packed, archive, rows),
    )


def _ranks(packed: dict[str, Any], archive: Archive, rows: int) -> Callable[[], Ints] | None:
    """Read the ranks that choose held-out rows. Before format 3, they were the rows' positions."""
    if "ranks" not in packed:
        return lambda: np.arange(rows)
    if packed["ranks"] is None:
        return None
    ranks = archive.get(packed["ranks"])
    require(np.array_equal(np.sort(ranks), np.arange(rows)), "the ranks do not match the rows")
    return lambda: ranks.astype(np.intp)


def _unpack_fixes(packed: Any) -> tuple[Fix, ...]:
    return tuple(Fix(str(fix["label"]), dict(fix["changes"])) for fix in packed)


def _unpack_texts_by_row(pairs: list[Any], rows: int) -> dict[int, str]:
    require(all(0 <= row < rows for row, _ in pairs), "a note is on a row that does not exist")
    return {int(row): str(text) for row, text in pairs}


def _unpack_column(packed: dict[str, Any], archive: Archive, rows: int) -> Column:
    data: Any = archive.get(packed["values"])
    require(len(data) == rows, "a column has the wrong length")
    require(packed["kind"] in get_args(Kind), "a column is of an unknown kind")
    name, ambiguity = str(packed["name"]), packed["doubt"]
    if packed["kind"] == "text":
        import polars as pl

        levels = pl.Series([*map(str, packed["levels"]), None], dtype=pl.String)
        codes = np.nan_to_num(data, nan=len(levels) - 1)
        require(((codes >= 0) & (codes < len(levels))).all(), "a text column has an unknown code")
        data = levels.gather(codes.astype(np.int64))
    return Column(
        name,
        packed["kind"],
        data,
        invalid_cells=_unpack_texts_by_row(packed["strays"], rows),
        as_typed=_unpack_texts_by_row(packed.get("as_typed", []), rows),
        ambiguity=Ambiguity(str(ambiguity["message"]), _unpack_fixes(ambiguity["fixes"]))
        if ambiguity
        else None,
        stated_order=tuple(map(str, packed.get("stated_order", ()))),
    )

"""The one way in for data: a file, pasted cells, a frame or arrays become a `Table`."""

import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from linreg_gui.data.options import ReadOptions
from linreg_gui.data.table import Column, Table
from linreg_gui.errors import InputError


@dataclass(frozen=True)
class Pasted:
    """Cells from the clipboard."""

    text: str


def read(source: Any, options: ReadOptions = ReadOptions(), *, preview: int | None = None) -> Table:  # noqa: B008
    if isinstance(source, Table):
        return source
    name, first = "data", 1
    if isinstance(source, str | os.PathLike | Pasted):
        import polars as pl

        try:
            if isinstance(source, Pasted):
                raw = source.text.encode()
            else:
                name, raw = Path(source).name, Path(source).read_bytes()
            line = raw.partition(b"\n")[0].decode(errors="replace")
            header = any(c.isalpha() for c in line)
            frame = pl.read_csv(
                io.BytesIO(raw),
                separator=max(",;\t", key=line.count),
                has_header=header,
                null_values=["NA", "?"],
                infer_schema_length=None,
                n_rows=preview,
            )
        except (OSError, pl.exceptions.PolarsError) as error:
            raise InputError(f"“{name}” cannot be read: {error}") from error
        if not header:
            frame.columns = [f"column_{i + 1}" for i in range(frame.width)]
        source, first = frame, 1 + header
    columns = []
    for key in getattr(source, "columns", source):
        values = np.asarray(source[key])
        if values.dtype.kind in "fiu":
            columns.append(Column(str(key), "number", values.astype(float, copy=False)))
        else:
            import polars as pl

            texts = pl.Series([None if v is None else str(v) for v in values], dtype=pl.String)
            columns.append(Column(str(key), "text", texts))
    return Table(tuple(columns), range(first, first + len(columns[0].data)), name, options=options)

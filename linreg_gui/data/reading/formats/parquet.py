"""Reading Parquet files."""

import json
import os
import re
from dataclasses import replace
from typing import IO

import polars as pl

from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.core.notes import Remark
from linreg_gui.data import limits
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.reading.formats import frames
from linreg_gui.data.table import Table

_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def read(file: IO[bytes], name: str, options: ReadOptions, preview: int | None) -> Table:
    # Without this, polars panics at a zone such as +05:30. Moments are stored in UTC anyway.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    try:
        scan = pl.scan_parquet(file, n_rows=preview)
        schema = scan.collect_schema()
        limits.check_shape(name, scan.select(pl.len()).collect().item(), len(schema))
        odd = [column for column, kind in schema.items() if not _is_readable(kind)]
        # An unnamed index numbers the rows, unless it dates them.
        index = [
            column
            for column, kind in schema.items()
            if _PANDAS_INDEX.fullmatch(column) and not kind.is_temporal()
        ]
        progress.report()
        kept = [place for place, column in enumerate(schema) if column not in odd + index]
        frame = scan.select(pl.nth(kept)).collect()
        file.seek(0)
        described = json.loads(pl.read_parquet_metadata(file).get("pandas", "{}"))
    except pl.exceptions.PolarsError as error:
        raise InputError(f"“{name}” is a damaged Parquet file.") from error
    table = frames.read(frame, options, preview, name, from_file=True)
    notes = [f"“{column}” is left out, as it holds no numbers, dates or text." for column in odd]
    notes += [
        f"The order of the categories in “{column['name']}” cannot be read from this file, so "
        "they are sorted. Check the baseline, or the positive class."
        for column in described.get("columns", ())
        if (column.get("metadata") or {}).get("ordered")
    ]
    return replace(table, summary="Parquet", notes=(*map(Remark, notes), *table.notes))


def _is_readable(kind: pl.DataType) -> bool:
    if isinstance(kind, pl.Decimal):
        return (kind.precision or 0) <= 38
    return not (kind.is_nested() or kind == pl.Binary or isinstance(kind, pl.BaseExtension))

"""Data that already has types: arrays, lists, and pandas and polars frames.

Long numeric arrays are neither copied nor scanned, and none cause polars to be imported.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.core.notes import Note
from linreg_gui.data import limits
from linreg_gui.data.options import Kind, ReadOptions
from linreg_gui.data.reading.structure.names import check_types, distinct
from linreg_gui.data.reading.types.coded_values import decode_values
from linreg_gui.data.table import Column, Table, format_value

if TYPE_CHECKING:
    import polars as pl

    Found = Column | pl.Series  # the series holds texts whose type is not yet inferred

MAX_COPIED_ROWS = 10_000


def read(
    source: Any,
    options: ReadOptions,
    preview: int | None,
    name: str = "data",
    *,
    from_file: bool = False,
) -> Table:
    """Read a frame or a mapping. Numbers are searched for missing-value codes only `from_file`."""
    pairs = list(_named_columns(source))
    if not pairs:
        raise InputError(f"“{name}” has no columns.")
    names = distinct(str(key) for key, _ in pairs)
    check_types(options, names)
    lengths = [_length(each, values) for each, (_, values) in zip(names, pairs, strict=True)]
    for each, length in zip(names, lengths, strict=True):
        if length != lengths[0]:
            raise InputError(
                f"The columns differ in length: “{names[0]}” has {lengths[0]:,} values "
                f"and “{each}” has {length:,}."
            )
    if not lengths[0]:
        raise InputError(f"“{name}” has no rows of data.")
    limits.check_shape(name, lengths[0], len(names))
    rows = min(lengths[0], preview or lengths[0])
    columns, texts = {}, {}
    for index, (each, (_, values)) in enumerate(zip(names, pairs, strict=True)):
        progress.report(index / len(names))
        if rows < lengths[0]:
            values = getattr(values, "iloc", values)[:rows]
        found = _as_kind(_convert(each, values), options.types.get(each))
        if isinstance(found, Column):
            columns[each] = found
        else:
            texts[each] = found
    verbatim = {each for each in columns if not from_file or columns[each].kind == "text"}
    notes: list[Note] = []
    if texts:
        from linreg_gui.data.reading.types.column_kinds import infer_types

        judged, options, notes = infer_types(texts, options, trimmed=False)
        columns |= judged
    ordered = tuple(columns[each] for each in names)
    table = Table(ordered, range(1, rows + 1), name, notes=tuple(notes), options=options)
    return decode_values(table, verbatim=verbatim)


def _library(value: object) -> str:
    """Return "pandas", "polars" or "" from the value's class, without importing either."""
    homes = {kind.__module__.partition(".")[0] for kind in type(value).__mro__}
    return next(iter(homes & {"pandas", "polars"}), "")


def _named_columns(source: Any) -> Iterable[tuple[object, Any]]:
    library = _library(source)
    if library == "polars" and hasattr(source, "collect"):
        source = source.collect()
    if library == "polars" and hasattr(source, "get_columns"):
        return ((column.name, column) for column in source.get_columns())
    if library == "pandas" and hasattr(source, "columns"):
        return _pandas_columns(source)
    if isinstance(source, Mapping):
        return source.items()
    if isinstance(source, np.ndarray) and source.dtype.names:
        return ((name, source[name]) for name in source.dtype.names)
    raise InputError(
        "The data must be a path, a pandas or polars frame, or a mapping of names to arrays, "
        f"not {type(source).__name__}."
    )


def _pandas_columns(frame: Any) -> Iterable[tuple[object, Any]]:
    """A frame's named columns. Unless it is long, one copy of its floats is quicker than series."""
    if len(frame) > MAX_COPIED_ROWS:
        return cast(Iterable[tuple[object, Any]], frame.items())
    is_float = [each == np.dtype(float) for each in frame.dtypes.tolist()]
    floats = iter(np.ascontiguousarray(frame.iloc[:, is_float].to_numpy(dtype=float).T))
    others = (values for _, values in frame.iloc[:, np.logical_not(is_float)].items())
    columns = (next(floats if flag else others) for flag in is_float)
    return zip(frame.columns.tolist(), columns, strict=True)


def _is_floats(values: Any) -> bool:
    """Whether these values need no check or conversion, which matters for thousands of columns."""
    return type(values) is np.ndarray and values.ndim == 1 and values.dtype == float


def _length(name: str, values: Any) -> int:
    """Return a column's length, or raise `InputError` if it is not one-dimensional."""
    if _is_floats(values):
        return len(values)
    if isinstance(values, Column):
        return len(values.data)
    shape = getattr(values, "shape", None)
    if shape is not None and (not shape or any(size != 1 for size in shape[1:])):
        raise InputError(f"“{name}” must have one value a row, but its shape is {tuple(shape)}.")
    if isinstance(values, str | bytes | Mapping) or not hasattr(values, "__getitem__"):
        raise InputError(f"“{name}” must be an array or a list, not {type(values).__name__}.")
    return len(values)


def _convert(name: str, values: Any) -> Found:
    """Convert an array, list or series to a `Column`, or to text whose type is inferred later."""
    if _is_floats(values):
        return Column(name, "number", values)
    if isinstance(values, Column):
        return replace(values, name=name)
    library = _library(values)
    if library == "polars":
        return _from_polars(name, values)
    if library == "pandas" and not isinstance(values.dtype, np.dtype):
        return _from_pandas(name, values)
    array = values if isinstance(values, np.ndarray) else _to_numpy(values)
    if array.size != len(array):
        raise InputError(f"“{name}” must have one value a row, but its shape is {array.shape}.")
    data = np.asarray(array).reshape(-1)
    if data.dtype.kind in "fiub":
        column = Column(name, "number", data.astype(float, copy=False))
    elif data.dtype.kind == "M":
        days = (data.astype("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")
        column = Column(name, "date", days)
    elif data.dtype.kind == "m":
        column = Column(name, "duration", data.astype("m8[us]") / np.timedelta64(1, "D"))
    elif data.dtype.kind in "OUST":
        return _from_objects(name, array.reshape(-1))
    else:
        raise InputError(f"“{name}” holds {data.dtype} values, which cannot be fitted.")
    if (mask := getattr(array, "mask", None)) is not None:
        return replace(column, data=np.where(np.ravel(mask), np.nan, column.values))
    return column


def _to_numpy(values: Any) -> np.ndarray:
    if hasattr(values, "__array__"):
        return np.asarray(values)
    if all(isinstance(value, int | float | np.number) for value in values):
        return np.asarray(values)
    return np.fromiter(values, dtype=object, count=len(values))


def _from_pandas(name: str, values: Any) -> Found:
    kind, array = values.dtype.kind, getattr(values, "array", values)
    arrow_type = getattr(values.dtype, "pyarrow_dtype", None)
    if hasattr(arrow_type, "index_type") or hasattr(arrow_type, "freq"):  # a category or a period
        return _convert(name, array.__arrow_array__().to_pandas())
    if values.dtype.name.startswith("period"):
        return _convert(name, array.to_timestamp().to_numpy())
    if values.dtype.name == "category":
        labels = list(map(_as_text, array.categories))
        order = tuple(label for label in labels if label is not None)
        if not array.ordered and order == tuple(sorted(order)):  # pandas' default order
            order = ()
        return Column.from_codes(name, labels, array.codes.astype(np.intp), order)
    if kind in "fiub":
        return Column(name, "number", values.to_numpy(dtype=float, na_value=np.nan))
    if kind == "M" and getattr(values.dtype, "tz", None):
        return _convert(name, values.to_numpy(dtype="M8[us]"))
    if values.dtype.name in ("str", "string") and len(values[:4000].unique()) <= 2000:
        import polars as pl

        codes, labels = values.factorize()
        return pl.Series([*labels, None], dtype=pl.String).gather(codes)
    return _from_objects(name, values.to_numpy(dtype=object, na_value=None))


def _from_polars(name: str, values: pl.Series) -> Found:
    import polars as pl

    kind = values.dtype
    if kind == pl.Float64:
        return Column(name, "number", values.to_numpy())
    if kind.is_decimal():  # by way of text, which rounds correctly
        values = values.cast(pl.String)
    if kind.is_numeric() or kind == pl.Boolean:
        return Column(name, "number", values.cast(pl.Float64).to_numpy())
    if kind in (pl.Date, pl.Datetime, pl.Duration):
        return _convert(name, values.to_numpy())
    if kind == pl.Time:
        return Column(name, "duration", values.cast(pl.Int64).to_numpy() / 86_400e9)
    if kind == pl.Object:
        return _from_objects(name, values.to_numpy())
    if kind.is_nested() or kind == pl.Binary:
        raise InputError(f"“{name}” must have one value a row, but it holds {kind}.")
    if isinstance(kind, pl.Enum):
        labels = tuple(kind.categories)
        codes = values.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        return Column.from_codes(name, labels, codes, labels)
    return values if kind == pl.String else Column(name, "text", values.cast(pl.String))


def _from_objects(name: str, values: np.ndarray) -> Found:
    """Convert Python objects to a numeric column if all are numbers, and otherwise to text."""
    import polars as pl

    # Numbers stay numbers, because as text they would depend on the decimal mark.
    pieces, numeric = [], True
    for start in range(0, len(values), step := 20_000):
        progress.report()
        items = values[start : start + step].tolist()
        kinds = set(map(type, items))
        if any(issubclass(kind, list | tuple | dict | set | np.ndarray) for kind in kinds):
            raise InputError(f"“{name}” must have one value a row, but it holds collections.")
        numeric &= all(
            issubclass(kind, float | Decimal | None) or kind is int or kind.__name__ == "NAType"
            for kind in kinds
        )
        if not kinds <= {str, type(None)}:
            items = [_as_text(getattr(item, "start_time", item)) for item in items]  # of a period
        pieces.append(pl.Series(items, dtype=pl.String))
    texts = pl.concat(pieces, rechunk=True)
    if numeric and texts.count():
        return Column(name, "number", texts.cast(pl.Float64, strict=False).to_numpy())
    return texts


def _as_text(value: object) -> str | None:
    if value is None or str(value) in ("nan", "NaT", "<NA>"):
        return None
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float | np.floating):
        return format_value(float(value), "number")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _as_kind(found: Found, kind: Kind | None) -> Found:
    """Convert a column to the type that the user chose, or to text that is then parsed as it."""
    if not isinstance(found, Column) or kind in (None, found.kind):
        return found
    if not isinstance(found.data, np.ndarray):
        return found.data
    if kind == "number" or (kind, found.kind) == ("duration", "number"):
        return replace(found, kind=kind)

    import polars as pl

    from linreg_gui.data.reading.types import durations

    values = pl.Series(found.data).fill_nan(None)
    if found.kind == "duration":
        return durations.formatted(values)
    if found.kind == "number":
        return values.cast(pl.String).str.strip_suffix(".0")
    moments = (values * 86_400_000).round().cast(pl.Int64).cast(pl.Datetime("ms"))
    return moments.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")

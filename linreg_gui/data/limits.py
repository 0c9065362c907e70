"""The largest inputs that are accepted. docs/files.md states the same figures."""

from linreg_gui.core.errors import InputError

MAX_CELLS = 500_000_000
MAX_COLUMNS = 20_000
MAX_TERMS = 20_000
MAX_DENSE_TERMS = 2000  # for a matrix of coefficients × coefficients, which only a penalty avoids
MAX_WIDE_CELLS = 50_000_000  # past that, the design matrix is held in memory several times
MAX_FILE_BYTES = 10_000_000_000
MAX_LINE_BYTES = 4_000_000
MAX_UNPACKED_BYTES = 2_000_000_000  # of a workbook, or a gzip or zip file
MAX_SHEET_CELLS = 100_000_000  # a sheet's whole range is held in memory, even empty cells
MAX_REPEATED_TEXT = 250_000_000  # bytes of text that a workbook stores once and uses many times
MAX_STATISTICAL_CELLS = 50_000_000  # pyreadstat makes a Python object for each cell


def check(name: str, count: int, limit: int, unit: str) -> None:
    """Raise `InputError` if `count` is above `limit`."""
    if count > limit:
        raise InputError(f"“{name}” is too large: it has {count:,} {unit}; the limit is {limit:,}.")


def check_unpacked(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"“{name}” is too large: unpacked, it passes the limit of {MAX_UNPACKED_BYTES:,} bytes."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    check(name, columns, MAX_COLUMNS, "columns")
    check(name, rows * columns, MAX_CELLS, "cells")


def check_coefficients(rows: int, terms: int, outputs: int = 1) -> None:
    """Refuse a model that is too large even under a penalty. Softmax has several outputs."""
    size = terms * outputs
    if size > MAX_TERMS:
        raise InputError(f"The model has more than {MAX_TERMS:,} coefficients, which is the limit.")
    if size > MAX_DENSE_TERMS and rows * outputs * size > MAX_WIDE_CELLS:
        raise InputError(
            f"The model has {size:,} coefficients and {rows:,} rows. The limit is "
            f"{MAX_DENSE_TERMS:,} coefficients or, under a penalty, "
            f"{MAX_WIDE_CELLS // size // outputs:,} rows for that many."
        )

"""Reading any source of data into a table. docs/files.md gives the formats and the rules."""

import io
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from linreg_gui.core.errors import InputError, unreadable
from linreg_gui.data import limits
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.reading.formats import archives, frames
from linreg_gui.data.reading.types.spellings import merge_spellings
from linreg_gui.data.table import Table

_DEFAULTS = ReadOptions()
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Pasted:
    """Cells from the clipboard."""

    text: str


def read(source: object, options: ReadOptions = _DEFAULTS, *, preview: int | None = None) -> Table:
    """Read a path, pasted text, a frame or a mapping. `preview` limits the number of rows."""
    if isinstance(source, Table):
        return source
    options, preview = options.checked(), None if preview is None else max(1, preview)
    if isinstance(source, Pasted):
        from linreg_gui.data.reading.formats import delimited

        file, name = io.BytesIO(source.text.encode(errors="replace")), "pasted cells"
        with _as_input_errors(name):
            table = delimited.read(file, name, replace(options, encoding="utf-8"), preview)
    elif isinstance(source, str | os.PathLike):
        path = Path(os.path.expanduser(source))  # noqa: PTH111
        name = os.fsencode(path.name or path).decode(errors="replace")  # it may not be valid text
        with _as_input_errors(name):
            table = _read_file(path, name, options, preview)
    else:
        table = frames.read(source, options, preview)
    return merge_spellings(table, options.spellings)


@contextmanager
def _as_input_errors(name: str) -> Iterator[None]:
    """Turn any failure to read the file `name` into an `InputError`."""
    from polars.exceptions import PanicException

    try:
        yield
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(f"There is not enough memory to read “{name}”.") from error
    except OSError as error:
        raise unreadable(name, error) from error
    except (Exception, PanicException) as error:
        # A damaged file can make zlib, calamine or polars raise almost anything.
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise InputError(f"“{name}” cannot be read and may be damaged: {cause}.") from error


def _read_file(path: Path, name: str, options: ReadOptions, preview: int | None) -> Table:
    if not path.exists():
        raise InputError(f"There is no file “{path}”.")
    if not path.is_file():
        kind = "a folder" if path.is_dir() else "a pipe or a device"
        raise InputError(f"“{path}” is {kind}, not a file.")
    limits.check(name, path.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
    with path.open("rb") as file:
        if not _is_archive(file):
            return _read_content(file, name, options, preview)
        with archives.unpacked(file, path.name) as content:
            if _is_archive(content):
                raise InputError(f"“{name}” holds another archive. Unpack it first.")
            return _read_content(content, name, options, preview)


def _start(file: IO[bytes]) -> bytes:
    """Return a file's first bytes, and rewind it."""
    file.seek(0)
    start = file.read(512)
    file.seek(0)
    return start


def _is_archive(file: IO[bytes]) -> bool:
    if not _start(file).startswith(archives.ZIP):
        return _start(file).startswith(archives.GZIP)

    from linreg_gui.data.reading.formats.sheet_markup import is_workbook

    return not is_workbook(zipfile.ZipFile(file))


def _read_content(file: IO[bytes], name: str, options: ReadOptions, preview: int | None) -> Table:
    """Choose the reader by the file's content, because extensions are often wrong."""
    from linreg_gui.data.reading.formats import statistical

    start = _start(file)
    if file_format := statistical.format_of(start, name):
        return statistical.read(file, name, options, preview, file_format)
    if start.startswith((archives.ZIP, _OLD_OFFICE)):
        from linreg_gui.data.reading.formats.workbook import read as read_format
    elif start.startswith(b"PAR1") and (start[4:5] < b" " or name.endswith(".parquet")):
        from linreg_gui.data.reading.formats.parquet import read as read_format
    else:
        from linreg_gui.data.reading.formats.delimited import read as read_format
    return read_format(file, name, options, preview)

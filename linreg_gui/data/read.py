"""Any source of data as a table. docs/files.md gives the formats and the rules."""

import io
import os
from dataclasses import dataclass, replace
from pathlib import Path

from linreg_gui.core.errors import InputError, unreadable
from linreg_gui.data import limits
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.reading import frames
from linreg_gui.data.reading.spellings import unified
from linreg_gui.data.table import Table

_DEFAULTS = ReadOptions()
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "is an old Excel workbook or has a password. Save it as XLSX, without one",
    b"\x1f\x8b": "is compressed. Unpack it first",
}


@dataclass(frozen=True)
class Pasted:
    """Cells from the clipboard."""

    text: str


def read(source: object, options: ReadOptions = _DEFAULTS, *, preview: int | None = None) -> Table:
    """Read a path, pasted text, a frame or a mapping; with `preview`, only so many rows."""
    if isinstance(source, Table):
        return source
    table = _read(source, options.checked(), None if preview is None else max(1, preview))
    return unified(table, options.spellings)


def _read(source: object, options: ReadOptions, preview: int | None) -> Table:
    if not isinstance(source, str | os.PathLike | Pasted):
        return frames.read(source, options, preview)
    path = None if isinstance(source, Pasted) else Path(os.path.expanduser(source))  # noqa: PTH111
    name = "pasted cells" if path is None else path.name or str(path)

    from polars.exceptions import PanicException

    try:
        if isinstance(source, Pasted):
            return _read_pasted(source.text, name, options, preview)
        assert path
        return _read_file(path, options, preview)
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"There is no file “{path}”.") from error
    except MemoryError as error:
        raise InputError(f"There is not enough memory to read “{name}”.") from error
    except OSError as error:
        raise unreadable(name, error) from error
    except (Exception, PanicException) as error:
        # A damaged file can make zlib, calamine or polars raise almost anything.
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise InputError(f"“{name}” cannot be read and may be damaged: {cause}.") from error


def _read_pasted(text: str, name: str, options: ReadOptions, preview: int | None) -> Table:
    from linreg_gui.data.reading import delimited

    file = io.BytesIO(text.encode(errors="replace"))
    return delimited.read(file, name, replace(options, encoding="utf-8"), preview)


def _read_file(path: Path, options: ReadOptions, preview: int | None) -> Table:
    """The content tells the format, as extensions are often wrong."""
    size = path.stat().st_size
    if not path.is_file():
        kind = "a folder" if path.is_dir() else "a pipe or a device"
        raise InputError(f"“{path}” is {kind}, not a file.")
    limits.check(path.name, size, limits.MAX_FILE_BYTES, "bytes")
    with path.open("rb") as file:
        start = file.read(5)
        if start.startswith(b"PK\x03\x04"):
            from linreg_gui.data.reading import workbook

            return workbook.read(path, options, preview)
        if start.startswith(b"PAR1") and (start[4:] < b" " or path.suffix == ".parquet"):
            return frames.read_parquet(path, options, preview)
        for signature, why in _UNREADABLE.items():
            if start.startswith(signature):
                raise InputError(f"“{path.name}” {why}.")

        from linreg_gui.data.reading import delimited

        return delimited.read(file, path.name, options, preview)

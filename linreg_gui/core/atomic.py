"""Atomic file writes, which leave either the old file or the whole new one."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from linreg_gui.core.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` when the block ends without an error."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".linreg-{secrets.token_hex(6)}.part")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(0, "the file is read-only")
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _rename(draft, target)
    except OSError as error:
        raise InputError(f"“{path}” could not be written: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _rename(draft: Path, target: Path) -> None:
    """Rename over `target`. Retry on Windows, where a virus scanner may hold a file briefly."""
    for _ in range(20):
        try:
            draft.replace(target)
            return
        except PermissionError:
            if sys.platform != "win32" or target.is_dir():
                raise
            time.sleep(0.05)
    raise PermissionError(0, "it may be open in another program. Close it there")


def refuse_to_overwrite(path: str | os.PathLike[str], source: object) -> None:
    """Raise `InputError` if `path` is the data file `source`, which is never written to."""
    with suppress(OSError):
        if isinstance(source, str | os.PathLike) and Path(path).samefile(source):
            raise InputError(f"“{path}” is the data file, which is never written to.")

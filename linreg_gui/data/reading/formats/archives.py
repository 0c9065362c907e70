"""Unpacking gzip and zip files that hold one table."""

import gzip
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import quoted_list
from linreg_gui.data import limits

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_NO_TABLE = re.compile(r"(?i)(.*/)?(\.|__MACOSX/|read.?me|licen[cs]e).*|.*(/|\.(pdf|md|names))")


@contextmanager
def unpacked(file: IO[bytes], name: str) -> Iterator[IO[bytes]]:
    """Unpack the table's file to a private temporary file, which is deleted afterwards."""
    file.seek(0)
    zipped = file.read(len(ZIP)) == ZIP
    file.seek(0)
    with _member(file, name) if zipped else gzip.open(file) as packed, TemporaryFile() as copy:
        while data := packed.read(2**22):
            progress.report()
            limits.check_unpacked(name, copy.tell() + len(data))
            copy.write(data)
        copy.flush()
        yield copy


def _member(file: IO[bytes], name: str) -> IO[bytes]:
    """Open the only data file in a zip archive, or raise `InputError`."""
    archive = zipfile.ZipFile(file)
    members = [each for each in archive.infolist() if not _NO_TABLE.fullmatch(each.filename)]
    if not members:
        raise InputError(f"“{name}” holds no table.")
    if len(members) > 1:
        names = quoted_list([each.filename for each in members], most=5)
        raise InputError(f"“{name}” holds several files: {names}. Unpack the one to open.")
    if members[0].flag_bits & 1:
        raise InputError(f"“{name}” has a password. Unpack it first.")
    limits.check_unpacked(name, members[0].file_size)
    return archive.open(members[0])

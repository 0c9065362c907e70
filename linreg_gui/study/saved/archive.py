"""Arrays as members of the zip: little-endian doubles, named in the manifest."""

from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import numpy as np
from numpy.typing import ArrayLike

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats

CHUNK = 2**22


class Archive:
    def __init__(self, file: ZipFile) -> None:
        self._file = file

    def write(self, name: str, content: bytes | memoryview) -> None:
        # A fixed date, so that the same study gives the same bytes.
        member = ZipInfo(name, (1980, 1, 1, 0, 0, 0))
        member.compress_type = ZIP_DEFLATED if len(content) < 20_000 else ZIP_STORED
        member.file_size = len(content)
        with self._file.open(member, "w") as out:
            for start in range(0, len(content), CHUNK):
                progress.report()
                out.write(content[start : start + CHUNK])

    def put(self, values: ArrayLike) -> str:
        """Store an array, flattened, and return its name in the zip."""
        name = f"arrays/{len(self._file.filelist)}.f64"
        self.write(name, np.ascontiguousarray(values, "<f8").reshape(-1).view(np.uint8).data)
        return name

    def get(self, name: str) -> Floats:
        """Read a stored array as flat doubles."""
        content = np.empty(self._file.getinfo(name).file_size, np.uint8)
        with self._file.open(name) as member:
            for start in range(0, len(content), CHUNK):
                progress.report()
                content[start : start + CHUNK] = np.frombuffer(member.read(CHUNK), np.uint8)
        return content.view("<f8")


def require(condition: object, what: str) -> None:
    """Raise a `ValueError` with the message `what` unless the condition holds."""
    if not condition:
        raise ValueError(what)

"""Decoding a file into chunks of UTF-8 that end where a row ends."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

import chardet
import numpy as np

from linreg_gui.core import progress
from linreg_gui.core.errors import Fix, InputError
from linreg_gui.data import limits

# Without this list, chardet often takes a short table for a rare encoding.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": "GBK",
    "big5hkscs": "Big5",
    "cp932": "Shift JIS",
    "cp949": "Windows-949",
    **{f"cp{page}": f"Windows-{page}" for page in range(1250, 1257)},
}
_COMMONEST = ("utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252")
_ASCII_BASED = ENCODINGS.keys() - {"utf-16", "utf-8-sig"}
_SAMPLE_BYTES = 2**16
_MAX_CELL_LINES = 1000


@dataclass(frozen=True)
class Chunk:
    data: bytes  # whole lines, each ending in \n or \r\n
    first_line: int
    lines: int
    last: bool

    def split_off_end(self, size: int) -> tuple[Chunk, Chunk] | None:
        """Split off about `size` bytes at the end, if they have enough lines to hold any footer."""
        cut = _row_end(self.data[:-size]) if len(self.data) > 4 * size else 0
        end = occurrences(self.data[cut:], "\n")
        if not cut or end < 200:
            return None
        start = self.lines - end
        return (
            Chunk(self.data[:cut], self.first_line, start, last=False),
            Chunk(self.data[cut:], self.first_line + start, end, self.last),
        )


def non_ascii_lines(file: IO[bytes], end: int) -> bytes:
    """Return the first lines that are not ASCII. Only those show the encoding."""
    file.seek(0)
    sample = b""
    while len(sample) < _SAMPLE_BYTES and file.tell() < end:
        progress.report()
        data = file.read(2**18) + file.readline(2**18)
        if not data:
            break
        if not data.isascii():
            sample += b"".join(line for line in data.splitlines(True) if not line.isascii())
    return sample[:_SAMPLE_BYTES]


def encoding_of(sample: bytes) -> str | None:
    """Detect the sample's encoding. Return None if it is not text."""
    detect = partial(chardet.detect, sample, compat_names=False)
    common = detect(include_encodings=_COMMONEST, no_match_encoding=None)
    best = detect(include_encodings=ENCODINGS)
    # A few letters, as in "Temp °C,año", fit many encodings about equally badly.
    clearly = best["confidence"] > max(0.015, 1.5 * common["confidence"])
    return (best if clearly or not common["encoding"] else common)["encoding"]


def occurrences(data: bytes, character: str) -> int:
    """Count a character, several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def chunks(file: IO[bytes], name: str, encoding: str, size: int) -> Iterator[Chunk]:
    """Yield chunks of about `size` bytes. The last is never small, so it holds the whole footer."""
    decoder = codecs.getincrementaldecoder(encoding)()
    end = file.seek(0, 2)
    file.seek(0)
    line, rest, last = 1, b"", False
    while not last:
        last = end - file.tell() <= size * 1.25
        try:
            data = file.read(-1 if last else size)
            if not (encoding in _ASCII_BASED and data.isascii() and not decoder.getstate()[0]):
                data = decoder.decode(data, last).encode()
            data = rest + data
        except UnicodeError as error:
            before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            raise _decoding_error(name, encoding, line + (rest + before).count(b"\n")) from error
        if line == 1:
            data = data.removeprefix(codecs.BOM_UTF8)
        if last:
            data = data.rstrip(b"\x1a\0\r\n") + b"\n"  # Ctrl-Z ends a DOS file
        data = _without_bare_returns(data)
        cut = len(data) if last else _row_end(data)
        data, rest = data[:cut], data[cut:]
        if len(rest) > limits.MAX_LINE_BYTES:
            raise InputError(
                f"“{name}” has a line of more than {limits.MAX_LINE_BYTES:,} bytes, "
                "which is the limit."
            )
        if data:
            lines = occurrences(data, "\n")
            yield Chunk(data, line, lines, last)
            line += lines


def _decoding_error(name: str, encoding: str, line: int) -> InputError:
    others = [each for each in ("utf-8", "gb18030", "cp1252") if each != encoding]
    return InputError(
        f"Line {line} of “{name}” is not {ENCODINGS.get(encoding, encoding)} text. "
        "The file is damaged or has another encoding.",
        [Fix(f"Read as {ENCODINGS[each]}", {"encoding": each}) for each in others],
    )


def _without_bare_returns(data: bytes) -> bytes:
    """Convert line endings to line feeds, if any line ends in a carriage return alone."""
    if b"\r" not in data:
        return data
    body = data.rstrip(b"\r")  # their \n may be in the next chunk
    codes = np.frombuffer(body, np.uint8)
    if not ((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any():
        return data
    unix = body.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return unix + data[len(body) :]


def _row_end(data: bytes) -> int:
    """Return the position after the last line break that is not inside quotes."""
    cut = end = data.rfind(b"\n") + 1
    quotes = occurrences(data, '"') - data.count(b'"', end) if b'"' in data else 0
    for _ in range(_MAX_CELL_LINES):
        if quotes % 2 == 0:
            return cut
        start = data.rfind(b"\n", 0, cut - 1) + 1
        quotes -= data.count(b'"', start, cut)
        cut = start
    return end  # the odd quote opens nothing, as in 5"

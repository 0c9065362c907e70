"""A one-colour image as PNG bytes, to embed in an SVG without loading Qt."""

import struct
import zlib

import numpy as np

from linreg_gui.charts.figure import Shade


def _chunk(kind: bytes, content: bytes) -> bytes:
    check = zlib.crc32(kind + content)
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", check)


def shade_as_png(shade: Shade, colour: str) -> bytes:
    """Indexed colour, in which entry n is `colour` at opacity n (PNG specification, 11.2-3)."""
    height, width = shade.opacity.shape
    lines = np.pad(shade.opacity[::-1], ((0, 0), (1, 0)))  # each starts with filter type 0
    chunks = (
        _chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0)),
        _chunk(b"PLTE", bytes.fromhex(colour[1:]) * 256),
        _chunk(b"tRNS", bytes(range(256))),
        _chunk(b"IDAT", zlib.compress(lines.tobytes())),
        _chunk(b"IEND", b""),
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)

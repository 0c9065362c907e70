"""From a chunk of text to rows of cells, each row with its line and its true length."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from linreg_gui.arrays import Ints
from linreg_gui.data.reading.blocks import Block, Row
from linreg_gui.data.reading.cells import trim, trimmed
from linreg_gui.data.reading.decoding import Chunk, occurrences


def rows(chunk: Chunk, delimiter: str) -> list[Row]:
    """The rows of a small chunk, less the empty ones."""
    cells, starts, counts, lines = _cells(_squeezed(chunk.data, delimiter), delimiter)
    texts = cells.fill_null("").to_list()
    places = zip(lines.tolist(), starts.tolist(), counts.tolist(), strict=True)
    return [Row(chunk.first_line + line, texts[at : at + count]) for line, at, count in places]


def block(chunk: Chunk, delimiter: str, marks: Sequence[str | None]) -> Block:
    """A column for each of `marks`: numbers where there is a mark and all goes well, or texts."""
    data = _squeezed(chunk.data, delimiter)
    for attempt in dict.fromkeys([tuple(marks), (None,) * len(marks)]):
        with suppress(pl.exceptions.PolarsError):
            if (frame := _regular(data, chunk.lines, delimiter, attempt)) is not None:
                lines = np.arange(chunk.first_line, chunk.first_line + chunk.lines)
                return Block(frame, lines, last=chunk.last).without_empty_rows()
    cells, starts, counts, lines = _cells(data, delimiter)
    padded = cells.append(pl.Series([None], dtype=pl.String))
    columns = {
        str(index): padded.gather(np.where(index < counts, starts + index, len(padded) - 1))
        for index in range(len(marks))
    }
    return Block(pl.DataFrame(columns), lines + chunk.first_line, counts, last=chunk.last)


def _regular(
    data: bytes, lines: int, delimiter: str, marks: Sequence[str | None]
) -> pl.DataFrame | None:
    """What polars reads, if each line is provably one row of the right length."""
    commas = "," in marks
    if commas and (b"." in data or delimiter == ","):  # polars would accept points as well
        return None
    types = {None: pl.String, "": pl.Int64, ".": pl.Float64, ",": pl.Float64}
    frame = pl.read_csv(
        b"-\n" + data,  # polars takes text that starts with x^ for a zlib stream
        skip_lines=1,
        has_header=False,
        separator=delimiter,
        schema={str(index): types[mark] for index, mark in enumerate(marks)},
        decimal_comma=commas and "." not in marks,
    )
    if len(frame) != lines:
        return None
    # polars pads a short row with nulls, and refuses a long one.
    if frame[:, -1].has_nulls() and _delimiters(data, delimiter) != lines * (len(marks) - 1):
        return None
    if None not in marks:
        return frame
    texts = pl.col(pl.String)
    if b'"' in data:  # it does not see a quote that comes after padding
        unseen = pl.any_horizontal(texts.str.contains(r'^[ \t]+"')).any()
        if frame.select(unseen).item():
            return None
    return frame.with_columns(trimmed(texts))


def _delimiters(data: bytes, delimiter: str) -> int:
    if b'"' not in data:
        return occurrences(data, delimiter)
    codes = np.frombuffer(data, np.uint8)
    inside = np.logical_xor.accumulate(codes == ord('"'))
    return int(np.count_nonzero((codes == ord(delimiter)) & ~inside))


def _cells(data: bytes, delimiter: str) -> tuple[pl.Series, Ints, Ints, Ints]:
    """All cells in one series; and the start, length and line of each row that is not empty.

    A quote that does not enclose a whole cell is an ordinary character.
    """
    ends = f"\\x{ord(delimiter):02x}\\n"
    pad = "" if delimiter == " " else " *"
    in_quotes = f'{pad}"(?:[^"]|"")*"{pad}'
    text = pl.Series([data.replace(b"\r\n", b"\n")]).cast(pl.String)
    tokens = text.str.extract_all(f"(?:{in_quotes}|[^{ends}]*)[{ends}]").explode()
    stops = tokens.str.ends_with("\n").arg_true().to_numpy().astype(np.intp) + 1
    counts = np.diff(stops, prepend=0)
    starts, lines = stops - counts, np.arange(len(stops))
    cells = tokens.str.head(-1)
    if b'"' in data:
        breaks = tokens.str.count_matches("\n", literal=True).to_numpy().astype(np.intp)
        lines = (breaks.cumsum() - breaks)[starts]
        inner = cells.str.strip_chars(" ").str.slice(1).str.head(-1)
        unquoted = inner.str.replace_all('""', '"', literal=True)
        cells = unquoted.zip_with(cells.str.contains(f"^{in_quotes}$"), cells)
    cells = trim(cells)
    filled = np.logical_or.reduceat(cells.is_not_null().to_numpy(), starts)
    return cells, starts[filled], counts[filled], lines[filled]


def _squeezed(data: bytes, delimiter: str) -> bytes:
    """If spaces are the delimiter: one between two cells, and none at either end of a line."""
    if delimiter != " ":
        return data
    codes = np.frombuffer(data.translate(_TO_SPACES), np.uint8)
    for step in (1, -1):
        neighbour = np.roll(codes, step)  # the chunk ends in \n, so rolling round is harmless
        spare = (codes == ord(" ")) & ((neighbour == ord(" ")) | (neighbour == ord("\n")))
        if spare.any():
            codes = codes[~spare]
    return codes.tobytes()


_TO_SPACES = bytes.maketrans(b"\t\r", b"  ")


def aligned_names(line: str, count: int) -> list[str] | None:
    """Names of several words above columns that spaces separate, if they come to `count`."""
    for gap in (r"\s{2,}|\t", r"\s+(?![\s(\[])"):
        if len(names := re.split(gap, line.strip())) == count:
            return names
    return None

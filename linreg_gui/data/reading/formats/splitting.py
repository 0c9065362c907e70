"""Splitting a chunk of text into rows of cells, with each row's line number and length."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from linreg_gui.core.arrays import Ints
from linreg_gui.data.reading.formats.decoding import Chunk, occurrences
from linreg_gui.data.reading.structure.blocks import Block, Row
from linreg_gui.data.reading.types.cells import trim, trimmed

_TO_SPACES = bytes.maketrans(b"\t\r", b"  ")
_FOOTER_BYTES = 2**16


def rows(chunk: Chunk, delimiter: str) -> list[Row]:
    """Split a small chunk into rows, and skip the empty ones."""
    tokens = _tokens(_collapse_spaces(chunk.data, delimiter), delimiter)
    cells, starts, counts, lines = _cells(tokens, delimiter)
    texts = cells.fill_null("").to_list()
    places = zip(lines.tolist(), starts.tolist(), counts.tolist(), strict=True)
    return [Row(chunk.first_line + line, texts[at : at + count]) for line, at, count in places]


class Splitter:
    """Splits chunks into blocks, with one column for each decimal mark in `marks`.

    A column is parsed as numbers while it has a mark and holds only numbers. Otherwise it is text.
    """

    def __init__(self, delimiter: str, marks: Sequence[str | None]) -> None:
        self._delimiter, self._marks = delimiter, list(marks)

    def blocks(self, chunk: Chunk) -> Iterator[Block]:
        data = _collapse_spaces(chunk.data, self._delimiter)
        if (frame := self._by_polars(data, chunk.lines)) is not None:
            lines = np.arange(chunk.first_line, chunk.first_line + chunk.lines)
            yield Block(frame, lines, last=chunk.last).without_empty_rows()
        elif chunk.last and (parts := chunk.split_off_end(_FOOTER_BYTES)):
            for part in parts:  # so that a footer does not slow down the rows above it
                yield from self.blocks(part)
        else:
            yield _parse_irregular(chunk, data, self._delimiter, len(self._marks))

    def _by_polars(self, data: bytes, lines: int) -> pl.DataFrame | None:
        """Parse with polars, as numbers where possible. Return None if the rows are irregular."""
        delimiter, marks = self._delimiter, self._marks
        texts: list[str | None] = [None] * len(marks)
        # With decimal commas, polars would accept points as well.
        if "," in marks and (delimiter == "," or "." in marks or _has_decimal_point(data)):
            marks = [None if mark == "," else mark for mark in marks]
        with suppress(pl.exceptions.PolarsError):
            return _parse_regular(data, lines, delimiter, marks)
        with suppress(pl.exceptions.PolarsError):
            # The columns with a word in this chunk are likely to have one in the next.
            gaps = _read_csv(data, delimiter, marks, ignore_errors=True).null_count().row(0)
            marks = [None if gap else mark for gap, mark in zip(gaps, marks, strict=True)]
            if (frame := _parse_regular(data, lines, delimiter, marks)) is not None:
                self._marks = marks
            return frame
        with suppress(pl.exceptions.PolarsError):
            return _parse_regular(data, lines, delimiter, texts)
        return None


def _has_decimal_point(data: bytes) -> bool:
    if b"." not in data:
        return False
    codes = np.frombuffer(data, np.uint8)
    following = codes[np.flatnonzero(codes == ord(".")) + 1]  # the data ends in a line break
    return bool(((following >= ord("0")) & (following <= ord("9"))).any())


def _parse_irregular(chunk: Chunk, data: bytes, delimiter: str, width: int) -> Block:
    """Split rows of any length into text cells. This is the slow path."""
    tokens = _tokens(data, delimiter)
    cells, starts, counts, lines = _cells(tokens, delimiter)
    padded = cells.append(pl.Series([None], dtype=pl.String))
    columns = {
        str(index): padded.gather(np.where(index < counts, starts + index, len(padded) - 1))
        for index in range(width)
    }
    suspects = _run_on(tokens, delimiter, width) if b'"' in data and width > 1 else []
    run_on = tuple(chunk.first_line + line for line in suspects)
    return Block(pl.DataFrame(columns), lines + chunk.first_line, counts, chunk.last, run_on)


def _run_on(tokens: pl.Series, delimiter: str, width: int) -> list[int]:
    """Find the first line where a ditto mark or an unclosed quote seems to enclose a whole row."""
    breaks = tokens.str.count_matches("\n", literal=True)
    inner = tokens.str.head(-1).str
    spanned = inner.count_matches("\n", literal=True)
    like_rows = inner.count_matches(delimiter, literal=True) >= spanned * (width - 1)
    return (breaks.cum_sum() - breaks).filter(like_rows & (spanned > 0))[:1].to_list()


def _read_csv(
    data: bytes, delimiter: str, marks: Sequence[str | None], *, ignore_errors: bool = False
) -> pl.DataFrame:
    types = {None: pl.String, "": pl.Int64, ".": pl.Float64, ",": pl.Float64}
    return pl.read_csv(
        b"-\n" + data,  # polars takes text that starts with x^ for a zlib stream
        skip_lines=1,
        has_header=False,
        separator=delimiter,
        schema={str(index): types[mark] for index, mark in enumerate(marks)},
        decimal_comma="," in marks,
        ignore_errors=ignore_errors,
    )


def _parse_regular(
    data: bytes, lines: int, delimiter: str, marks: Sequence[str | None]
) -> pl.DataFrame | None:
    """Parse with polars. Return None unless each line is one row of the right length."""
    frame = _read_csv(data, delimiter, marks)
    if len(frame) != lines:
        return None
    # polars pads a short row with nulls, and refuses a long one.
    if frame[:, -1].has_nulls() and _delimiter_count(data, delimiter) != lines * (len(marks) - 1):
        return None
    if None not in marks:
        return frame
    texts = pl.col(pl.String)
    if b'"' in data:  # it does not see a quote that comes after padding
        unseen = pl.any_horizontal(texts.str.contains(r'^[ \t]+"')).any()
        if frame.select(unseen).item():
            return None
    return frame.with_columns(trimmed(texts))


def _delimiter_count(data: bytes, delimiter: str) -> int:
    if b'"' not in data:
        return occurrences(data, delimiter)
    codes = np.frombuffer(data, np.uint8)
    inside = np.logical_xor.accumulate(codes == ord('"'))
    return int(np.count_nonzero((codes == ord(delimiter)) & ~inside))


def _quoted_cell_pattern(delimiter: str) -> str:
    pad = "" if delimiter == " " else " *"
    return f'{pad}"(?:[^"]|"")*"{pad}'


def _tokens(data: bytes, delimiter: str) -> pl.Series:
    """Split text into cells, each with its delimiter. Quotes count only round a whole cell."""
    ends = f"\\x{ord(delimiter):02x}\\n"
    text = pl.Series([data.replace(b"\r\n", b"\n")]).cast(pl.String)
    return text.str.extract_all(
        f"(?:{_quoted_cell_pattern(delimiter)}|[^{ends}]*)[{ends}]"
    ).explode()


def _cells(tokens: pl.Series, delimiter: str) -> tuple[pl.Series, Ints, Ints, Ints]:
    """Return all cells in one series, and the start, length and line of each non-empty row."""
    stops = tokens.str.ends_with("\n").arg_true().to_numpy().astype(np.intp) + 1
    counts = np.diff(stops, prepend=0)
    starts, lines = stops - counts, np.arange(len(stops))
    cells = tokens.str.head(-1)
    if tokens.str.contains('"', literal=True).any():
        breaks = tokens.str.count_matches("\n", literal=True).to_numpy().astype(np.intp)
        lines = (breaks.cumsum() - breaks)[starts]
        inner = cells.str.strip_chars(" ").str.slice(1).str.head(-1)
        unquoted = inner.str.replace_all('""', '"', literal=True)
        cells = unquoted.zip_with(cells.str.contains(f"^{_quoted_cell_pattern(delimiter)}$"), cells)
    cells = trim(cells)
    filled = np.logical_or.reduceat(cells.is_not_null().to_numpy(), starts)
    return cells, starts[filled], counts[filled], lines[filled]


def _collapse_spaces(data: bytes, delimiter: str) -> bytes:
    """If spaces are the delimiter, collapse each run to one and trim the ends of each line."""
    if delimiter != " ":
        return data
    codes = np.frombuffer(data.translate(_TO_SPACES), np.uint8)
    for step in (1, -1):
        neighbour = np.roll(codes, step)  # the chunk ends in \n, so rolling round is harmless
        spare = (codes == ord(" ")) & ((neighbour == ord(" ")) | (neighbour == ord("\n")))
        if spare.any():
            codes = codes[~spare]
    return codes.tobytes()


def aligned_names(line: str, count: int) -> list[str] | None:
    """Split a space-aligned header into `count` names of several words, or return None."""
    for gap in (r"\s{2,}|\t", r"\s+(?![\s(\[])"):
        if len(names := re.split(gap, line.strip())) == count:
            return names
    return None

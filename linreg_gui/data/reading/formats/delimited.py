"""Reading delimited text files and pasted cells."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO

from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.core.notes import Remark
from linreg_gui.data.options import ReadOptions
from linreg_gui.data.reading.formats import decoding, delimiter, splitting
from linreg_gui.data.reading.formats.decoding import Chunk
from linreg_gui.data.reading.structure import assembly, layout
from linreg_gui.data.reading.structure.blocks import Block, Row
from linreg_gui.data.table import Table

CHUNK_BYTES = 2**22
HEAD_BYTES = 2**15
_HEAD_LINES = 20
_MAX_HEAD_BYTES = 2**23
_OTHER_FORMATS = {
    "JSON": r'\s*(\[\s*)?\{\s*"|\s*\[\s*\[',
    "XML or HTML": r"(?i)\s*<(\?xml|!doctype|html|table)",
    "PDF": "%PDF-",
    "Rich Text": r"\{\\rtf",
}


def read(file: IO[bytes], name: str, options: ReadOptions, preview: int | None) -> Table:
    size = file.seek(0, 2)
    encoding = chosen = options.encoding
    if not encoding:
        end = size if preview is None else min(size, 8 * CHUNK_BYTES)
        sample = decoding.non_ascii_lines(file, end)
        encoding = decoding.encoding_of(sample)
        chosen = encoding if sample or end == size else None  # a preview has not seen it all
    if not encoding:
        raise _binary_file_error(name)
    head = _head(file, name, encoding, options.first_line)
    text = head.data.decode().replace("\r\n", "\n")
    _check_text(name, text)
    declared = delimiter.declared(text.partition("\n")[0])
    skipped = options.first_line - 1 or bool(declared)
    separator = options.delimiter or declared or delimiter.guess(text.split("\n", skipped)[-1])
    rows = [row for row in splitting.rows(head, separator) if row.line > bool(declared)]
    if not rows:
        raise InputError(f"“{name}” is empty.")
    found = _layout(rows, text, separator, name, options)
    spanning: list[int] = []

    def blocks(start: int, marks: Sequence[str | None]) -> Iterator[Block]:
        # Wide rows come in larger chunks, as each chunk has a cost for each column.
        step = min(max(CHUNK_BYTES, CHUNK_BYTES * len(marks) // 500), 4 * CHUNK_BYTES)
        if preview:
            step = min(step, max(8 * HEAD_BYTES, 20 * preview * len(marks)))
        splitter = splitting.Splitter(separator, marks)
        for chunk in decoding.chunks(file, name, encoding, step):
            if chunk.first_line + chunk.lines > start:
                for block in splitter.blocks(_from_line(chunk, start)):
                    spanning.extend(block.run_on)
                    yield block
            progress.report(file.tell() / size)

    options = replace(options, delimiter=separator, encoding=chosen)
    table = assembly.table(name, found, blocks, options, preview)
    first = delimiter.NAMES.get(separator, f"“{separator}” between cells")
    summary = assembly.summary(
        table,
        first="one column" if found.width == 1 else first,
        encoding=decoding.ENCODINGS.get(encoding, encoding),
    )
    notes = [
        Remark(f"A quoted cell on line {line} may enclose several rows. Check its quotes.")
        for line in sorted(set(spanning))[:3]
    ]
    return replace(table, summary=summary, notes=(*table.notes, *notes))


def _head(file: IO[bytes], name: str, encoding: str, first_line: int) -> Chunk:
    """Read enough of the first lines to find the layout."""
    pieces, lines, useful = [], 0, 0
    for chunk in decoding.chunks(file, name, encoding, HEAD_BYTES):
        progress.report()
        pieces.append(chunk.data)
        lines += chunk.lines
        useful += len(re.findall(rb"(?m)^[^#\r\n]", chunk.data))
        if min(useful, lines - first_line) >= _HEAD_LINES or file.tell() > _MAX_HEAD_BYTES:
            break
    return Chunk(b"".join(pieces), 1, lines, last=False)


def _binary_file_error(name: str) -> InputError:
    return InputError(
        f"“{name}” is a binary file, not text, a workbook, Parquet, SPSS, Stata or SAS data. "
        "If it is text after all, choose its encoding."
    )


def _check_text(name: str, text: str) -> None:
    """Refuse binary data, full-width commas as delimiters, and formats such as JSON or PDF."""
    start = text[:HEAD_BYTES]
    if len(re.findall("[\0-\x08\x0e-\x19]", start)) > max(1, len(start) / 10):
        raise _binary_file_error(name)
    if 2 * len(re.findall("(?m)^[^,;\t\n]*[0-9]， ?[0-9][^,;\t\n]*$", start)) > start.count("\n"):
        raise InputError(f"“{name}” has full-width commas (，) between its cells. Use plain ones.")
    for kind, pattern in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise InputError(f"“{name}” is {kind}, which cannot be read. Save it as CSV or XLSX.")


def _layout(
    rows: list[Row], text: str, separator: str, name: str, options: ReadOptions
) -> layout.TableLayout:
    """Find the table's layout, with extra rules for files delimited by spaces or commas."""
    if separator == " ":
        lines = text.split("\n")
        usual = Counter(len(row) for row in rows[::-1]).most_common(1)[0][0]
        for at, row in enumerate(rows):
            long = len(row) > usual and not row.values and row.cells[0] not in ("#", "%")
            if long and (names := splitting.aligned_names(lines[row.line - 1], usual)):
                rows[at] = Row(row.line, names)
    found = layout.find(rows, options, name)
    if separator == " " and not options.header and found.width != found.usual:  # it is a title
        return layout.find(rows, replace(options, header=0), name)
    # 1,2,5 under x,y is as likely a decimal comma as a row number, and R quotes its row names.
    unquoted_commas = separator == "," and '"' not in text
    if found.row_names and unquoted_commas and found.body[0].cells[0].isdigit():
        return replace(found, names=found.names[1:], row_names=False)
    return found


def _from_line(chunk: Chunk, line: int) -> Chunk:
    """Return the part of a chunk that starts at `line`."""
    skipped, start = max(0, line - chunk.first_line), 0
    for _ in range(skipped):
        start = chunk.data.index(b"\n", start) + 1
    return Chunk(chunk.data[start:], chunk.first_line + skipped, chunk.lines - skipped, chunk.last)

"""Removing comments, totals and source lines from the rows of data."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from linreg_gui.core.arrays import Flags
from linreg_gui.data.reading.structure.blocks import Block, Row

TOTAL = re.compile(
    r"(?i)((grand )?totals?|totale|totaal|sum|summe|suma|somme|gesamt|insgesamt|mean|average"
    r"|avg|median|mittelwert|std\.? ?dev\.?|合 *计|总 *计|平均值?)( ?\(.*\))? ?[:：.]?"
)
_SUBTOTAL = "(?i)^(?:sub-?total|zwischensumme|小计):?$"
_SOURCE = re.compile(
    r"(?i)((data )?sources?|notes?|quelle|fuente|fonte|(数据|资料)?来源|注|说明) ?[:：]"
    r"|©|copyright\b|\*+ ?\D|\(\d+ rows?\b"
)
_MAX_FOOTER_ROWS = 100


def split_off(block: Block, shortest: int, valued: Sequence[bool]) -> tuple[Block, list[Row]]:
    """Split a block into its data and its comment lines. The last block also loses its footer.

    `shortest` is the least length of a valid row. `valued` marks the columns of numbers or dates.
    """
    keep = np.ones(len(block), dtype=bool)
    left_out = []
    if block.cells.dtypes[0] == pl.String and any(valued):
        marked = block.cells[:, 0].str.contains("^(?:#|% |%$|//)").fill_null(False).to_numpy()
        if not valued[0]:  # a label may start with #
            marked = marked & (block.counts is not None and block.counts != block.cells.width)
        for index in np.flatnonzero(marked).tolist():
            if (row := block.row(index)).like_comment:
                keep[index] = False
                left_out.append(row)
        for index in block.cells[:, 0].str.contains(_SUBTOTAL).arg_true().to_list():
            keep[index] = False
            left_out.append(block.row(index))
    if block.last and block.counts is not None and shortest > 1:
        padding = _padding(block)
        left_out += map(block.row, np.flatnonzero(padding & keep).tolist())
        keep &= ~padding
    for index in np.flatnonzero(keep)[:-_MAX_FOOTER_ROWS:-1].tolist() if block.last else ():
        row = block.row(index)
        after_gap = index > 0 and row.line > block.lines[index - 1] + 1
        if not (_is_total(row, block) or _is_remark(row, shortest, valued, after_gap=after_gap)):
            break
        keep[index] = False
        left_out.append(row)
    return (block.only(keep) if left_out else block), sorted(left_out, key=lambda row: row.line)


def _padding(block: Block) -> Flags:
    """Mark the identical one-cell lines that an instrument writes after a run ends early."""
    first = block.cells[:, 0]
    same = first.eq_missing(first.last()).to_numpy() & (block.counts == 1)
    at_end = np.logical_and.accumulate(same[::-1])[::-1]
    return at_end & (at_end.sum() > 1)


def _is_total(row: Row, block: Block) -> bool:
    """Whether a row's only text is a label such as Total or Mean, used once in its column."""
    if row.kinds.count("text") != 1 or len(block) < 3:
        return False
    index = row.kinds.index("text")
    label = row.cells[index]
    # "Total" further up in the column makes it a category.
    return bool(TOTAL.fullmatch(label)) and (block.cells[:, index] == label).sum() == 1


def _is_remark(row: Row, shortest: int, valued: Sequence[bool], *, after_gap: bool) -> bool:
    """Whether a row at the end is a footnote, a source line or a comment, rather than data."""
    if not row.filled or not any(valued):
        return False
    first = row.filled[0]
    lined_up = shortest <= len(row) <= len(valued)
    holds_values = lined_up and any(
        kind != "text" and cell
        for cell, kind, wanted in zip(row.cells, row.kinds, valued, strict=False)
        if wanted
    )
    if _SOURCE.match(first) or row.like_comment:
        return not holds_values or first.endswith(":") or valued[0]
    if row.values or "text" not in row.kinds or sum(valued) == len(valued) == 1:
        return False
    if len(row.filled) == 1 and (valued[0] or first.count(" ") > 2):
        return first == row.cells[0]
    only_words = row.kinds.count("text") == len(row.filled)
    return (after_gap and not holds_values) or (not lined_up and only_words)

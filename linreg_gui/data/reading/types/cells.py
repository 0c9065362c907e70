"""Classifying a single cell as missing, a number, a date or time, or text."""

import re
from typing import Literal

import polars as pl

from linreg_gui.data.reading.types import dates, durations, numbers
from linreg_gui.data.reading.types.coded_values import MISSING_TEXT

CellKind = Literal["missing", "number", "date", "text"]
VALUES = ("number", "date")

MISSING_VALUE = frozenset(
    [marker.lower() for marker in MISSING_TEXT]
    + ["n.a.", "#nv", "nat", "-nan", "none", "nil", "missing", "缺失"]
    + ["-", "--", "---", "–", "—", ".", "..", "...", "…", ":", ": c", ": u", ": z"]
)
_FAILED_READING = re.compile(r"[<>≤≥] ?([\d.,]+|lo[dq]|dl)|n\.d\.?|bdl|[-+]?inf(inity)?|#\S+[!?]")
_PADDING = " \t\r\n\0\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"


def kind_of(cell: str) -> CellKind:
    """Classify a cell. A failed reading such as <LOD counts as missing, not as text."""
    if numbers.is_number(cell):
        return "number"
    lower = cell.lower()
    if not cell or lower in MISSING_VALUE or _FAILED_READING.fullmatch(lower):
        return "missing"
    return "date" if dates.is_date(cell) or durations.is_duration(cell) else "text"


def trimmed(cells: pl.Expr) -> pl.Expr:
    """Remove padding, and make empty cells null."""
    bare = cells.str.strip_chars(_PADDING)
    return pl.when(bare != "").then(bare).name.keep()


def trim(cells: pl.Series) -> pl.Series:
    return cells.to_frame("cell").select(trimmed(pl.col("cell"))).to_series()


def is_missing(cells: pl.Series) -> pl.Series:
    """Mark the cells that count as missing in a column of numbers or dates."""
    return cells.str.to_lowercase().is_in(list(MISSING_VALUE)).fill_null(True)


def quoted(text: str, most: int = 60) -> str:
    """Put text in quotation marks for a message, shortened to `most` characters."""
    text = " ".join(text.split())
    return f"“{text if len(text) <= most else text[: most - 1] + '…'}”"

"""Parsing numbers. The patterns work in both `re` and polars."""

import re

import numpy as np
import polars as pl

from linreg_gui.core.arrays import Floats

OTHER_MARK = {".": ",", ",": "."}
_LOOKALIKES = {
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("\u00a0\u2007\u2009\u202f", " "),
    **dict.fromkeys("’ʼ", "'"),
    **{chr(ord(plain) + 0xFEE0): plain for plain in "0123456789+-.%()$"},  # full-width forms
}
_TRANSLATION = str.maketrans(_LOOKALIKES)
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥￥₹₽₩₺₪₫元]|USD|EUR|GBP|CHF|JPY|CNY|RMB|kr|zł|Kč)"


def _number_pattern(mark: str) -> str:
    wholes = [f"[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+" for group in OTHER_MARK[mark] + " '"]
    if mark == ".":
        wholes.append("[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}")  # lakhs and crores
    digits = f"(?:(?:[0-9]+|{'|'.join(wholes)})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    body = f"{digits}(?:[eE][-+]?[0-9]+|[dD][-+][0-9]+)?(?: ?(?:%|{_CURRENCY}))?"
    money = f"(?:{_CURRENCY} *)?"
    return rf"^(?:(?:[-+] ?{money}|{money}[-+]?){body}|{money}\({money}{body}\)|{money}{body}-)$"


_PATTERNS = {mark: _number_pattern(mark) for mark in OTHER_MARK}
_SIMPLE = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?")  # most cells, and quick to tell
_EITHER = re.compile("|".join(_PATTERNS.values()))
FLAG = r"([0-9])(?: [bcdefnprsuz]{1,3}| ?[*†‡]{1,3}| ?\([a-z]\))$"
"""A last digit and the mark of a footnote, or Eurostat's letters for an estimate and the like."""
_FLAG = re.compile(FLAG)


def is_number(cell: str) -> bool:
    if _SIMPLE.fullmatch(cell) or _EITHER.match(cell.translate(_TRANSLATION)):
        return True
    return bool((flag := _FLAG.search(cell)) and _EITHER.match(cell[: flag.end(1)]))


def parse(cells: pl.Series, mark: str) -> Floats:
    """Parse trimmed cells with this decimal mark. A cell that is not a finite number gives NaN."""
    plain = cells
    if mark == ",":
        plain = cells.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
    cast = plain.cast(pl.Float64, strict=False)
    values = cast.to_numpy(writable=True)
    if cast.null_count() > cells.null_count():
        rest = (cast.is_null() & cells.is_not_null()).arg_true()
        texts = cells.gather(rest).str.replace_many(_LOOKALIKES)
        fitting = texts.str.contains(_PATTERNS[mark])
        values[rest.filter(fitting).to_numpy()] = _parse_formatted(texts.filter(fitting), mark)
    values[np.isinf(values)] = np.nan
    return values


def mismatched(cells: pl.Series) -> pl.Series:
    """Mark cells whose unit is not the usual one: 0.6 among percentages, or €6 among dollars."""
    odd = pl.repeat(False, len(cells), eager=True)
    if not cells.str.contains("[%％$€£¥]").any():
        return odd
    figures = cells.str.contains("[1-9]").fill_null(False)  # zero is zero on any scale
    for scales in (cells.str.contains("[%％]"), cells.str.extract("[$€£¥]", 0)):
        if len(known := scales.filter(figures).drop_nulls()):
            odd |= figures & (scales != known.mode().sort()[0]).fill_null(False)
    return odd


def _parse_formatted(texts: pl.Series, mark: str) -> Floats:
    """Parse numbers with thousands separators, currency signs or brackets."""
    digits = texts.str.extract("[0-9.,](?:.*[0-9])?", 0).str.replace_many(
        {OTHER_MARK[mark]: "", " ": "", "'": "", mark: ".", "d": "e", "D": "e"}
    )
    negative = texts.str.contains("^[^0-9]*[-(]|-$").to_numpy()
    return digits.cast(pl.Float64).to_numpy() * np.where(negative, -1.0, 1.0)

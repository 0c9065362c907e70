"""Cells to and from the clipboard, in the form that spreadsheets use."""

import csv
import io
import re
from collections.abc import Iterable

from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import as_spreadsheet_text

MAX_PASTED = 10_000
_NUMBER = re.compile(r"-?[0-9][0-9,]*(\.[0-9]+)?(e-?[0-9]+)?")


def pasted_cells(text: str) -> list[list[str]]:
    """Parse text that a spreadsheet put on the clipboard into rows of cells."""
    if text.count("\t") + text.count("\n") > MAX_PASTED or len(text) > csv.field_size_limit():
        raise InputError(
            f"Up to {MAX_PASTED:,} cells and {csv.field_size_limit():,} characters can be pasted "
            "into a table. To open more as new data, use the File menu."
        )
    return [line or [""] for line in csv.reader(io.StringIO(text, newline=""), "excel-tab")]


def copied_cells(lines: Iterable[Iterable[str]], decimal_mark: str) -> str:
    """Format cells for a spreadsheet, with the system's decimal mark and formulas escaped."""

    def written(cell: str) -> str:
        if _NUMBER.fullmatch(cell):
            return cell.replace(",", "").replace(".", decimal_mark)
        return as_spreadsheet_text(cell)

    text = io.StringIO(newline="")
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(
        map(written, each) for each in lines
    )
    return text.getvalue()

"""Cells to and from the clipboard, in the form that spreadsheets use."""

import csv
import io

from PySide6.QtCore import QLocale, QMimeData
from PySide6.QtGui import QGuiApplication

from linreg_gui.core.errors import InputError
from linreg_gui.export.copied_table import as_rich_text, as_tab_separated
from linreg_gui.presentation.text_table import TextTable

MAX_PASTED = 10_000


def pasted_cells(text: str) -> list[list[str]]:
    """Parse text that a spreadsheet put on the clipboard into rows of cells."""
    if text.count("\t") + text.count("\n") > MAX_PASTED or len(text) > csv.field_size_limit():
        raise InputError(
            f"Up to {MAX_PASTED:,} cells and {csv.field_size_limit():,} characters can be pasted "
            "into a table. To open more as new data, use the File menu."
        )
    return [line or [""] for line in csv.reader(io.StringIO(text, newline=""), "excel-tab")]


def copy_table(table: TextTable) -> None:
    """Put a table on the clipboard, for a word processor, a spreadsheet or a text editor."""
    data = QMimeData()
    data.setHtml(as_rich_text(table))
    data.setText(as_tab_separated([table.headings, *table.rows], QLocale().decimalPoint()))
    QGuiApplication.clipboard().setMimeData(data)

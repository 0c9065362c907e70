"""The user's table for Qt's views. A cell is formatted only when it is drawn."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from linreg_gui.arrays import Flags, Ints
from linreg_gui.data.design import Design
from linreg_gui.data.table import Table
from linreg_gui.qt import theme
from linreg_gui.qt.widgets import tables
from linreg_gui.qt.widgets.basics import bold, tip
from linreg_gui.study.study import Edits

READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
EDITABLE = READ_ONLY | Qt.ItemFlag.ItemIsEditable


class TableModel(tables.Model):
    """With a design, rows that are left out are greyed, and a last column says why."""

    typed = Signal(int, int, str)

    def __init__(self, owner: QWidget) -> None:
        super().__init__()
        self._owner = owner
        self.table = Table((), range(0))
        self.design: Design | None = None
        self.edits: Edits = {}
        self.order: Ints | None = None
        self.marked: Flags | None = None
        self._bold = bold(owner.font())

    def show(self, table: Table, design: Design | None = None, edits: Edits | None = None) -> bool:
        """True if the columns are other ones."""
        self.table, self.design, self.edits = table, design, edits or {}
        headings = [*table.by_name, ""] if design else list(table.by_name)
        other = self.reshape(headings, len(table))
        if headings:
            self.headerDataChanged.emit(tables.ACROSS, 0, len(headings) - 1)
        return other

    def row_at(self, place: int) -> int:
        return place if self.order is None else int(self.order[place])

    def place_of(self, rows: Flags) -> int:
        """Where the first of these rows is shown."""
        return int(np.argmax(rows if self.order is None else rows[self.order]))

    def _why(self, row: int) -> str:
        return self.design.why_left_out(row) if self.design else self.table.broken.get(row, "")

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = tables.DISPLAY
    ) -> Any:
        if orientation != tables.ACROSS:
            if role == tables.DISPLAY and 0 <= section < self.length:
                return str(self.table.numbers[self.row_at(section)])
            return tables.RIGHT if role == tables.ALIGNMENT else None
        if not 0 <= section < len(self.table.columns):
            return None
        column = self.table.columns[section]
        if role == tables.FONT and self.design:
            return (
                self._bold if column.name in (self.design.formula.y, *self.design.values) else None
            )
        if role == tables.TOOLTIP:
            return tip(f"{column.name} ({column.kind})")
        if role == tables.ALIGNMENT:
            return tables.LEFT if column.kind == "text" else tables.RIGHT
        return super().headerData(section, orientation, role)

    def data(self, index: tables.Index, role: int = tables.DISPLAY) -> Any:
        row, place = self.row_at(index.row()), index.column()
        column = self.table.columns[place] if place < len(self.table.columns) else None
        if role == tables.DISPLAY:
            return column.text(row)[:300] if column else self._why(row)
        if role == tables.ALIGNMENT:
            return tables.RIGHT if column and column.kind != "text" else tables.LEFT
        if role == tables.FOREGROUND and self._why(row):
            return theme.colour(theme.palette_of(self._owner), "muted", 0.75)
        if role == tables.BACKGROUND and self.marked is not None and self.marked[row]:
            return theme.colour(theme.palette_of(self._owner), "selected", 0.22)
        if role == tables.FONT and (row, place) in self.edits:
            return self._bold
        if role == tables.TOOLTIP and (why := self._why(row)):
            return tip(f"Left out: {why}")
        return column.text(row) if role == tables.EDIT and column else None

    def flags(self, index: tables.Index) -> Qt.ItemFlag:
        return EDITABLE if self.design and index.column() < len(self.table.columns) else READ_ONLY

    def setData(self, index: tables.Index, value: Any, role: int = tables.EDIT) -> bool:
        if value != self.data(index, tables.EDIT):
            self.typed.emit(self.row_at(index.row()), index.column(), str(value))
        return True

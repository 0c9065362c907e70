"""The user's table for Qt's views. A cell is formatted only when it is drawn."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QWidget

from linreg_gui.core.arrays import Flags, Ints
from linreg_gui.data.table import Table
from linreg_gui.design.matrix import Design
from linreg_gui.qt.style import theme
from linreg_gui.qt.table.cells import shown_cell
from linreg_gui.qt.widgets import table_view
from linreg_gui.qt.widgets.basics import bold, tip
from linreg_gui.study.study import Edits

READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
EDITABLE = READ_ONLY | Qt.ItemFlag.ItemIsEditable


class TableModel(table_view.Model):
    """The data's cells. With a design, unfitted rows are grey, and a last column says why."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__()
        self._owner = owner
        self.table = Table((), range(0))
        self.design: Design | None = None
        self.edits: Edits = {}
        self.order: Ints | None = None
        self.marked: Flags | None = None

    def show(self, table: Table, design: Design | None = None, edits: Edits | None = None) -> bool:
        """Show this table. Returns whether its columns differ from those shown before."""
        self.table, self.design, self.edits = table, design, edits or {}
        headings, length = self.shape()
        other = self.reshape(headings, length)
        if headings:
            self.headerDataChanged.emit(table_view.ACROSS, 0, len(headings) - 1)
        return other

    def shape(self) -> tuple[list[str], int]:
        """The headings and the number of rows on screen."""
        return [*self.table.by_name, *[""] * bool(self.design)], len(self.table)

    def heading_font(self) -> QFont:
        return bold(self._owner.font())

    def row_at(self, place: int) -> int:
        """The table row at a position on screen. The two differ after sorting."""
        return place if self.order is None else int(self.order[place])

    def place_of(self, rows: Flags) -> int:
        """The position on screen of the first of these rows."""
        return int(np.argmax(rows if self.order is None else rows[self.order]))

    def _why_left_out(self, row: int) -> str:
        return (
            self.design.why_left_out(row) if self.design else self.table.malformed_rows.get(row, "")
        )

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = table_view.DISPLAY
    ) -> Any:
        if orientation != table_view.ACROSS:
            if role == table_view.DISPLAY and 0 <= section < self.length:
                return str(self.table.numbers[self.row_at(section)])
            return table_view.RIGHT if role == table_view.ALIGNMENT else None
        if not 0 <= section < len(self.table.columns):
            return None
        column = self.table.columns[section]
        if role == table_view.FONT and self.design:
            used = column.name == self.design.formula.y or column.name in self.design.values
            return self.heading_font() if used else None
        if role == table_view.TOOLTIP:
            return tip(f"{column.name} ({column.kind})")
        if role == table_view.ALIGNMENT:
            return table_view.LEFT if column.kind == "text" else table_view.RIGHT
        return super().headerData(section, orientation, role)

    def data(self, index: table_view.Index, role: int = table_view.DISPLAY) -> Any:
        row, place = self.row_at(index.row()), index.column()
        column = self.table.columns[place] if place < len(self.table.columns) else None
        if role == table_view.DISPLAY:
            return shown_cell(column, row) if column else self._why_left_out(row)
        if role == table_view.ALIGNMENT:
            return table_view.RIGHT if column and column.kind != "text" else table_view.LEFT
        if role == table_view.FOREGROUND and self._why_left_out(row):
            return theme.colour("muted", 0.75)
        if role == table_view.BACKGROUND and self.marked is not None and self.marked[row]:
            return theme.colour("selected", 0.22)
        if role == table_view.BACKGROUND and (row, place) in self.edits:
            return theme.colour("edited")
        if role == table_view.FONT and (row, place) in self.edits:
            return bold(self._owner.font())
        if role == table_view.TOOLTIP and (why := self._why_left_out(row)):
            return tip(f"Not fitted: {why}")
        if role == table_view.TOOLTIP and column and shown_cell(column, row) != column.text(row):
            return tip(column.text(row)[:2000])
        return column.text(row) if role == table_view.EDIT and column else None

    def flags(self, index: table_view.Index) -> Qt.ItemFlag:
        return EDITABLE if self.design and index.column() < len(self.table.columns) else READ_ONLY

"""The sheet's cells. A typed table has empty rows and columns beyond its data, to type into."""

from typing import Any

from PySide6.QtCore import Qt

from linreg_gui.qt.table.data_model import EDITABLE, TableModel
from linreg_gui.qt.widgets import table_view
from linreg_gui.qt.widgets.table_view import ROOT, Index

SPARE_ROWS, SPARE_COLUMNS = 30, 3


class SheetModel(TableModel):
    growing = False  # whether the table is typed

    def shape(self) -> tuple[list[str], int]:
        headings = [*self.table.by_name, *[""] * (SPARE_COLUMNS * self.growing)]
        return headings, len(self.table) + SPARE_ROWS * self.growing

    def reshape(self, headings: list[str], length: int) -> bool:
        """Resize the model. A typed table grows without a reset, which would close the editor."""
        if self.growing and length > self.length > 0:
            self.beginInsertRows(ROOT, self.length, length - 1)
            self.length = length
            self.endInsertRows()
        if self.growing and len(headings) > len(self.headings) > 0:
            self.beginInsertColumns(ROOT, len(self.headings), len(headings) - 1)
            self.headings = headings
            self.endInsertColumns()
        if self.growing and len(headings) == len(self.headings):
            self.headings = headings
        return super().reshape(headings, length)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = table_view.DISPLAY
    ) -> Any:
        if orientation != table_view.ACROSS and self.growing:
            return table_view.Model.headerData(self, section, orientation, role)
        if role == table_view.FONT and orientation == table_view.ACROSS:
            return self.heading_font()
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = table_view.DISPLAY) -> Any:
        if index.row() < len(self.table) and index.column() < len(self.table.columns):
            return super().data(index, role)
        return "" if role == table_view.EDIT else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return EDITABLE

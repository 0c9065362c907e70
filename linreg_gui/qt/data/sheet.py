"""The table of the Data workspace."""

from PySide6.QtCore import QPoint, Signal

from linreg_gui.qt.settings.column_menu import empty
from linreg_gui.qt.table.data_panel import DataPanel


class Sheet(DataPanel):
    menu_opening = Signal(object, str)  # a column's QMenu, to add entries to, and the column's name

    def open_column_menu(self, name: str, at: QPoint) -> None:
        empty(self.cell_menu)
        self.menu_opening.emit(self.cell_menu, name)
        self.cell_menu.popup(at)

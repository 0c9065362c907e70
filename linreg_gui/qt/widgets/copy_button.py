"""The button that copies a table, and says that it has done so."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtWidgets import QPushButton, QWidget

from linreg_gui.presentation.text_table import TextTable
from linreg_gui.qt.widgets.basics import action, styled, tabbed
from linreg_gui.qt.widgets.clipboard import copy_table

COPYING = "Copy the table, for a document or a spreadsheet"
CONFIRMATION_TIME = 1500  # milliseconds


class CopyButton(QPushButton):
    """Copies what `table` returns. It adds the same action to the context menu of `view`."""

    def __init__(self, view: QWidget, table: Callable[[], TextTable]) -> None:
        super().__init__("Copy", autoDefault=False)
        self._table = table
        styled(tabbed(self, "Copy", f"{COPYING} (Ctrl+C)"), "quiet")
        self.clicked.connect(self.copy)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.addAction(action(view, "", "Copy the table", COPYING, self.copy))

    @Slot()
    def copy(self) -> None:
        if (table := self._table()).rows:
            copy_table(table)
            self.setText("Copied")
            QTimer.singleShot(CONFIRMATION_TIME, self, lambda: self.setText("Copy"))

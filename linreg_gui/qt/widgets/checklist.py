"""Check boxes, alone and in lists."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize
from PySide6.QtWidgets import QCheckBox, QStyledItemDelegate, QStyleOptionViewItem

from linreg_gui.qt.widgets.basics import tabbed


def check_box(text: str, explanation: str, clicked: Callable[[bool], object]) -> QCheckBox:
    made = tabbed(QCheckBox(text), text, explanation)
    made.clicked.connect(lambda: clicked(made.isChecked()))
    return made


class TickedItems(QStyledItemDelegate):
    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        """A row height that is the same for every script, with room between the boxes."""
        return QSize(1, option.fontMetrics.height() + 6)

"""Check boxes that can be seen in a dark theme."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionButton,
    QStyleOptionViewItem,
)

from linreg_gui.qt.theme import is_dark
from linreg_gui.qt.widgets.basics import tabbed


def _outline(painter: QPainter, box: QRect, palette: QPalette) -> None:
    """Fusion's own outline is darker than the window, so in a dark theme it cannot be seen."""
    if is_dark(palette):
        painter.setPen(palette.placeholderText().color().darker(130))
        painter.drawRect(box.adjusted(0, 0, -1, -1))


class CheckBox(QCheckBox):
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self.initStyleOption(option := QStyleOptionButton())
        box = self.style().subElementRect(QStyle.SubElement.SE_CheckBoxIndicator, option, self)
        with QPainter(self) as painter:
            _outline(painter, box, self.palette())


def check_box(text: str, explanation: str, clicked: Callable[[bool], object]) -> QCheckBox:
    made = tabbed(CheckBox(text), text, explanation)
    made.clicked.connect(lambda: clicked(made.isChecked()))
    return made


class TickedItems(QStyledItemDelegate):
    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        """The same for every script, and with room between the boxes."""
        return QSize(1, QFontMetrics(QApplication.font()).height() + 4)

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        super().paint(painter, option, index)
        self.initStyleOption(filled := QStyleOptionViewItem(option), index)
        part = QStyle.SubElement.SE_ItemViewItemCheckIndicator
        _outline(
            painter, QApplication.style().subElementRect(part, filled, None), QApplication.palette()
        )

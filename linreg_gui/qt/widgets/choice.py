"""A combo box over values."""

from collections.abc import Callable, Mapping
from typing import Any, cast

from PySide6.QtCore import QSignalBlocker, QSize, QStringListModel, Qt
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
)

from linreg_gui.qt.widgets.basics import styled, tabbed, tip

MAX_ITEMS = 500
"""Past this many values, a plain list of texts is much quicker than items. It has no tooltips."""


class Choice(QComboBox):
    def __init__(
        self, name: str, explanation: str, chosen: Callable[[Any], object], width: int = 6
    ) -> None:
        super().__init__()
        self._labels: list[tuple[Any, str]] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self.setMaxVisibleItems(20)
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the style sheet
        cast(QListView, self.view()).setUniformItemSizes(True)  # or each label would be measured
        tabbed(self, name, explanation)
        self.currentIndexChanged.connect(lambda index: chosen(self._labels[index][0]))

    def offer(self, labels: Mapping[Any, str], value: Any) -> None:
        """Show these values, with one of them current, without calling back."""
        with QSignalBlocker(self):
            if (wanted := list(labels.items())) != self._labels:
                self._labels = wanted
                if len(labels) > MAX_ITEMS:
                    self.setModel(QStringListModel([*labels.values()], self))
                else:
                    self.clear()
                    self.addItems([*labels.values()])
            place = max(self.findData(value), 0)
            if place != self.currentIndex():
                self.setCurrentIndex(place)

    def currentData(self, role: int = Qt.ItemDataRole.UserRole) -> Any:
        return self.itemData(self.currentIndex(), role)

    def itemData(self, index: int, role: int = Qt.ItemDataRole.UserRole) -> Any:
        """The values stay in Python, since giving thousands of them to Qt one by one is slow."""
        if role != Qt.ItemDataRole.UserRole:
            return super().itemData(index, role)
        return self._labels[index][0] if 0 <= index < len(self._labels) else None

    def findData(self, value: Any, *_: Any, **__: Any) -> int:
        return next((index for index, (each, _) in enumerate(self._labels) if each == value), -1)

    def explain(self, explanations: Mapping[Any, str]) -> None:
        """Give each value a tooltip."""
        for index, (value, _) in enumerate(self._labels):
            self.setItemData(index, tip(explanations[value]), Qt.ItemDataRole.ToolTipRole)

    def showPopup(self) -> None:
        """Show the list wide enough for every label, however narrow the box is."""
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 600))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """End a label that does not fit with an ellipsis. Qt would cut it through a letter."""
        self.initStyleOption(option := QStyleOptionComboBox())
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(box, option, field, self).width()
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideRight, room
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past a setting must not change it."""
        event.ignore()


class QuietChoice(Choice):
    """A combo box for a pane's header, without a frame and as wide as its current label."""

    def __init__(self, name: str, explanation: str, chosen: Callable[[Any], object]) -> None:
        super().__init__(name, explanation, chosen, width=3)
        styled(self, "quiet")

    def offer(self, labels: Mapping[Any, str], value: Any) -> None:
        super().offer(labels, value)
        if self.sizeHint().width() != self.width():
            self.updateGeometry()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        text = min(metrics.horizontalAdvance(self.currentText()), 12 * metrics.height())
        return QSize(text + round(2.1 * metrics.height()), super().sizeHint().height())

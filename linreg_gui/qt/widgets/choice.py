"""A combo box over values."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox

from linreg_gui.qt.widgets.basics import tabbed


class Choice(QComboBox):
    def __init__(
        self, name: str, explanation: str, chosen: Callable[[Any], object], width: int = 6
    ) -> None:
        super().__init__()
        self._labels: list[tuple[Any, str]] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(width)
        self.setMaxVisibleItems(20)
        tabbed(self, name, explanation)
        self.currentIndexChanged.connect(lambda index: chosen(self._labels[index][0]))

    def offer(self, labels: Mapping[Any, str], value: Any) -> None:
        """Show these values, with one of them current, without calling back."""
        with QSignalBlocker(self):
            if (wanted := list(labels.items())) != self._labels:
                self._labels = wanted
                self.clear()
                for each, text in wanted:
                    self.addItem(text, each)
            place = next((i for i, (each, _) in enumerate(wanted) if each == value), 0)
            if place != self.currentIndex():
                self.setCurrentIndex(place)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past a setting must not change it."""
        event.ignore()

"""A delegate for table cells that never shows part of a number."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Signal
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from linreg_gui.core.formatting import NUMBER, keep_numbers_whole


class WholeNumbers(QStyledItemDelegate):
    """Text is elided outside its numbers. A cell that is one number asks for a wider column."""

    too_narrow = Signal(int, int)  # the column, and the width that it needs

    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self._view = view
        self._margins = 2 * view.style().pixelMetric(QStyle.PixelMetric.PM_FocusFrameHMargin) + 4

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        text, metrics = option.text, option.fontMetrics
        room = self._view.columnWidth(index.column()) - self._margins
        if text and 0 < room < (width := metrics.horizontalAdvance(text)):
            elided = metrics.elidedText(text, self._view.textElideMode(), room)
            option.text = keep_numbers_whole(text, elided)
            if NUMBER.fullmatch(text):
                self.too_narrow.emit(index.column(), width + 2 * self._margins)

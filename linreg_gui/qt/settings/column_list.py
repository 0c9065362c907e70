"""A list of columns to tick, each with its kind, its count of missing values and a menu."""

from collections.abc import Callable, Collection, Mapping

from PySide6.QtCore import QPoint, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFont, QFontMetrics, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from linreg_gui.data.table import Table
from linreg_gui.qt.widgets.basics import tabbed, tip
from linreg_gui.qt.widgets.table_view import RIGHT, Index

TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
DETAILS = Qt.ItemDataRole.UserRole
KIND_SIGNS = {"number": "123", "text": "abc", "date": "date", "duration": "time"}
DEFAULT_ROWS = 6
ROW_PADDING = 7
EXPLANATION = "Tick the predictors, or double-click one to use it alone. ▾ has more."


def menu_button(row: QRect) -> QRect:
    """The square at the right end of a row."""
    return QRect(row.right() - row.height() + 1, row.top(), row.height(), row.height())


class _ColumnItems(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, option.fontMetrics.height() + ROW_PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        small, details = QFont(option.font), index.data(DETAILS) or ""
        small.setPointSizeF(0.85 * small.pointSizeF())
        button = menu_button(option.rect)
        beside = option.rect.adjusted(0, 0, -button.width(), 0)
        name, measure = QStyleOptionViewItem(option), QFontMetrics(small).horizontalAdvance
        tick = round(1.4 * beside.height())
        spare = beside.width() - tick - option.fontMetrics.horizontalAdvance(index.data())
        # The name comes first. The kind, and then the missing values, are left to the tooltip.
        versions = details, details.rpartition("  ")[0]
        details = next((each for each in versions if measure(each) <= spare), "")
        name.rect = beside.adjusted(0, 0, -measure(details) - 2, 0)
        super().paint(painter, name, index)
        painter.save()
        painter.setPen(option.palette.placeholderText().color())
        painter.drawText(button, Qt.AlignmentFlag.AlignCenter, "▾")
        painter.setFont(small)
        painter.drawText(beside, RIGHT, details)
        painter.restore()


class ColumnList(QListWidget):
    menu_wanted = Signal(str, QPoint)  # the column, and where on the screen

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("x")
        tabbed(self, "Predictors", EXPLANATION)
        self._max_rows, self._query = DEFAULT_ROWS, ""
        self.by_name: dict[str, QListWidgetItem] = {}
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setUniformItemSizes(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setItemDelegate(_ColumnItems(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)

    def row_height(self) -> int:
        return self.fontMetrics().height() + ROW_PADDING

    def sizeHint(self) -> QSize:
        rows = min(max(self.count(), 1), self._max_rows)
        return QSize(1, rows * self.row_height() + 2 * self.frameWidth())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def limit_rows(self, max_rows: int) -> None:
        self._max_rows = max_rows
        self.updateGeometry()

    def show_columns(self, names: list[str], ticked: Collection[str]) -> None:
        """Show the columns without emitting signals. A new list scrolls to its first tick."""
        fresh, ticked = names != list(self.by_name), set(ticked)
        with QSignalBlocker(self):
            if fresh:
                self.clear()
                self.by_name = {name: QListWidgetItem(name, self) for name in names}
            for name, item in self.by_name.items():
                item.setCheckState(TICKED if name in ticked else UNTICKED)
        if fresh:
            self.search(self._query)
            self.updateGeometry()
            if first := next((name for name in names if name in ticked), None):
                self.scrollToItem(self.by_name[first], QListWidget.ScrollHint.PositionAtCenter)

    def enable(self, enabled: Callable[[str], bool]) -> None:
        """Enable only some of the columns, and the list itself only if there are any."""
        wanted = {name: enabled(name) for name in self.by_name}
        with QSignalBlocker(self):
            for name, item in self.by_name.items():
                if wanted[name] != bool(item.flags() & Qt.ItemFlag.ItemIsEnabled):
                    item.setFlags(item.flags() ^ Qt.ItemFlag.ItemIsEnabled)
        self.setEnabled(any(wanted.values()))

    def describe(self, table: Table, missing_counts: Mapping[str, int]) -> None:
        """Show each column's kind and its count of missing values."""
        with QSignalBlocker(self):
            for name in self.by_name.keys() & missing_counts.keys():
                item, kind = self.by_name[name], table[name].kind
                missing = f"{missing_counts[name]:,} missing" if missing_counts[name] else ""
                item.setData(DETAILS, f"{missing}  {KIND_SIGNS[kind]}".strip())
                item.setToolTip(
                    tip(f"{name}: {kind}, {missing or 'no missing values'}\n{EXPLANATION}")
                )
                item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, f"{kind} {missing}")

    def search(self, query: str) -> None:
        """Show the columns whose names hold every word of the query."""
        self._query, words = query, query.casefold().split()
        for name, item in self.by_name.items():
            item.setHidden(not all(word in name.casefold() for word in words))

    def _button_at(self, position: QPoint) -> QListWidgetItem | None:
        item = self.itemAt(position)
        return item if item and menu_button(self.visualItemRect(item)).contains(position) else None

    def _ask_for_menu(self, item: QListWidgetItem) -> None:
        corner = menu_button(self.visualItemRect(item)).bottomLeft()
        self.menu_wanted.emit(item.text(), self.viewport().mapToGlobal(corner))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        item = self._button_at(event.position().toPoint())
        if item and event.button() == Qt.MouseButton.LeftButton:
            self._ask_for_menu(item)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Treat a double click on a tick or on ▾ as two single clicks."""
        position = event.position().toPoint()
        if position.x() < self.row_height() or self._button_at(position):
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if item := self.itemAt(event.pos()) if by_mouse else self.currentItem():
            self._ask_for_menu(item)

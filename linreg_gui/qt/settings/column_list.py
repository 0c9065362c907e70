"""A list of columns to tick, each with its kind, its count of missing values and a menu."""

from collections.abc import Callable, Collection, Mapping

from PySide6.QtCore import QPoint, QRect, QSignalBlocker, QSize, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QContextMenuEvent, QFont, QFontMetrics, QMouseEvent, QPainter, QShowEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from linreg_gui.qt.widgets.basics import tabbed, tip
from linreg_gui.qt.widgets.table_view import RIGHT, Index

TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
DETAILS = Qt.ItemDataRole.UserRole
KIND_SIGNS = {"number": "123", "text": "abc", "date": "date", "duration": "time"}
DEFAULT_ROWS = 6
ROW_PADDING = 7
AT_ONCE = 400
"""The number of rows that are updated in one turn of the event loop."""
EXPLANATION = "Tick the predictors, or double-click one to use it alone. ▾ has more."


def menu_button(row: QRect) -> QRect:
    """The square at the right end of a row."""
    return QRect(row.right() - row.height() + 1, row.top(), row.height(), row.height())


def _matches(name: str, words: list[str]) -> bool:
    return not words or all(word in name.casefold() for word in words)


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
        self._max_rows, self._words = DEFAULT_ROWS, list[str]()
        self._names, self._ticked, self._disabled = list[str](), set[str](), set[str]()
        self._details: Mapping[str, tuple[str, int]] = {}
        self._outdated: list[int] = []  # the rows that wait for an update
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._update_some)
        self.itemChanged.connect(self._remember_tick)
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
        before, self._ticked = self._ticked, set(ticked)
        if names == self._names:
            self._update(before ^ self._ticked)
            return
        self._names, self._outdated = names, []
        with QSignalBlocker(self):
            self.clear()
            self.addItems(names)
        self.updateGeometry()
        self._update(set(names), around=self._first_ticked_row())
        self._scroll_to_first_tick()

    def _first_ticked_row(self) -> int:
        return next((row for row, name in enumerate(self._names) if name in self._ticked), 0)

    def _scroll_to_first_tick(self) -> None:
        if self.count():
            first = self.item(self._first_ticked_row())
            self.scrollToItem(first, QListWidget.ScrollHint.PositionAtCenter)

    def showEvent(self, event: QShowEvent) -> None:
        """A hidden list does not know its height, and its ticks may have changed elsewhere."""
        super().showEvent(event)
        if not event.spontaneous():
            self._scroll_to_first_tick()

    def enable(self, enabled: Callable[[str], bool]) -> None:
        """Enable only some of the columns, and the list itself only if there are any."""
        before, self._disabled = self._disabled, {name for name in self._names if not enabled(name)}
        self._update(before ^ self._disabled)
        self.setEnabled(len(self._disabled) < len(self._names))

    def describe(self, details: Mapping[str, tuple[str, int]]) -> None:
        """Show each column's kind and its count of missing values."""
        before, self._details = self._details, details
        self._update({name for name, each in details.items() if before.get(name) != each})

    def search(self, query: str) -> None:
        """Show the columns whose names hold every word of the query."""
        before, self._words = self._words, query.casefold().split()
        self._update(
            {name for name in self._names if _matches(name, before) != _matches(name, self._words)}
        )

    @Slot(QListWidgetItem)
    def _remember_tick(self, item: QListWidgetItem) -> None:
        (self._ticked.add if item.checkState() == TICKED else self._ticked.discard)(item.text())

    def _update(self, names: Collection[str], around: int | None = None) -> None:
        """Bring these columns' rows up to date, beginning with those that can be seen."""
        if names:
            top = self.verticalScrollBar().value() if around is None else around
            rows = {*self._outdated, *(at for at, name in enumerate(self._names) if name in names)}
            self._outdated = sorted(rows, key=lambda row: abs(row - top))
            self._update_some()

    @Slot()
    def _update_some(self) -> None:
        now, self._outdated = self._outdated[:AT_ONCE], self._outdated[AT_ONCE:]
        with QSignalBlocker(self):
            for row in now:
                self._update_item(self.item(row), self._names[row])
        if self._outdated:
            self._timer.start()

    def _update_item(self, item: QListWidgetItem, name: str) -> None:
        item.setCheckState(TICKED if name in self._ticked else UNTICKED)
        item.setHidden(not _matches(name, self._words))
        if (name in self._disabled) == bool(item.flags() & Qt.ItemFlag.ItemIsEnabled):
            item.setFlags(item.flags() ^ Qt.ItemFlag.ItemIsEnabled)
        if name in self._details:
            kind, gaps = self._details[name]
            missing = f"{gaps:,} missing" if gaps else ""
            item.setData(DETAILS, f"{missing}  {KIND_SIGNS[kind]}".strip())
            item.setToolTip(tip(f"{name}: {kind}, {missing or 'no missing values'}\n{EXPLANATION}"))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, f"{kind} {missing}")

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

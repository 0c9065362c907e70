"""A table view that stays quick at any length, and the base of its models."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    QTimer,
    Signal,
    Slot,
)
from PySide6.QtGui import (
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import described, shortcut_key
from linreg_gui.qt.widgets.clipboard import pasted_cells
from linreg_gui.qt.widgets.whole_numbers import WholeNumbers

Index = QModelIndex | QPersistentModelIndex
Cells = Callable[[], list[list[str]]]
"""Returns rows of cell texts. It may parse the clipboard and fail, so a worker calls it."""
ROOT = QModelIndex()
# Plain integers, as views ask for every role of every cell and enums are slow to compare.
DISPLAY, DECORATION, EDIT, TOOLTIP = 0, 1, 2, 3
FONT, ALIGNMENT, BACKGROUND, FOREGROUND = 6, 7, 8, 9
RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value
LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
ACROSS = Qt.Orientation.Horizontal
MAX_COLUMN_WIDTH = 18  # in line heights
MAX_FITTED, AT_ONCE = 300, 12  # columns
SPREAD_ROWS = 8  # measured besides the first, since a sorted file has other values further down


class _RowHeader(QHeaderView):
    def sizeHint(self) -> QSize:
        """Use a fixed width if there is one. Qt would measure 200 rows at every change."""
        fixed = self.minimumWidth() == self.maximumWidth()
        return self.minimumSize() if fixed else super().sizeHint()


class TableView(QTableView):
    """A table view. While it has the focus, Paste goes to its cells and to nothing else."""

    measured_rows = 12
    delegate_class: type[WholeNumbers] = WholeNumbers

    def __init__(self, model: QAbstractItemModel, name: str, explanation: str) -> None:
        super().__init__()
        self._widest_row_number = ""
        self._unfitted, self._shrinking = range(0), False
        self._needed: dict[int, int] = {}  # widths by column
        described(self, name, explanation)
        self.setVerticalHeader(_RowHeader(Qt.Orientation.Vertical, self, sectionsClickable=True))
        model.setParent(self)
        self.setModel(model)
        self.setItemDelegate(delegate := self.delegate_class(self))
        delegate.too_narrow.connect(self._widen, Qt.ConnectionType.QueuedConnection)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(0)
        self._fit_rows()
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # A header asks whether whole columns are selected, which walks every row.
            header.setSelectionModel(QItemSelectionModel(model, header))
            header.setResizeContentsPrecision(0)

    def event(self, event: QEvent) -> bool:
        if (key := shortcut_key(event)) and key.matches(QKeySequence.StandardKey.Paste):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste(QGuiApplication.clipboard().text())
        elif event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def copy(self) -> None:
        """Copy the current cell, with all its digits."""
        if (at := self.currentIndex()).isValid():
            QGuiApplication.clipboard().setText(at.data(EDIT) or at.data(DISPLAY) or "")

    def paste(self, text: str) -> None:
        """Offer a spreadsheet's cells to the model, from the current cell on, if it is editable."""
        model, at = self.model(), self.currentIndex()
        editable = at.isValid() and model.flags(at) & Qt.ItemFlag.ItemIsEditable
        if editable and isinstance(model, Model) and text:
            model.entered.emit(at.row(), at.column(), partial(pasted_cells, text))

    def fit_columns(self, *, shrink: bool = True) -> None:
        """Size the columns to their headings and some rows, once the table can be seen."""
        self._shrinking = shrink or (self._shrinking and bool(self._unfitted))
        self._unfitted = range(min(self.model().columnCount(), MAX_FITTED))
        self._fit_some()

    @Slot()
    def _fit_some(self) -> None:
        """Measure a few columns per turn of the event loop, so that a wide table cannot stall."""
        if not (self.isVisible() and self._unfitted):
            return
        model, line = self.model(), self.fontMetrics().height()
        padding = round(0.85 * line)
        now, self._unfitted = self._unfitted[:AT_ONCE], self._unfitted[AT_ONCE:]
        now = now[: max(model.columnCount() - now.start, 0)]
        every = range(model.rowCount())
        rows = {*every[: self.measured_rows], *every[:: -(len(every) // SPREAD_ROWS + 1)]}
        for column in now:
            font = model.headerData(column, ACROSS, FONT) or self.font()
            heading = model.headerData(column, ACROSS, DISPLAY) or ""
            widths = (self.text_width(row, column) for row in rows)
            width = max([QFontMetrics(font).size(0, heading).width(), *widths]) + padding
            if self._shrinking or width > self._needed.get(column, 0):
                self._needed[column] = width
        self.size_columns(now)
        if self._unfitted:
            QTimer.singleShot(0, self, self._fit_some)

    def text_width(self, row: int, column: int) -> int:
        """The width of a cell's text in its own font, with its icon."""
        cell = self.model().index(row, column)
        metrics = QFontMetrics(font) if (font := cell.data(FONT)) else self.fontMetrics()
        icon = round(1.5 * metrics.height()) if cell.data(DECORATION) else 0
        return metrics.horizontalAdvance(cell.data(DISPLAY) or "") + icon

    @Slot(int, int)
    def _widen(self, column: int, width: int) -> None:
        self._needed[column] = max(width, self._needed.get(column, 0))
        self.setColumnWidth(column, max(width, self.columnWidth(column)))

    def size_columns(self, measured: range) -> None:
        """Set the widths, now that these columns have been measured."""
        widest = MAX_COLUMN_WIDTH * self.fontMetrics().height()
        for column in measured:
            self.setColumnWidth(column, min(self._needed[column], widest))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Outline the current editable cell, as its whole row may be selected."""
        super().paintEvent(event)
        at = self.currentIndex()
        if self.hasFocus() and at.isValid() and at.flags() & Qt.ItemFlag.ItemIsEditable:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.colour("link"))
                painter.drawRect(self.visualRect(at).adjusted(0, 0, -1, -1))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fit_some()

    def fit_row_numbers(self, widest: str) -> None:
        self._widest_row_number = widest
        self._fit_rows()

    def _fit_rows(self) -> None:
        metrics, header = self.fontMetrics(), self.verticalHeader()
        header.setDefaultSectionSize(metrics.height() + 7)
        if self._widest_row_number:
            header.setFixedWidth(metrics.horizontalAdvance(self._widest_row_number) + 16)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.model():
            self._fit_rows()
            self.fit_columns()


class Model(QAbstractTableModel):
    """A table model whose shape is given by `headings` and `length`."""

    entered = Signal(int, int, object)  # `Cells` were typed or pasted, from this row and column

    def __init__(self) -> None:
        super().__init__()
        self.headings: list[str] = []
        self.length = 0

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.length

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return self.headings[section] if orientation == ACROSS else str(section + 1)
        return RIGHT if role == ALIGNMENT else None

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        if value != self.data(index, EDIT):
            self.entered.emit(index.row(), index.column(), lambda: [[str(value)]])
        return True

    def reshape(self, headings: list[str], length: int) -> bool:
        """Announce new content, and return whether the columns have changed."""
        other = headings != self.headings
        if not other and length == self.length + 1:  # a reset would close an open editor
            self.beginInsertRows(ROOT, self.length, self.length)
            self.length = length
            self.endInsertRows()
        if other or length != self.length:
            self.beginResetModel()
            self.headings, self.length = headings, length
            self.endResetModel()
        elif length and headings:
            self.dataChanged.emit(self.index(0, 0), self.index(length - 1, len(headings) - 1))
        return other

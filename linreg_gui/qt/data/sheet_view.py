"""A table view with a spreadsheet's keys."""

import math

from PySide6.QtCore import QEvent, QItemSelectionModel, QLocale, QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemView, QLineEdit

from linreg_gui.export.copied_table import as_tab_separated
from linreg_gui.presentation.numerals import Numeral
from linreg_gui.qt.data.header import SummaryHeader
from linreg_gui.qt.data.sheet_model import SheetModel
from linreg_gui.qt.table.editable_view import EditableView
from linreg_gui.qt.widgets.basics import shortcut_key
from linreg_gui.qt.widgets.table_view import EDIT
from linreg_gui.qt.widgets.whole_numbers import WholeNumbers

Key, Trigger = Qt.Key, QAbstractItemView.EditTrigger
MOVES = {
    Key.Key_Tab: (0, 1),
    Key.Key_Backtab: (0, -1),
    Key.Key_Return: (1, 0),
    Key.Key_Enter: (1, 0),
    Key.Key_Down: (1, 0),
    Key.Key_Up: (-1, 0),
}
COMMAND = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
MIN_WIDTH = 6.2  # of a column, in lines of text, for its header


class _MovingOn(WholeNumbers):
    """Commits a cell and moves to the next at once. Qt's own delay is too long for fast typing."""

    moved = Signal(object)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if pressed and isinstance(editor, QLineEdit) and (key := event.key()) in MOVES:  # type: ignore[attr-defined]
            self.commitData.emit(editor)
            self.closeEditor.emit(editor, self.EndEditHint.NoHint)
            self.moved.emit(Key(key))
            return True
        return super().eventFilter(editor, event)


class SheetView(EditableView):
    cleared = Signal()  # Delete was pressed in a typed table
    delegate_class = _MovingOn
    _revealing: int | None = None  # the column to keep in view

    def __init__(self, model: SheetModel, header: SummaryHeader) -> None:
        super().__init__(model, "Data", "")
        self._model = model
        self._first_column: int | None = None  # where Tab was first pressed, for Enter to return to
        self.setHorizontalHeader(header)
        header.setSelectionModel(QItemSelectionModel(model, header))
        header.setDefaultSectionSize(self._min_width())
        self.itemDelegate().moved.connect(self._move_on)  # type: ignore[attr-defined]

    def set_growing(self, growing: bool) -> None:
        """Switch between a typed table, edited by typing, and a file's, by double click or F2."""
        triggers, behaviour = Trigger.DoubleClicked | Trigger.EditKeyPressed, self.SelectionBehavior
        self.setEditTriggers(triggers | Trigger.AnyKeyPressed if growing else triggers)
        self.setSelectionBehavior(behaviour.SelectItems if growing else behaviour.SelectRows)
        self.setTabKeyNavigation(growing)
        self.setShowGrid(growing)
        self.setAlternatingRowColors(not growing)

    def copy(self) -> None:
        """Copy the selected block of a typed table, or else the current cell."""
        if not (self._model.growing and (blocks := self.selectionModel().selection()).count()):
            super().copy()
            return
        block = blocks.at(0)
        rows, columns = range(block.top(), block.bottom() + 1), range(block.width())
        lines = ([self._cell(row, block.left() + at) for at in columns] for row in rows)
        QGuiApplication.clipboard().setText(as_tab_separated(lines, QLocale().decimalPoint()))

    def _cell(self, row: int, place: int) -> str:
        """Return a cell's text for copying, as a `Numeral` if it is a number."""
        text: str = self._model.index(row, place).data(EDIT)
        if text and (column := self._model.table.columns[place]).kind == "number":
            value = float(column.values[self._model.row_at(row)])
            return Numeral(value, text) if math.isfinite(value) else text
        return text

    def _min_width(self) -> int:
        return round(MIN_WIDTH * self.fontMetrics().height())

    def size_columns(self, measured: range) -> None:
        super().size_columns(measured)
        for column in measured:
            width = self.columnWidth(column) + self.fontMetrics().height() // 2  # for the ▾
            self.setColumnWidth(column, max(width, self._min_width()))
        if self._revealing is not None:
            self.reveal(self._revealing)

    def reveal(self, column: int) -> None:
        """Scroll sideways to a column, and keep it in view until all the widths are known."""
        self._revealing = column if self._unfitted else None
        self.updateGeometries()
        self.scrollTo(self._model.index(max(self.rowAt(0), 0), column))

    def _move_on(self, key: Qt.Key) -> None:
        """Move to the next cell for this key, as a spreadsheet does."""
        at, (down, right), first = self.currentIndex(), MOVES[key], self._first_column
        column = at.column() + right
        if key in (Key.Key_Return, Key.Key_Enter) and first is not None:
            column = first
        self._first_column = (at.column() if first is None else first) if right else None
        if (index := self._model.index(at.row() + down, column)).isValid():
            flags = QItemSelectionModel.SelectionFlag
            whole = flags.NoUpdate if self._model.growing else flags.Rows
            self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | whole)

    def event(self, event: QEvent) -> bool:
        """Keep plain keys from the window, where Space and the arrows would run the fit."""
        if key := shortcut_key(event):
            # In a file's table, Delete is the window's: it excludes the selected rows.
            wanted = self._model.growing if key.key() == Key.Key_Delete else key.text()
            if wanted and not key.modifiers() & COMMAND:
                event.accept()
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Key(event.key())
        if self._model.growing and key in (Key.Key_Delete, Key.Key_Backspace):
            self.cleared.emit()
        elif self._model.growing and key in MOVES.keys() - {Key.Key_Up, Key.Key_Down}:
            if self.hasFocus():  # and not the editor of a column's name
                self._move_on(key)
        else:
            if not event.text() and key != Key.Key_Shift:
                self._first_column = None
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._first_column = None
        super().mousePressEvent(event)

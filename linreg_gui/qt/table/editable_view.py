"""A table view whose cells can be edited while the study updates behind it."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemDelegate, QAbstractItemView, QLineEdit, QWidget

from linreg_gui.qt.widgets.table_view import EDIT, Index, TableView

Cursor = QAbstractItemView.CursorAction
ENTERED = QAbstractItemDelegate.EndEditHint.SubmitModelCache  # Enter has closed the editor


class EditableView(TableView):
    tabs_down = False  # whether Tab and Enter go down each column, and then on to the next
    _initial_text = ""  # of the open editor

    @property
    def editing(self) -> bool:
        return self.state() == QAbstractItemView.State.EditingState

    def edit(  # type: ignore[override]
        self,
        index: Index,
        trigger: QAbstractItemView.EditTrigger = QAbstractItemView.EditTrigger.AllEditTriggers,
        event: QEvent | None = None,
    ) -> bool:
        was_open = self.indexWidget(index) is not None
        began = super().edit(index, trigger, event)  # type: ignore[arg-type]
        if not was_open and isinstance(editor := self.indexWidget(index), QLineEdit):
            typed = trigger == QAbstractItemView.EditTrigger.AnyKeyPressed  # it has the key already
            self._initial_text = index.data(EDIT) if typed else editor.text()
        return began

    def commitData(self, editor: QWidget) -> None:
        """Commit only a changed text. The editor's own may be out of date, or cut to its limit."""
        if isinstance(editor, QLineEdit) and editor.text() != self._initial_text:
            self._initial_text = editor.text()
            super().commitData(editor)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        entered = self.editing and hint == ENTERED
        super().closeEditor(editor, hint)
        if entered and self.tabs_down:
            following = self.moveCursor(Cursor.MoveNext, Qt.KeyboardModifier.NoModifier)
            if following.isValid():
                self.setCurrentIndex(following)

    def dataChanged(self, first: Index, last: Index, roles: Sequence[int] = ()) -> None:
        """Leave an open editor alone. Qt would replace its text and drop its selection."""
        if self.editing:
            self.viewport().update()
        else:
            super().dataChanged(first, last, roles)

    def moveCursor(self, action: Cursor, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Tab and Shift+Tab go to the nearest editable cell, and stop at the table's ends."""
        if action not in (Cursor.MoveNext, Cursor.MovePrevious):
            return super().moveCursor(action, modifiers)
        model, at = self.model(), self.currentIndex()
        order, direction = -1 if self.tabs_down else 1, 1 if action == Cursor.MoveNext else -1
        line, cell = (at.row(), at.column())[::order]
        length = model.rowCount() if self.tabs_down else model.columnCount()
        for distance in range(1, length + 1):
            place = line * length + cell + direction * distance
            row, column = divmod(place, length)[::order]
            index = model.index(row, column)
            if index.isValid() and index.flags() & Qt.ItemFlag.ItemIsEditable:
                return index
        return QModelIndex()

    def keyboardSearch(self, text: str) -> None:
        """Ignore a stray key. Qt would search every row for it, and move the selection."""

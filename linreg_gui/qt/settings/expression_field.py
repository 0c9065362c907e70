"""A line for a formula or a condition. It completes names, and underlines a mistake."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QLineF, QRect, QStringListModel, Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCompleter, QLineEdit, QStyle, QStyleOptionFrame

from linreg_gui.core.formatting import shortened
from linreg_gui.data.table import Table
from linreg_gui.design.expression import FUNCTIONS, ExpressionError, quote_name
from linreg_gui.presentation.kinds.catalogue import presenter_for
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import described, explain
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.study import Study

_PIECES = re.compile(r"`[^`]*`?|'[^']*'?|\"[^\"]*\"?|\w[\w.]*")
_ACCEPTING = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)


def completions(before: str, table: Table) -> tuple[int, list[str]]:
    """The start of the last name in `before`, and its completions, likeliest first."""
    pieces = list(_PIECES.finditer(before))
    if not pieces or pieces[-1].end() < len(before):
        return len(before), []
    start, typed = pieces[-1].start(), pieces[-1][0]
    word = typed.removeprefix("`").casefold()
    names = [name for name in table.by_name if word in name.casefold()]
    if typed[0].isdigit():  # more likely a number than the middle of a name
        names = [name for name in names if len(word) > 2 and name.startswith(word)]
    names.sort(key=lambda name: not name.casefold().startswith(word))
    functions = (each for each in (*FUNCTIONS, "poly", "spline") if each.startswith(typed))
    found = [*map(quote_name, names), *(f"{each}(" for each in functions)]
    return start, [] if found == [typed] else found


class ExpressionEdit(QLineEdit):
    """A line that completes the names of the columns of `table()`."""

    entered = Signal()  # by Enter

    def __init__(self, table: Callable[[], Table | None], placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self._table = table
        self.mistake: tuple[int, int] | None = None
        self._choices = QStringListModel(self)
        self.names = QCompleter(self._choices, self)
        self.names.setWidget(self)
        self.names.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.names.activated.connect(self._insert_completion)
        self.textEdited.connect(self._show_completions)
        self.cursorPositionChanged.connect(lambda: self.update())  # for the ellipses
        self.returnPressed.connect(self.entered)

    def underline(self, span: tuple[int, int]) -> None:
        self.mistake = span
        self.update()

    def _before_cursor(self) -> str:
        return self.text().encode("utf-16-le")[: 2 * self.cursorPosition()].decode("utf-16-le")

    @Slot()
    def _show_completions(self) -> None:
        self.mistake, table, popup = None, self._table(), self.names.popup()
        assert popup is not None
        found = completions(self._before_cursor(), table)[1] if table is not None else []
        self._choices.setStringList(found)
        if not found:
            popup.hide()
            return
        place = self.cursorRect()
        place.setWidth(popup.sizeHintForColumn(0) + 3 * self.fontMetrics().height())
        self.names.complete(place)
        popup.setCurrentIndex(self.names.completionModel().index(-1, 0))

    @Slot(str)
    def _insert_completion(self, name: str) -> None:
        if (table := self._table()) is not None:
            before = self._before_cursor()
            start = _utf16_length(before[: completions(before, table)[0]])
            self.setSelection(start, _utf16_length(before) - start)
            self.insert(name)

    def event(self, event: QEvent) -> bool:
        """While completions are shown, Tab accepts one, and Enter accepts a chosen one."""
        pressed = event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent)
        if pressed and (popup := self.names.popup()) and popup.isVisible():
            key, row = event.key(), popup.currentIndex().row()  # type: ignore[attr-defined]
            if key in _ACCEPTING or key == Qt.Key.Key_Escape:
                popup.hide()
                if key == Qt.Key.Key_Tab or (key in _ACCEPTING and row >= 0):
                    self._insert_completion(self._choices.stringList()[max(row, 0)])
                elif key in _ACCEPTING:
                    self.entered.emit()
                event.accept()
                return True
        return super().event(event)

    def _x_of(self, place: int) -> int:
        """Where a place in the text is drawn. It may be outside the field."""
        measure = self.fontMetrics().horizontalAdvance
        origin = self.cursorRect().center().x() + 1 - measure(self._before_cursor())
        return origin + measure(self.text()[:place])

    def ellipses(self) -> list[QRect]:
        """The place of an ellipsis at each end where text is hidden. None covers the cursor."""
        self.initStyleOption(option := QStyleOptionFrame())
        room = self.style().subElementRect(QStyle.SubElement.SE_LineEditContents, option, self)
        width, places = self.fontMetrics().horizontalAdvance(" …"), []
        if self._x_of(0) < room.left() - width / 4:
            places.append(QRect(room.left(), room.top(), width, room.height()))
        if self._x_of(len(self.text())) > room.right() + width / 4:
            places.append(QRect(room.right() + 1 - width, room.top(), width, room.height()))
        cursor = self.cursorRect().center()
        return [each for each in places if not (self.hasFocus() and each.contains(cursor))]

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            for place in self.ellipses():
                painter.fillRect(place, self.palette().base())
                painter.drawText(place, Qt.AlignmentFlag.AlignCenter, "…")
            if self.mistake is not None:
                (left, right), cursor = map(self._x_of, self.mistake), self.cursorRect()
                painter.setPen(QPen(theme.colour("accent"), 2.5))
                y = cursor.bottom() + 1
                painter.drawLine(QLineF(left, y, max(right, left + cursor.height() / 2), y))


class ExpressionField(ExpressionEdit):
    """A field that sets `setting` on Enter. Refused text stays until Esc."""

    def __init__(
        self, workbench: Workbench, setting: str, hint: str, placeholder: str = ""
    ) -> None:
        super().__init__(lambda: workbench.study.table if workbench.study else None, placeholder)
        self.setting, declared = setting, SETTINGS[setting]
        self._explanation = f"{declared.help}. {hint}"
        described(self, declared.label, self._explanation).setObjectName(self.setting)
        self._workbench = workbench
        self._accepted = ""  # the study's own text
        self._shown: object = None  # what that text was made from
        self._sent: str | None = None  # the text that the study has been asked to take
        self.entered.connect(self._commit)
        self.editingFinished.connect(self._commit_if_modified)
        workbench.controller.failed.connect(self._underline_mistake)
        workbench.controller.opened.connect(self._show_accepted)
        workbench.controller.follow(workbench.controller.caught_up, self._sync)

    def text_of(self, study: Study) -> str:
        return getattr(study.settings, self.setting) or ""

    def changes_for(self, text: str) -> Mapping[str, Any]:
        return {self.setting: text if text.strip() else None}

    @Slot(object)
    def _sync(self, controls: ControlState) -> None:
        before = self._accepted
        if self._shown != (shown := (controls.study.settings, controls.study.problem)):
            self._shown, self._accepted = shown, self.text_of(controls.study)
        taken = self._sent == self.text() and self.mistake is None
        self._sent = None
        if taken or (self._accepted != before and not self.isModified()):
            self._show_accepted()

    @Slot()
    def _show_accepted(self) -> None:
        self.mistake = None
        self.setText(self._accepted)
        explain(self, f"{shortened(self._accepted, 2000)}\n\n{self._explanation}".strip())
        if not self.hasFocus():
            self.home(False)
        self.update()

    @Slot()
    def _commit(self) -> None:
        self.setModified(False)
        self.mistake, self._sent = None, self.text()
        unchanged = self.text() == self._accepted
        self._workbench.controller.change({} if unchanged else self.changes_for(self.text()))

    @Slot()
    def _commit_if_modified(self) -> None:
        if self.isModified():
            self._commit()

    @Slot(object, object)
    def _underline_mistake(self, error: BaseException, changes: Mapping[str, Any]) -> None:
        if self._sent != self.text() or changes != self.changes_for(self.text()):
            return
        self.mistake = 0, len(self.text())
        if isinstance(error, ExpressionError) and error.setting == self.setting:
            self.mistake = error.start, error.end
            self.setCursorPosition(_utf16_length(self.text()[: error.end]))
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._show_accepted()
            self._workbench.controller.acted.emit()
            self.clearFocus()
        else:
            super().keyPressEvent(event)


class FormulaField(ExpressionField):
    def text_of(self, study: Study) -> str:
        return presenter_for(study.problem).formula(study.settings)


def _utf16_length(text: str) -> int:
    """The length as Qt counts it, in UTF-16 code units."""
    return len(text.encode("utf-16-le")) // 2

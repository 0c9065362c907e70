"""A message of up to two lines across the window, with buttons that act on it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMessageBox, QWidget

from linreg_gui.core.formatting import shortened
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import beside, button, described, explain, literal, styled
from linreg_gui.qt.widgets.dialogs import present
from linreg_gui.qt.widgets.elided import TwoLines
from linreg_gui.qt.widgets.icon_button import IconButton

Button = tuple[str, Callable[[], object]]
MAX_LENGTH = 2000
MAX_TITLE_LENGTH = 40
MAX_BUTTONS = 5


class Banner(QWidget):
    changed = Signal()  # it has gained or lost its message
    dismissed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.active = False
        self._tint = "link"
        self._actions: Sequence[Button] = ()
        self.message = TwoLines()
        self._more = styled(
            button("More…", "Read the whole message", self._show_full_message), "quiet"
        )
        # Made once, so that they can be clicked while a run plays and the message changes.
        self.buttons = [
            button("Fix", "Fix", partial(self._run_button_action, i)) for i in range(MAX_BUTTONS)
        ]
        close = IconButton("close", "Hide this message", "Hide this message")
        close.clicked.connect(self.clear)
        close.clicked.connect(self.dismissed)
        beside(self, (self.message, 1), self._more, *self.buttons, close)
        self.setContentsMargins(14, 0, 6, 0)
        self.hide()

    def say(self, text: str, actions: Sequence[Button] = (), tint: str = "accent") -> None:
        self.message.setText(shortened(text, MAX_LENGTH))
        explain(self.message, self.message.text())
        for made, (title, _) in zip(self.buttons, actions, strict=False):
            if made.accessibleName() != title:
                described(made, title, title).setText(literal(shortened(title, MAX_TITLE_LENGTH)))
        for index, made in enumerate(self.buttons):
            made.setVisible(index < len(actions))
        self._actions = actions
        if tint != self._tint:
            self._tint = tint
            self.update()
        self._set_active(True)
        self._update_more_button()

    def clear(self) -> None:
        self._set_active(False)

    def _set_active(self, active: bool) -> None:
        if active != self.active:
            self.active = active
            self.changed.emit()

    def _run_button_action(self, index: int) -> None:
        self._actions[index][1]()

    def _update_more_button(self) -> None:
        if layout := self.layout():
            layout.activate()
        self._more.setVisible(self.message.cut_short)

    def _show_full_message(self) -> None:
        box = QMessageBox(QMessageBox.Icon.NoIcon, "Message", self.message.text(), parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        present(box)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_more_button()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour(self._tint, 0.45))
            painter.setBrush(theme.colour(self._tint, 0.13))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)

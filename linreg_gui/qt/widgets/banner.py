"""A message across the window, with buttons that act on it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QWidget

from linreg_gui.qt import theme
from linreg_gui.qt.widgets.basics import button, label, small_button

Button = tuple[str, Callable[[], object]]
LONGEST = 700


class Banner(QWidget):
    dismissed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._tint = "run0"
        self._actions: Sequence[Button] = ()
        self.buttons: list[QPushButton] = []
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.message.setMinimumWidth(200)
        close = small_button("✕", "Hide this message", self.hide)
        close.setAutoRaise(True)
        close.clicked.connect(self.dismissed)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(14, 5, 6, 5)
        self._row.addWidget(self.message, 1)
        self._row.addWidget(close)
        self.hide()

    def say(self, text: str, actions: Sequence[Button] = (), tint: str = "accent") -> None:
        self.message.setText(text if len(text) <= LONGEST else text[:LONGEST] + "…")
        # Buttons that stay the same are kept, so that they can be clicked while a run plays.
        if [text for text, _ in actions] != [text for text, _ in self._actions]:
            for old in self.buttons:
                old.hide()
                old.deleteLater()
            self.buttons = [
                button(text, text, partial(self._act, index))
                for index, (text, _) in enumerate(actions)
            ]
            for index, new in enumerate(self.buttons):
                self._row.insertWidget(1 + index, new)
        self._actions = actions
        if tint != self._tint:
            self._tint = tint
            self.update()
        self.show()

    def _act(self, index: int) -> None:
        self._actions[index][1]()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.palette_of(self)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour(palette, self._tint, 0.15))
            painter.fillRect(0, 0, 4, self.height(), theme.colour(palette, self._tint))

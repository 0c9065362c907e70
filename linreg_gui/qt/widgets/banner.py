"""A message across the window, with buttons that act on it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from linreg_gui.qt import theme
from linreg_gui.qt.widgets.basics import button, described, label, literal, small_button

Button = tuple[str, Callable[[], object]]
LONGEST = 700
MOST_BUTTONS = 5


class Banner(QWidget):
    dismissed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._tint = "run0"
        self._actions: Sequence[Button] = ()
        # Made once, so that they can be clicked while a run plays and the message changes.
        self.buttons = [button("Fix", "Fix", partial(self._act, i)) for i in range(MOST_BUTTONS)]
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.message.setMinimumWidth(200)
        close = small_button("✕", "Hide this message", self.hide)
        close.setAutoRaise(True)
        close.clicked.connect(self.dismissed)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 5, 6, 5)
        for widget in (self.message, *self.buttons, close):
            layout.addWidget(widget, widget is self.message)
        self.hide()

    def say(self, text: str, actions: Sequence[Button] = (), tint: str = "accent") -> None:
        self.message.setText(text if len(text) <= LONGEST else text[:LONGEST] + "…")
        for made, (title, _) in zip(self.buttons, actions, strict=False):
            if made.accessibleName() != title:
                described(made, title, title).setText(literal(title))
        for index, made in enumerate(self.buttons):
            made.setVisible(index < len(actions))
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

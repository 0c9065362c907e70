"""One-line texts that give way when there is no room."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QLabel, QSizePolicy

from linreg_gui.qt import theme
from linreg_gui.qt.widgets.basics import tabbed


def _paint_elided(painter: QPainter, room: QRect, text: str) -> None:
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
    painter.drawText(room, Qt.AlignmentFlag.AlignVCenter.value | Qt.TextFlag.TextSingleLine, shown)


class Elided(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint_elided(painter, self.rect(), self.text())


class LinkButton(QAbstractButton):
    def __init__(self, name: str, clicked: Callable[[], object]) -> None:
        super().__init__()
        tabbed(self, name, name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda: clicked())

    def sizeHint(self) -> QSize:
        return QSize(60, self.fontMetrics().height() + 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            font = painter.font()
            font.setUnderline(self.hasFocus())
            painter.setFont(font)
            painter.setPen(theme.colour(theme.palette_of(self), "run0"))
            _paint_elided(painter, self.rect().adjusted(6, 0, 0, 0), self.text())

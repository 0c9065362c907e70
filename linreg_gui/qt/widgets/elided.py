"""Labels that are elided when there is no room."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QTextLayout
from PySide6.QtWidgets import QAbstractButton, QLabel, QSizePolicy

from linreg_gui.core.formatting import keep_numbers_whole
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import tabbed

LEFT = Qt.AlignmentFlag.AlignLeft


def _paint_elided(painter: QPainter, room: QRect, text: str, side: Qt.AlignmentFlag = LEFT) -> None:
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
    flags = (side | Qt.AlignmentFlag.AlignVCenter).value | Qt.TextFlag.TextSingleLine
    painter.drawText(room, flags, keep_numbers_whole(text, shown))


class Elided(QLabel):
    """A label of one line."""

    def __init__(self, side: Qt.AlignmentFlag = LEFT) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._side = side
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint_elided(painter, self.rect(), self.text(), self._side)


class TwoLines(QLabel):
    """A label that wraps onto a second line, and elides the rest."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def _lines(self) -> list[str]:
        """Split the text into what fits on the first line and, if there is more, the rest."""
        text = " ".join(self.text().split())
        layout = QTextLayout(text, self.font())
        layout.beginLayout()
        (first := layout.createLine()).setLineWidth(self.width())
        layout.endLayout()
        units, cut = text.encode("utf-16-le", "replace"), 2 * first.textLength()  # as Qt counts
        return [part.decode("utf-16-le") for part in (units[:cut], units[cut:]) if part]

    @property
    def cut_short(self) -> bool:
        measure = self.fontMetrics().horizontalAdvance
        return any(measure(line) > self.width() for line in self._lines()[1:])

    def paintEvent(self, event: QPaintEvent) -> None:
        lines, height = self._lines(), self.fontMetrics().height()
        top = (self.height() - len(lines) * height) // 2
        with QPainter(self) as painter:
            for index, line in enumerate(lines):
                room = QRect(0, top + index * height, self.width(), height)
                _paint_elided(painter, room, line.rstrip())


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
            painter.setPen(theme.colour("link"))
            _paint_elided(painter, self.rect().adjusted(6, 0, 0, 0), self.text())

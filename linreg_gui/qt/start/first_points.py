"""The blank canvas, until it has enough points for a fit and so can become a study."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import described
from linreg_gui.study.actions.canvas import SPAN, Point, enough

CENTRED = Qt.AlignmentFlag.AlignCenter
TICKS = 10
MARGINS = 347, 178, -45, -52  # left, top, right and bottom


class FirstPoints(QWidget):
    ready = Signal()  # there are enough points for a fit

    def __init__(self) -> None:
        super().__init__()
        described(self, "Blank canvas", "Click to add a point")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.points: list[Point] = []
        self.classes = False

    def clear(self, *, classes: bool) -> None:
        self.points, self.classes = [], classes
        self.update()

    def _frame(self) -> QRectF:
        """The plot area. It matches Watch's fit, so that the points stay in place there."""
        scale = theme.scale_of(self)
        return QRectF(self.rect()).adjusted(*(scale * margin for margin in MARGINS))

    def position_of(self, x: float, y: float) -> QPointF:
        frame, (low, high) = self._frame(), SPAN
        across, up = ((value - low) / (high - low) for value in (x, y))
        return frame.bottomLeft() + QPointF(across * frame.width(), -up * frame.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        frame, at, (low, high) = self._frame(), event.position(), SPAN
        if not frame.contains(at):
            return
        shares = (at.x() - frame.left()) / frame.width(), (frame.bottom() - at.y()) / frame.height()
        x, y = (round(low + share * (high - low), 2) for share in shares)
        shift = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        other = self.classes and bool(shift or event.button() == Qt.MouseButton.RightButton)
        self.points.append(Point(x, y, other))
        self.update()
        if enough(self.points, classes=self.classes):
            self.ready.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, line, (low, high) = theme.palette_of(self), self.fontMetrics().height(), SPAN
        with QPainter(self) as painter:
            painter.fillRect(self._frame(), theme.colour(palette, "paper"))
            for tick in range(TICKS + 1):
                value = low + tick * (high - low) / TICKS
                bottom, left = self.position_of(value, low), self.position_of(low, value)
                painter.setPen(theme.colour(palette, "edge"))
                painter.drawLine(bottom, self.position_of(value, high))
                painter.drawLine(left, self.position_of(high, value))
                painter.setPen(theme.colour(palette, "muted"))
                for centre in (bottom + QPointF(0, 0.8 * line), left - QPointF(line, 0)):
                    box = QRectF(centre - QPointF(line, line), centre + QPointF(line, line))
                    painter.drawText(box, CENTRED, f"{value:g}")
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for point in self.points:
                of_class = "positive" if point.other_class else "negative"
                painter.setBrush(theme.colour(palette, of_class if self.classes else "data"))
                painter.drawEllipse(self.position_of(point.x, point.y), line / 3, line / 3)

"""The equation, legend and caption above a plot."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.primitives import strip
from linreg_gui.charts.primitives.figure import Box, Key
from linreg_gui.qt.plots.painting import Surface, paint_mark
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import explain

MARGIN = 8
MAX_ROWS = 5


class Strip(QWidget):
    """The legend strip. It grows to fit but shrinks only on request, so the plot does not jump."""

    def __init__(self) -> None:
        super().__init__()
        self.keys: tuple[Key, ...] = ()
        self._placed: list[strip.Placed] = []
        self._rows = 1
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_keys(self, keys: tuple[Key, ...], *, shrink: bool) -> None:
        if keys != self.keys or shrink:
            self.keys = keys
            text = "\n".join(key.text for key in keys)
            explain(self, text)
            self.setAccessibleName(text)
            self._lay_out(shrink)

    def _lay_out(self, shrink: bool) -> None:
        metrics, scale = self.fontMetrics(), theme.scale_of(self)
        # Places are worked out at the usual size of text, and scaled as they are painted.
        width = (self.width() - 2 * MARGIN) / scale
        self._placed = list(
            strip.flow(self.keys, width, lambda text: metrics.horizontalAdvance(text) / scale)
        )
        needed = min(max((each.row + 1 for each in self._placed), default=1), MAX_ROWS)
        self._rows = needed if shrink else max(needed, self._rows)
        self.setFixedHeight(self._rows * (metrics.height() + 2) + 5)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out(shrink=True)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._lay_out(shrink=True)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, metrics = theme.current_palette(), self.fontMetrics()
        height, scale = metrics.height() + 2, theme.scale_of(self)
        # A swatch is in pixels at the usual size of text, with y pointing down.
        surface = Surface(QRectF(0, 0, scale, scale), Box(0, 1, 1, 0), palette, scale)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("paper"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for key, row, offset in self._placed:
                x, top = MARGIN + offset * scale, 4 + row * height
                if row >= MAX_ROWS:
                    break
                if swatch := strip.swatch(key, x / scale, (top + height / 2) / scale):
                    paint_mark(painter, swatch, surface)
                    x += strip.SWATCH * scale
                room = int(self.width() - x - 4)
                painter.setPen(theme.colour("ink" if key.swatch else key.colour))
                text = strip.elided(key.text, room, metrics.horizontalAdvance)
                flags = Qt.AlignmentFlag.AlignVCenter.value | Qt.TextFlag.TextSingleLine
                painter.drawText(QRectF(x, top, room, height), flags, text)

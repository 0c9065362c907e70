"""A plot's axes: grid lines, tick labels and titles."""

import math
from typing import Any

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter

from linreg_gui.charts.primitives.figure import Axis, Box, Figure
from linreg_gui.charts.primitives.palette import Palette
from linreg_gui.charts.primitives.ticks import Ticks, rotation, ticks
from linreg_gui.qt.style.theme import colour_in


class Axes:
    def __init__(self) -> None:
        self.x = self.y = Axis()
        self.box = Box(0, 1, 0, 1)
        self.frame = QRectF()
        self._gutter = 0
        self._angle, self._depth = 0, 0.0  # of the x labels, and the room under the plot for them
        self._ticks: tuple[Ticks, Ticks] = [], []
        self._laid_out: Any = None

    def lay_out(
        self, figure: Figure, box: Box, size: QRectF, metrics: QFontMetrics, scale: float
    ) -> bool:
        """Compute the ticks and the plot's rectangle, and return whether anything changed."""
        x, y = figure.x, figure.y
        if self._laid_out == (wanted := (x, y, box, size)):
            return False
        if figure.projected:
            self.frame, self.box, self._laid_out = size, box, wanted
            return True
        line = metrics.height()
        self._angle, self._depth = 0, float(line)
        if x.kind == "text":
            self._rotate_levels(x, box, size, metrics, scale)
        height = max(size.height() - 1.5 * line - self._depth - 9, 10)
        up = ticks(y, box.bottom, box.top, height / scale, upright=True)
        widest = max((metrics.horizontalAdvance(text) for _, text in up), default=0)
        # The gutter only grows while the quantity stays, or the plot would twitch as it plays.
        if y.label != self.y.label or widest <= self._gutter - 40:
            self._gutter = 0
        self._gutter = max(self._gutter, widest, 30)
        left = line + self._gutter + 14
        self.frame = QRectF(left, line // 2, max(size.width() - left - 14, 10), height)
        self._ticks = ticks(x, box.left, box.right, self.frame.width() / scale, upright=False), up
        self.x, self.y, self.box, self._laid_out = x, y, box, wanted
        return True

    def _rotate_levels(
        self, x: Axis, box: Box, size: QRectF, metrics: QFontMetrics, scale: float
    ) -> None:
        """Rotate a category's labels if they would overlap, and make room for them."""
        line = metrics.height()
        width = size.width() - line - max(self._gutter, 45) - 28
        if len(found := ticks(x, box.left, box.right, width / scale, upright=False)) < 2:
            return
        widest = max(metrics.horizontalAdvance(text) for _, text in found)
        self._angle = rotation((found[1][0] - found[0][0]) * width / box.width, widest, line)
        if self._angle:
            depth = widest * math.sin(math.radians(self._angle)) + line / 2
            self._depth = min(depth, 0.4 * size.height())

    def _paint_rotated(self, painter: QPainter, x: float, text: str) -> None:
        metrics, angle = painter.fontMetrics(), math.radians(self._angle)
        room = min((self._depth - metrics.height() / 2) / math.sin(angle), x / math.cos(angle))
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, math.ceil(room) + 1)
        painter.save()
        painter.translate(x, self.frame.bottom() + 6)
        painter.rotate(-self._angle)
        painter.drawText(QPointF(-metrics.horizontalAdvance(text), metrics.ascent() / 2), text)
        painter.restore()

    def _paint_break(self, painter: QPainter, span: tuple[float, float]) -> None:
        """Mark a break in the x axis with two slashes."""
        frame, box, size = self.frame, self.box, painter.fontMetrics().height() / 6
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for at in span:
            if box.left < at < box.right:
                x, y = frame.left() + (at - box.left) / box.width * frame.width(), frame.bottom()
                painter.drawLine(QLineF(x - size, y + 2 * size, x + size, y - 2 * size))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def paint(self, painter: QPainter, palette: Palette) -> None:
        frame, box, metrics = self.frame, self.box, painter.fontMetrics()
        line = metrics.height()
        across = [
            (frame.left() + (at - box.left) / (box.right - box.left) * frame.width(), text)
            for at, text in self._ticks[0]
        ]
        up = [
            (frame.bottom() - (at - box.bottom) / (box.top - box.bottom) * frame.height(), text)
            for at, text in self._ticks[1]
        ]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(colour_in(palette, "grid"))
        painter.drawLines(
            [QLineF(x, frame.top(), x, frame.bottom()) for x, _ in across]
            + [QLineF(frame.left(), y, frame.right(), y) for y, _ in up]
        )
        painter.setPen(colour_in(palette, "muted", 0.5))
        painter.drawPolyline([frame.topLeft(), frame.bottomLeft(), frame.bottomRight()])
        painter.setPen(colour_in(palette, "muted"))
        if self.x.break_span:
            self._paint_break(painter, self.x.break_span)
        measure, ascent = metrics.horizontalAdvance, metrics.ascent()
        for x, text in across:
            if self._angle:
                self._paint_rotated(painter, x, text)
                continue
            left = min(x - measure(text) / 2, frame.right() + 12 - measure(text))
            painter.drawText(QPointF(left, frame.bottom() + 4 + ascent), text)
        for y, text in up:
            painter.drawText(QPointF(frame.left() - 6 - measure(text), y + ascent - line / 2), text)
        painter.setPen(colour_in(palette, "ink"))
        title = metrics.elidedText(self.x.label, Qt.TextElideMode.ElideMiddle, int(frame.width()))
        bottom = frame.bottom() + 5 + self._depth + ascent
        painter.drawText(QPointF(frame.center().x() - measure(title) / 2, bottom), title)
        room = int(frame.height() + 2 * line)
        title = metrics.elidedText(self.y.label, Qt.TextElideMode.ElideMiddle, room)
        painter.rotate(-90)
        start = max(frame.center().y() + measure(title) / 2, measure(title) + 2)
        painter.drawText(QPointF(-start, 4 + ascent), title)
        painter.rotate(90)

    def forget(self) -> None:
        """Clear the cached layout, so that the next `lay_out` computes it again."""
        self._laid_out = None

"""Icons that are drawn, so that they are sharp at any scale and suit either theme."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF

Corners = list[tuple[float, float]]
"""The vertices of a shape, on a grid of 16 by 16, with y pointing down."""


def _bar(left: float, right: float) -> Corners:
    return [(left, 3.5), (right, 3.5), (right, 12.5), (left, 12.5)]


def _arrow(base: float, tip: float) -> Corners:
    return [(base, 3.5), (tip, 8), (base, 12.5)]


def _tick(x: float, y: float) -> Corners:
    return [(x, y - 1.7), (x, y + 1.7)]


FILLED = {
    "play": [_arrow(4, 12.5)],
    "pause": [_bar(4, 6), _bar(10, 12)],
    "step": [_bar(3.5, 4), _arrow(7, 13)],
    "step_back": [_bar(12, 12.5), _arrow(9, 3)],
    "reset": [_bar(1.5, 2), _arrow(8.5, 4), _arrow(14.5, 10)],
    "to_end": [_bar(14, 14.5), _arrow(7.5, 12), _arrow(1.5, 6)],
    "swatch": [_bar(3.5, 12.5)],
}
STROKED: dict[str, list[Corners]] = {
    "maximise": [[(9.5, 3), (13, 3), (13, 6.5)], [(3, 9.5), (3, 13), (6.5, 13)]],
    "restore": [[(9.5, 3), (9.5, 6.5), (13, 6.5)], [(3, 9.5), (6.5, 9.5), (6.5, 13)]],
    "options": [[(2.5, 5), (13.5, 5)], _tick(10, 5), [(2.5, 11), (13.5, 11)], _tick(6, 11)],
    "close": [[(4.5, 4.5), (11.5, 11.5)], [(4.5, 11.5), (11.5, 4.5)]],
}
PIXELS = 96


def icon(name: str, colour: QColor) -> QIcon:
    pixmap = QPixmap(PIXELS, PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    pen = QPen(colour, 1.0 if name in FILLED else 1.5)
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(PIXELS / 16, PIXELS / 16)
        painter.setPen(pen)
        painter.setBrush(colour)
        for corners in FILLED.get(name, ()):
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
        for corners in STROKED.get(name, ()):
            painter.drawPolyline(QPolygonF([QPointF(*corner) for corner in corners]))
    return QIcon(pixmap)

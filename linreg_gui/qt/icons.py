"""Icons that are drawn, so that they are sharp at any scale and suit either theme."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QPolygonF

Shape = list[tuple[float, float]]


def _bar(left: float, right: float) -> Shape:
    return [(left, 3), (right, 3), (right, 13), (left, 13)]


def _arrow(base: float, tip: float) -> Shape:
    return [(base, 3), (tip, 8), (base, 13)]


SHAPES = {
    "play": [_arrow(4, 13)],
    "pause": [_bar(4, 7), _bar(9, 12)],
    "step": [_bar(3, 5), _arrow(6.5, 13)],
    "step_back": [_bar(11, 13), _arrow(9.5, 3)],
    "reset": [_bar(1, 3), _arrow(9, 3), _arrow(15, 9)],
    "to_end": [_bar(13, 15), _arrow(7, 13), _arrow(1, 7)],
    "swatch": [_bar(3, 13)],
}


def icon(name: str, colour: QColor) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        for shape in SHAPES[name]:
            painter.drawPolygon(QPolygonF([QPointF(4 * x, 4 * y) for x, y in shape]))
    return QIcon(pixmap)

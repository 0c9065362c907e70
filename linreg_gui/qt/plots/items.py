"""Each kind of mark as a pyqtgraph item."""

from functools import cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainterPath, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsPixmapItem

from linreg_gui.charts.figure import Area, Label, Line, Mark, Points, Shade
from linreg_gui.charts.palette import Palette
from linreg_gui.qt.theme import colour, usual_points

OPACITIES = 12
SYMBOLS = {"circle": "o", "triangle": "t1", "diamond": "d", "star": "star"}


def plain_pen(palette: Palette, role: str, opacity: float = 1.0, width: float = 1.0) -> QPen:
    """A pen that ignores the plot's scale counts in the screen's own pixels."""
    pen: QPen = pg.mkPen(colour(palette, role, opacity))
    pen.setWidthF(width * QGuiApplication.primaryScreen().devicePixelRatio())
    return pen


def line_pen(line: Line, palette: Palette, scale: float) -> QPen:
    pen = plain_pen(palette, line.colour, line.opacity, line.width * scale)
    if line.dashed:
        pen.setDashPattern([5 / line.width, 5 / line.width])
    return pen


class LineItem(pg.PlotCurveItem):
    def draw(self, line: Line, palette: Palette, scale: float) -> None:
        # Stroking one long, jagged, wide path takes Qt far longer than its segments do.
        pen = line_pen(line, palette, scale)
        slow = len(line.x) > 320 and pen.widthF() > 1 and not line.dashed
        self.setSegmentedLineMode("on" if slow else "off")
        self.setData(line.x, line.y, pen=pen, connect="finite", antialias=True)


class PointsItem(pg.ScatterPlotItem):
    def draw(self, points: Points, palette: Palette, scale: float) -> None:
        known = np.isfinite(points.x) & np.isfinite(points.y)
        pen, brush = None, None
        if points.hollow:
            pen = pg.mkPen(colour(palette, points.colour), width=1.6 * scale)
        elif isinstance(points.opacity, np.ndarray):
            shades = np.linspace(0, 1, OPACITIES + 1)
            brushes = [pg.mkBrush(colour(palette, points.colour, shade)) for shade in shades]
            brush = [brushes[i] for i in np.rint(points.opacity[known] * OPACITIES).astype(int)]
        else:
            brush = pg.mkBrush(colour(palette, points.colour, points.opacity))
        symbol = SYMBOLS[points.symbol]
        size = scale * points.size * (1 if points.symbol == "circle" else 1.25)
        self.setData(
            points.x[known],
            points.y[known],
            pen=pen,
            brush=brush,
            size=size,
            symbol=symbol,
            antialias=True,
        )

    def mouseClickEvent(self, event: Any) -> None:
        event.ignore()


class AreaItem(QGraphicsPathItem):
    def draw(self, area: Area, palette: Palette, scale: float) -> None:
        path = QPainterPath()
        for outline in area.outlines():
            path.addPath(pg.arrayToQPath(*outline))
        self.setPen(QPen(Qt.PenStyle.NoPen))
        self.setBrush(colour(palette, area.colour, area.opacity))
        self.setPath(path)


@cache
def _opacities(name: str) -> list[int]:
    return [opacity << 24 | int(name[1:], 16) for opacity in range(256)]


class ShadeItem(QGraphicsPixmapItem):
    def draw(self, shade: Shade, palette: Palette, scale: float) -> None:
        cells, (left, right, bottom, top) = np.ascontiguousarray(shade.opacity), shade.box
        height, width = cells.shape
        image = QImage(cells.data, width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(_opacities(palette[shade.colour]))
        self.setPixmap(QPixmap.fromImage(image))
        self.setShapeMode(QGraphicsPixmapItem.ShapeMode.BoundingRectShape)
        self.setTransformationMode(Qt.TransformationMode(int(shade.smooth)))
        across, up = (right - left) / width, (top - bottom) / height
        self.setTransform(QTransform(across, 0, 0, up, left, bottom))


class LabelItem(pg.TextItem):
    def draw(self, label: Label, palette: Palette, scale: float) -> None:
        font = QGuiApplication.font()
        font.setPointSizeF(usual_points() * scale)
        self.setFont(font)
        self.setText(label.text, colour(palette, label.colour))
        self.fill = pg.mkBrush(colour(palette, "paper", 0.75 if len(label.text) > 3 else 0.0))
        self.setAnchor(label.anchor)
        self.setPos(label.x, label.y)


ITEMS: dict[type, Any] = {
    Line: LineItem,
    Points: PointsItem,
    Area: AreaItem,
    Shade: ShadeItem,
    Label: LabelItem,
}


class Layers:
    """Keeps a view box's items in step with a set of marks. An unchanged mark costs nothing."""

    def __init__(self, box: pg.ViewBox) -> None:
        self._box = box
        self._drawn: dict[str, tuple[Mark, Any]] = {}

    def draw(
        self, marks: dict[str, Mark], palette: Palette, scale: float, *, afresh: bool = False
    ) -> None:
        for name, (mark, item) in list(self._drawn.items()):
            if type(marks.get(name)) is not type(mark):
                self._box.removeItem(item)
                del self._drawn[name]
        for depth, (name, mark) in enumerate(marks.items()):
            old, item = self._drawn.get(name, (None, None))
            if item is None:
                item = ITEMS[type(mark)]()
                self._box.addItem(item, ignoreBounds=True)
            if afresh or mark != old:
                item.draw(mark, palette, scale)
            item.setZValue(depth)
            self._drawn[name] = mark, item

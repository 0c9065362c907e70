"""Each kind of mark as a pyqtgraph item."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from linreg_gui.charts.figure import Area, Label, Line, Mark, Points, Shade
from linreg_gui.charts.palette import Palette
from linreg_gui.qt.theme import colour

OPACITIES = 12
SYMBOLS = {"circle": "o", "triangle": "t1", "diamond": "d", "star": "star"}


def line_pen(line: Line, palette: Palette) -> QPen:
    pen: QPen = pg.mkPen(colour(palette, line.colour, line.opacity), width=line.width)
    if line.dashed:
        pen.setDashPattern([5 / line.width, 5 / line.width])
    return pen


class LineItem(pg.PlotCurveItem):
    def draw(self, line: Line, palette: Palette) -> None:
        # Stroking one long, jagged, wide path takes Qt far longer than its segments do.
        self.setSegmentedLineMode("on" if len(line.x) > 320 and not line.dashed else "off")
        self.setData(line.x, line.y, pen=line_pen(line, palette), connect="finite", antialias=True)


class PointsItem(pg.ScatterPlotItem):
    def draw(self, points: Points, palette: Palette) -> None:
        known = np.isfinite(points.x) & np.isfinite(points.y)
        pen, brush = None, None
        if points.hollow:
            pen = pg.mkPen(colour(palette, points.colour), width=1.6)
        elif isinstance(points.opacity, np.ndarray):
            shades = np.linspace(0, 1, OPACITIES + 1)
            brushes = [pg.mkBrush(colour(palette, points.colour, shade)) for shade in shades]
            brush = [brushes[i] for i in np.rint(points.opacity[known] * OPACITIES).astype(int)]
        else:
            brush = pg.mkBrush(colour(palette, points.colour, points.opacity))
        symbol = SYMBOLS[points.symbol]
        size = points.size * (1 if points.symbol == "circle" else 1.25)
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
    def draw(self, area: Area, palette: Palette) -> None:
        path = QPainterPath()
        for outline in area.outlines():
            path.addPath(pg.arrayToQPath(*outline))
        self.setPen(QPen(Qt.PenStyle.NoPen))
        self.setBrush(colour(palette, area.colour, area.opacity))
        self.setPath(path)


class ShadeItem(pg.ImageItem):
    _smooth = False

    def draw(self, shade: Shade, palette: Palette) -> None:
        table = np.empty((256, 4), dtype=np.uint8)
        table[:, :3], table[:, 3] = list(bytes.fromhex(palette[shade.colour][1:])), np.arange(256)
        left, right, bottom, top = shade.box
        self._smooth = shade.smooth
        self.setOpts(axisOrder="row-major")
        self.setImage(shade.opacity, autoLevels=False, levels=None, lut=table)
        self.setRect(QRectF(left, bottom, right - left, top - bottom))

    def paint(self, painter: QPainter, *arguments: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._smooth)
        super().paint(painter, *arguments)


class LabelItem(pg.TextItem):
    def draw(self, label: Label, palette: Palette) -> None:
        self.setText(label.text, colour(palette, label.colour))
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

    def draw(self, marks: dict[str, Mark], palette: Palette, *, afresh: bool = False) -> None:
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
                item.draw(mark, palette)
            item.setZValue(depth)
            self._drawn[name] = mark, item

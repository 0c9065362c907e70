"""Painting marks with QPainter, in a few calls however many points they have."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QImage, QPainter, QPen, QPixmap, QPolygonF

from linreg_gui.charts.primitives.figure import (
    SMALL_TEXT,
    Area,
    Box,
    Label,
    Line,
    Mark,
    Points,
    Polygon,
    Shade,
)
from linreg_gui.charts.primitives.palette import SHAPES, Palette
from linreg_gui.charts.primitives.simplifying import simplified
from linreg_gui.core.arrays import Floats
from linreg_gui.qt.style.theme import colour_in

MAX_STROKED = 200
"""Stroking one long, jagged, wide path takes Qt far longer than its segments do."""


class Surface(NamedTuple):
    """The paint target: `box`, in the plot's units, is mapped to `frame`, in pixels."""

    frame: QRectF
    box: Box
    palette: Palette
    scale: float

    def place(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Convert coordinates in the plot's units to pixels."""
        frame, box = self.frame, self.box
        across = frame.left() + (x - box.left) * (frame.width() / box.width)
        return across, frame.top() + (box.top - y) * (frame.height() / box.height)


def _paint_line(painter: QPainter, line: Line, surface: Surface) -> None:
    x, y = simplified(*surface.place(line.x, line.y))
    pen = QPen(colour_in(surface.palette, line.colour, line.opacity), line.width * surface.scale)
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    if line.dashed:
        pen.setDashPattern([5 / line.width, 4 / line.width])
    painter.setPen(pen)
    if len(x) > MAX_STROKED and not line.dashed and pen.widthF() > 1:
        ends = np.column_stack([x[:-1], y[:-1], x[1:], y[1:]])
        segments = _array(QLineF, ends[np.isfinite(ends.sum(axis=1))])
        painter.drawLines(*segments.drawargs())
    elif math.isfinite(x @ y):
        painter.drawPolyline(pg.functions.arrayToQPolygonF(x, y))
    else:
        painter.strokePath(pg.arrayToQPath(x, y, connect="finite"), pen)


def _array(kind: type, fields: Floats) -> PrimitiveArray:
    """A C++ array of `kind`, each made of one row of `fields`. Hold it while Qt reads it."""
    array = PrimitiveArray(kind, fields.shape[1])
    array.resize(len(fields))
    array.ndarray()[:] = fields
    return array


@lru_cache(maxsize=256)
def _symbol(name: str, size: float, ink: str, outline: float) -> QImage:
    """Render a marker of `size` device pixels. A line width in `outline` makes it hollow."""
    side = 2 * math.ceil(0.7 * size + outline)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        painter.setPen(QPen(QColor(ink), outline) if outline else QPen(Qt.PenStyle.NoPen))
        if not outline:
            painter.setBrush(QColor(ink))
        if corners := SHAPES.get(name):
            painter.drawPolygon(QPolygonF([QPointF(*corner) * size for corner in corners]))
        else:
            painter.drawEllipse(QPointF(), size / 2, size / 2)
    return image


def _paint_points(painter: QPainter, points: Points, surface: Surface) -> None:
    ratio = painter.device().devicePixelRatioF()
    zoom, ink = surface.scale * ratio, surface.palette[points.colour]
    symbol = _symbol(points.symbol, points.size * zoom, ink, 1.6 * zoom if points.hollow else 0)
    side = symbol.width()
    # The fields of a PixmapFragment: centre, source rectangle, scales, rotation and opacity.
    fields = np.empty((len(points.x), 10))
    fields[:, 0], fields[:, 1] = surface.place(points.x, points.y)
    fields[:, 2:9] = 0, 0, side, side, 1 / ratio, 1 / ratio, 0
    fields[:, 9] = 1.0 if points.hollow else points.opacity
    if len(fields := fields[np.isfinite(fields[:, 0] + fields[:, 1])]):
        fragments = _array(QPainter.PixmapFragment, fields)
        painter.drawPixmapFragments(*fragments.drawargs(), QPixmap.fromImage(symbol))  # type: ignore[call-arg]


def _paint_area(painter: QPainter, area: Area, surface: Surface) -> None:
    if outlines := area.outlines():
        # One path, with a gap after each outline.
        x, y = (np.concatenate([np.r_[each[i], np.nan] for each in outlines]) for i in (0, 1))
        _paint_polygon(painter, Polygon(x, y, area.colour, area.opacity), surface)


def _paint_polygon(painter: QPainter, polygon: Polygon, surface: Surface) -> None:
    path = pg.arrayToQPath(*surface.place(polygon.x, polygon.y), connect="finite")
    path.setFillRule(Qt.FillRule.WindingFill)
    painter.fillPath(path, colour_in(surface.palette, polygon.colour, polygon.opacity))


@cache
def _opacities(name: str) -> list[int]:
    """The colour table of 256 opacities of one `#rrggbb` colour, as ARGB integers."""
    return [opacity << 24 | int(name[1:], 16) for opacity in range(256)]


def _paint_shade(painter: QPainter, shade: Shade, surface: Surface) -> None:
    cells = np.ascontiguousarray(shade.opacity[::-1])
    height, width = cells.shape
    image = QImage(cells.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(_opacities(surface.palette[shade.colour]))
    (left, right), (bottom, top) = surface.place(np.array(shade.box[:2]), np.array(shade.box[2:]))
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shade.smooth)
    painter.drawImage(QRectF(left, top, right - left, bottom - top), image)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)


def _paint_label(painter: QPainter, label: Label, surface: Surface) -> None:
    x, y = map(float, surface.place(np.array(label.x), np.array(label.y)))
    if not abs(x) + abs(y) < 1e6:
        return
    font = QFont(painter.font())
    if label.small:
        painter.setFont(_scaled_font(font, SMALL_TEXT))
    size, margin = painter.fontMetrics().size(0, label.text), 3 * surface.scale
    width, height = size.width() + 2 * margin, size.height() + 2 * margin
    room = QRectF(x - label.anchor[0] * width, y - label.anchor[1] * height, width, height)
    if (frame := surface.frame).contains(x, y):  # then all of the text should be too
        room.moveLeft(max(min(room.left(), frame.right() - width), frame.left()))
        room.moveTop(max(min(room.top(), frame.bottom() - height), frame.top()))
    if len(label.text) > 3 and not label.small:
        painter.fillRect(
            room.adjusted(1, margin, -1, -margin), colour_in(surface.palette, "paper", 0.75)
        )
    painter.setPen(colour_in(surface.palette, label.colour))
    painter.drawText(room, Qt.AlignmentFlag.AlignCenter.value, label.text)
    painter.setFont(font)


def _scaled_font(font: QFont, factor: float) -> QFont:
    scaled = QFont(font)
    scaled.setPointSizeF(factor * QFontInfo(font).pointSizeF())
    return scaled


@np.errstate(all="ignore")
def paint_mark(painter: QPainter, mark: Mark, surface: Surface) -> None:
    match mark:
        case Line() if len(mark.x) > 1:
            _paint_line(painter, mark, surface)
        case Points() if len(mark.x):
            _paint_points(painter, mark, surface)
        case Area():
            _paint_area(painter, mark, surface)
        case Polygon() if len(mark.x):
            _paint_polygon(painter, mark, surface)
        case Shade():
            _paint_shade(painter, mark, surface)
        case Label():
            _paint_label(painter, mark, surface)

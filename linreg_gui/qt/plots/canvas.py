"""A pyqtgraph view that draws marks, pans and zooms, and reports gestures in the plot's units."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent

from linreg_gui.charts.primitives.figure import Box, Figure, Mark
from linreg_gui.qt.plots.axes import Axes
from linreg_gui.qt.plots.layers import Layers
from linreg_gui.qt.plots.painting import Surface
from linreg_gui.qt.style import theme

Point = tuple[float, float]
Drag = Callable[[Point, bool], None]
"""Takes where the pointer is, and whether it has been released."""

PAN = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
RESTYLED = (QEvent.Type.PaletteChange, QEvent.Type.FontChange)
ZOOM = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


class Pad(pg.ViewBox):
    """The plot's interactive area. `grab` may take over a drag, which otherwise pans."""

    clicked = Signal(object, object)  # the point and the keyboard's modifiers
    boxed = Signal(object)

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.grab: Callable[[Point], Drag | None] = lambda point: None
        self._drag: Drag | None = None
        self._boxing = False
        self.disableAutoRange()
        self.rbScaleBox.setPen(pg.mkPen(theme.LIGHT["selected"]))
        self.rbScaleBox.setBrush(theme.colour_in(theme.LIGHT, "selected", 0.12))
        self.setFlag(self.GraphicsItemFlag.ItemIsFocusable, False)

    def point(self, position: QPointF) -> Point:
        """Convert a position in this item's pixels to the plot's units."""
        found = self.mapToView(position)
        return found.x(), found.y()

    def let_go(self) -> None:
        """Ignore the rest of the current drag, because its data has been replaced."""
        if self._drag:
            self._drag = lambda point, released: None

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self.clicked.emit(self.point(event.pos()), event.modifiers())
        elif event.button() == Qt.MouseButton.RightButton:
            event.accept()
            self.clicked.emit(self.point(event.pos()), Qt.KeyboardModifier.ShiftModifier)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        start, end = event.buttonDownPos(), event.pos()
        if event.isStart():
            self._boxing = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._drag = None if self._boxing else self.grab(self.point(start))
        event.accept()
        if self._drag:
            self._drag(self.point(end), event.isFinish())
        elif not self._boxing:
            super().mouseDragEvent(event, axis)
        elif event.isFinish():
            self.rbScaleBox.hide()
            across, up = (
                sorted(pair) for pair in zip(self.point(start), self.point(end), strict=True)
            )
            self.boxed.emit(Box(*across, *up))
        else:
            self.updateScaleBox(start, end)


class Canvas(pg.GraphicsView):
    viewport_changed = Signal()
    hovered = Signal(object)
    turned = Signal(float, float)  # by the arrow keys, in degrees of azimuth and elevation
    failed = Signal(object)  # an unexpected exception
    _constructed = False  # pyqtgraph's constructor already sends events

    def __init__(self) -> None:
        super().__init__(background=None)
        self.zoom: Box | None = None
        self.figure = Figure()
        self._marks: dict[str, Mark] = {}
        self._axes = Axes()
        self.pixels = 50, 50  # the width and height of the plot area
        self._scale = 1.0
        self.pad = Pad()
        self.addItem(self.pad)
        self._layers = Layers()
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAcceptDrops(False)
        self.setMinimumSize(160, 60)
        self.pad.sigRangeChangedManually.connect(self._adopt_view_range)
        self.scene().sigMouseMoved.connect(self._report_hover)
        self._constructed = True

    @property
    def box(self) -> Box:
        """The visible range, in the plot's units."""
        return self.zoom or self.figure.box

    @property
    def pixel(self) -> Point:
        """One pixel's size in the plot's units."""
        return self.box.width / self.pixels[0], self.box.height / self.pixels[1]

    def draw(self, figure: Figure, marks: dict[str, Mark]) -> None:
        if bool(marks) != bool(self._marks):
            self._layers.forget()
        moved = (figure.x, figure.y) != (self.figure.x, self.figure.y)
        self.figure, self._marks = figure, marks
        if moved:
            self._arrange()
        self._layers.take(marks.values())
        self.viewport().update()

    def set_zoom(self, zoom: Box | None) -> None:
        self.zoom = zoom
        self._arrange()
        self.viewport_changed.emit()

    def _arrange(self) -> None:
        """Lay out the axes for the present size, and fit the plot inside them."""
        figure, box, before = self.figure, self.box, self.pixels
        room, self._scale = QRectF(self.rect()), theme.scale_of(self)
        if self._axes.lay_out(figure, box, room, self.fontMetrics(), self._scale):
            frame = self._axes.frame
            # A 3D chart leaves room for its labels in pixels, at the usual size of text.
            size = frame.size() / (self._scale if figure.projected else 1)
            self.pixels = max(int(size.width()), 50), max(int(size.height()), 50)
            self.pad.setGeometry(self._axes.frame)
            self.pad.setRange(xRange=box[:2], yRange=box[2:], padding=0)
            self._layers.forget()
            self.viewport().update()
        if self.pixels != before:
            self.viewport_changed.emit()

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        axes, palette = self._axes, theme.current_palette()
        surface = Surface(axes.frame, axes.box, palette, self._scale)
        painter.save()
        painter.setFont(self.font())
        try:
            self._layers.paint(painter, surface, self.viewport().size(), self._paint_axes)
        except Exception as error:  # passed on through Qt's painting, it would end the process
            self._layers.take(())
            self.failed.emit(error)
        painter.restore()

    def _paint_axes(self, painter: QPainter) -> None:
        painter.fillRect(self.rect().adjusted(0, 0, 1, 1), theme.colour("paper"))
        if self._marks and not self.figure.projected:
            self._axes.paint(painter, theme.current_palette())

    @Slot()
    def _adopt_view_range(self) -> None:
        """Adopt the range that a pan or zoom has set, unless it is degenerate."""
        (left, right), (bottom, top) = self.pad.viewRange()
        spans = ((left, right), (bottom, top))
        sane = all(1e-12 * abs(low) < high - low < 1e300 for low, high in spans)
        self._axes.forget()
        self.set_zoom(Box(left, right, bottom, top) if sane and self._marks else self.zoom)

    @Slot(object)
    def _report_hover(self, position: QPointF) -> None:
        """Report the pointer's position in the plot's units, or `None` outside the axes."""
        inside = self._axes.frame.contains(position)
        self.hovered.emit(self.pad.point(self.pad.mapFromScene(position)) if inside else None)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._constructed:
            self._arrange()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in RESTYLED and self._constructed:
            self._axes.forget()
            self._arrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, box = Qt.Key(event.key()), self.box
        if key in ZOOM:
            self.pad.scaleBy(s=(ZOOM[key], ZOOM[key]))
            self._adopt_view_range()
        elif key in PAN and self.figure.projected:
            self.turned.emit(10 * PAN[key][0], -10 * PAN[key][1])
        elif key in PAN:
            x, y = PAN[key]
            self.pad.translateBy(x=x * box.width / 10, y=y * box.height / 10)
            self._adopt_view_range()
        elif key == Qt.Key.Key_0:
            self.set_zoom(None)
        else:
            event.ignore()

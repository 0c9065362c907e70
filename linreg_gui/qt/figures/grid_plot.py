"""A chart that is a grid of small panels, in the window. It scrolls if they do not all fit."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal, Slot
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from linreg_gui.charts.primitives.drawing import drawable
from linreg_gui.charts.primitives.figure import Axis, Figure, Key, Mark, message
from linreg_gui.charts.primitives.panels import grid_of
from linreg_gui.charts.primitives.picking import row_near
from linreg_gui.charts.scene import Chart, Scene
from linreg_gui.core.formatting import format_number, signed
from linreg_gui.qt.plots.axes import Axes
from linreg_gui.qt.plots.painting import Surface, paint_mark
from linreg_gui.qt.plots.strip import Strip
from linreg_gui.qt.style import theme
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.workbench import Workbench

Content = tuple[Figure, list[dict[str, Mark]]]
GAP = 4
MAX_WITH_TICKS = 12
"""More panels than this, on the same axes, are drawn small. One caption gives their ranges."""


def _is_compact(figure: Figure) -> bool:
    """Whether there are so many panels on the same axes that they are drawn without ticks."""
    panels = figure.panels
    same = len(panels) > MAX_WITH_TICKS and len({(each.x, each.y) for each in panels}) == 1
    return same and {panels[0].x.kind, panels[0].y.kind} <= {"number", "log"}


def _range_text(axis: Axis) -> str:
    low, high = (format_number(float(f"{axis.value_at(end):.2g}")) for end in (axis.low, axis.high))
    scale = " (log)" if axis.kind == "log" else ""
    return f"{axis.label} {'0' if axis.zero_gap else signed(low)} to {signed(high)}{scale}"


def _content(chart: Chart, scene: Scene) -> Content:
    """Build the chart as a figure of panels, with each panel's drawable marks."""
    figure = chart(scene)
    if not figure.panels:
        if not figure.marks:
            return figure, []
        figure = Figure(keys=figure.keys, panels=(replace(figure, title="", keys=()),))
    grid = grid_of(figure, *scene.pixels)
    pixels = max(scene.pixels[0] // grid.columns, 1), max(int(grid.height / grid.rows), 1)
    return figure, [drawable(each, replace(scene, pixels=pixels)) for each in figure.panels]


class Panels(QAbstractScrollArea):
    """Paints the panels that are in view."""

    clicked = Signal(int, object, object)  # the panel, the point, and a pixel's size in its units
    resized = Signal()
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.figure, self._marks = Figure(), list[dict[str, Mark]]()
        self._compact = False
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumSize(160, 60)

    def draw(self, figure: Figure, marks: list[dict[str, Mark]]) -> None:
        self.figure, self._marks, self._compact = figure, marks, _is_compact(figure)
        self._arrange()
        self.viewport().update()

    def _arrange(self) -> None:
        """Compute the grid's columns, its cell size and the scroll range."""
        room, scale, bar = self.viewport().size(), theme.scale_of(self), self.verticalScrollBar()
        self._columns, self._cell, height = 1, (room.width(), room.height()), 0.0
        if self._marks:
            size = room.width() / scale, room.height() / scale
            grid = grid_of(self.figure, *size, shared=self._compact)
            self._columns, height = grid.columns, grid.height * scale
            self._cell = room.width() // grid.columns, int(height / grid.rows)
        bar.setRange(0, max(0, int(height) - room.height()))
        bar.setPageStep(room.height())
        bar.setSingleStep(self._cell[1] // 4)

    def cell(self, index: int) -> QRect:
        """Return a panel's rectangle in the viewport, with its title."""
        (row, column), (width, height) = divmod(index, self._columns), self._cell
        return QRect(column * width, row * height - self.verticalScrollBar().value(), width, height)

    def _axes(self, index: int) -> tuple[Axes, QPoint]:
        """Lay out a panel's axes, and return them with their origin in the viewport."""
        panel, cell, metrics = self.figure.panels[index], self.cell(index), self.fontMetrics()
        top = metrics.height() * bool(panel.title)
        axes, room = Axes(), QRectF(0, 0, cell.width(), cell.height() - top - GAP)
        axes.lay_out(panel, panel.box, room, metrics, theme.scale_of(self))
        if self._compact:
            axes.frame = room.adjusted(GAP, GAP, -GAP, 0)
        return axes, cell.topLeft() + QPoint(0, top)

    def _paint_panel(self, painter: QPainter, index: int) -> None:
        (axes, origin), palette = self._axes(index), theme.current_palette()
        metrics, frame = self.fontMetrics(), axes.frame
        painter.translate(origin)
        if self._compact:
            painter.setPen(theme.colour("muted", 0.5))
            painter.drawRect(frame)
        else:
            axes.paint(painter, palette)
        title = self.figure.panels[index].title
        title = metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, int(frame.width()))
        painter.setPen(theme.colour("ink"))
        painter.drawText(int(frame.center().x()) - metrics.horizontalAdvance(title) // 2, 0, title)
        painter.setClipRect(frame)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for mark in self._marks[index].values():
            paint_mark(painter, mark, Surface(frame, axes.box, palette, theme.scale_of(self)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colour("paper"))
            try:
                for index in range(len(self._marks)):
                    if self.cell(index).intersects(event.rect()):
                        painter.save()
                        self._paint_panel(painter, index)
                        painter.restore()
            except Exception as error:  # passed on through Qt's painting, it would end the process
                self._marks = []
                self.failed.emit(error)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for index in range(len(self._marks)):
            if self.cell(index).contains(event.position().toPoint()):
                axes, origin = self._axes(index)
                at, frame, box = event.position() - origin.toPointF(), axes.frame, axes.box
                pixel = box.width / frame.width(), box.height / frame.height()
                x = box.left + (at.x() - frame.left()) * pixel[0]
                self.clicked.emit(index, (x, box.top - (at.y() - frame.top()) * pixel[1]), pixel)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        self.resized.emit()


class GridPlot(AsyncView):
    """Shows a chart whose `Figure` has `panels`. A click selects the row under the pointer."""

    panel_clicked = Signal(int)

    def __init__(self, workbench: Workbench, title: str, chart: Chart) -> None:
        super().__init__(workbench, title, partial(_content, chart))
        self.chart, self.strip, self.panels = chart, Strip(), Panels()
        stack(self, self.strip, self.panels)
        self.panels.setAccessibleName(title)
        self.panels.resized.connect(self.refresh)
        self.panels.clicked.connect(self._clicked)
        self.panels.failed.connect(workbench.report, Qt.ConnectionType.QueuedConnection)

    def scene(self) -> Scene | None:
        scene, size = super().scene(), self.panels.viewport().size()
        return scene and replace(scene, pixels=(max(size.width(), 50), max(size.height(), 50)))

    def present(self, content: Content) -> None:
        figure = content[0]
        own = dict.fromkeys(key for panel in figure.panels for key in panel.keys)
        keys = (*figure.keys, *(key for key in own if key not in figure.keys))
        if _is_compact(figure):
            across, up = map(_range_text, (figure.panels[0].x, figure.panels[0].y))
            keys = (*keys, Key(f"Across: {across}. Up: {up}."))
        self.strip.show_keys(keys, shrink=self.workbench.idle)
        self.panels.draw(*content)

    def show_message(self, reason: str) -> None:
        self.present((message(reason), []))

    @Slot(int, object, object)
    def _clicked(self, index: int, point: tuple[float, float], pixel: tuple[float, float]) -> None:
        if self.shown:
            panel, count = self.panels.figure.panels[index], len(self.shown.study.table)
            self.workbench.pick(
                self.shown, lambda: np.arange(count) == row_near(panel, point, pixel)
            )
            self.panel_clicked.emit(index)

"""The widget for one chart, with hovering, row selection and 3D rotation."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, Qt, Slot
from PySide6.QtGui import QCursor, QEnterEvent
from PySide6.QtWidgets import QToolTip

from linreg_gui.charts.primitives.drawing import drawable
from linreg_gui.charts.primitives.figure import Box, Figure, Mark, message
from linreg_gui.charts.primitives.picking import row_near, rows_within
from linreg_gui.charts.primitives.projection import Camera
from linreg_gui.charts.scene import Chart, Scene
from linreg_gui.qt.plots.canvas import Canvas, Drag, Point
from linreg_gui.qt.plots.strip import Strip
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.threads.controller import READABLE
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.widgets.basics import button, stack, tip
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.study import Study

GESTURES = "Scroll or press + and − to zoom, drag or use the arrows to pan, and press 0 to reset."
DEGREES_PER_PIXEL = 0.5


def figure_and_marks(chart: Chart, scene: Scene) -> tuple[Figure, dict[str, Mark]]:
    figure = chart(scene)
    return figure, drawable(figure, scene)


class Plot(AsyncView):
    """A chart's widget. If it can be 3D, `camera` is the prefix of the view's angle fields."""

    def __init__(self, workbench: Workbench, title: str, chart: Chart, camera: str = "") -> None:
        super().__init__(workbench, title, partial(figure_and_marks, chart))
        self.chart = chart
        self.omits_runs: Callable[[], bool] = lambda: False  # from the legend
        self._camera_fields = f"{camera}_azimuth", f"{camera}_elevation"
        self._turning: dict[str, Any] = {}  # their values during a drag
        self.strip, self.canvas = Strip(), Canvas()
        stack(self, self.strip, self.canvas)
        for part in (self.canvas, self.canvas.viewport()):
            part.setAccessibleName(f"{title} plot")
            part.setAccessibleDescription(GESTURES)
        self._home = button("Reset zoom", GESTURES, partial(self.canvas.set_zoom, None))
        self._home.setParent(self.canvas)
        self._home.hide()
        self._subject: object = None
        self._omitted = False  # what `omits_runs` last said
        self._captioned = 0.0  # when the strip was last changed
        self._hover = Latest(workbench.pool, self._show_row, workbench.report)
        self.canvas.viewport_changed.connect(self._follow_viewport)
        self.canvas.failed.connect(workbench.report, Qt.ConnectionType.QueuedConnection)
        self.canvas.hovered.connect(self._hovered)
        self.canvas.pad.grab = self._grab
        self.canvas.turned.connect(self._turn_by)
        self.canvas.pad.clicked.connect(self.clicked)
        self.canvas.pad.boxed.connect(self._boxed)
        workbench.controller.rows_replaced.connect(self._cancel_row_gestures)

    def scene(self) -> Scene | None:
        scene = super().scene()
        if scene and self._turning:
            scene = replace(scene, view=replace(scene.view, **self._turning))
        return scene and replace(scene, zoom=self.canvas.zoom, pixels=self.canvas.pixels)

    def drag_from(self, point: Point) -> Drag | None:
        """Return what a drag from this point of a flat chart does, or `None` to pan."""
        return None

    def _grab(self, start: Point) -> Drag | None:
        """Return the handler for a drag from `start`. In 3D, it rotates the chart."""
        if not self.canvas.figure.projected:
            return self.drag_from(start)
        camera, pixel = self._camera(), self.canvas.pixel

        def rotate(point: Point, released: bool) -> None:
            """Rotate the chart. Only this plot is redrawn until the button is released."""
            right, up = (np.subtract(point, start) / pixel * DEGREES_PER_PIXEL).tolist()
            self._turning = dict(zip(self._camera_fields, camera.turned(right, -up), strict=True))
            if released:
                angles, self._turning = self._turning, {}
                self.workbench.show(**angles)
            self.refresh()

        return rotate

    def _camera(self) -> Camera:
        return Camera(*(getattr(self.workbench.view, name) for name in self._camera_fields))

    @Slot(float, float)
    def _turn_by(self, azimuth: float, elevation: float) -> None:
        camera = self._camera().turned(azimuth, elevation)
        self.workbench.show(**dict(zip(self._camera_fields, camera, strict=True)))

    def present(self, content: tuple[Figure, dict[str, Mark]]) -> None:
        figure, marks = content
        subject = [(axis.label, axis.kind) for axis in (figure.x, figure.y)]
        other, self._subject = subject != self._subject, subject
        playing, now = self.workbench.controller.playing, time.monotonic()
        omitted, self._omitted = self._omitted, self.omits_runs()
        renewed = other or omitted != self._omitted
        if renewed or not playing or now - self._captioned > READABLE:
            self._captioned = now
            keys = tuple(key for key in figure.keys if not (key.names_run and self._omitted))
            self.strip.show_keys(keys, shrink=renewed or self.workbench.idle)
        if figure.hint != self.canvas.figure.hint and self.underMouse():
            self.workbench.hinted.emit(figure.hint)
        self.canvas.draw(figure, marks)
        if other and self.canvas.zoom:
            self.canvas.set_zoom(None)

    def show_message(self, reason: str) -> None:
        self.present((message(reason), {}))

    @Slot()
    def _follow_viewport(self) -> None:
        self._home.adjustSize()
        self._home.move(self.canvas.width() - self._home.width() - 18, 10)
        self._home.setVisible(self.canvas.zoom is not None)
        self.refresh()

    @Slot()
    def _cancel_row_gestures(self) -> None:
        self._hover.drop()
        self.canvas.pad.let_go()

    @Slot(object)
    def _hovered(self, point: Point | None) -> None:
        if point and self.shown:
            self._hover.request(partial(row_near, self.canvas.figure, point, self.canvas.pixel))

    def _show_row(self, row: int | None) -> None:
        if row is None or not (study := self.workbench.study):
            self.show_tip([])
        else:
            self.show_tip([f"Row {study.table.numbers[row]}", *self._row_lines(study, row)])

    def _row_lines(self, study: Study, row: int) -> list[str]:
        """Describe a row for its tooltip: its cells, and why it is not fitted if it is not."""
        design = study.problem.design
        columns = design.formula.columns(study.table)[:8]
        return [*(f"{each.name}: {each.text(row)}" for each in columns), design.why_left_out(row)]

    def show_tip(self, lines: list[str]) -> None:
        """Show a tooltip at the pointer, or hide it if there are no lines."""
        text = tip("\n".join(filter(None, lines)))
        QToolTip.showText(QCursor.pos(), text and f"<nobr>{text}", self.canvas)

    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        """Select the row under the pointer. With Ctrl or Shift, add it or take it away."""
        if not self.shown:
            return
        figure, pixel, old = self.canvas.figure, self.canvas.pixel, self.workbench.selection
        adding, study = bool(modifiers.value), self.shown.study

        def pick() -> np.ndarray:
            rows = old.rows.copy() if old and adding else np.zeros(len(study.table), dtype=bool)
            if (row := row_near(figure, point, pixel)) is not None:
                rows[row] ^= True
            return rows

        self.workbench.pick(self.shown, pick)

    @Slot(object)
    def _boxed(self, box: Box) -> None:
        if self.shown:
            count = len(self.shown.study.table)
            self.workbench.pick(self.shown, partial(rows_within, self.canvas.figure, box, count))

    def enterEvent(self, event: QEnterEvent) -> None:
        self.workbench.hinted.emit(self.canvas.figure.hint)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover.drop()
        self.workbench.hinted.emit("")

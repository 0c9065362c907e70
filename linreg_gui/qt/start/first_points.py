"""The blank canvas, until it has enough points for a fit and so can become a study."""

import numpy as np
from PySide6.QtCore import Qt, Signal, Slot

from linreg_gui.charts.primitives.figure import Axis, Figure, Mark, dot
from linreg_gui.qt.plots.canvas import Canvas
from linreg_gui.study.actions.canvas import SPAN, Point, can_be_fitted


class FirstPoints(Canvas):
    ready = Signal()  # there are enough points for a fit

    def __init__(self, *, classes: bool) -> None:
        super().__init__()
        self.points: list[Point] = []
        self.classes = classes
        self.setAccessibleName("Blank canvas")
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.pad.setMouseEnabled(False, False)
        self.pad.clicked.connect(self._add_point)
        self._draw_points()

    @Slot(object, object)
    def _add_point(self, at: tuple[float, float], modifiers: Qt.KeyboardModifier) -> None:
        shift = bool(modifiers & Qt.KeyboardModifier.ShiftModifier)
        self.points.append(Point(round(at[0], 2), round(at[1], 2), self.classes and shift))
        self._draw_points()
        if can_be_fitted(self.points, classes=self.classes):
            self.ready.emit()

    def _draw_points(self) -> None:
        colours = ("negative", "positive") if self.classes else ("data",)
        marks: dict[str, Mark] = {"none": dot(np.nan, np.nan, "data")}  # so that it has axes
        for number, point in enumerate(self.points):
            marks[f"point {number}"] = dot(point.x, point.y, colours[point.other_class])
        self.draw(Figure(Axis("x", *SPAN), Axis("y", *SPAN)), marks)

"""The coefficient path. A click sets λ."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.ridge import ridge_chart
from linreg_gui.optim.suggest import tidy
from linreg_gui.qt.controller import Move
from linreg_gui.qt.plots.canvas import Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.stage import Stage
from linreg_gui.qt.widgets.basics import button, row, stack
from linreg_gui.study.steering import with_suggested_ridge


class RidgePlot(Plot):
    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        if self.canvas.figure.marks:
            self.stage.controller.change({"ridge": tidy(10 ** min(point[0], 100))})


class RidgePanel(QWidget):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.plot = RidgePlot(stage, "Ridge path", ridge_chart)
        suggest = button(
            "Use the suggested λ",
            "The λ with the lowest cross-validated error",
            lambda: stage.controller.do(Move(with_suggested_ridge, label="Cross-validating")),
        )
        stack(self, row(suggest, None, margin=4), self.plot)

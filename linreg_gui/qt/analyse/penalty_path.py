"""The coefficient path. A click sets λ."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.penalty_path import penalty_path_chart
from linreg_gui.optim.suggest import tidy
from linreg_gui.qt.controller import Move
from linreg_gui.qt.plots.canvas import Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.basics import button, row, stack
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.steering import with_suggested_ridge


class RidgePlot(Plot):
    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        if self.canvas.figure.marks:
            self.workbench.controller.change({"ridge": tidy(10 ** min(point[0], 100))})


class PenaltyPathPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.plot = RidgePlot(workbench, "Ridge path", penalty_path_chart)
        suggest = button(
            "Use the suggested λ",
            "The λ with the lowest cross-validated error",
            lambda: workbench.controller.do(Move(with_suggested_ridge, label="Cross-validating")),
        )
        stack(self, row(suggest, None, margin=4), self.plot)

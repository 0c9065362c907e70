"""The loss chart. A click goes to that step."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.progress import QUANTITIES, progress_chart, step_at
from linreg_gui.qt.plots.canvas import Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.stage import Stage
from linreg_gui.qt.widgets.basics import row, stack
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.widgets.ticks import check_box


class ProgressPlot(Plot):
    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        if study := self.stage.study:
            self.stage.controller.seek(step_at(study.run, self.stage.view.per_pass, point[0]))


class ProgressPanel(QWidget):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._stage, self.plot = stage, ProgressPlot(stage, "Progress", progress_chart)
        self._quantity = Choice("Quantity", "What to follow", lambda v: stage.show(quantity=v), 12)
        self._across = Choice(
            "Measured against",
            "Steps, or passes over the data",
            lambda v: stage.show(per_pass=v),
            7,
        )
        self._log = check_box(
            "Log scale", "A logarithmic axis", lambda v: stage.show(logarithmic=v)
        )
        stack(self, row(self._quantity, self._across, None, self._log, margin=4), self.plot)
        stage.changed.connect(self._sync)

    @Slot()
    def _sync(self) -> None:
        view = self._stage.view
        self._quantity.offer(QUANTITIES, view.quantity)
        self._across.offer({False: "by step", True: "by pass"}, view.per_pass)
        self._log.setChecked(view.logarithmic)
        self._log.setVisible(view.quantity != "coefficients")

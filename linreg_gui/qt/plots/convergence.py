"""The loss chart. A click goes to that step."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.convergence import QUANTITIES, convergence_chart, step_at
from linreg_gui.qt.plots.canvas import Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.basics import row, stack
from linreg_gui.qt.widgets.checklist import check_box
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench


class ProgressPlot(Plot):
    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        if study := self.workbench.study:
            self.workbench.controller.seek(
                step_at(study.run, self.workbench.view.per_pass, point[0])
            )


class ConvergencePanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench, self.plot = (
            workbench,
            ProgressPlot(workbench, "Progress", convergence_chart),
        )
        self._quantity = Choice(
            "Quantity", "What to follow", lambda v: workbench.show(quantity=v), 12
        )
        self._across = Choice(
            "Measured against",
            "Steps, or passes over the data",
            lambda v: workbench.show(per_pass=v),
            7,
        )
        self._log = check_box(
            "Log scale", "A logarithmic axis", lambda v: workbench.show(logarithmic=v)
        )
        stack(self, row(self._quantity, self._across, None, self._log, margin=4), self.plot)
        workbench.changed.connect(self._sync)

    @Slot()
    def _sync(self) -> None:
        view = self._workbench.view
        self._quantity.offer(QUANTITIES, view.quantity)
        self._across.offer({False: "by step", True: "by pass"}, view.per_pass)
        self._log.setChecked(view.logarithmic)
        self._log.setVisible(view.quantity != "coefficients")

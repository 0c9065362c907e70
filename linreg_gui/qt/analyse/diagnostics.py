"""The residual plots, one at a time."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.diagnostics.residuals import DIAGNOSTICS, diagnostic_chart, diagnostics_for
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.widgets.choice import QuietChoice
from linreg_gui.qt.workbench import Workbench


class DiagnosticsPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench, self.plot = workbench, Plot(workbench, "Residuals", diagnostic_chart)
        self.tools = QuietChoice(
            "Diagnostic", "Which plot", lambda name: workbench.show(diagnostic=name)
        )
        self.tools.setObjectName("diagnostic")
        stack(self, self.plot)
        workbench.view_changed.connect(self._sync)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        if study := self._workbench.study:
            titles = {name: DIAGNOSTICS[name][0] for name in diagnostics_for(study.problem)}
            self.tools.offer(titles, self._workbench.view.diagnostic)

"""The residual plots: the standard ones together, or any one at full size."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.diagnostics.overview import overview_chart
from linreg_gui.charts.diagnostics.residuals import DIAGNOSTICS, diagnostic_chart
from linreg_gui.charts.support import support_for
from linreg_gui.qt.figures.grid_plot import GridPlot
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.widgets.view_options import view_choice
from linreg_gui.qt.workbench import Workbench


class DiagnosticsPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.overview = GridPlot(workbench, "Residual plots", overview_chart)
        self.plot = Plot(workbench, "Residuals", diagnostic_chart)
        explanation = "Show the standard plots together, or one at full size"
        self.tools = view_choice(workbench, "diagnostic", "Residual plot", explanation)
        stack(self, self.overview, self.plot)
        workbench.view_changed.connect(self._sync)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        if study := self._workbench.study:
            titles = {name: DIAGNOSTICS[name][0] for name in support_for(study.problem).diagnostics}
            chosen = self._workbench.view.diagnostic
            self.tools.offer({"": "Overview"} | titles, chosen)
            self.overview.setVisible(chosen not in titles)
            self.plot.setVisible(chosen in titles)

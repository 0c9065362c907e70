"""The chart of the coefficients, with a choice of their scale."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.diagnostics.coefficients import coefficients_chart
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.widgets.checklist import check_box
from linreg_gui.qt.workbench import Workbench


class CoefficientPlotPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench, self.plot = workbench, Plot(workbench, "Coefficients", coefficients_chart)
        self.tools = check_box(
            "Standardised",
            "Show the effect of one standard deviation of each term, so that sizes can be compared",
            lambda ticked: workbench.show(standardised=ticked),
        )
        stack(self, self.plot)
        workbench.view_changed.connect(self._sync)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        self.tools.setChecked(self._workbench.view.standardised)

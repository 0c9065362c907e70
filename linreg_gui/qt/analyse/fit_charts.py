"""The charts of the Fit page: the fit, and the coefficients with their intervals."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.diagnostics.coefficients import coefficients_chart
from linreg_gui.qt.plots.fit import FitPanel
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.basics import row, stack
from linreg_gui.qt.widgets.checklist import check_box
from linreg_gui.qt.workbench import Workbench


class FitPlotPanel(FitPanel):
    """The chart of the fit, with its many options on a line of their own under it."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        layout = self.layout()
        assert layout is not None
        layout.addWidget(row(self.tools, None))
        self.tools = row(self.options)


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

"""The charts of the Fit page: the fit, and the coefficients with their intervals."""

from PySide6.QtWidgets import QWidget

from linreg_gui.charts.diagnostics.coefficients import coefficients_chart
from linreg_gui.qt.plots.fit import FitPanel
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.basics import append, row, stack
from linreg_gui.qt.widgets.view_options import view_flag
from linreg_gui.qt.workbench import Workbench


class FitPlotPanel(FitPanel):
    """The chart of the fit, with its many options on a line of their own under it."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        append(self, row(self.tools, None))
        self.tools = row(self.options)


class CoefficientPlotPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.plot = Plot(workbench, "Coefficients", coefficients_chart)
        self.tools = view_flag(
            workbench,
            "standardised",
            "Standardised",
            "Show the effect of one standard deviation of each term, so that sizes can be compared",
        )
        stack(self, self.plot)

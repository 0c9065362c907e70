"""The loss chart, which is also the timeline: a click or a drag goes to that step."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.optimisation.convergence import QUANTITIES, convergence_chart, step_at
from linreg_gui.qt.plots.canvas import Drag, Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.threads.controller import SPEEDS
from linreg_gui.qt.widgets.basics import row, stack
from linreg_gui.qt.widgets.view_options import ViewOptions, view_choice
from linreg_gui.qt.workbench import Workbench


class ProgressPlot(Plot):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Progress", convergence_chart)
        self.canvas.setObjectName("timeline")

    def drag_from(self, point: Point) -> Drag | None:
        """Scrub through the steps, or pan if the chart is zoomed."""
        return None if self.canvas.zoom else lambda point, released: self._seek(point)

    def _seek(self, point: Point) -> None:
        if study := self.workbench.study:
            x = self.canvas.figure.x.value_at(point[0])
            self.workbench.controller.seek(step_at(study.run, self.workbench.view.per_pass, x))

    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        self._seek(point)


class ConvergencePanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench, self.plot = workbench, ProgressPlot(workbench)
        self._quantity = view_choice(workbench, "quantity", "Quantity", "The quantity to plot")
        self._speed = view_choice(workbench, "speed", "Speed", "The playing speed ([ and ])")
        self.options = ViewOptions(workbench, self._list_options)
        self.tools = row(self._quantity, self._speed, self.options, gap=2)
        stack(self, self.plot)
        workbench.view_changed.connect(self._sync)
        self._sync()

    def _list_options(self) -> None:
        if self._workbench.view.quantity != "coefficients":
            self.options.add_flag("logarithmic", "Log scale", "Use a logarithmic y axis")
        self.options.add_flag(
            "per_pass",
            "By pass over the data",
            "Count passes over the data (epochs), which compares solvers by their cost",
        )

    @Slot()
    def _sync(self) -> None:
        view = self._workbench.view
        self._quantity.offer(QUANTITIES, view.quantity)
        speeds = sorted({*SPEEDS, view.speed})
        self._speed.offer({speed: f"{speed:,g} steps/s" for speed in speeds}, view.speed)

"""The contours. A click starts a run from there."""

from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.optimisation.surface import start_at, surface_chart
from linreg_gui.qt.plots.canvas import Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.threads.controller import Move
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.widgets.view_options import ViewOptions
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.steering import steer


class SurfacePlot(Plot):
    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        if self.shown and self.canvas.figure.marks:
            start = start_at(self.shown.study.problem, self.shown.view, *point)
            self.workbench.controller.do(Move(partial(steer, changes={"start": start}), play=True))


class SurfacePanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench, self.plot = workbench, SurfacePlot(workbench, "Contours", surface_chart)
        self.tools = self.options = ViewOptions(workbench, self._list_options)
        stack(self, self.plot)

    def _list_options(self) -> None:
        study, view = self._workbench.study, self._workbench.view
        assert study is not None
        self.options.add_flag(
            "follow", "Close-up", "An inset that closes in on the optimum as the run does"
        )
        if study.problem.size > 2:
            names = {-1: "Where the run is hardest"} | dict(enumerate(study.problem.names))
            self.options.add_choice("across", "Across", names, view.across)
            self.options.add_choice("up", "Up", names, view.up)

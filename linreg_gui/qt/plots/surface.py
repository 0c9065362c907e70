"""The pane with the contours or the 3D loss surface. A click on the contours starts a run."""

from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.optimisation.surface import start_at, surface_chart
from linreg_gui.qt.plots.canvas import Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.threads.controller import Request
from linreg_gui.qt.widgets.basics import row, stack, toggle_button
from linreg_gui.qt.widgets.view_options import ViewOptions, view_flag
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.steering import steer


class SurfacePlot(Plot):
    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        if self.shown and self.canvas.figure.marks and not self.canvas.figure.projected:
            start = start_at(self.shown.study.problem, self.shown.view, *point)
            self.workbench.controller.do(
                Request(partial(steer, changes={"start": start}), play=True)
            )


class SurfacePanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.plot = SurfacePlot(workbench, "Contours", surface_chart, camera="surface")
        explanation = "Show the loss as a surface, which you can drag to rotate"
        in_3d = view_flag(workbench, "surface_3d", "3D", explanation, toggle_button)
        self.options = ViewOptions(workbench, self._list_options)
        in_3d.toggled.connect(self._retitle)
        self._retitle(in_3d.isChecked())
        self.tools = row(in_3d, self.options, gap=2)
        stack(self, self.plot)

    @Slot(bool)
    def _retitle(self, in_3d: bool) -> None:
        """Name the plot for the export dialogs."""
        self.plot.title = "Loss surface" if in_3d else "Contours"

    def _list_options(self) -> None:
        study, view = self._workbench.study, self._workbench.view
        assert study is not None
        self.options.add_flag(
            "follow", "Close-up", "Magnify the minimum in an inset as the run approaches it"
        )
        if study.problem.size == 2:
            explanation = "A direction is downhill if it is within 90° of the negative gradient"
            self.options.add_flag("angle_test", "Angle to the gradient", explanation)
        if study.problem.size > 2:
            names = {-1: "Automatic"} | dict(enumerate(study.problem.names))
            self.options.add_choice("across", "x axis", names, view.across)
            self.options.add_choice("up", "y axis", names, view.up)

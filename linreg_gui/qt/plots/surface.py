"""The contours. A click starts a run from there."""

from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.surface import pair_of, start_at, surface_chart
from linreg_gui.qt.controller import Move
from linreg_gui.qt.plots.canvas import Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.basics import label, row, stack
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.steering import steer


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
        self._across = Choice(
            "Across", "The parameter across", lambda v: workbench.show(across=v), 12
        )
        self._up = Choice("Up", "The parameter up the plot", lambda v: workbench.show(up=v), 12)
        self._bar = row(self._up, label("against"), self._across, None, margin=4)
        stack(self, self._bar, self.plot)
        workbench.changed.connect(self._sync)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        if study := self._workbench.study:
            names = dict(enumerate(study.problem.names))
            across, up = pair_of(study.problem, self._workbench.view)
            self._across.offer(names, across)
            self._up.offer({index: name for index, name in names.items() if index != across}, up)
            self._bar.setVisible(len(names) > 2)

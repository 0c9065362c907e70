"""How well a logistic fit sorts the classes: the confusion matrix and the ROC curve."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.roc import roc_chart
from linreg_gui.charts.scene import Scene
from linreg_gui.presentation.result_tables import TextTable, confusion_grid
from linreg_gui.qt.panels.text_table import Content, GridPanel
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.settings.form import Form, meaning
from linreg_gui.qt.widgets.basics import beside, stack
from linreg_gui.qt.widgets.number import Slider
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState


def _content(scene: Scene) -> Content:
    result = scene.study.result
    if not result.problem.design.classes:
        return TextTable("", [], []), ""
    counts = result.ranking.confusion(result.threshold)
    right = (counts.true_negative + counts.true_positive) / sum(counts)
    return confusion_grid(result), f"{right:.1%} of the rows are called correctly at this step."


class ClassesPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._form = Form(workbench)
        self._form.number("threshold", "Threshold")
        self._slider = Slider("Threshold", meaning("threshold"))
        self._slider.setRange(1, 99)
        self._slider.valueChanged.connect(lambda value: self._form.set("threshold", value / 100))
        self._form.add("slider", None, self._slider)
        self.grid = GridPanel(workbench, "Confusion matrix", _content)
        self.plot = Plot(workbench, "ROC curve", roc_chart)
        beside(self, stack(QWidget(), self._form, self.grid, margin=6, gap=6), self.plot)
        workbench.controller.caught_up.connect(self._sync)
        workbench.controller.catch_up()

    @Slot(object)
    def _sync(self, controls: ControlState) -> None:
        self._form.sync(controls)
        self._slider.place(round(100 * controls.study.settings.threshold))

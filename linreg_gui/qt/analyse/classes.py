"""How well the answer sorts the classes: the confusion matrix, and for two the ROC curve."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.diagnostics.roc import roc_chart
from linreg_gui.charts.scene import Scene
from linreg_gui.presentation.result_tables import confusion_grid
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.settings.form import SettingsForm
from linreg_gui.qt.table.text_table import NO_TABLE, Content, GridPanel
from linreg_gui.qt.widgets.basics import beside, stack
from linreg_gui.qt.widgets.number import Slider
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.settings.declarations import SETTINGS


def _content(scene: Scene) -> Content:
    result = scene.result
    if not result.problem.design.classes:
        return NO_TABLE, ""
    counts = result.confusion
    right = counts.trace() / counts.sum()
    return confusion_grid(result), f"The accuracy on the fitted rows is {right:.1%}."


class ClassesPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.slider = Slider("Threshold", SETTINGS["threshold"].help)
        self.slider.setRange(1, 99)
        self.slider.valueChanged.connect(
            lambda percent: workbench.controller.change({"threshold": percent / 100})
        )
        self.grid = GridPanel(workbench, "Confusion matrix", _content)
        self.plot = Plot(workbench, "ROC curve", roc_chart)
        form = SettingsForm(workbench, ["threshold"])
        beside(self, stack(QWidget(), form, self.slider, self.grid, margin=6, gap=4), self.plot)
        workbench.controller.controls_changed.connect(self._sync)
        if workbench.controller.controls:
            self._sync(workbench.controller.controls)

    @Slot(object)
    def _sync(self, controls: ControlState) -> None:
        settings = controls.study.settings
        self.slider.place(round(100 * settings.threshold))
        for widget in (self.slider, self.plot):
            widget.setVisible(settings.applies("threshold"))

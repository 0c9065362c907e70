"""How well a logistic fit sorts the classes: the confusion matrix and the ROC curve."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.roc import roc_chart
from linreg_gui.charts.scene import Scene
from linreg_gui.export.display import Grid, confusion_grid
from linreg_gui.qt.panels.grid import Content, GridPanel
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.settings.form import Form, meaning
from linreg_gui.qt.stage import Stage
from linreg_gui.qt.widgets.basics import beside, stack
from linreg_gui.qt.widgets.number import Slider
from linreg_gui.study.briefing import Briefing


def _content(scene: Scene) -> Content:
    result = scene.study.result
    if not result.problem.design.classes:
        return Grid("", [], []), ""
    counts = result.ranking.confusion(result.threshold)
    right = (counts.true_negative + counts.true_positive) / sum(counts)
    return confusion_grid(result), f"{right:.1%} of the rows are called correctly at this step."


class ClassesPanel(QWidget):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._form = Form(stage)
        self._form.number("threshold", "Threshold")
        self._slider = Slider("Threshold", meaning("threshold"))
        self._slider.setRange(1, 99)
        self._slider.valueChanged.connect(lambda value: self._form.set("threshold", value / 100))
        self._form.add("slider", None, self._slider)
        self.grid = GridPanel(stage, "Confusion matrix", _content)
        self.plot = Plot(stage, "ROC curve", roc_chart)
        beside(self, stack(QWidget(), self._form, self.grid, margin=6, gap=6), self.plot)
        stage.controller.caught_up.connect(self._sync)
        stage.controller.catch_up()

    @Slot(object)
    def _sync(self, briefing: Briefing) -> None:
        self._form.sync(briefing)
        self._slider.place(round(100 * briefing.study.settings.threshold))

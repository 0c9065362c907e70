"""The line-search inspector, with a slider that walks through the trials."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.search import search_chart
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.stage import Stage
from linreg_gui.qt.widgets.basics import button, label, row, stack
from linreg_gui.qt.widgets.number import Slider


class SearchPanel(QWidget):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self._stage, self.plot = stage, Plot(stage, "Line search", search_chart)
        self._slider = Slider("Trial", "Walk through the trials of this step")
        self._slider.setMinimum(1)
        self._slider.setPageStep(1)
        self._slider.valueChanged.connect(self._walk)
        earlier = button("Earlier", "The trial before", lambda: self._nudge(-1))
        later = button("Later", "The next trial", lambda: self._nudge(1))
        self._bar = row(label("Trial"), self._slider, earlier, later, margin=4)
        stack(self, self._bar, self.plot)
        stage.changed.connect(self._sync)
        self._sync()

    def _nudge(self, by: int) -> None:
        self._slider.setValue(self._slider.value() + by)

    @Slot(int)
    def _walk(self, trial: int) -> None:
        self._stage.show(trial=trial if trial < self._slider.maximum() else 0)

    @Slot()
    def _sync(self) -> None:
        if study := self._stage.study:
            total = max(len(study.state.trials), 1)
            self._slider.place(self._stage.view.trial or total, total)
            self._bar.setEnabled(total > 1)

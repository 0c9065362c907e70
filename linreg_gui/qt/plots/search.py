"""The line-search inspector, with a slider that walks through the trials."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.optimisation.search import search_chart
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.basics import button, label, row, stack
from linreg_gui.qt.widgets.number import Slider
from linreg_gui.qt.workbench import Workbench


class SearchPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench, self.plot = workbench, Plot(workbench, "Line search", search_chart)
        self._slider = Slider("Trial", "Choose one of this step's line-search trials")
        self._slider.setMinimum(1)
        self._slider.setPageStep(1)
        self._slider.valueChanged.connect(self._show_trial)
        earlier = button("Earlier", "The previous trial", lambda: self._move_slider(-1))
        later = button("Later", "The next trial", lambda: self._move_slider(1))
        self._bar = row(label("Trial"), self._slider, earlier, later, margin=4)
        stack(self, self._bar, self.plot)
        workbench.changed.connect(self._sync)
        self._sync()

    def _move_slider(self, by: int) -> None:
        self._slider.setValue(self._slider.value() + by)

    @Slot(int)
    def _show_trial(self, trial: int) -> None:
        self._workbench.show(trial=trial if trial < self._slider.maximum() else 0)

    @Slot()
    def _sync(self) -> None:
        if study := self._workbench.study:
            total = max(len(study.state.trials), 1)
            self._slider.place(self._workbench.view.trial or total, total)
            self._bar.setEnabled(total > 1)
            search = study.run.segment_to(study.state.iteration).resolved.search
            self._bar.setVisible(search not in (None, "fixed"))

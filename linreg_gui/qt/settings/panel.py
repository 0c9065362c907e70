"""The three forms in a column that scrolls."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from linreg_gui.qt.settings.columns import ColumnsForm
from linreg_gui.qt.settings.model import ModelForm
from linreg_gui.qt.settings.solver import SolverForm
from linreg_gui.qt.stage import Stage
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.study.briefing import Briefing


class SettingsPanel(QScrollArea):
    def __init__(self, stage: Stage) -> None:
        super().__init__(widgetResizable=True)
        self._forms = ColumnsForm(stage), ModelForm(stage), SolverForm(stage)
        self.setWidget(stack(QWidget(), *self._forms, None, margin=8, gap=10))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(int(18.5 * self.fontMetrics().height()))
        stage.controller.caught_up.connect(self._sync)

    @Slot(object)
    def _sync(self, briefing: Briefing) -> None:
        for form in self._forms:
            form.sync(briefing)

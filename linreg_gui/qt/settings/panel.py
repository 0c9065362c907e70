"""The three forms in a column that scrolls."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from linreg_gui.qt.settings.columns import ColumnsForm
from linreg_gui.qt.settings.model import ModelForm
from linreg_gui.qt.settings.solver import SolverForm
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState


class SettingsPanel(QScrollArea):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(widgetResizable=True)
        self._forms = ColumnsForm(workbench), ModelForm(workbench), SolverForm(workbench)
        self.setWidget(stack(QWidget(), *self._forms, None, margin=8, gap=10))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(int(18.5 * self.fontMetrics().height()))
        workbench.controller.caught_up.connect(self._sync)

    @Slot(object)
    def _sync(self, controls: ControlState) -> None:
        for form in self._forms:
            form.sync(controls)

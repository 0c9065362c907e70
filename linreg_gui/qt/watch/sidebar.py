"""What is fitted, and the solver's rarer settings."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.qt.settings.columns import ColumnsForm
from linreg_gui.qt.settings.model import ModelForm
from linreg_gui.qt.settings.solver import SolverForm
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState


class WatchSidebar(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._forms = ColumnsForm(workbench), ModelForm(workbench), SolverForm(workbench)
        stack(self, *self._forms, None, gap=10)
        workbench.controller.caught_up.connect(self._sync)

    @Slot(object)
    def _sync(self, controls: ControlState) -> None:
        for form in self._forms:
            form.sync(controls)

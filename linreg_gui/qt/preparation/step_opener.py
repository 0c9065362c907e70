"""Opening a step's dialog, once a worker has collected what it shows."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from linreg_gui.preparation.step import Step
from linreg_gui.qt.preparation.dialogs import DIALOGS
from linreg_gui.qt.preparation.step_dialog import StepInput
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.widgets.dialogs import present
from linreg_gui.qt.workbench import Workbench


class StepOpener(QObject):
    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        self._parent, self._workbench = parent, workbench
        self._input = Latest(workbench.pool, self._present, workbench.report, "Preparing")

    def open(self, kind: type[Step], old: Step | None = None, column: str = "") -> None:
        """Open the dialog for a new step of this kind, or for changing the `old` one."""
        if study := self._workbench.study:
            self._input.request(lambda: (kind, StepInput.of(study, old, column)))

    def _present(self, wanted: tuple[type[Step], StepInput]) -> None:
        if not self._input.task:  # a double click asks twice
            present(DIALOGS[wanted[0]](self._parent.window(), self._workbench, wanted[1]))

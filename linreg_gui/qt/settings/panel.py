"""The three forms in a column that scrolls."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from linreg_gui.qt.settings.columns import ColumnsForm
from linreg_gui.qt.settings.model import ModelForm
from linreg_gui.qt.settings.solver import SolverForm
from linreg_gui.qt.stage import Stage
from linreg_gui.qt.widgets.basics import stack


class SettingsPanel(QScrollArea):
    def __init__(self, stage: Stage) -> None:
        super().__init__(widgetResizable=True)
        self._stage = stage
        self._forms = ColumnsForm(stage), ModelForm(stage), SolverForm(stage)
        self.setWidget(stack(QWidget(), *self._forms, None, margin=8, gap=10))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(int(18.5 * self.fontMetrics().height()))
        stage.controller.changed.connect(self._sync)

    @Slot()
    def _sync(self) -> None:
        controller = self._stage.controller
        # While a change is on its way, the controls are ahead of the study.
        if controller.briefing and not controller.pending:
            for form in self._forms:
                form.sync(controller.briefing)

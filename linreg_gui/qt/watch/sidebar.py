"""What is fitted, and the solver's settings that are not in the toolbar."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from linreg_gui.qt.settings.columns import ColumnsForm
from linreg_gui.qt.settings.form import SettingsForm, settings_of
from linreg_gui.qt.watch.toolbar import IN_TOOLBAR
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.workbench import Workbench


class WatchSidebar(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        columns = ColumnsForm(workbench)
        columns.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.model = SettingsForm(
            workbench, settings_of("model"), "Model", rare=("where", "holdout")
        )
        self.solver = SettingsForm(workbench, settings_of("solver", but=IN_TOOLBAR), "Solver")
        stack(self, columns, self.model, self.solver, None, gap=14)

"""Watch's sidebar: the columns, the model, and the solver settings that are not in the toolbar."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QSizePolicy, QWidget

from linreg_gui.optim.catalogue import SEARCHES, SOLVERS
from linreg_gui.qt.settings.columns import ColumnsForm
from linreg_gui.qt.settings.expression_field import FormulaField
from linreg_gui.qt.settings.form import SettingsForm, settings_of
from linreg_gui.qt.settings.parameters import ParametersForm
from linreg_gui.qt.watch.toolbar import IN_TOOLBAR
from linreg_gui.qt.widgets.basics import heading, label, stack
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState


class WatchSidebar(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        columns = ColumnsForm(workbench)
        columns.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.model = SettingsForm(
            workbench, settings_of("model"), "Model", rare=("where", "holdout")
        )
        self.solver = SettingsForm(workbench, settings_of("solver", but=IN_TOOLBAR), "Solver")
        self.summary = label(wrap=True, muted=True)
        self.parameters = ParametersForm(workbench, stepping=True)
        self._workbench, self._formula = workbench, QWidget()
        model = self._formula, self.model, self.parameters
        stack(self, columns, *model, self.solver, self.summary, None, gap=14)
        self._formula.hide()
        workbench.controller.controls_changed.connect(self._offer_formula)
        workbench.controller.controls_changed.connect(self._describe_solver)

    @Slot(object)
    def _describe_solver(self, controls: ControlState) -> None:
        resolved = controls.resolved
        solver = SOLVERS[resolved.solver]
        lines = [f"{solver.label}: {solver.summary}"]
        if resolved.applies("search") and resolved.search:
            search = SEARCHES[resolved.search]
            lines.append(f"{search.label}: {search.summary}")
        self.summary.setText("\n\n".join(lines))

    @Slot(object)
    def _offer_formula(self, controls: ControlState) -> None:
        """Show the formula field only if the model has a typed formula or is a curve."""
        settings = controls.study.settings
        wanted = bool(settings.formula) or settings.applies("curve")
        if wanted and self._formula.layout() is None:
            field = FormulaField(self._workbench, "formula", "Press Enter to fit it.")
            stack(self._formula, heading("Formula"), field, gap=5)
        self._formula.setVisible(wanted)

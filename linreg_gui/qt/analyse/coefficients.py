"""The tables of the Fit page: the main statistics, the coefficients and the term tests."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.presentation import coefficient_tables, result_tables
from linreg_gui.presentation.kinds.catalogue import presenter_for
from linreg_gui.presentation.summary import comparison_line
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.qt.analyse.derived import DerivedField
from linreg_gui.qt.analyse.headline import Headline
from linreg_gui.qt.analyse.notes import NotesLine
from linreg_gui.qt.analyse.sections import (
    GAP,
    INDENT,
    MAX_ROWS,
    DraftedSection,
    TableSection,
    Tabulate,
)
from linreg_gui.qt.settings.expression_field import ExpressionField
from linreg_gui.qt.settings.parameters import ParametersForm
from linreg_gui.qt.table.text_table import GridPanel
from linreg_gui.qt.widgets.basics import Scrolling, label, row, stack
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.results.effects import derived_in
from linreg_gui.study.results.result import Result

TABLES: dict[str, Tabulate] = {
    "Ratios": coefficient_tables.ratios_grid,
    "Derived quantities": lambda result: result_tables.estimate_grid(result, derived_in(result)),
}
"""The tables between the coefficients and the term tests, by name."""

MAX_GROUP_ROWS = 12  # a longer table of groups scrolls, so that what is under it stays in reach

READING = "Each term is tested given the others, except its own interactions."


def _term_tests(result: Result) -> TextTable:
    """Tabulate the term tests, unless they would only repeat the coefficients' tests."""
    return presenter_for(result.problem).term_tests_grid(result)


def _term_tests_remark(result: Result) -> str:
    return READING if _term_tests(result).rows else ""


class CoefficientsPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.headline, self.notes = Headline(workbench), NotesLine(workbench)
        self.parameters = ParametersForm(workbench, stepping=False)
        self.parameters.setContentsMargins(INDENT, GAP, INDENT, 0)
        self.sections = {
            "Groups": TableSection(
                workbench, "Groups", lambda fit: presenter_for(fit.problem).groups_grid(fit)
            ),
            "Coefficients": DraftedSection(
                workbench,
                "Coefficients",
                coefficient_tables.estimates_grid,
                coefficient_tables.estimates_draft,
                coefficient_tables.estimates_note,
            ),
            "Group tests": TableSection(
                workbench,
                "Group tests",
                lambda fit: presenter_for(fit.problem).group_tests_grid(fit),
            ),
            **{name: TableSection(workbench, name, each) for name, each in TABLES.items()},
        }
        self.sections["Groups"].table.max_rows = MAX_GROUP_ROWS
        self.table = self.sections["Coefficients"].table
        self.tests = TableSection(workbench, "Term tests", _term_tests, _term_tests_remark)
        self.comparison = TableSection(
            workbench, "Nested model test", lambda result: NO_TABLE, comparison_line
        )
        hint = "The Compare page tests models too."
        field = ExpressionField(workbench, "against", hint, "a smaller formula")
        self._against = row(label("Test against", muted=True), field, margin=INDENT)
        self.standardised = TableSection(
            workbench, "Standardised coefficients", coefficient_tables.standardised_grid
        )
        self._derive = DerivedField(workbench, brief=True)
        others = self.tests, self.standardised, self.comparison, self._against
        tables = Scrolling(*self.sections.values(), self._derive, self.parameters, *others, None)
        stack(self, self.headline, tables, self.notes)
        workbench.view_changed.connect(self._sync)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        if study := self._workbench.study:
            self._against.setVisible(study.settings.applies("against"))
            self._derive.setVisible(study.settings.applies("curve"))
            self.table.max_rows = MAX_GROUP_ROWS if study.settings.by else MAX_ROWS


def statistics_panel(workbench: Workbench) -> GridPanel:
    return GridPanel(
        workbench, "Statistics", lambda scene: (result_tables.statistics_grid(scene.result), "")
    )

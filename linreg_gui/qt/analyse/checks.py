"""The tables of the Checks page: violated assumptions, the confusion matrix and the tests."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.presentation import check_tables
from linreg_gui.presentation.targets import target_of
from linreg_gui.qt.analyse.notes import NoteList
from linreg_gui.qt.analyse.sections import INDENT, TableSection
from linreg_gui.qt.settings.form import SettingsForm
from linreg_gui.qt.table.text_table import Content
from linreg_gui.qt.widgets.basics import Scrolling, check_box, row
from linreg_gui.qt.widgets.number import Slider
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.settings.declarations import SETTINGS


class _TestsSection(TableSection):
    """The table of tests. `footer` shows only while it has rows."""

    def __init__(self, workbench: Workbench, footer: QWidget) -> None:
        self._footer = footer
        super().__init__(
            workbench, "Assumption checks", check_tables.checks_grid, check_tables.findings_key
        )

    def present(self, content: Content) -> None:
        super().present(content)
        self._footer.setVisible(bool(content[0].rows))


class ChecksPanel(Scrolling):
    def __init__(self, workbench: Workbench) -> None:
        problems = NoteList(
            workbench, "Violated assumptions", lambda scene: check_tables.check_notes(scene.result)
        )
        confusion = TableSection(
            workbench, "Confusion matrix", lambda fit: target_of(fit.problem).confusion_grid(fit)
        )
        rates = TableSection(
            workbench, "Classification", lambda fit: target_of(fit.problem).rates_grid(fit)
        )
        slider = Slider("Threshold", SETTINGS["threshold"].help)
        slider.setRange(1, 99)
        slider.valueChanged.connect(
            lambda percent: workbench.controller.change({"threshold": percent / 100})
        )
        field = SettingsForm(workbench, ["threshold"])
        field.setFixedWidth(11 * field.fontMetrics().height())
        threshold = row(field, slider, margin=INDENT, gap=12)
        exported = check_box(
            "Include these tests in the report and the JSON",
            SETTINGS["checks"].help,
            lambda ticked: workbench.controller.change({"checks": ticked}),
        )
        exported.setObjectName("checks")
        export_row = row(exported, margin=INDENT)
        tests = _TestsSection(workbench, export_row)
        super().__init__(problems, confusion, threshold, rates, tests, export_row, None)
        self._exported = exported
        self.problems, self.confusion, self.rates, self.tests = problems, confusion, rates, tests
        self.slider, self._threshold = slider, threshold
        workbench.controller.follow(workbench.controller.controls_changed, self._sync)

    @Slot(object)
    def _sync(self, controls: ControlState) -> None:
        settings = controls.study.settings
        self.slider.place(round(100 * settings.threshold))
        self._exported.setChecked(settings.checks)
        self._threshold.setVisible(settings.applies("threshold"))

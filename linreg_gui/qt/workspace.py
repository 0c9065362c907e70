"""The arrangement of panels and plots round an open study."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QByteArray, Qt, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from linreg_gui.qt.exports import Exports
from linreg_gui.qt.panels.classes import ClassesPanel
from linreg_gui.qt.panels.coefficients import coefficients_panel
from linreg_gui.qt.panels.compare import ComparePanel
from linreg_gui.qt.panels.data import DataPanel
from linreg_gui.qt.panels.predict import PredictPanel
from linreg_gui.qt.panels.statistics import StatisticsPanel
from linreg_gui.qt.panels.transport import TransportBar
from linreg_gui.qt.panels.worked_step import WorkedStepPanel
from linreg_gui.qt.plots.convergence import ConvergencePanel
from linreg_gui.qt.plots.diagnostics import DiagnosticsPanel
from linreg_gui.qt.plots.fit import FitPanel
from linreg_gui.qt.plots.penalty_path import PenaltyPathPanel
from linreg_gui.qt.plots.search import SearchPanel
from linreg_gui.qt.plots.surface import SurfacePanel
from linreg_gui.qt.settings.panel import SettingsPanel
from linreg_gui.qt.widgets.basics import action, stack
from linreg_gui.qt.widgets.dialogs import preferences
from linreg_gui.qt.widgets.tabs import Page, Tabs
from linreg_gui.qt.workbench import Workbench

SIZES = {"columns": [270, 530, 480], "middle": [450, 270], "right": [300, 420]}


def _splitter(orientation: Qt.Orientation, *parts: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False)
    for index, part in enumerate(parts):
        splitter.addWidget(part)
        splitter.setStretchFactor(index, not isinstance(part, SettingsPanel))
    return splitter


class Workspace(QWidget):
    def __init__(
        self, workbench: Workbench, actions: Mapping[str, QAction], exports: Exports
    ) -> None:
        super().__init__()
        self._workbench = workbench
        sheets = {
            "data": Page("Data", "The rows", partial(DataPanel, workbench, actions)),
            "statistics": Page(
                "Statistics", "R², tests and notes", partial(StatisticsPanel, workbench)
            ),
            "predict": Page(
                "Predict", "Values for new rows", partial(PredictPanel, workbench, exports)
            ),
            "compare": Page("Compare", "Runs side by side", partial(ComparePanel, workbench)),
            "classes": Page(
                "Classes", "Confusion matrix and ROC curve", partial(ClassesPanel, workbench)
            ),
        }
        tabs = {
            "coefficients": Page(
                "Coefficients", "Now and exact", partial(coefficients_panel, workbench)
            ),
            "contours": Page(
                "Contours", "The loss surface and the path", partial(SurfacePanel, workbench)
            ),
            "search": Page("Search", "This step's line search", partial(SearchPanel, workbench)),
            "working": Page("Step", "This step in numbers", partial(WorkedStepPanel, workbench)),
            "residuals": Page(
                "Residuals", "Diagnostic plots", partial(DiagnosticsPanel, workbench)
            ),
            "ridge": Page(
                "Ridge", "The coefficients as λ grows", partial(PenaltyPathPanel, workbench)
            ),
        }
        self.sheets = Tabs("Tables", sheets, lambda name: workbench.show(sheet=name))
        self.tabs = Tabs("Views of the step", tabs, lambda name: workbench.show(tab=name))
        settings = SettingsPanel(workbench)
        self.fit, self.progress = FitPanel(workbench), ConvergencePanel(workbench)
        self.transport = TransportBar(workbench, actions)
        middle = _splitter(Qt.Orientation.Vertical, self.fit, self.sheets)
        right = _splitter(Qt.Orientation.Vertical, self.progress, self.tabs)
        columns = _splitter(Qt.Orientation.Horizontal, settings, middle, right)
        self._splitters = {"columns": columns, "middle": middle, "right": right}
        stack(self, columns, self.transport)
        self.transport.setFixedHeight(self.transport.sizeHint().height())
        self.reset_layout()
        for name, splitter in self._splitters.items():
            if isinstance(state := preferences().value(f"layout/{name}"), QByteArray):
                splitter.restoreState(state)
        workbench.changed.connect(self._sync)

    def fill(self, menu: QMenu) -> None:
        """With a way to each tab."""
        for tabs, field, modifier in ((self.tabs, "tab", "Ctrl"), (self.sheets, "sheet", "Alt")):
            for number, (name, page) in enumerate(tabs.pages.items(), 1):
                show, keys = partial(self._workbench.show, **{field: name}), f"{modifier}+{number}"
                menu.addAction(
                    action(self, f"show_{name}", page.title, page.explanation, show, keys)
                )
            menu.addSeparator()

    def predict_for(self, rows: object) -> None:
        """Of the study that opens next."""
        panel = self.sheets.page("predict")
        assert isinstance(panel, PredictPanel)
        panel.first_rows = rows

    def reset_layout(self) -> None:
        for name, splitter in self._splitters.items():
            splitter.setSizes(SIZES[name])

    def save_layout(self) -> None:
        for name, splitter in self._splitters.items():
            preferences().setValue(f"layout/{name}", splitter.saveState())

    @Slot()
    def _sync(self) -> None:
        if study := self._workbench.study:
            model, view = study.settings.model, self._workbench.view
            self.sheets.offer(view.sheet, ["classes"] * (model != "logistic"))
            self.tabs.offer(view.tab, ["ridge"] * (model == "local"))

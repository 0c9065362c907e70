"""The panes of Analyse."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from linreg_gui.qt.exports import Exports
from linreg_gui.qt.panels.classes import ClassesPanel
from linreg_gui.qt.panels.coefficients import coefficients_panel
from linreg_gui.qt.panels.data import DataPanel
from linreg_gui.qt.panels.predict import PredictPanel
from linreg_gui.qt.panels.statistics import StatisticsPanel
from linreg_gui.qt.plots.diagnostics import DiagnosticsPanel
from linreg_gui.qt.plots.fit import FitPanel
from linreg_gui.qt.plots.penalty_path import PenaltyPathPanel
from linreg_gui.qt.widgets.pane import Page, Pane
from linreg_gui.qt.workbench import Workbench
from linreg_gui.qt.workspace import Workspace


class AnalyseWorkspace(Workspace):
    def __init__(
        self, workbench: Workbench, actions: Mapping[str, QAction], exports: Exports
    ) -> None:
        results = {
            "coefficients": Page("Coefficients", "Terms", partial(coefficients_panel, workbench)),
            "statistics": Page("Statistics", "R² and tests", partial(StatisticsPanel, workbench)),
        }
        sheets = {
            "data": Page("Data", "The rows", partial(DataPanel, workbench, actions)),
            "predict": Page("Predict", "New rows", partial(PredictPanel, workbench, exports)),
            "classes": Page(
                "Classes",
                "Confusion matrix and ROC curve",
                partial(ClassesPanel, workbench),
                lambda study: study.problem.design.classes,
            ),
        }
        checks = {
            "residuals": Page("Residuals", "Diagnostics", partial(DiagnosticsPanel, workbench)),
            "ridge": Page("Path", "The coefficients by λ", partial(PenaltyPathPanel, workbench)),
        }
        fit = Page("Fit", "The data and the fit", partial(FitPanel, workbench))
        panes = (
            Pane(workbench, "fit", {"fit": fit}),
            Pane(workbench, "results", results, "result_tab"),
            Pane(workbench, "data", sheets, "analyse_sheet"),
            Pane(workbench, "checks", checks, "analyse_tab"),
        )
        super().__init__(workbench, "analyse", toolbar=QWidget(), sidebar=QWidget(), panes=panes)

    def predict_for(self, rows: object) -> None:
        """Predict for these rows in the study that opens next."""
        panel = self.panes[2].page("predict")
        assert isinstance(panel, PredictPanel)
        panel.first_rows = rows

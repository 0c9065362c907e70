"""Analyse: everything here is of the answer, and nothing is about the solver."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.diagnostics.penalty_path import penalties_of
from linreg_gui.charts.diagnostics.residuals import diagnostics_for
from linreg_gui.charts.diagnostics.validation import settings_to_validate
from linreg_gui.inference.calibration import sole_predictor
from linreg_gui.qt.analyse.classes import ClassesPanel
from linreg_gui.qt.analyse.coefficients import CoefficientsPanel
from linreg_gui.qt.analyse.diagnostics import DiagnosticsPanel
from linreg_gui.qt.analyse.inverse import InversePanel
from linreg_gui.qt.analyse.models import ModelsPanel
from linreg_gui.qt.analyse.notes import NotesPanel
from linreg_gui.qt.analyse.predict import PredictPanel
from linreg_gui.qt.analyse.statistics import TestsPanel, statistics_panel
from linreg_gui.qt.analyse.toolbar import AnalyseToolbar
from linreg_gui.qt.analyse.tuning import PenaltyPathPanel, ValidationPanel
from linreg_gui.qt.plots.fit import FitPanel
from linreg_gui.qt.settings.columns import ColumnsForm
from linreg_gui.qt.settings.form import SettingsForm, settings_of
from linreg_gui.qt.shell.pane import Page, Pane
from linreg_gui.qt.shell.workspace import Shell, Workspace
from linreg_gui.qt.table.data_panel import DataPanel
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.workbench import Workbench

LIST_SHARE = 0.45  # of the height, for the columns
ON_THEIR_PAGES = ("threshold", "new_weight", "folds", "against")


def _results(workbench: Workbench) -> dict[str, Page]:
    return {
        "coefficients": Page(
            "Coefficients",
            "The estimates, and how good the fit is",
            partial(CoefficientsPanel, workbench),
        ),
        "tests": Page(
            "Tests",
            "Whether each term is needed",
            partial(TestsPanel, workbench),
            lambda study: study.settings.applies("against"),
        ),
        "statistics": Page(
            "Statistics", "Every figure of the whole fit", partial(statistics_panel, workbench)
        ),
        "notes": Page("Notes", "What was left out, and why", partial(NotesPanel, workbench)),
    }


def _sheets(shell: Shell) -> dict[str, Page]:
    workbench, menus, documents, exports = shell
    return {
        "data": Page("Data", "The rows", partial(DataPanel, workbench, menus.actions)),
        "predict": Page(
            "Predict", "Values for new rows", partial(PredictPanel, workbench, documents, exports)
        ),
        "inverse": Page(
            "x from y",
            "The x behind each measured y, as in a calibration",
            partial(InversePanel, workbench),
            lambda study: sole_predictor(study.problem),
        ),
        "models": Page("Models", "Keep fits, and compare them", partial(ModelsPanel, workbench)),
        "classes": Page(
            "Classes",
            "The confusion matrix and the ROC curve",
            partial(ClassesPanel, workbench),
            lambda study: study.problem.design.classes,
        ),
    }


def _checks(workbench: Workbench) -> dict[str, Page]:
    return {
        "residuals": Page(
            "Residuals",
            "Plots that show what the model misses",
            partial(DiagnosticsPanel, workbench),
            lambda study: diagnostics_for(study.problem),
        ),
        "validation": Page(
            "Validation",
            "The error on rows that the fit has not seen, as a setting varies",
            partial(ValidationPanel, workbench),
            lambda study: settings_to_validate(study.problem),
        ),
        "ridge": Page(
            "Path",
            "The coefficients as the penalty λ grows",
            partial(PenaltyPathPanel, workbench),
            lambda study: penalties_of(study.problem),
        ),
    }


class AnalyseWorkspace(Workspace):
    def __init__(self, shell: Shell) -> None:
        workbench = shell.workbench
        fit = Page("Fit", "The data and the fit", partial(FitPanel, workbench))
        panes = (
            Pane(workbench, "fit", {"fit": fit}),
            Pane(workbench, "results", _results(workbench), "result_tab"),
            Pane(workbench, "data", _sheets(shell), "analyse_sheet"),
            Pane(workbench, "checks", _checks(workbench), "analyse_tab"),
        )
        columns = ColumnsForm(workbench)
        model = SettingsForm(workbench, settings_of("model"), "Model")
        errors = SettingsForm(workbench, settings_of("results", but=ON_THEIR_PAGES))
        sidebar = stack(QWidget(), columns, model, errors, None, gap=14)
        toolbar = AnalyseToolbar(workbench, shell.exports)
        super().__init__(workbench, "analyse", toolbar=toolbar, sidebar=sidebar, panes=panes)
        self.columns, self.toolbar = columns, toolbar

    def resizeEvent(self, event: QResizeEvent) -> None:
        row_height = self.columns.list.row_height()
        self.columns.list.limit_rows(int(LIST_SHARE * self.height() / row_height))

"""The pages of Analyse, one for each question. A new page is one function in `PAGES`."""

from collections.abc import Callable
from functools import partial

from linreg_gui.charts.diagnostics.penalty_path import penalties_of
from linreg_gui.charts.diagnostics.residuals import diagnostics_for
from linreg_gui.charts.diagnostics.validation import settings_to_validate
from linreg_gui.inference.calibration import invertible_predictor
from linreg_gui.qt.analyse.classes import ClassesPanel
from linreg_gui.qt.analyse.coefficients import CoefficientsPanel, statistics_panel
from linreg_gui.qt.analyse.derived import DerivedPanel
from linreg_gui.qt.analyse.diagnostics import DiagnosticsPanel
from linreg_gui.qt.analyse.effects import EffectsPanel, EffectsPlot
from linreg_gui.qt.analyse.inverse import InversePanel
from linreg_gui.qt.analyse.models import ModelsPanel
from linreg_gui.qt.analyse.notes import NotesPanel
from linreg_gui.qt.analyse.predict import PredictPanel
from linreg_gui.qt.analyse.questions import ROWS, Question, Questions
from linreg_gui.qt.analyse.tuning import PenaltyPathPanel, ValidationPanel
from linreg_gui.qt.plots.fit import FitPanel
from linreg_gui.qt.shell.pane import Page
from linreg_gui.qt.shell.workspace import Shell
from linreg_gui.qt.table.data_panel import DataPanel
from linreg_gui.study.results.effects import has_effects


def _fit_chart(shell: Shell) -> dict[str, Page]:
    return {"fit": Page("Data and fit", "The data and the fit", partial(FitPanel, shell.workbench))}


# fmt: off
def _fit(shell: Shell) -> Question:
    workbench = shell.workbench
    charts = _fit_chart(shell)
    tables = {
        "coefficients": Page("Estimates", "The coefficients and the term tests",
                             partial(CoefficientsPanel, workbench)),
        "statistics": Page("Statistics", "The statistics of the whole fit",
                           partial(statistics_panel, workbench)),
        "notes": Page("Notes", "Warnings, and the rows that were left out",
                      partial(NotesPanel, workbench)),
    }
    return Question("Fit", "What is the fitted model?", charts, tables)


def _effects(shell: Shell) -> Question:
    workbench = shell.workbench
    charts = {
        "effect_plots": Page("Effect plots", "The predicted y against each predictor",
                             partial(EffectsPlot, workbench)),
    }
    tables = {
        "effects": Page("Effects", "Average effects, marginal means, slopes and their differences",
                        partial(EffectsPanel, workbench)),
        "derived": Page("Derived quantities", "Functions of the coefficients, with intervals",
                        partial(DerivedPanel, workbench)),
    }
    return Question("Effects", "How does each predictor change y?", charts, tables,
                    lambda study: has_effects(study.problem))


def _checks(shell: Shell) -> Question:
    workbench = shell.workbench
    charts = {
        "residuals": Page("Residuals", "Plots that show what the model misses",
                          partial(DiagnosticsPanel, workbench),
                          lambda study: diagnostics_for(study.problem)),
    }
    tables = {
        "classes": Page("Classes", "The confusion matrix and the ROC curve",
                        partial(ClassesPanel, workbench),
                        lambda study: study.problem.design.classes),
    }
    return Question("Checks", "Are the model's assumptions met?", charts, tables)


def _compare(shell: Shell) -> Question:
    workbench = shell.workbench
    charts = {
        "validation": Page("Validation curve", "The cross-validated error against a setting",
                           partial(ValidationPanel, workbench),
                           lambda study: settings_to_validate(study.problem)),
        "ridge": Page("Penalty path", "The coefficients against the penalty λ",
                      partial(PenaltyPathPanel, workbench),
                      lambda study: penalties_of(study.problem)),
        **_fit_chart(shell),
    }
    tables = {
        "models": Page("Models", "Keep models, and compare them", partial(ModelsPanel, workbench)),
    }
    return Question("Compare", "Which model predicts best?", charts, tables)


def _predict(shell: Shell) -> Question:
    workbench, _, documents, exports = shell
    tables = {
        "predict": Page("y from x", "Predictions for new rows",
                        partial(PredictPanel, workbench, documents, exports)),
        "inverse": Page("x from y", "Inverse prediction, as in a calibration or for an LD50",
                        partial(InversePanel, workbench),
                        lambda study: invertible_predictor(study.problem)),
    }
    return Question("Predict", "What does the model predict?", _fit_chart(shell), tables)
# fmt: on


PAGES: dict[str, Callable[[Shell], Question]] = {
    "fit": _fit,
    "effects": _effects,
    "checks": _checks,
    "compare": _compare,
    "predict": _predict,
}
"""By the name that `View.page` holds, in the order of the bar."""


def questions(shell: Shell) -> Questions:
    """Declare every page, with the data's rows as its last table."""
    data = partial(DataPanel, shell.workbench, shell.menus.actions)
    rows = {ROWS: Page("Rows", "The data. Select rows to mark them in the charts.", data)}
    made = {name: declare(shell) for name, declare in PAGES.items()}
    return {name: each._replace(tables={**each.tables, **rows}) for name, each in made.items()}

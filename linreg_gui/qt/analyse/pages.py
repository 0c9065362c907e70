"""The pages of Analyse, one for each question."""

from functools import partial

from linreg_gui.charts.diagnostics.coefficients import has_slopes
from linreg_gui.charts.diagnostics.overview import by_predictor_chart
from linreg_gui.charts.diagnostics.penalty_path import penalties_of
from linreg_gui.charts.diagnostics.roc import has_roc, roc_chart
from linreg_gui.charts.diagnostics.validation import settings_to_validate
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.fit.predictions import predictions_chart
from linreg_gui.inference.calibration import invertible_predictor
from linreg_gui.qt.analyse.checks import ChecksPanel
from linreg_gui.qt.analyse.coefficients import CoefficientsPanel, statistics_panel
from linreg_gui.qt.analyse.derived import DerivedPanel
from linreg_gui.qt.analyse.diagnostics import DiagnosticsPanel
from linreg_gui.qt.analyse.effects import EffectsPanel, EffectsPlot
from linreg_gui.qt.analyse.fit_charts import CoefficientPlotPanel, FitPlotPanel
from linreg_gui.qt.analyse.inverse import InversePanel
from linreg_gui.qt.analyse.models import ModelsPanel
from linreg_gui.qt.analyse.notes import notes_panel
from linreg_gui.qt.analyse.predict import PredictPanel
from linreg_gui.qt.analyse.questions import ROWS, Question, Questions
from linreg_gui.qt.analyse.tuning import PENALTY_PATH, VALIDATION, TuningPanel
from linreg_gui.qt.figures.grid_plot import GridPlot
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.shell.pane import Page
from linreg_gui.qt.shell.workspace import Shell
from linreg_gui.qt.table.data_panel import DataPanel
from linreg_gui.study.results.effects import has_effects

# fmt: off
FIT = Question(
    "Fit", "What is the fitted model?",
    charts={
        "fit": Page("Fit", "The data and the fit", FitPlotPanel),
        "coefficient_plot": Page("Coefficients", "The coefficients with their intervals",
                                 CoefficientPlotPanel, lambda study: has_slopes(study.problem)),
    },
    tables={
        "coefficients": Page("Estimates", "The coefficients and the term tests", CoefficientsPanel),
        "statistics": Page("Statistics", "The statistics of the whole fit", statistics_panel),
        "notes": Page("Notes", "Warnings, and the rows that were left out", notes_panel),
    },
)
EFFECTS = Question(
    "Effects", "How does each predictor change y?",
    charts={
        "effect_plots": Page("Effect plots", "The predicted y against each predictor", EffectsPlot),
    },
    tables={
        "effects": Page("Effects", "Average effects, marginal means, slopes and their differences",
                        EffectsPanel),
        "derived": Page("Derived quantities", "Functions of the coefficients, with intervals",
                        DerivedPanel),
    },
    applies=lambda study: has_effects(study.problem),
)
CHECKS = Question(
    "Checks", "Are the model's assumptions met?",
    charts={
        "residuals": Page("Residuals", "The standard diagnostic plots", DiagnosticsPanel),
        "by_predictor": Page("By predictor", "The residuals against each predictor",
                             partial(GridPlot, title="Residuals by predictor",
                                     chart=by_predictor_chart),
                             lambda study: study.problem.outputs == 1),
        "roc": Page("ROC", "The ROC curve", partial(Plot, title="ROC curve", chart=roc_chart),
                    lambda study: has_roc(study.problem)),
    },
    tables={
        "checks": Page("Checks", "Tests of the assumptions, and the confusion matrix of classes",
                       ChecksPanel),
    },
    chart_share=51,
)
COMPARE = Question(
    "Compare", "Which model predicts best?",
    charts={
        "validation": Page("Validation", "The cross-validated error against a setting",
                           partial(TuningPanel, tuning=VALIDATION),
                           lambda study: settings_to_validate(study.problem)),
        "ridge": Page("Penalty path", "The coefficients against the penalty λ",
                      partial(TuningPanel, tuning=PENALTY_PATH),
                      lambda study: penalties_of(study.problem)),
        "current_fit": Page("Current model", "The data and the current model's fit",
                            partial(Plot, title="Fit", chart=fit_chart),
                            lambda study: not settings_to_validate(study.problem)),
    },
    tables={"models": Page("Models", "Keep models, and compare them", ModelsPanel)},
    chart_share=38,
)


def _predict_page(shell: Shell) -> Question:
    charts = {
        "prediction_plot": Page("Predictions", "The fit, with the predictions marked",
                                partial(Plot, title="Predictions", chart=predictions_chart)),
    }
    tables = {
        "predict": Page("y from x", "Predictions for new rows",
                        partial(PredictPanel, documents=shell.documents, exports=shell.exports)),
        "inverse": Page("x from y", "Inverse prediction, as in a calibration or for an LD50",
                        InversePanel, lambda study: invertible_predictor(study.problem)),
    }
    return Question("Predict", "What does the model predict?", charts, tables, chart_share=40)
# fmt: on


def questions(shell: Shell) -> Questions:
    """List the pages by the name that `View.page` holds. Each has the rows as its last table."""
    data = partial(DataPanel, actions=shell.menus.actions)
    rows = {ROWS: Page("Rows", "The data. Select rows to mark them in the charts.", data)}
    pages = {"fit": FIT, "effects": EFFECTS, "checks": CHECKS, "compare": COMPARE}
    pages["predict"] = _predict_page(shell)
    return {name: each._replace(tables={**each.tables, **rows}) for name, each in pages.items()}

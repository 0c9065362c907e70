"""The Analyse workspace: the model's settings, beside the chart and the table of one page."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from linreg_gui.qt.analyse.pages import questions
from linreg_gui.qt.analyse.questions import QuestionBar, QuestionPane
from linreg_gui.qt.analyse.toolbar import AnalyseToolbar
from linreg_gui.qt.settings.columns import ColumnsForm
from linreg_gui.qt.settings.form import SettingsForm, settings_of
from linreg_gui.qt.shell.workspace import Shell, Workspace
from linreg_gui.qt.widgets.basics import stack

LIST_SHARE = 0.45  # of the height, for the columns
ON_THEIR_PAGES = ("threshold", "new_weight", "folds", "against", "checks")


class AnalyseWorkspace(Workspace):
    pane_shares = (460, 540)

    def __init__(self, shell: Shell) -> None:
        workbench, pages = shell.workbench, questions(shell)
        panes = QuestionPane(workbench, pages, "chart"), QuestionPane(workbench, pages, "table")
        columns = ColumnsForm(workbench)
        model = SettingsForm(workbench, settings_of("model"), "Model")
        errors = SettingsForm(workbench, settings_of("results", but=ON_THEIR_PAGES))
        sidebar = stack(QWidget(), columns, model, errors, None, gap=14)
        toolbar, bar = AnalyseToolbar(workbench, shell.exports), QuestionBar(workbench, pages)
        super().__init__(
            workbench, "analyse", toolbar=toolbar, sidebar=sidebar, panes=panes, page_bar=bar
        )
        self.columns, self.toolbar, self.bar = columns, toolbar, bar

    def resizeEvent(self, event: QResizeEvent) -> None:
        row_height = self.columns.list.row_height()
        self.columns.list.limit_rows(int(LIST_SHARE * self.height() / row_height))

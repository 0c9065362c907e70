"""The Analyse workspace: the model's settings, beside the chart and the table of one page."""

from PySide6.QtCore import Slot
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
    _page: str
    _widths: dict[str, list[int]]  # of the panes, on each page where the user has set them

    def __init__(self, shell: Shell) -> None:
        workbench, pages = shell.workbench, questions(shell)
        panes = QuestionPane(workbench, pages, "chart"), QuestionPane(workbench, pages, "table")
        columns = ColumnsForm(workbench)
        model = SettingsForm(workbench, settings_of("model"), "Model")
        errors = SettingsForm(workbench, settings_of("results", but=ON_THEIR_PAGES))
        sidebar = stack(QWidget(), columns, model, errors, None, gap=14)
        toolbar = AnalyseToolbar(workbench, shell.exports)
        self.bar = bar = QuestionBar(workbench, pages)
        super().__init__(
            workbench, "analyse", toolbar=toolbar, sidebar=sidebar, panes=panes, page_bar=bar
        )
        self.columns, self.toolbar = columns, toolbar
        self._splitters["top"].splitterMoved.connect(self._remember_widths)
        workbench.view_changed.connect(self._share_width)
        self._page = ""  # the frame has restored the widths of whichever page was last shown
        self._share_width()

    @Slot()
    def _remember_widths(self) -> None:
        self._widths[self._page] = self._splitters["top"].sizes()

    @Slot()
    def _share_width(self) -> None:
        """Divide the width between the chart and the table as suits a newly chosen page."""
        if (page := self.bar.current) != self._page:
            self._page, share = page, self.bar.questions[page].chart_share
            usual = [100 * share, 100 * (100 - share)]
            self._splitters["top"].setSizes(self._widths.get(page, usual))

    def reset_layout(self) -> None:
        super().reset_layout()
        self._page, self._widths = "", {}
        self._share_width()

    def resizeEvent(self, event: QResizeEvent) -> None:
        row_height = self.columns.list.row_height()
        self.columns.list.limit_rows(int(LIST_SHARE * self.height() / row_height))

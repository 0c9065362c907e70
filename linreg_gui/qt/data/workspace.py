"""Data: the table, charts of its columns, and the steps that prepare it."""

from PySide6.QtWidgets import QWidget

from linreg_gui.qt.data.choosing import ColumnFinder
from linreg_gui.qt.data.look import LookPanel
from linreg_gui.qt.data.sheet import Sheet
from linreg_gui.qt.data.summaries import DataToolbar, summary_panel
from linreg_gui.qt.preparation.steps_list import StepsList
from linreg_gui.qt.shell.pane import Page, Pane
from linreg_gui.qt.shell.workspace import Shell, Workspace
from linreg_gui.qt.widgets.basics import stack


class DataWorkspace(Workspace):
    pane_shares = (580, 420)

    def __init__(self, shell: Shell) -> None:
        workbench = shell.workbench
        sheet = Sheet(workbench, shell.menus.actions)
        tables = {
            "sheet": Page("Table", "Every row", lambda _: sheet),
            "summaries": Page("Summary", "Statistics of every column", summary_panel),
        }
        chart = Page("Chart", "The chosen columns, or the correlations of all", LookPanel)
        panes = Pane(workbench, "sheet", tables), Pane(workbench, "look", {"look": chart})
        panes[0].page("sheet")
        finder, toolbar = ColumnFinder(workbench), DataToolbar(shell)
        steps = StepsList(workbench)
        sheet.menu_opening.connect(steps.add_entries)
        sidebar = stack(QWidget(), steps, finder, gap=14)
        super().__init__(workbench, "data", toolbar=toolbar, sidebar=sidebar, panes=panes)
        self.sheet, self.steps, self.finder, self.toolbar = sheet, steps, finder, toolbar

    @property
    def look(self) -> QWidget:
        return self.panes[1].page("look")

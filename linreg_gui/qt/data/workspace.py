"""Data: the table, charts of its columns, and the steps that prepare it."""

from PySide6.QtWidgets import QWidget

from linreg_gui.qt.data.sheet import Sheet
from linreg_gui.qt.shell.pane import Page, Pane
from linreg_gui.qt.shell.workspace import Shell, Workspace
from linreg_gui.qt.widgets.basics import stack


class DataWorkspace(Workspace):
    def __init__(self, shell: Shell) -> None:
        workbench = shell.workbench
        sheet = Sheet(workbench, shell.menus.actions)
        panes = (Pane(workbench, "table", {"table": Page("Table", "The rows", lambda: sheet)}),)
        panes[0].page("table")
        sidebar = stack(QWidget(), None, gap=14)
        super().__init__(workbench, "data", toolbar=QWidget(), sidebar=sidebar, panes=panes)
        self.sheet = sheet

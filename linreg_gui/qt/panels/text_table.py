"""A live table of texts with a remark under it."""

from collections.abc import Callable

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation import result_tables
from linreg_gui.qt.async_view import AsyncView
from linreg_gui.qt.widgets.basics import label, stack
from linreg_gui.qt.widgets.table_view import GridView
from linreg_gui.qt.workbench import Workbench

Content = tuple[result_tables.TextTable, str]
NO_TABLE = result_tables.TextTable("", [], [])
DIGITS = 4
"""Significant digits of a figure on screen."""


class GridPanel(AsyncView):
    def __init__(
        self, workbench: Workbench, title: str, content: Callable[[Scene], Content]
    ) -> None:
        super().__init__(workbench, title)
        self._content = content
        self.table = GridView(title, title)
        self.remark = label(wrap=True, muted=True)
        self.remark.setMargin(5)
        stack(self, self.table, self.remark)

    def builder(self) -> Callable[[Scene], Content]:
        return self._content

    def present(self, content: Content) -> None:
        grid, remark = content
        self.table.show_rows(grid.headings, grid.rows)
        self.remark.setText(remark)
        self.remark.setVisible(bool(remark))

    def show_message(self, reason: str) -> None:
        self.present((NO_TABLE, reason))

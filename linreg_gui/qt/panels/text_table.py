"""A live table of texts with a remark under it."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QSizePolicy

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation import result_tables
from linreg_gui.qt.async_view import AsyncView
from linreg_gui.qt.widgets.basics import stack, styled, tip
from linreg_gui.qt.widgets.elided import TwoLines
from linreg_gui.qt.widgets.table_view import GridView
from linreg_gui.qt.workbench import Workbench

Content = tuple[result_tables.TextTable, str]
NO_TABLE = result_tables.TextTable("", [], [])
DIGITS = 4
"""Significant digits of a figure on screen."""


class Remarks(TwoLines):
    """Sentences under a table. What does not fit on two lines is in the tooltip."""

    def __init__(self) -> None:
        super().__init__()
        styled(self, "muted").hide()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def say(self, *sentences: object) -> None:
        texts = [text for text in map(str, sentences) if text]
        self.setText(" ".join(texts))
        self.setToolTip(tip("\n".join(texts)))
        self.setVisible(bool(texts))

    def sizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + 4)


class GridPanel(AsyncView):
    def __init__(
        self, workbench: Workbench, title: str, content: Callable[[Scene], Content]
    ) -> None:
        super().__init__(workbench, title)
        self._content = content
        self.table = GridView(title, title)
        self.remarks = Remarks()
        stack(self, self.table, self.remarks)

    def builder(self) -> Callable[[Scene], Content]:
        return self._content

    def present(self, content: Content) -> None:
        grid, remark = content
        self.table.show_rows(grid.headings, grid.rows)
        self.remarks.say(remark)

    def show_message(self, reason: str) -> None:
        self.present((NO_TABLE, reason))

"""A table of texts that follows the study, with a remark under it."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QSizePolicy, QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation import result_tables
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import explain, stack, styled
from linreg_gui.qt.widgets.elided import TwoLines
from linreg_gui.qt.widgets.table_view import GridView
from linreg_gui.qt.workbench import Workbench

Content = tuple[result_tables.TextTable, str]
NO_TABLE = result_tables.TextTable("", [], [])
MARGIN = 6
DIGITS = 4
"""Significant digits of a number on screen."""


class Remarks(QWidget):
    """Sentences under a table. What does not fit on two lines is in the tooltip."""

    def __init__(self) -> None:
        super().__init__()
        self._lines = styled(TwoLines(), "muted")
        stack(self, self._lines).setContentsMargins(MARGIN, 0, MARGIN, 0)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def say(self, *sentences: str) -> None:
        self._lines.setText(" ".join(filter(None, sentences)))
        explain(self, "\n".join(filter(None, sentences)))
        self.setVisible(any(sentences))

    def text(self) -> str:
        return self._lines.text()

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

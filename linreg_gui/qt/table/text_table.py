"""A table of texts that follows the study, with a remark under it."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QSizePolicy, QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import explain, row, stack, styled
from linreg_gui.qt.widgets.elided import TwoLines
from linreg_gui.qt.widgets.grid_view import GridView
from linreg_gui.qt.workbench import Workbench

Content = tuple[TextTable, str]
MARGIN = 6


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
        self.copy_button = self.table.copy_button()
        left = stack(QWidget(), self.remarks)
        left.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        stack(self, self.table, row(left, self.copy_button))

    def builder(self) -> Callable[[Scene], Content]:
        return self._content

    def present(self, content: Content) -> None:
        grid, remark = content
        self.table.show_table(grid)
        self.remarks.say(remark)

    def show_message(self, reason: str) -> None:
        self.present((NO_TABLE, reason))

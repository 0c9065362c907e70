"""A table of texts that follows the study, with a remark under it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.core.formatting import shortened
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import beside, explain, stack, styled
from linreg_gui.qt.widgets.grid_view import GridView
from linreg_gui.qt.workbench import Workbench

Content = tuple[TextTable, str]
MAX_LENGTH = 500  # of remarks, in characters


class Sentences(QLabel):
    """Remarks under a table, on as many lines as they need. The tooltip has any beyond a limit."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        styled(self, "muted").setContentsMargins(8, 4, 8, 2)
        self.hide()

    def say(self, *sentences: str) -> None:
        self.setText(shortened(text := " ".join(filter(None, sentences)), MAX_LENGTH))
        explain(self, text).setVisible(bool(text))


class GridPanel(AsyncView):
    def __init__(
        self, workbench: Workbench, title: str, content: Callable[[Scene], Content]
    ) -> None:
        super().__init__(workbench, title, content)
        self.table, self.remarks = GridView(title, title), Sentences()
        footer = beside(QWidget(), (self.remarks, 1), None, self.table.copy_button)
        stack(self, (self.table, 1), footer)

    def present(self, content: Content) -> None:
        grid, remark = content
        self.table.show_table(grid)
        self.remarks.say(remark)

    def show_message(self, reason: str) -> None:
        self.present((NO_TABLE, reason))

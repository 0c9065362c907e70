"""A live table of texts with a remark under it."""

from collections.abc import Callable

from linreg_gui.charts.scene import Scene
from linreg_gui.export import display
from linreg_gui.qt.live import Live
from linreg_gui.qt.stage import Stage
from linreg_gui.qt.widgets.basics import label, stack
from linreg_gui.qt.widgets.tables import GridView

Content = tuple[display.Grid, str]


class GridPanel(Live):
    def __init__(self, stage: Stage, title: str, content: Callable[[Scene], Content]) -> None:
        super().__init__(stage, title)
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

    def excuse(self, reason: str) -> None:
        self.present((display.Grid("", [], []), reason))

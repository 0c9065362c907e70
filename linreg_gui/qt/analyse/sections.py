"""Tables at their full height, one under another in an area that scrolls."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QStyleOptionViewItem, QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.qt.table.text_table import Content, Sentences
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import beside, heading, stack
from linreg_gui.qt.widgets.grid_view import AlignedNumbers, GridView
from linreg_gui.qt.widgets.table_view import Index
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.results.result import Result

MAX_ROWS = 300  # a longer table has its own scroll bar
INDENT, GAP = 8, 8
MIN_NAME_WIDTH = 7  # in line heights
DISPENSABLE = ("t_value", "z_value", "std_error")
"""The columns that are hidden, in this order, while there is no room for p. Copy has them all."""

Tabulate = Callable[[Result], TextTable]
"""Makes a table. A table without rows is not shown."""


def _two_lines(name: str) -> list[str]:
    """Split a name near its middle, after a colon or before a bracket, if it has either."""
    ends = [found.end() for found in re.finditer(r":|.(?=\[)| (?=\()", name)]
    end = min(ends, key=lambda place: abs(2 * place - len(name)), default=0)
    return [name[:end], name[end:]] if end else [name]


class _WrappedNames(AlignedNumbers):
    """A name that is too long goes on two lines, in a row that has room for them."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        tall = option.rect.height() > 2 * option.fontMetrics.height()
        if tall and len(lines := _two_lines(index.data() or "")) > 1:
            option.text = "\u2028".join(lines)


class WholeTable(GridView):
    """A table that is as tall as its rows, and that narrows its names to show every number."""

    max_rows = MAX_ROWS
    delegate_class = _WrappedNames

    def __init__(self, name: str) -> None:
        super().__init__(name, name)
        self.grid.wraps_headings = True
        # Qt would elide a two-line heading as if it were one line.
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.horizontalScrollBar().rangeChanged.connect(self.updateGeometry)

    def size_columns(self, measured: range) -> None:
        super().size_columns(measured)
        widths = [self._needed.get(column, 0) for column in range(self.grid.columnCount())]
        names = max(self.grid.table.labels - 1, 0)
        hidden = []
        if widths and (over := sum(widths) - self.viewport().width()) > 0:
            least = min(widths[names], MIN_NAME_WIDTH * self.fontMetrics().height())
            keys = self.grid.table.keys
            for column in (keys.index(key) for key in DISPENSABLE if key in keys):
                if over > widths[names] - least:
                    hidden.append(column)
                    over -= widths[column]
            widths[names] = max(widths[names] - over, least)
            for column, width in enumerate(widths):
                self.setColumnWidth(column, width)
        for column in range(len(widths)):
            self.setColumnHidden(column, column in hidden)
        room, measure = self.columnWidth(names), self.fontMetrics().horizontalAdvance
        line, usual = self.fontMetrics().height(), self.verticalHeader().defaultSectionSize()
        for index, cells in enumerate(self.grid.rows[:MAX_ROWS]):
            wraps = measure(cells[names]) + 0.8 * line > room and len(_two_lines(cells[names])) > 1
            self.setRowHeight(index, usual + line * wraps)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        rows = sum(map(self.rowHeight, range(min(self.grid.length, self.max_rows))))
        bar = self.horizontalScrollBar()
        below = bar.sizeHint().height() if bar.maximum() else 0
        return QSize(100, self.horizontalHeader().sizeHint().height() + rows + below)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


def _table_and_remark(tabulate: Tabulate, remark: Callable[[Result], str], scene: Scene) -> Content:
    result = scene.result
    return tabulate(result), remark(result)


class TableSection(AsyncView):
    """A titled table with a remark under it. It takes no room while it has neither."""

    def __init__(
        self,
        workbench: Workbench,
        title: str,
        tabulate: Tabulate,
        remark: Callable[[Result], str] = lambda result: "",
    ) -> None:
        super().__init__(workbench, title, partial(_table_and_remark, tabulate, remark))
        self.heading, self.table = heading(title), WholeTable(title)
        self.remark = Sentences()
        self.heading.setWordWrap(True)
        self.heading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._top = beside(QWidget(), self.heading, self.table.copy_button)
        self._top.setContentsMargins(INDENT, GAP, 0, 0)
        stack(self, self._top, self.table, self.remark)
        self.show_message("")

    def present(self, content: Content) -> None:
        table, remark = content
        self.heading.setText(table.title or self.title)
        self.remark.say(remark)
        self._top.setVisible(bool(table.rows or remark))
        self.table.setVisible(bool(table.rows))
        self.table.show_table(table)

    def show_message(self, reason: str) -> None:
        self.present((NO_TABLE, reason))


class DraftedSection(TableSection):
    """A table that shows a quick `draft` first, if there is one, while the rest is computed."""

    def __init__(
        self,
        workbench: Workbench,
        title: str,
        tabulate: Tabulate,
        draft: Tabulate,
        remark: Callable[[Result], str],
    ) -> None:
        self._drafting = False
        super().__init__(workbench, title, tabulate, remark)
        self._draft = partial(_table_and_remark, draft, lambda result: "")

    def builder(self) -> Callable[[Scene], Content]:
        study, shown = self.workbench.study, self.shown
        known = study and shown and shown.study.inference is study.inference
        self._drafting = bool(study and study.inference.profiled and not known)
        return self._draft if self._drafting else self.build

    def present(self, content: Content) -> None:
        super().present(content)
        if self._drafting and self.shown and content[0].rows:
            self.refresh()

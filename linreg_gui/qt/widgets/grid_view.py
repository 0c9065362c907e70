"""A read-only view of a `TextTable`, with aligned decimals and a Copy button."""

from itertools import accumulate
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyleOptionViewItem, QTableView

from linreg_gui.core.formatting import on_two_lines
from linreg_gui.presentation.numerals import Numeral
from linreg_gui.presentation.text_table import NO_TABLE, TextTable, tail_of
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import bold, tip
from linreg_gui.qt.widgets.copy_button import CopyButton
from linreg_gui.qt.widgets.table_view import (
    ACROSS,
    ALIGNMENT,
    BACKGROUND,
    DECORATION,
    DISPLAY,
    FONT,
    LEFT,
    MAX_COLUMN_WIDTH,
    RIGHT,
    TOOLTIP,
    Index,
    Model,
    TableView,
)
from linreg_gui.qt.widgets.whole_numbers import WholeNumbers

MAX_ALIGNED = 1000  # rows that decide where the decimal points are
MIN_COLUMN_WIDTH = 8  # pixels
ZEROS = str.maketrans("123456789", "0" * 9)


class GridModel(Model):
    def __init__(self) -> None:
        super().__init__()
        self.table = NO_TABLE
        self.wraps_headings = False
        self.icons: list[Any] = []
        self.bold_row = self.marked_column = -1

    @property
    def rows(self) -> list[list[str]]:
        return self.table.rows

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation != ACROSS and role in (DISPLAY, TOOLTIP) and section < len(self.rows):
            return self.rows[section][0] if role == DISPLAY else tip(self.rows[section][0])
        if role == ALIGNMENT and (orientation != ACROSS or section < self.table.labels):
            return LEFT
        if (
            role == DISPLAY
            and self.wraps_headings
            and self.table.labels <= section < len(self.headings)
        ):
            return on_two_lines(self.headings[section])
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            return str(self.rows[index.row()][index.column()])
        if role == ALIGNMENT:
            return LEFT if index.column() < self.table.labels else RIGHT
        if role == TOOLTIP:
            cell = self.rows[index.row()][index.column()]
            return tip(cell.in_full if isinstance(cell, Numeral) else cell)
        if role == FONT and index.row() == self.bold_row and not index.column():
            return bold(QFont())
        if role == BACKGROUND and index.column() == self.marked_column:
            return theme.colour("tint")
        if role == DECORATION and self.icons and not index.column():
            return self.icons[index.row()]
        return None


class AlignedNumbers(WholeNumbers):
    """Aligns decimal points, by padding shorter numbers on the right with an empty icon."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        view = self.parent()
        if isinstance(view, GridView) and (padding := view.padding(index.row(), index.column())):
            margin = view.style().pixelMetric(QStyle.PixelMetric.PM_FocusFrameHMargin) + 1
            option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
            option.decorationPosition = QStyleOptionViewItem.Position.Right
            option.decorationSize = QSize(max(padding - 2 * margin, 1), 1)


class GridView(TableView):
    """Names are in the first columns, and numbers in the others. Ctrl+C copies the whole table."""

    measured_rows = 50
    delegate_class: type[WholeNumbers] = AlignedNumbers

    def __init__(self, name: str, explanation: str) -> None:
        self.grid, self._copied = GridModel(), NO_TABLE
        self._tails: list[set[str]] = []  # for each column, the shapes of its numbers' ends
        super().__init__(self.grid, name, explanation)
        self.verticalHeader().hide()
        # Qt's minimum depends on the font's widest glyph, and would override `size_columns`.
        self.horizontalHeader().setMinimumSectionSize(MIN_COLUMN_WIDTH)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        # The owner places this button, which shows while the table has rows.
        self.copy_button = CopyButton(self, lambda: self._copied)
        self.copy_button.hide()

    def copy(self) -> None:
        self.copy_button.copy()

    def show_table(self, table: TextTable, copied: TextTable | None = None) -> None:
        """Show a table. `copied` is what Copy gives, if that is arranged differently."""
        before, self.grid.table, self._copied = self.grid.table, table, copied or table
        self.copy_button.setVisible(bool(table.rows))
        if table != before:
            columns = zip(*table.rows[:MAX_ALIGNED], strict=True)
            self._tails = [{tail_of(cell).translate(ZEROS) for cell in each} for each in columns]
            renamed = [row[0] for row in table.rows] != [row[0] for row in before.rows]
            self.fit_columns(shrink=self.grid.reshape(table.headings, len(table.rows)) or renamed)

    def padding(self, row: int, column: int) -> int:
        """The room to the right of a number that aligns its decimal point, in pixels."""
        if not isinstance(cell := self.grid.rows[row][column], Numeral):
            return 0
        measure = self.fontMetrics().horizontalAdvance
        return max(max(map(measure, self._tails[column])) - measure(tail_of(cell)), 0)

    def text_width(self, row: int, column: int) -> int:
        return super().text_width(row, column) + self.padding(row, column)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setPen(theme.colour("outline"))
            for top in map(self.rowViewportPosition, self.grid.table.rules):
                painter.drawLine(0, top, self.horizontalHeader().length(), top)

    def size_columns(self, measured: range) -> None:
        """Share out spare width, or else narrow long names to show three number columns."""
        line, room = self.fontMetrics().height(), self.viewport().width()
        every = [self._needed.get(column, 0) for column in range(self.grid.columnCount())]
        if not every:
            return
        if sum(every) <= room:
            spare = min((room - sum(every)) // len(every), line)
            widths = [width + spare for width in every]
        else:
            widths = [min(width, MAX_COLUMN_WIDTH * line) for width in every]
            names = self.grid.table.labels - 1
            over = sum(widths[: names + 4]) - room
            widths[names] = min(widths[names], max(widths[names] - over, 9 * line))
            # The edge falls between two columns, since half a number reads as another number.
            ends = [end for end in accumulate(widths) if end <= room]
            for column in range(len(ends)):
                widths[column] += (room - ends[-1]) // len(ends)
        for column, width in enumerate(widths):
            if width:
                self.setColumnWidth(column, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.size_columns(range(0))

"""The sheet's header: each column's name, a small histogram, its range and its missing values."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QLineEdit

from linreg_gui.core.formatting import count, format_number
from linreg_gui.data.summaries import MAX_BARS, summarise
from linreg_gui.data.table import Column, format_value
from linreg_gui.qt.data.sheet_model import SheetModel
from linreg_gui.qt.style import theme
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.widgets.basics import action, bold, described
from linreg_gui.qt.workbench import Workbench

PADDING = 6
LINES = 4.9  # the header's height, in lines of text
Align = Qt.AlignmentFlag


class Thumbnail(NamedTuple):
    """A column's small histogram, its range as text, and its number of missing values."""

    column: Column
    heights: list[float]  # of the bars, from 0 to 1
    extent: str
    missing: int


def _thumbnail(column: Column) -> Thumbnail:
    summary = summarise(column)
    bars, extent = summary.bars, ""
    if column.kind == "text":
        bars = bars if len(bars) <= MAX_BARS else np.sort(bars)[: -MAX_BARS - 1 : -1]
        extent = count(summary.distinct, "level")
    elif summary.count:
        ends = [_brief(end, column) for end in summary.quantiles[::4]]
        if column.kind == "date":  # there is room for one month, or two years
            ends = [end[: 7 if ends[0][:7] == ends[1][:7] else 4] for end in ends]
        extent = " to ".join(dict.fromkeys(ends))
    return Thumbnail(column, (bars / bars.max(initial=1)).tolist(), extent, summary.missing)


def _brief(value: float, column: Column) -> str:
    """Format a value briefly, such as 755k, to fit in a header."""
    if column.kind != "number":
        return format_value(value, column.kind).partition(" ")[0]
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if max(size, 1e4) <= abs(value) < 1000 * size:
            return format_number(value / size, 3) + suffix
    return format_number(value, 3)


def _thumbnails(columns: list[Column]) -> dict[str, Thumbnail]:
    return {column.name: _thumbnail(column) for column in columns}


class SummaryHeader(QHeaderView):
    """A header with a thumbnail of each column, computed on a worker once it is in view."""

    chosen = Signal(str, bool)  # the column, and whether to add it to the others
    menu_wanted = Signal(str, QPoint)
    named = Signal(int, str)

    def __init__(self, workbench: Workbench, model: SheetModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._workbench, self._model = workbench, model
        self.thumbnails: dict[str, Thumbnail] = {}
        self._latest = Latest(workbench.pool, self._receive, workbench.report, "Summarising")
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._request)
        self._naming: str | None = None  # the column under the editor; "" for a new one
        self.editor = described(QLineEdit(self.viewport()), "Column name", "Enter accepts it")
        self.editor.hide()
        cancel = action(self.editor, "", "Cancel", "Keep the name", self._cancel_naming, "Esc")
        cancel.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.editor.addAction(cancel)
        self.editor.editingFinished.connect(self._finish_naming)
        workbench.view_changed.connect(self.viewport().update)
        workbench.controller.opened.connect(self._forget)

    def sizeHint(self) -> QSize:
        return QSize(100, round(LINES * self.fontMetrics().height()) + PADDING)

    @Slot()
    def _forget(self) -> None:
        """Discard the thumbnails, and any name that was being typed."""
        self._cancel_naming()
        self._latest.drop()
        self.thumbnails = {}

    @Slot()
    def _request(self) -> None:
        """Request thumbnails of the columns in view."""
        first, last = self.logicalIndexAt(0), self.logicalIndexAt(self.viewport().width() - 1)
        columns = self._model.table.columns[max(first, 0) : last + 1 or None]
        self._latest.request(partial(_thumbnails, list(columns)))

    def _receive(self, thumbnails: dict[str, Thumbnail]) -> None:
        self.thumbnails |= thumbnails
        self.viewport().update()

    def paintSection(self, painter: QPainter, rect: QRect, index: int) -> None:
        columns, line = self._model.table.columns, self.fontMetrics().height()
        column = columns[index] if index < len(columns) else None
        chosen = bool(column and column.name in self._workbench.view.columns)
        painter.fillRect(rect, theme.colour("tint" if chosen else "paper"))
        painter.setPen(theme.colour("edge"))
        painter.drawPolyline([rect.bottomLeft(), rect.bottomRight(), rect.topRight()])
        painter.setFont(self.font())
        top = QRect(rect.left() + PADDING, rect.top() + 3, rect.width() - 2 * PADDING, line)
        if not column:
            painter.setPen(theme.colour("link"))
            painter.drawText(top, Align.AlignLeft, "+ Column" if index == len(columns) else "")
            return
        painter.setPen(theme.colour("muted"))
        arrow = "↑↓"[self.sortIndicatorOrder().value] * (index == self.sortIndicatorSection())
        painter.drawText(top, Align.AlignRight, arrow or "▾")
        painter.setPen(theme.colour("ink"))
        painter.setFont(bold(self.font()))
        _draw_elided(painter, top.adjusted(0, 0, -2 * line // 3, 0), column.name)
        thumbnail = self.thumbnails.get(column.name)
        if not thumbnail or thumbnail.column is not column:
            self._soon.start()
        if thumbnail:
            self._paint_thumbnail(painter, top.translated(0, line + 2), thumbnail)

    def _paint_thumbnail(self, painter: QPainter, room: QRect, thumbnail: Thumbnail) -> None:
        line = room.height()
        ink = theme.colour("run2" if thumbnail.column.kind == "text" else "run0", 0.8)
        width = min(room.width() / max(len(thumbnail.heights), 1), 1.5 * line)
        floor = room.top() + 1.8 * line
        for place, share in enumerate(thumbnail.heights):
            height = max(1.8 * line * share, 1.0 * (share > 0))
            left, gap = room.left() + place * width, 1.0 * (width >= 4)
            painter.fillRect(QRectF(left, floor - height, width - gap, height), ink)
        font = self.font()
        font.setPointSizeF(0.85 * self.fontInfo().pointSizeF())
        painter.setFont(font)
        room.moveTop(round(floor) + 2)
        painter.setPen(theme.colour("muted"))
        _draw_elided(painter, room, thumbnail.extent, whole=True)
        painter.setPen(theme.colour("accent" if thumbnail.missing else "faint"))
        room.translate(0, round(0.9 * line))
        _draw_elided(painter, room, f"{thumbnail.missing:,} missing", whole=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        resizing = self.cursor().shape() == Qt.CursorShape.SplitHCursor
        super().mouseReleaseEvent(event)
        at, columns = event.position().toPoint(), self._model.table.columns
        index, line = self.logicalIndexAt(at), self.fontMetrics().height()
        if resizing or index < 0 or event.button() != Qt.MouseButton.LeftButton:
            return
        right = self.sectionViewportPosition(index) + self.sectionSize(index)
        if index >= len(columns):
            self.start_naming(len(columns))
        elif at.x() > right - line - PADDING and at.y() < line + PADDING:
            self.menu_wanted.emit(columns[index].name, self.mapToGlobal(at))
        elif not self.editor.isVisible():
            self.chosen.emit(columns[index].name, bool(event.modifiers().value))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.logicalIndexAt(event.position().toPoint())
        if self._model.growing and 0 <= index < len(self._model.table.columns):
            self.start_naming(index)
        else:
            super().mouseDoubleClickEvent(event)

    def start_naming(self, index: int) -> None:
        """Open an editor over a column's name. An index past the last column adds one."""
        columns = self._model.table.columns
        self._naming = columns[index].name if index < len(columns) else ""
        self.editor.setText(self._naming)
        self.editor.setPlaceholderText("Name")
        height = self.editor.sizeHint().height()
        self.editor.setGeometry(
            self.sectionViewportPosition(index), 0, self.sectionSize(index), height
        )
        self.editor.selectAll()
        self.editor.show()
        self.editor.setFocus()

    def _cancel_naming(self) -> None:
        self._naming = None
        self._finish_naming()

    @Slot()
    def _finish_naming(self) -> None:
        old, self._naming = self._naming, None
        # Undo may have moved or removed the column since the editor opened.
        names = self._model.headings if self._model.growing else []  # spare columns are ""
        if old in names and self.editor.isModified() and self.editor.text().strip():
            self.named.emit(names.index(old), self.editor.text())
        if self.editor.hasFocus() and (view := self.parentWidget()):
            view.setFocus()
        self.editor.hide()


def _draw_elided(painter: QPainter, room: QRect, text: str, *, whole: bool = False) -> None:
    """Draw a text, elided to fit. With `whole` it is omitted, as part of a number would mislead."""
    elided = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room.width() + 4)
    if elided == text or not whole:
        painter.drawText(room.adjusted(0, 0, 4, 0), Align.AlignLeft, elided)

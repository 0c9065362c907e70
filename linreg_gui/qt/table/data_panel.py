"""The data table: how it was read, sorting, selecting and editing."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QTableView, QWidget

from linreg_gui.core.arrays import Flags, Ints
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import count
from linreg_gui.data.table import Column
from linreg_gui.qt.settings.column_menu import ColumnMenu
from linreg_gui.qt.table.cell_menu import add_conditions
from linreg_gui.qt.table.data_model import TableModel
from linreg_gui.qt.table.editable_view import EditableView
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.widgets.basics import action, action_button, explain, row, stack
from linreg_gui.qt.widgets.elided import LinkButton
from linreg_gui.qt.widgets.menu_entries import clear_menu
from linreg_gui.qt.widgets.table_view import MAX_FITTED, Cells
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.revising import type_cells
from linreg_gui.study.study import Study


def _sort_order(column: Column, descending: bool) -> Ints:
    """The row order that sorts a column, with missing values last in either direction."""
    return np.argsort(-column.values if descending else column.values, kind="stable")


def _with_cells(study: Study, order: Ints | None, top: int, left: int, cells: Cells) -> Study:
    """The study with these texts in its cells, as one edit. `top` counts rows in `order`."""
    lines = cells()
    table, width = study.table, max(map(len, lines))
    rows = range(len(table))[top:] if order is None else order[top:]
    if len(lines) > len(rows) or left + width > len(table.columns):
        raise InputError(
            f"The pasted cells fill {count(len(lines), 'row')} and {count(width, 'column')}, but "
            f"from this cell there is room for {len(rows):,} and {len(table.columns) - left:,}. "
            "To open them as new data, use the File menu."
        )
    texts = {
        (int(at), index): text
        for at, line in zip(rows, lines, strict=False)
        for index, text in enumerate(line, left)
        if text != table.columns[index].text(int(at))
    }
    return type_cells(study, texts)


class DataPanel(QWidget):
    def __init__(self, workbench: Workbench, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workbench, self._controller = workbench, workbench.controller
        self._bold_headings: tuple[str, ...] = ()
        self._shown: object = None  # the design on screen, or the table if there is no fit
        self.model, self.table = self.make_table()
        self.table.setObjectName("table")
        triggers = QTableView.EditTrigger
        self.table.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        sort = action(
            self.table, "sort", "Sort by this column", "Sort", self._sort_current, "Ctrl+T"
        )
        sort.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addActions([actions["exclude"], actions["restore"], sort])
        self._header = self.table.horizontalHeader()
        self.cell_menu = QMenu(self, toolTipsVisible=True)
        self.column_menu = ColumnMenu(self, workbench)
        for widget, opener in (
            (self.table, self._open_cell_menu),
            (self._header, self._open_column_menu),
        ):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(opener)
        self._header.setStretchLastSection(True)
        self._header.sectionCountChanged.connect(self._stretch_if_narrow)
        self._header.setSortIndicatorClearable(True)
        self._header.sectionPressed.disconnect()  # otherwise it selects the column, a row at a time
        self._header.sortIndicatorChanged.connect(self._sort)
        self._sorter = Latest(workbench.pool, self._reorder, workbench.report, "Sorting")

        self.summary = LinkButton("How the file was read", actions["import_options"].trigger)
        buttons = (action_button(actions[name]) for name in ("exclude", "restore"))
        stack(self, row(self.summary, *buttons, margin=2, gap=2), self.table)
        self.model.entered.connect(self._enter)
        self.table.selectionModel().selectionChanged.connect(self._publish_selection)
        workbench.selected.connect(self._highlight_selection)
        workbench.controller.rows_replaced.connect(self._reset)
        workbench.controller.changed.connect(self._sync)
        self._reset()
        self._highlight_selection(workbench)

    @Slot(int, int)
    def _stretch_if_narrow(self, before: int, columns: int) -> None:
        """Stretching the last column makes Qt lay out every column whenever one is resized."""
        self._header.setStretchLastSection(columns <= MAX_FITTED)

    def make_table(self) -> tuple[TableModel, EditableView]:
        model = TableModel(self)
        explanation = "Click a heading to sort. Double-click a cell to edit. Right-click for more."
        return model, EditableView(model, "Data", explanation)

    @Slot()
    def _reset(self) -> None:
        self._sorter.drop()
        with QSignalBlocker(self._header):
            self._header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.model.order = self.model.marked = None
        self._shown = None
        self.table.reset()
        self.table.scrollToTop()
        self._sync()

    @Slot()
    def _sync(self) -> None:
        study = self._workbench.study
        if not study:
            return
        table, design = study.table, None if study.unfitted else study.problem.design
        before, self._shown = self._shown, table if design is None else design
        if before is self._shown:
            return
        fresh, unfitted, used = before is None, {}, tuple(table.by_name)
        if design is not None:
            held_out = len(design.held_out) if design.held_out else 0
            unfitted = {"held out": held_out, "left out": len(table) - len(design) - held_out}
            used += design.formula.y, *design.formula.x
        self.model.show(table, design, study.data.edits_in(table))
        if fresh or used != self._bold_headings:
            self._bold_headings = used
            self.table.fit_columns(shrink=fresh)
        self.table.fit_row_numbers(str(max(self.model.length, *table.numbers[-1:], 0)))
        counts = (f"{rows:,} {how}" for how, rows in unfitted.items() if rows)
        facts = [count(len(table), "row"), *counts, table.summary]
        self.summary.setText(", ".join(filter(None, facts)))
        notes = map(str, (*table.notes, *(design.notes if design else ())))
        lines = [self.summary.text(), *notes, "Click for the import options."]
        explain(self.summary, "\n".join(lines))

    @Slot(QPoint)
    def _open_cell_menu(self, position: QPoint) -> None:
        clear_menu(self.cell_menu)
        self.fill_cell_menu()
        self.cell_menu.popup(self.table.viewport().mapToGlobal(position))

    def fill_cell_menu(self) -> None:
        table, at = self.model.table, self.table.currentIndex()
        self.cell_menu.addActions(self.table.actions())
        if self.model.design and 0 <= at.row() < len(table) and at.column() < len(table.columns):
            self.cell_menu.addSeparator()
            name, place = table.columns[at.column()].name, self.model.row_at(at.row())
            add_conditions(self.cell_menu, self._workbench, table, name, place)

    @Slot(QPoint)
    def _open_column_menu(self, position: QPoint) -> None:
        columns, index = self.model.table.columns, self._header.logicalIndexAt(position)
        if 0 <= index < len(columns):
            self.open_column_menu(columns[index].name, self._header.mapToGlobal(position))

    def open_column_menu(self, name: str, at: QPoint) -> None:
        self.column_menu.open_for(name, at)

    @Slot()
    def _sort_current(self) -> None:
        column, order = max(self.table.currentIndex().column(), 0), Qt.SortOrder.AscendingOrder
        again = (self._header.sortIndicatorSection(), self._header.sortIndicatorOrder())
        self._header.setSortIndicator(
            column, Qt.SortOrder.DescendingOrder if again == (column, order) else order
        )

    @Slot(int, Qt.SortOrder)
    def _sort(self, index: int, order: Qt.SortOrder) -> None:
        columns = self.model.table.columns
        self._header.setSortIndicatorShown(True)
        if 0 <= index < len(columns):
            self._sorter.request(
                partial(_sort_order, columns[index], order == Qt.SortOrder.DescendingOrder)
            )
        else:
            self._sorter.drop()
            self._reorder(None)

    def _reorder(self, order: Ints | None) -> None:
        self.table.reset()  # an open editor would now be over another row
        self.model.order = order
        self._highlight_selection(self)
        self.table.verticalHeader().viewport().update()

    @Slot(int, int, object)
    def _enter(self, top: int, left: int, cells: Cells) -> None:
        self._controller.apply(_with_cells, order=self.model.order, top=top, left=left, cells=cells)

    def selected_rows(self) -> Flags:
        rows, order = np.zeros(len(self.model.table), dtype=bool), self.model.order
        blocks = self.table.selectionModel().selection()
        for block in map(blocks.at, range(blocks.count())):
            places = slice(block.top(), block.bottom() + 1)
            rows[places if order is None else order[places]] = True
        return rows

    @Slot()
    def _publish_selection(self) -> None:
        self._workbench.select(self.selected_rows(), self)

    @Slot(object)
    def _highlight_selection(self, source: object) -> None:
        selection = self._workbench.selection
        self.model.marked = selection.rows if selection else None
        if source is not self:
            with QSignalBlocker(self.table.selectionModel()):
                self.table.clearSelection()
            if selection:
                place = self.model.place_of(selection.rows)
                self.table.scrollTo(self.model.index(place, max(self.table.columnAt(0), 0)))
        self.table.viewport().update()

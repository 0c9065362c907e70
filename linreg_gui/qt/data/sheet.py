"""The table of the Data workspace. A typed table can also gain and lose rows and columns."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal, Slot
from PySide6.QtGui import QAction, QShowEvent

from linreg_gui.qt.data.choosing import choose_column
from linreg_gui.qt.data.header import SummaryHeader
from linreg_gui.qt.data.sheet_model import SheetModel
from linreg_gui.qt.data.sheet_view import SheetView
from linreg_gui.qt.table.data_panel import DataPanel
from linreg_gui.qt.threads.controller import Request
from linreg_gui.qt.widgets.menu_entries import add_entry, clear_menu
from linreg_gui.qt.widgets.table_view import Cells
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions import typed_table


class Sheet(DataPanel):
    menu_opening = Signal(object, str)  # a column's QMenu, to add entries to, and the column's name
    model: SheetModel
    table: SheetView

    def __init__(self, workbench: Workbench, actions: Mapping[str, QAction]) -> None:
        self._chosen: tuple[str, ...] = ()
        super().__init__(workbench, actions)
        self.header.setStretchLastSection(False)
        self.header.chosen.connect(partial(choose_column, workbench))
        self.header.menu_wanted.connect(self.open_column_menu)
        self.header.named.connect(self._name_column)
        self.table.cleared.connect(self._clear_cells)
        workbench.view_changed.connect(self._reveal_chosen)
        workbench.controller.opened.connect(self._begin)
        self._begin()

    def make_table(self) -> tuple[SheetModel, SheetView]:
        model = SheetModel(self)
        self.header = SummaryHeader(self._workbench, model)
        return model, SheetView(model, self.header)

    @Slot()
    def _begin(self) -> None:
        """Reset the sheet for a newly opened study. A typed table gets the focus."""
        self.table.reset()
        self.model.growing = False
        self._reset()
        if self.model.growing:
            self.table.setCurrentIndex(self.model.index(0, 0))
            self.table.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        if self.model.growing:
            self._workbench.defer(self.table.setFocus)

    @Slot()
    def _reset(self) -> None:
        """Reload the table. A typed table keeps its cursor in place."""
        study, was_growing = self._workbench.study, self.model.growing
        # After stacking, the rows on screen are no longer those that were typed.
        self.model.growing = bool(study and study.typed and not study.data.stacked)
        self.table.set_growing(self.model.growing)
        if was_growing and self.model.growing:
            self.model.marked = None
            self._sync()
        else:
            super()._reset()

    @Slot()
    def _reveal_chosen(self) -> None:
        before, self._chosen = self._chosen, self._workbench.view.columns
        new = [name for name in self._chosen if name not in before and name in self.model.headings]
        if new:
            self.table.reveal(self.model.headings.index(new[-1]))

    def open_column_menu(self, name: str, at: QPoint) -> None:
        clear_menu(menu := self.cell_menu)
        index = self.model.headings.index(name)
        if self.model.growing and (study := self._workbench.study) and name in study.source.by_name:
            rename = partial(self.header.start_naming, index)
            add_entry(menu, "Rename", "Or double-click the heading", rename)
            delete = partial(self._controller.apply, typed_table.delete_column, name=name)
            add_entry(menu, "Delete the column", "Undo brings it back", delete)
        elif not self.model.growing:
            for text, order in zip(("ascending", "descending"), Qt.SortOrder, strict=True):
                sort = partial(self.header.setSortIndicator, index, order)
                add_entry(menu, f"Sort {text}", "On screen only; the data keeps its order", sort)
            if self.model.order is not None:
                unsort = partial(self.header.setSortIndicator, -1, Qt.SortOrder.AscendingOrder)
                add_entry(menu, "Original order", "Stop sorting", unsort)
        menu.addSeparator()
        self.menu_opening.emit(menu, name)
        menu.popup(at)

    def fill_cell_menu(self) -> None:
        super().fill_cell_menu()
        if self.model.growing and (row := self.table.currentIndex().row()) < len(self.model.table):
            self.cell_menu.addSeparator()
            insert = partial(self._controller.apply, typed_table.insert_row, before=row)
            add_entry(self.cell_menu, "Insert a row above", "An empty row", insert)
            rows = {row, *np.flatnonzero(self.selected_rows()).tolist()}
            delete = partial(self._controller.apply, typed_table.delete_rows, rows=rows)
            add_entry(self.cell_menu, "Delete the selected rows", "Undo brings them back", delete)

    @Slot(int, str)
    def _name_column(self, index: int, name: str) -> None:
        workbench, old = self._workbench, self.model.headings[index]

        def follow() -> None:
            new = " ".join(name.split())
            workbench.show(columns=tuple(new if n == old else n for n in workbench.view.columns))

        change = partial(typed_table.name_column, index=index, name=name)
        workbench.controller.do(Request(change, then=follow))

    @Slot()
    def _clear_cells(self) -> None:
        cells = [(index.row(), index.column()) for index in self.table.selectedIndexes()]
        self._controller.apply(typed_table.clear_cells, cells=cells)

    @Slot(int, int, object)
    def _enter(self, top: int, left: int, cells: Cells) -> None:
        if self.model.growing:
            self._controller.apply(lambda study: typed_table.type_block(study, top, left, cells()))
        else:
            super()._enter(top, left, cells)

    @Slot(int, Qt.SortOrder)
    def _sort(self, index: int, order: Qt.SortOrder) -> None:
        if not self.model.growing:
            super()._sort(index, order)

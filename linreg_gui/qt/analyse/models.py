"""The model comparison table. A click on a kept model returns to it."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt, Slot
from PySide6.QtWidgets import QStyledItemDelegate

from linreg_gui.charts.scene import Scene
from linreg_gui.core.cache import cache_last
from linreg_gui.presentation.models_table import NamedFit, model_tables
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.qt.table.text_table import Sentences
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import button, row, stack, styled
from linreg_gui.qt.widgets.dialogs import ask_for_text
from linreg_gui.qt.widgets.grid_view import GridView
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions import kept_fits
from linreg_gui.study.results.result import Result
from linreg_gui.study.study import KeptFit, Study

NOT_KEPT = "Current"
MAX_FORMULA_LINES = 7
FIRST_HINT = "Keep this model, then change it: the two are compared here."


class Models(NamedTuple):
    table: TextTable
    copied: TextTable
    remarks: list[str]
    current: int | None  # the index of the kept fit that is the current one
    different_rows: bool = False


@cache_last
def _models(answer: Result, kept: tuple[KeptFit, ...], current: int | None) -> Models:
    """Build the comparison table of the kept models, and of the current one if it is not kept."""
    fits = [NamedFit(fit.name, fit.answer) for fit in kept]
    if current is None:
        fits.append(NamedFit(NOT_KEPT, answer))
    printed, on_screen, remarks = model_tables(fits)
    return Models(on_screen, printed, remarks if kept else [FIRST_HINT], current)


def _content(scene: Scene) -> Models:
    study = scene.study
    models = _models(study.answer, study.kept_fits, kept_fits.current_fit(study))
    return models._replace(different_rows=kept_fits.has_different_rows(study))


class ModelsView(GridView):
    """The table of models, one in each column. Row names stay in view while the models scroll."""

    def __init__(self) -> None:
        super().__init__("Models", "Click a model, or press Enter on it, to return to it.")
        self.setObjectName("models")
        self.verticalHeader().show()
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setWordWrap(True)
        self.setItemDelegateForRow(0, QStyledItemDelegate(self))  # formulas wrap onto more lines
        self.setSelectionMode(GridView.SelectionMode.NoSelection)
        self.setSelectionBehavior(GridView.SelectionBehavior.SelectItems)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def size_columns(self, measured: range) -> None:
        """Share the width equally among the models."""
        line, models = self.fontMetrics().height(), max(self.grid.columnCount() - 1, 1)
        self.setColumnHidden(0, True)
        names = self._needed.get(0, 0) + line
        self.verticalHeader().setFixedWidth(min(names, max(self.width() // 3, 9 * line)))
        rows = range(1, self.grid.length)[: self.measured_rows]
        widths = (self.text_width(at, column) for at in rows for column in range(1, models + 1))
        least = max(widths, default=0) + line
        width = min(max(self.viewport().width() // models, least, 7 * line), 17 * line)
        for column in range(1, self.grid.columnCount()):
            self.setColumnWidth(column, width)
        room = QRect(0, 0, width - line, 0)
        formulas = self.grid.rows[0][1:] if self.grid.rows else []
        heights = (
            self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()
            for text in formulas
        )
        self.setRowHeight(0, min(max(heights, default=line), MAX_FORMULA_LINES * line) + 8)
        self.scrollTo(self.grid.index(max(self.rowAt(0), 0), self.grid.marked_column))


class ModelsPanel(AsyncView):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Models", _content)
        apply = workbench.controller.apply
        self._current: int | None = None
        self.table = ModelsView()
        for signal in (self.table.clicked, self.table.activated):
            signal.connect(lambda index: self._choose(index.column()))
        self.table.horizontalHeader().sectionClicked.connect(self._choose)
        self._keep = button(
            "Keep this model", "Add it to the table", partial(apply, kept_fits.keep_fit)
        )
        self._rename = button("Rename…", "Rename the current model", self._ask_name)
        remove = partial(apply, _without_current)
        self._delete = button("Delete", "Remove the current model from the table", remove)
        self._common = button(
            "Refit on common rows",
            "Exclude the rows that any of these models cannot use, so that all can be compared",
            partial(apply, kept_fits.refit_on_common_rows),
        )
        self.remarks = Sentences()
        quiet = (styled(each, "quiet") for each in (self._rename, self._delete))
        bar = row(self._keep, *quiet, None, self._common, self.table.copy_button, margin=4, gap=2)
        stack(self, bar, self.table, self.remarks)
        self._common.hide()

    @Slot(int)
    def _choose(self, column: int) -> None:
        """Return to the model in this column of the table."""
        if column:
            self.workbench.controller.apply(_returned_to, index=column - 1)

    def _ask_name(self) -> None:
        if (index := self._current) is not None:
            rename = partial(self.workbench.controller.apply, kept_fits.rename_fit, index=index)
            old = self.table.grid.headings[index + 1]
            ask_for_text(self, "Rename the model", "Name", old, lambda name: rename(name=name))

    def present(self, content: Models) -> None:
        table, copied, remarks, self._current, different_rows = content
        self._common.setVisible(different_rows)
        shown = len(table.headings) - 1 if self._current is None else self._current + 1
        self.table.grid.marked_column = shown
        self.table.show_table(table, copied)
        self.table.viewport().update()
        self.remarks.say(*remarks[::-1])
        self._keep.setEnabled(self._current is None)
        for each in (self._rename, self._delete):
            each.setEnabled(self._current is not None)

    def show_message(self, reason: str) -> None:
        study = self.workbench.study
        self.present(
            Models(NO_TABLE, NO_TABLE, [reason], kept_fits.current_fit(study) if study else None)
        )


def _without_current(study: Study) -> Study:
    """Delete the current model. It is looked up now, or a double click would delete two."""
    index = kept_fits.current_fit(study)
    return study if index is None else kept_fits.delete_fit(study, index)


def _returned_to(study: Study, index: int) -> Study:
    """Return to a kept model. The current one is kept first, so that a click cannot lose it."""
    if index >= len(study.kept_fits):
        return study
    if kept_fits.current_fit(study) is None and len(study.kept_fits) < kept_fits.MAX_FITS:
        study = kept_fits.keep_fit(study)
    return kept_fits.return_to_fit(study, index)

"""Predictions for new rows, which are typed or read from a file."""

from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import (
    QCompleter,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from linreg_gui.charts.scene import Scene
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.data.editing import parse_cell
from linreg_gui.presentation.result_tables import prediction_grid
from linreg_gui.presentation.summary import score_line
from linreg_gui.presentation.text_table import TextTable
from linreg_gui.qt.analyse.headline import KeyNumbers
from linreg_gui.qt.analyse.predict_model import Predictions, PredictModel, predictions_of
from linreg_gui.qt.documents.documents import Documents
from linreg_gui.qt.documents.exports import Exports
from linreg_gui.qt.settings.form import SettingsForm
from linreg_gui.qt.table.editable_view import ENTERED, EditableView
from linreg_gui.qt.table.text_table import Sentences
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import button, row, stack
from linreg_gui.qt.widgets.clipboard import copy_table
from linreg_gui.qt.widgets.copy_button import COPYING
from linreg_gui.qt.widgets.dialogs import ask_to_open
from linreg_gui.qt.widgets.table_view import Cells, Index
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.predicting import predicted_rows
from linreg_gui.study.actions.revising import set_to_predict
from linreg_gui.study.results.result import Result
from linreg_gui.study.study import Study, ToPredict

MAX_TYPED = 200

MAX_COPIED = 2000  # rows


def _with_typed(study: Study, first: int, names: list[str], entered: Cells) -> Study:
    """The study with these cells in its typed rows, from row `first` and under `names`."""
    lines = entered()
    if first + len(lines) > MAX_TYPED:
        raise InputError(f"Up to {MAX_TYPED} rows can be typed or pasted. Open more as a file.")
    if (width := max(map(len, lines))) > len(names):
        raise InputError(
            f"The pasted cells fill {width} columns, but from this cell there is room for "
            f"{len(names)}."
        )
    rows = list(study.to_predict.rows)
    rows += [{}] * (first + len(lines) - len(rows))
    for place, line in enumerate(lines, first):
        cells = dict(zip(names, line, strict=False))
        for name, text in cells.items():
            parse_cell(study.table[name], text, study.table.options)
        rows[place] = {**rows[place], **cells}
    return set_to_predict(study, rows=tuple(rows))


def _cleared(study: Study) -> Study:
    """The study without its file of rows, or without its typed rows if it has no file."""
    if study.to_predict.table is not None:
        return set_to_predict(study, table=None)
    return set_to_predict(study, rows=ToPredict().rows)


@cache_last
def _predicted(answer: Result, rows: ToPredict) -> tuple[Predictions, list[str]]:
    """Predict the rows, and return the predictions with remarks on them."""
    if cause := answer.problem.no_optimum:
        raise InputError(f"There is no fit to predict from. {cause}")
    result = predicted_rows(answer, rows)
    table = result.new_rows
    assert table is not None
    typed, notes = rows.table is None, result.predicted(table).notes
    remarks = ["" if typed else f"From {table.name}.", score_line(result), *map(str, notes)]
    return predictions_of(result, typed=typed), remarks


def _content(scene: Scene) -> tuple[Predictions, list[str]]:
    return _predicted(scene.result, scene.study.to_predict)


class _CellEditors(QStyledItemDelegate):
    """The editor of a category's cell offers the levels that were fitted."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor, model = QLineEdit(parent), index.model()
        if isinstance(model, PredictModel) and (levels := model.levels_at(index)):
            editor.setCompleter(completer := QCompleter(levels, editor))
            completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            completer.activated.connect(partial(self._accept, editor))
        return editor

    def _accept(self, editor: QLineEdit, level: str) -> None:
        """Enter the chosen level at once. The list would otherwise use up the Enter key."""
        editor.setText(level)
        self.commitData.emit(editor)
        self.closeEditor.emit(editor, ENTERED)


class PredictPanel(AsyncView):
    def __init__(self, workbench: Workbench, documents: Documents, exports: Exports) -> None:
        super().__init__(workbench, "Predictions", _content)
        self._exports, self.model = exports, PredictModel()
        self._documents = documents
        self.table = EditableView(
            self.model,
            "Predictions",
            "Type or paste new values. CI: confidence interval. PI: prediction interval.",
        )
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setEditTriggers(
            self.table.editTriggers() | QTableView.EditTrigger.SelectedClicked
        )
        self.table.setItemDelegate(_CellEditors(self.table))
        self.table.setObjectName("predictions")
        self.model.entered.connect(self._enter)
        clear = partial(workbench.controller.apply, _cleared)
        choose = partial(ask_to_open, self, "Rows to predict", documents.open_rows_to_predict)
        buttons = (
            button("Open rows…", "Predict for the rows of a file", choose),
            button("Copy", COPYING, self._copy),
            button("Save…", "Write these predictions as CSV", self._save),
            button("Clear", "Close the file of rows, or else clear the typed ones", clear),
        )
        weight = SettingsForm(workbench, ["new_weight"])
        self.answer, self.remarks = KeyNumbers(), Sentences()
        self.table.selectionModel().currentChanged.connect(self._show_answer)
        bar = row(*buttons, None, weight, margin=4)
        stack(self, self.answer, self.table, self.remarks, bar, gap=6)

    @Slot()
    def _show_answer(self) -> None:
        self.answer.show_figures(self.model.answer(self._current()[0]))

    def _current(self) -> tuple[int, int]:
        """The current cell's new row and the index of its heading, or −1 if there is none."""
        at = self.table.currentIndex()
        return self.model.oriented(at.row(), at.column())

    @Slot(int, int, object)
    def _enter(self, top: int, left: int, cells: Cells) -> None:
        first, column = self.model.oriented(top, left)
        names = self.model.inputs_from(column)
        self.workbench.controller.apply(_with_typed, first=first, names=names, entered=cells)

    def _copy(self) -> None:
        if shown := self.model.predictions:
            work = partial(prediction_grid, shown.result, MAX_COPIED, None)
            self.workbench.pool.submit(work, self._copied, self.workbench.report, "Copying")

    def _copied(self, table: TextTable) -> None:
        copy_table(table)
        self.workbench.said.emit(f"Copied: {table.title}.")

    def _save(self) -> None:
        if shown := self.model.predictions:
            source = self._documents.prediction_source
            self._exports.save("predictions", ".csv", shown.result, source)

    def present(self, content: tuple[Predictions | None, list[str]]) -> None:
        predictions, remarks = content
        if predictions is not self.model.predictions:
            (place, column), before = self._current(), self.model.predictions
            stays = self.table.editing or self.table.tabs_down
            at_end = before and place == before.length - 1 and not stays
            self.table.fit_columns(shrink=self.model.show(predictions))
            self.table.tabs_down = self.model.transposed
            if predictions and place >= 0 and (at_end or not self.table.currentIndex().isValid()):
                last = self.model.oriented(predictions.length - 1, column)
                self.table.setCurrentIndex(self.model.index(*last))
        self._show_answer()
        self.remarks.say(*remarks)

    def show_message(self, reason: str) -> None:
        self.present((None, [reason]))

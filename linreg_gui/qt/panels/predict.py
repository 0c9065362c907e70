"""Predictions of the exact fit for typed rows or a file of them, and x from a measured y."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QSizePolicy, QTableView

from linreg_gui.charts.scene import Scene
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import format_number
from linreg_gui.data.editing import parse_cell
from linreg_gui.data.table import format_value
from linreg_gui.inference.prediction import is_straight_line
from linreg_gui.qt.async_view import AsyncView
from linreg_gui.qt.exports import Exports
from linreg_gui.qt.panels.cells import pasted_cells
from linreg_gui.qt.panels.predict_model import PredictModel
from linreg_gui.qt.widgets.basics import button, label, row, stack
from linreg_gui.qt.widgets.dialogs import ask_to_open
from linreg_gui.qt.widgets.elided import Elided
from linreg_gui.qt.widgets.number import NumberField
from linreg_gui.qt.widgets.table_view import TableView
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.new_rows import read_new_rows, typed_table
from linreg_gui.study.result import Result

MOST_TYPED = 200


@dataclass(eq=False)
class Wanted:
    rows: tuple[dict[str, str], ...] = ({},)
    source: object = None  # a path, or a frame, in place of typed rows
    measured: float | None = None
    answer: tuple[Result, str] | None = None  # it stands until the exact fit changes


def _content(wanted: Wanted, scene: Scene) -> tuple[Result, str]:
    study, design = scene.study, scene.study.problem.design
    if wanted.answer and wanted.answer[0].inference is study.inference:
        return wanted.answer
    if study.problem.separated:
        raise InputError("The classes are separated, so there is no exact fit to predict from.")
    typed = wanted.source is None
    rows = typed_table(design, wanted.rows) if typed else read_new_rows(design, wanted.source)
    result = study.result.best().predicting(rows)
    wanted.answer = result, _inverse(result, wanted.measured)
    return wanted.answer


def _inverse(result: Result, y: float | None) -> str:
    if y is None or not is_straight_line(result.problem):
        return ""
    found, name = result.invert(y), result.problem.design.formula.x[0]
    dated = result.problem.design.table[name].kind == "date"
    x, low, high = (
        format_value(round(value), "date") if dated and abs(value) < 1e6 else format_number(value)
        for value in (found.x, found.low, found.high)
    )
    interval = f"{100 * result.inference.level:g}%: {low} to {high}" if low != "–" else "no bounds"
    return f"{name} = {x} ({interval})" + ", extrapolated" * found.extrapolated


class PredictPanel(AsyncView):
    def __init__(self, workbench: Workbench, exports: Exports) -> None:
        super().__init__(workbench, "Predictions")
        self._wanted, self._exports, self.model = Wanted(), exports, PredictModel()
        self.first_rows: object = None
        self.table = TableView(
            self.model,
            "Predictions",
            "Type or paste new values. CI bounds the mean there, and PI one new observation.",
        )
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectItems)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setEditTriggers(
            self.table.editTriggers() | QTableView.EditTrigger.SelectedClicked
        )
        self.model.typed.connect(self._type)
        self.model.pasted.connect(self._paste)
        choose = partial(ask_to_open, self, "Rows to predict", lambda path: self._want(source=path))
        self._source, self.answer = Elided(), label(wrap=True)
        self.answer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        top = row(
            button("Open rows…", "Predict for the rows of a file", choose),
            button("Save…", "Write these predictions as CSV", self._save),
            button("Clear", "Start again with one typical row", self._clear),
            self._source,
            margin=4,
        )
        self.measured = NumberField("Measured y", "A measured y, to find its x", self._measure)
        self.measured.setFixedWidth(80)
        self._inverse = row(label("x from y ="), self.measured, self.answer, margin=4)
        stack(self, top, self.table, self._inverse)
        workbench.controller.opened.connect(self._clear)

    def _want(self, **changes: Any) -> None:
        self._wanted = replace(self._wanted, answer=None, **changes)
        self.refresh()

    @Slot()
    def _clear(self) -> None:
        self.measured.clear()
        source, self.first_rows = self.first_rows, None
        self._want(rows=({},), source=source, measured=None)

    def _measure(self, value: float | str | None) -> None:
        if isinstance(value, str):
            self.workbench.report(InputError(f"The measured y must be a number, not “{value}”."))
        else:
            self._want(measured=value)

    @Slot(int, int, str)
    def _paste(self, first: int, column: int, text: str) -> None:
        try:
            self._type(first, column, pasted_cells(text))
        except InputError as error:
            self.workbench.report(error)

    @Slot(int, int, object)
    def _type(self, first: int, column: int, lines: list[list[str]]) -> None:
        typed = [dict(zip(self.model.inputs_from(column), line, strict=False)) for line in lines]
        if not (study := self.workbench.study):
            return
        rows = list(self._wanted.rows)
        rows += [{}] * (first + len(typed) - len(rows))
        try:
            if len(rows) > MOST_TYPED:
                raise InputError(
                    f"Up to {MOST_TYPED} rows can be typed or pasted. Open more as a file."
                )
            for place, cells in enumerate(typed, first):
                for name, text in cells.items():
                    parse_cell(study.table[name], text, study.table.options)
                rows[place] = rows[place] | cells
        except InputError as error:
            self.workbench.report(error)
        else:
            self.workbench.controller.acted.emit()
            self._want(rows=tuple(rows))

    def _save(self) -> None:
        if self.model.result:
            self._exports.save("predictions", ".csv", self.model.result, self._wanted.source)

    def builder(self) -> Callable[[Scene], tuple[Result, str]]:
        return partial(_content, self._wanted)

    def present(self, content: tuple[Result, str]) -> None:
        result, inverse = content
        if result is not self.model.result:
            current = self.table.currentIndex().row(), self.table.currentIndex().column()
            self.table.fit_columns(
                shrink=self.model.show(result, editable=self._wanted.source is None)
            )
            if current[0] >= 0 and not self.table.currentIndex().isValid():
                self.table.setCurrentIndex(self.model.index(self.model.length - 1, current[1]))
        assert result.new_rows is not None
        self._source.setText(
            f"Exact fit, {100 * result.inference.level:g}% intervals, {result.new_rows.name}"
        )
        self.answer.setText(inverse)
        self._inverse.setVisible(is_straight_line(result.problem))

    def show_message(self, reason: str) -> None:
        self.model.show(None)
        self._source.setText(reason)
        self._inverse.hide()

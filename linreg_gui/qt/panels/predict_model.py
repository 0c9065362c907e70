"""New rows beside their predictions, for a table view."""

from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal

from linreg_gui.presentation import result_tables
from linreg_gui.qt.panels.table_model import EDITABLE, READ_ONLY
from linreg_gui.qt.widgets import table_view
from linreg_gui.study.result import Result


class PredictModel(table_view.Model):
    """Typed rows can be edited, and end in an empty one for the next."""

    typed = Signal(int, int, object)  # the first row and column, and the lines of cells

    def __init__(self) -> None:
        super().__init__()
        self.result: Result | None = None
        self._inputs: list[str] = []
        self._outputs: list[str] = []
        self._editable, self._first = False, 0

    def show(self, result: Result | None, *, editable: bool = False) -> bool:
        self.result, self._editable = result, editable
        if result is None or result.new_rows is None:
            return self.reshape([], 0)
        self._inputs = list(result.problem.design.values)
        known = (
            n
            for n in result_tables.PREDICTIONS
            if np.isfinite(result.predictions[n][:10_000]).any()
        )
        self._outputs = list(dict.fromkeys(["value", *known]))
        outputs = [result_tables.PREDICTIONS[name] for name in self._outputs]
        # Behind many predictors, the answer would be out of sight.
        self._first = 2 * (len(self._inputs) > 2)
        headings = [*outputs[: self._first], *self._inputs, *outputs[self._first :]]
        return self.reshape(headings, len(result.new_rows) + editable)

    def _input(self, column: int) -> int | None:
        place = column - self._first
        return place if 0 <= place < len(self._inputs) else None

    def data(self, index: table_view.Index, role: int = table_view.DISPLAY) -> Any:
        if role == table_view.ALIGNMENT:
            return table_view.RIGHT
        result, row, place = self.result, index.row(), self._input(index.column())
        if (
            role not in (table_view.DISPLAY, table_view.EDIT)
            or not result
            or result.new_rows is None
        ):
            return None
        if row == len(result.new_rows):
            return "type here" if role == table_view.DISPLAY and place == 0 else ""
        if place is not None:
            return result.new_rows[self._inputs[place]].text(row)
        name = self._outputs[index.column() - len(self._inputs) * (index.column() >= self._first)]
        if name == "extrapolated" and np.isnan(result.predictions["value"][row]):
            return "not in the data"
        return result_tables.cell(name, result.predictions[name][row])

    def flags(self, index: table_view.Index) -> Qt.ItemFlag:
        return EDITABLE if self._editable and self._input(index.column()) is not None else READ_ONLY

    def setData(self, index: table_view.Index, value: Any, role: int = table_view.EDIT) -> bool:
        if value != self.data(index, table_view.EDIT):
            self.typed.emit(index.row(), index.column(), [[str(value)]])
        return True

    def inputs_from(self, column: int) -> list[str]:
        """The names of the input columns, from this column on screen to the last."""
        return self._inputs[self._input(column) :]

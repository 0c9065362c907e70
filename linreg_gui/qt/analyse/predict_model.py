"""The table model of new rows: their predictions first, then their inputs."""

from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import Qt

from linreg_gui.data.table import Table
from linreg_gui.presentation import result_tables
from linreg_gui.presentation.numerals import Numeral
from linreg_gui.qt.analyse.headline import HeadlineFigure
from linreg_gui.qt.style import theme
from linreg_gui.qt.table.cells import shown_cell
from linreg_gui.qt.table.data_model import EDITABLE, READ_ONLY
from linreg_gui.qt.widgets import table_view
from linreg_gui.study.results.new_rows import typed_columns
from linreg_gui.study.results.result import Result

TEXT_ROLES = table_view.DISPLAY, table_view.EDIT, table_view.TOOLTIP
MAX_INPUTS_WIDTH = 28  # in characters, beside the predictions


class Heading(NamedTuple):
    name: str  # of a column of the new rows, or of the predictions
    text: str
    of_rows: bool  # whether it is a column of the new rows
    given: bool = False  # whether the user gives it, rather than a step computing it


class Predictions(NamedTuple):
    result: Result
    rows: Table
    headings: list[Heading]
    typed: bool

    @property
    def length(self) -> int:
        """The number of rows, with an empty one to type into."""
        return len(self.rows) + self.typed

    @property
    def transposed(self) -> bool:
        """Whether each row is shown as a column, since a few typed rows have many inputs."""
        width = sum(max(len(each.text), 5) + 2 for each in self.headings if each.of_rows)
        return self.typed and width > MAX_INPUTS_WIDTH and self.length <= len(self.headings)


def predictions_of(result: Result, *, typed: bool) -> Predictions:
    """Arrange a result's predictions and inputs as the columns of the table."""
    assert result.new_rows is not None
    design = result.problem.design
    given = [name for name in typed_columns(design) if result.new_rows.has(name)]
    inputs = [
        Heading(name, name, True, name in given) for name in dict.fromkeys((*given, *design.values))
    ]
    outputs = [
        Heading(name, text, False)
        for name, text in result_tables.prediction_headings(result).items()
    ]
    answers = [each for each in outputs if each.name != "extrapolated"]
    headings = answers + inputs + [each for each in outputs if each not in answers]
    return Predictions(result, result.new_rows, headings, typed)


class PredictModel(table_view.Model):
    """The rows to predict. Typed rows can be edited, and end with an empty row."""

    def __init__(self) -> None:
        super().__init__()
        self.predictions: Predictions | None = None
        self.transposed = False

    def oriented(self, row: int, column: int) -> tuple[int, int]:
        """Convert between a place on screen and a new row with the index of its heading."""
        return (column, row) if self.transposed else (row, column)

    def show(self, predictions: Predictions | None) -> bool:
        """Show other predictions, and return whether the columns have changed."""
        self.predictions, self.transposed = (
            predictions,
            bool(predictions and predictions.transposed),
        )
        if predictions is None:
            return self.reshape([], 0)
        if not self.transposed:
            return self.reshape([each.text for each in predictions.headings], predictions.length)
        numbers = [f"Row {number + 1}" for number in range(predictions.length)]
        if numbers[:-1] == self.headings:  # a reset would close an open editor
            self.beginInsertColumns(table_view.ROOT, len(self.headings), len(self.headings))
            self.headings = numbers
            self.endInsertColumns()
        other = self.reshape(numbers, len(predictions.headings))
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, self.length - 1)
        return other

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = table_view.DISPLAY
    ) -> Any:
        if self.predictions and self.transposed and orientation != table_view.ACROSS:
            texts = [each.text for each in self.predictions.headings[section : section + 1]]
            return {table_view.DISPLAY: "".join(texts), table_view.ALIGNMENT: table_view.LEFT}.get(
                role
            )
        return super().headerData(section, orientation, role)

    def answer(self, row: int) -> list[HeadlineFigure]:
        """One row's prediction and intervals, as key numbers for above the table."""
        if not (self.predictions and len(self.predictions.rows)):
            return []
        result, rows, headings, _ = self.predictions
        row = min(max(row, 0), len(rows) - 1)
        cells = {
            each.name: result_tables.prediction_cell(result, each.name, row)
            for each in headings
            if not each.of_rows
        }
        remark = ", extrapolated" if cells["extrapolated"] == "extrapolated" else ""
        figures = [
            HeadlineFigure(f"{headings[0].text} for row {row + 1:,}{remark}", cells["value"])
        ]
        if "probability" in cells:
            figures.append(HeadlineFigure("Probability", cells["probability"]))
        for kind, name in (("ci", "confidence"), ("pi", "prediction")):
            if f"{kind}_low" in cells and not np.isnan(result.predictions[f"{kind}_low"][row]):
                label = f"{100 * result.settings.level:g}% {name} interval"
                interval = f"{cells[f'{kind}_low']} to {cells[f'{kind}_high']}"
                figures.append(HeadlineFigure(label, interval))
        return figures

    def inputs_from(self, column: int) -> list[str]:
        """The names of the new rows' columns, from the heading at this index to the last."""
        headings = self.predictions.headings[column:] if self.predictions else []
        return [heading.name for heading in headings if heading.given]

    def levels_at(self, index: table_view.Index) -> list[str]:
        """The fitted levels, if this cell holds a category."""
        if not self.predictions:
            return []
        categories = self.predictions.result.problem.design.categories
        _, column = self.oriented(index.row(), index.column())
        category = categories.get(self.predictions.headings[column].name)
        return category.labels if category else []

    def data(self, index: table_view.Index, role: int = table_view.DISPLAY) -> Any:
        if role == table_view.ALIGNMENT:
            return table_view.RIGHT
        if role == table_view.FOREGROUND and self.flags(index) == EDITABLE:
            return theme.colour("link")
        if role not in TEXT_ROLES or not self.predictions:
            return None
        result, rows, headings, _ = self.predictions
        row, place = self.oriented(index.row(), index.column())
        heading = headings[place]
        if row == len(rows):
            first = next(each for each in headings if each.given)
            return "type here" if role == table_view.DISPLAY and heading is first else ""
        if not heading.of_rows:
            cell = result_tables.prediction_cell(result, heading.name, row)
            in_full = role != table_view.DISPLAY
            return cell.in_full if in_full and isinstance(cell, Numeral) else str(cell)
        if role == table_view.TOOLTIP:
            return None
        column = rows[heading.name]
        return column.text(row) if role == table_view.EDIT else shown_cell(column, row)

    def flags(self, index: table_view.Index) -> Qt.ItemFlag:
        shown, (_, place) = self.predictions, self.oriented(index.row(), index.column())
        given = shown and index.isValid() and shown.headings[place].given
        return EDITABLE if shown and shown.typed and given else READ_ONLY

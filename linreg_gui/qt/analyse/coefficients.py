"""The answer at a glance: the figures that matter most, and one table of coefficients."""

from collections.abc import Callable
from typing import NamedTuple

from linreg_gui.charts.scene import Scene
from linreg_gui.core.cache import cache_last
from linreg_gui.core.notes import Note
from linreg_gui.presentation.result_tables import TextTable, grid, parameter_grid
from linreg_gui.presentation.summary import all_notes
from linreg_gui.qt.analyse.headline import Headline
from linreg_gui.qt.analyse.notes import NotesLine
from linreg_gui.qt.table.text_table import DIGITS, NO_TABLE
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.widgets.table_view import GridView
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.results.result import Result

ALL_DIGITS = 12
LAST = ("t_value", "z_value", "vif")


class Summary(NamedTuple):
    table: TextTable
    in_full: TextTable  # the same cells with more digits
    notes: list[Note]


def _headings(*keys: str) -> list[str]:
    return grid("", [dict.fromkeys(keys, "")], level=0).headings


def _name_columns(table: TextTable) -> int:
    """How many columns come before the estimates; 0 if there are no estimates."""
    (estimate,) = _headings("estimate")
    return table.headings.index(estimate) if estimate in table.headings else 0


def _most_wanted_first(table: TextTable) -> TextTable:
    """A narrow pane shows only the first few columns."""
    headings, last = table.headings, _headings(*LAST)
    order = sorted(range(len(headings)), key=lambda index: headings[index] in last)
    rows = [[row[i] for i in order] for row in table.rows]
    keys = tuple(table.keys[i] for i in order)
    return table._replace(headings=[headings[i] for i in order], rows=rows, keys=keys)


@cache_last
def _summary(result: Result) -> Summary:
    # The result's own notes come in rising order of weight, and the conventions after them.
    notes, own = all_notes(result), len(result.remarks)
    notes = [*reversed(notes[:own]), *notes[own:]]
    if result.problem.no_optimum:
        rows = [[name, "none"] for name in result.problem.coefficient_names]
        table = TextTable("", _headings("term", "estimate"), rows)
        return Summary(table, table, notes)
    table, in_full = (
        _most_wanted_first(parameter_grid(result, digits)) for digits in (DIGITS, ALL_DIGITS)
    )
    return Summary(table, in_full, notes)


def _content(scene: Scene) -> Summary:
    return _summary(scene.result)


class CoefficientsPanel(AsyncView):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Coefficients")
        self.headline, self.notes = Headline(workbench), NotesLine(workbench)
        self.table = GridView("Coefficients", "In the data's units")
        stack(self, self.headline, self.table, self.notes)

    def builder(self) -> Callable[[Scene], Summary]:
        return _content

    def present(self, content: Summary) -> None:
        self.table.grid.name_columns = _name_columns(content.table) or 1
        self.table.show_rows(content.table.headings, content.table.rows, content.in_full.rows)
        self.notes.show_notes(content.notes)

    def show_message(self, reason: str) -> None:
        self.present(Summary(NO_TABLE, NO_TABLE, []))
        self.notes.link.setText(reason)

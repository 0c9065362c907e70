"""The answer at a glance: the figures that matter most, and one table of coefficients."""

from collections.abc import Callable
from typing import NamedTuple

from linreg_gui.charts.scene import Scene
from linreg_gui.core.cache import cache_last
from linreg_gui.core.notes import Note
from linreg_gui.presentation import result_tables
from linreg_gui.presentation.summary import all_notes
from linreg_gui.qt.analyse.headline import Headline, HeadlineFigure, headline_figures
from linreg_gui.qt.analyse.notes import NotesLine
from linreg_gui.qt.async_view import AsyncView
from linreg_gui.qt.panels.text_table import DIGITS, NO_TABLE
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.widgets.table_view import GridView
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.result import Result

ALL_DIGITS = 12
FIRST = [result_tables.HEADINGS[name] for name in ("term", "estimate", "std_error", "p_value")]
LAST = [result_tables.HEADINGS[name] for name in ("t_value", "z_value", "vif")]


class Summary(NamedTuple):
    figures: list[HeadlineFigure]
    table: result_tables.TextTable
    in_full: result_tables.TextTable  # the same cells with more digits
    notes: list[Note]


def _most_wanted_first(table: result_tables.TextTable) -> result_tables.TextTable:
    """A narrow pane shows only the first few columns."""
    headings = table.headings
    named = headings.index(FIRST[1]) if FIRST[1] in headings else len(headings)
    order = sorted(
        range(len(headings)),
        key=lambda i: (i >= named and headings[i] not in FIRST, headings[i] in LAST),
    )
    rows = [[row[i] for i in order] for row in table.rows]
    return table._replace(headings=[headings[i] for i in order], rows=rows)


@cache_last
def _summary(result: Result) -> Summary:
    table, in_full = (
        _most_wanted_first(result_tables.parameter_grid(result, digits))
        for digits in (DIGITS, ALL_DIGITS)
    )
    return Summary(headline_figures(result), table, in_full, all_notes(result))


def _content(scene: Scene) -> Summary:
    return _summary(scene.result)


class CoefficientsPanel(AsyncView):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Coefficients")
        self.headline, self.notes = Headline(), NotesLine(workbench)
        self.table = GridView("Coefficients", "In the data's units")
        stack(self, self.headline, self.table, self.notes)

    def builder(self) -> Callable[[Scene], Summary]:
        return _content

    def present(self, content: Summary) -> None:
        self.headline.show_figures(content.figures)
        self.table.show_rows(content.table.headings, content.table.rows, content.in_full.rows)
        self.notes.show_notes(content.notes)

    def show_message(self, reason: str) -> None:
        self.present(Summary([], NO_TABLE, NO_TABLE, []))
        self.notes.link.setText(reason)

"""The chart of the chosen columns, with their summary and their strongest correlations."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex, Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.data.chart import BY_COUNT, chosen_columns, correlations_chart, rows_in_bars
from linreg_gui.charts.data.matrices import pair_at
from linreg_gui.charts.data.pairs import r_text
from linreg_gui.charts.primitives.figure import Box
from linreg_gui.charts.scene import Scene
from linreg_gui.data.correlations import correlations_of
from linreg_gui.presentation import numerals
from linreg_gui.presentation.description import summary_table
from linreg_gui.presentation.text_table import TextTable
from linreg_gui.qt.data.choosing import chosen_in
from linreg_gui.qt.plots.canvas import Point
from linreg_gui.qt.plots.plot import Plot, figure_and_marks
from linreg_gui.qt.table.text_table import Content, GridPanel
from linreg_gui.qt.threads.controller import Request
from linreg_gui.qt.widgets.basics import beside, button, explain, row, stack, styled
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.fit_columns import fit_columns
from linreg_gui.study.study import Study

MAX_LISTED = 100
MAX_DESCRIBED = 12
TITLES = "Correlation map", "Distribution", "Two columns", "Scatter matrix"


class DataPlot(Plot):
    """The chart in Data. A click chooses two columns on the correlation map, or else rows."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, TITLES[0], correlations_chart)
        self._columns: tuple[str, ...] = ()

    def builder(self) -> Callable[[Scene], object]:
        before, self._columns = self._columns, chosen_in(self.workbench)
        kind = min(len(self._columns), len(BY_COUNT) - 1)
        self.chart, self.title = BY_COUNT[kind], TITLES[kind]
        if before != self._columns and self.canvas.zoom:
            self.workbench.defer(partial(self.canvas.set_zoom, None))
        return partial(figure_and_marks, self.chart)

    def _shows(self, *marks: str) -> bool:
        """Whether the chart has a mark with any of these names."""
        return any(name in self.canvas.figure.marks for name in marks)

    def _pair_at(self, point: Point | None) -> tuple[str, str, float] | None:
        return pair_at(self.shown.study.table, *point) if point and self.shown else None

    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        if self._shows("positive"):
            if found := self._pair_at(point):
                self.workbench.show(columns=tuple(dict.fromkeys(found[:2])))
        elif self._shows("bars", "counts"):
            self._select_bars(Box(point[0], point[0], point[1], point[1]), bool(modifiers.value))
        else:
            super().clicked(point, modifiers)

    @Slot(object)
    def _boxed(self, box: Box) -> None:
        if self._shows("bars", "counts"):
            self._select_bars(box, adding=False)
        else:
            super()._boxed(box)

    def _select_bars(self, box: Box, adding: bool) -> None:
        scene, old, study = self.shown, self.workbench.selection, self.workbench.study
        if scene and study and scene.study.table is study.table:
            before = old.rows if old and adding else False
            self.workbench.pick(scene, lambda: rows_in_bars(scene, box) ^ before)

    @Slot(object)
    def _hovered(self, point: Point | None) -> None:
        if not self._shows("positive"):
            super()._hovered(point)
        elif found := self._pair_at(point):
            self.show_tip([found[0], found[1], f"r = {r_text(found[2])}"])
        else:
            self.show_tip([])

    def _row_lines(self, study: Study, row: int) -> list[str]:
        return [f"{name}: {study.table[name].text(row)}" for name in chosen_in(self.workbench)[:8]]


def _statistics(scene: Scene) -> Content:
    """A row for each statistic, and a column for each chosen column."""
    columns = [scene.study.table[name] for name in chosen_columns(scene)[:MAX_DESCRIBED]]
    table = summary_table(columns)
    lines = [list(line) for line in zip(table.headings, *table.rows, strict=True)]
    if len(columns) == 1:  # the chart names it, and a long name would push the numbers out of view
        lines[0][1] = "Value"
    return TextTable("", ["", *lines[0][1:]] if lines else [], lines[2:]), ""


def _correlations(scene: Scene) -> Content:
    """Tabulate the strongest correlations: with the first chosen column, or else of all pairs."""
    found, chosen = correlations_of(scene.study.table), chosen_columns(scene)
    if chosen:
        pairs = found.strongest(MAX_LISTED, chosen[0])
        lines = [
            [each.second, numerals.fixed(each.r, 2), numerals.whole(each.rows)] for each in pairs
        ]
        heading = f"Correlates most with {chosen[0]}" if chosen[1:] else "Correlates most with"
        width = 3 if chosen[1:] else 2  # beside the summary there is no room for the rows
        headings = [heading, "r", "Rows"][:width] if lines else []
        return TextTable("", headings, [line[:width] for line in lines]), ""
    pairs = found.strongest(MAX_LISTED)
    lines = [
        [each.first, each.second, numerals.fixed(each.r, 2), numerals.whole(each.rows)]
        for each in pairs
    ]
    return TextTable("", ["Strongest correlations", "", "r", "Rows"] if lines else [], lines, 2), ""


class CorrelationList(GridPanel):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Correlations", _correlations)
        explain(self.table, "Click a row to see the two columns together")
        self.table.clicked.connect(self._choose)

    def present(self, content: Content) -> None:
        if [line[:2] for line in content[0].rows] != [line[:2] for line in self.table.grid.rows]:
            self.table.clearSelection()
            self.table.scrollToTop()
        super().present(content)

    @Slot(QModelIndex)
    def _choose(self, index: QModelIndex) -> None:
        if self.shown:
            names = *chosen_columns(self.shown)[:1], *self.table.grid.rows[index.row()]
            self.workbench.show(columns=names[:2])


class LookPanel(QWidget):
    """The chart of the chosen columns, above their summary and correlations."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.plot, self.correlations = DataPlot(workbench), CorrelationList(workbench)
        self.statistics = GridPanel(workbench, "Summary", _statistics)
        self._all = button(
            "All columns", "Back to the correlation map", partial(workbench.show, columns=())
        )
        self._swap = button("Swap", "Exchange x and y", self._swap_columns)
        self._fit = styled(button("Fit this", "", self._fit_chosen), "primary")
        self.tools = row(
            styled(self._all, "quiet"), styled(self._swap, "quiet"), self._fit, margin=2
        )
        self._tables = beside(QWidget(), (self.statistics, 1), (self.correlations, 1), gap=0)
        stack(self, (self.plot, 1), self._tables, gap=6)
        workbench.changed.connect(self._sync)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        if not (study := self._workbench.study) or self._workbench.watching:
            return
        chosen = chosen_in(self._workbench)
        listed = not chosen or (len(chosen) <= 2 and study.table[chosen[0]].kind != "text")
        self.correlations.setVisible(listed)
        self.statistics.setVisible(len(chosen) == 1 or not listed)
        lines = 11 if len(chosen) == 1 and listed else 6
        self._tables.setFixedHeight(lines * (self.fontMetrics().height() + 7) + 8)
        self._all.setVisible(bool(chosen))
        self._swap.setVisible(len(chosen) == 2)
        self._fit.setVisible(len(chosen) > 1)
        self._fit.setEnabled(len(study.table) > 1)
        if len(chosen) > 1:
            explain(self._fit, f"Fit a suitable model of {chosen[0]}, and show it in Analyse")

    def _swap_columns(self) -> None:
        self._workbench.show(columns=chosen_in(self._workbench)[::-1])

    def _fit_chosen(self) -> None:
        workbench = self._workbench
        show = partial(workbench.show, workspace="analyse", page="fit", maximised="")
        workbench.controller.do(
            Request(partial(fit_columns, names=chosen_in(workbench)), then=show)
        )

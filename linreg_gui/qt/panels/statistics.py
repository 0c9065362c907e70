"""Figures for the whole fit, the settings of inference, and the notes."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.export import display
from linreg_gui.qt.panels.grid import Content, GridPanel
from linreg_gui.qt.settings.form import Form
from linreg_gui.qt.stage import Stage
from linreg_gui.qt.widgets.basics import beside, described, stack
from linreg_gui.study.briefing import Briefing


def _content(scene: Scene) -> Content:
    result = scene.study.result
    grids = display.statistics_grid(result), display.statistics_grid(result.best())
    now, exact = ({row[0]: row[1] for row in grid.rows} for grid in grids)
    if result.problem.separated:
        exact = {}
    rows = [[name, now.get(name, "–"), exact.get(name, "–")] for name in exact | now]
    return display.Grid("", ["Statistic", "Now", "Exact"], rows), ""


class StatisticsPanel(QWidget):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.grid, self._form = GridPanel(stage, "Statistics", _content), Form(stage)
        self._form.add("robust", None, self._form.flag("robust", "Robust errors (HC3)"))
        self._form.number("level", "Confidence")
        self.notes = described(QPlainTextEdit(readOnly=True), "Notes", "What was left out, and why")
        self.notes.setTabChangesFocus(True)
        self.notes.setPlaceholderText("Every row is used.")
        side = stack(QWidget(), self._form, self.notes, margin=6, gap=6)
        side.setFixedWidth(12 * self.fontMetrics().height())
        beside(self, self.grid, side)
        stage.controller.caught_up.connect(self._sync)
        stage.controller.catch_up()

    @Slot(object)
    def _sync(self, briefing: Briefing) -> None:
        study = briefing.study
        self._form.sync(briefing)
        self._form.reveal(robust=study.settings.model != "local")
        text = "\n\n".join((*study.table.notes, *study.problem.design.notes))
        if text != self.notes.toPlainText():
            self.notes.setPlainText(text)

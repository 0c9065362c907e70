"""Figures for the whole fit, the settings of inference, and the notes."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation import result_tables
from linreg_gui.qt.panels.text_table import Content, GridPanel
from linreg_gui.qt.settings.form import Form
from linreg_gui.qt.widgets.basics import beside, described, stack
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState


def _content(scene: Scene) -> Content:
    result = scene.study.result
    grids = result_tables.statistics_grid(result), result_tables.statistics_grid(result.best())
    now, exact = ({row[0]: row[1] for row in grid.rows} for grid in grids)
    if result.problem.separated:
        exact = {}
    rows = [[name, now.get(name, "–"), exact.get(name, "–")] for name in exact | now]
    return result_tables.TextTable("", ["Statistic", "Now", "Exact"], rows), ""


class StatisticsPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.grid, self._form = GridPanel(workbench, "Statistics", _content), Form(workbench)
        self._form.add("robust", None, self._form.flag("robust", "Robust errors (HC3)"))
        self._form.number("level", "Confidence")
        self.notes = described(QPlainTextEdit(readOnly=True), "Notes", "What was left out, and why")
        self.notes.setTabChangesFocus(True)
        self.notes.setPlaceholderText("Every row is used.")
        side = stack(QWidget(), self._form, self.notes, margin=6, gap=6)
        side.setFixedWidth(12 * self.fontMetrics().height())
        beside(self, self.grid, side)
        workbench.controller.caught_up.connect(self._sync)
        workbench.controller.catch_up()

    @Slot(object)
    def _sync(self, controls: ControlState) -> None:
        study = controls.study
        self._form.sync(controls)
        self._form.reveal(robust=study.settings.model != "local")
        text = "\n\n".join((*study.table.notes, *study.problem.design.notes))
        if text != self.notes.toPlainText():
            self.notes.setPlainText(text)

"""The summary of every column, and the toolbar that copies and exports it."""

from functools import partial

from PySide6.QtCore import QLocale, Slot
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.data.summaries import summarise_all
from linreg_gui.described import Description
from linreg_gui.presentation.description import summary_table
from linreg_gui.qt.shell.workspace import Shell
from linreg_gui.qt.table.text_table import Content, GridPanel
from linreg_gui.qt.widgets.basics import beside, styled
from linreg_gui.qt.widgets.elided import TwoLines
from linreg_gui.qt.widgets.menu_entries import add_entry, menu_button
from linreg_gui.qt.workbench import Workbench

HOW_TO_TYPE = (
    "Type or paste your data. Tab moves right, and Enter starts the next row. "
    "Double-click a heading to name its column."
)


def _summaries(scene: Scene) -> Content:
    summarise_all(table := scene.study.table)
    return summary_table(table.columns), ""


def summary_panel(workbench: Workbench) -> GridPanel:
    panel = GridPanel(workbench, "Summary of each column", _summaries)
    panel.table.clicked.connect(lambda at: workbench.show(columns=(at.siblingAtColumn(0).data(),)))
    return panel


class DataToolbar(QWidget):
    """Says how to type a table or why there is no fit, beside the Export button."""

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._workbench, self._exports = shell.workbench, shell.exports
        self.advice, self.menu = TwoLines(), QMenu(self, toolTipsVisible=True)
        add_entry(self.menu, "Copy the summaries", "For a spreadsheet", self._copy)
        add_entry(self.menu, "Summaries as CSV…", "A row for each column", self._save)
        self.menu.addActions(
            [a for a in shell.exports.actions() if a.objectName() == "export_figure"]
        )
        export = menu_button("Export ▾", "Copy or save the summaries, or save the chart", self.menu)
        beside(self, (styled(self.advice, "muted"), 1), export)
        shell.workbench.controller.reported.connect(self._sync)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        if study := self._workbench.study:
            reason = study.unfitted and f"There is no fit yet. {study.unfitted.reason}"
            starting = study.typed and (len(study.table) < 3 or not reason)
            self.advice.setText(HOW_TO_TYPE if starting else reason or "")

    def _copy(self) -> None:
        def done(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            workbench.said.emit("Copied the summaries.")

        if study := (workbench := self._workbench).study:
            table, comma = study.table, QLocale().decimalPoint() == ","
            work = partial(Description(table).for_clipboard, decimal_comma=comma)
            workbench.pool.submit(work, done, workbench.report, "Copying")

    def _save(self) -> None:
        if study := self._workbench.study:
            self._exports.ask("summaries", ".csv", Description(study.table).save)

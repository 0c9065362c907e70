"""The table of runs, in which they can be selected, named and deleted."""

from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QPoint, Qt, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from linreg_gui.charts.run_colours import run_colours
from linreg_gui.core.formatting import count
from linreg_gui.presentation import numerals
from linreg_gui.presentation.text_table import TextTable
from linreg_gui.qt.style import theme
from linreg_gui.qt.style.icons import icon
from linreg_gui.qt.watch.race import RaceDialog
from linreg_gui.qt.widgets.basics import button, row, stack, styled, toggle_button
from linreg_gui.qt.widgets.dialogs import ask_for_text, present
from linreg_gui.qt.widgets.grid_view import GridView
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions import run_list
from linreg_gui.study.runs.labels import describe_stored
from linreg_gui.study.runs.run import Run
from linreg_gui.study.runs.stored import StoredRun
from linreg_gui.study.study import Study

HEADINGS = ["Run", "Status", "Steps", "Loss above\nminimum", "Loss\nevaluations", "Time\n(ms)"]
EXPLANATION = (
    "Each run's steps, evaluations of the loss, solver time and final loss above the "
    "minimum. Click a run to make it current, double-click to name it, or right-click for more."
)


def _row(study: Study, run: Run | StoredRun) -> list[str]:
    head = run.head
    if isinstance(run, Run):
        name, status = study.describe(run), head.status.words if run.finished else "unfinished"
    else:
        name, status = describe_stored(run, study.comparison_key), "hidden"
    return [
        f"{run.number}  {name}",
        status,
        numerals.whole(head.iteration),
        numerals.rough(max(head.excess, 0)),
        numerals.whole(head.evaluations),
        numerals.significant(1000 * float(run.trace["seconds"][-1]), 3),
    ]


class RunsPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._names: dict[int, str] = {}  # that the user gave, by number, in the table's order
        self._current = 0  # the current run's number
        self._swatches: tuple[object, ...] = ()  # what the table's icons were made for
        self.table = GridView("Runs", EXPLANATION)
        self.table.setSelectionMode(GridView.SelectionMode.NoSelection)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the arrows still step
        self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
        # Qt would elide a two-line heading as if it were one line.
        self.table.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.clicked.connect(self._select_run)
        self.table.activated.connect(self._select_run)
        self.table.doubleClicked.connect(lambda index: self._rename(self._number_at(index)))
        self.table.customContextMenuRequested.connect(self._open_context_menu)
        tools = (
            button("Race…", "Play several solvers from one start", self._open_race_dialog),
            button("Name…", "Give the current run a name", lambda: self._rename(self._current)),
            button(
                "Delete",
                "Delete the current run. Undo brings it back.",
                lambda: self._delete(self._current),
            ),
        )
        self.tools = row(*(styled(made, "quiet") for made in tools), self.table.copy_button, gap=0)
        self._show_hidden = toggle_button(
            "Hidden runs",
            "Runs on other data or columns, and older ones. Click one to go back to it.",
            lambda on: self._sync(),
        )
        self._footer = row(self._show_hidden, None)
        stack(self, self.table, self._footer)
        workbench.controller.changed.connect(self._sync)

    def _number_at(self, index: QModelIndex) -> int:
        return list(self._names)[index.row()]

    def _open_race_dialog(self) -> None:
        present(RaceDialog(self, self._workbench))

    @Slot(QModelIndex)
    def _select_run(self, index: QModelIndex) -> None:
        self._workbench.controller.go(partial(run_list.select, number=self._number_at(index)))

    def _rename(self, number: int) -> None:
        rename = partial(self._workbench.controller.apply, run_list.rename, number=number)
        question = f"A name for run {number}, or none to describe it by its settings:"
        old = self._names.get(number, "")
        ask_for_text(self, "Name the run", question, old, lambda name: rename(name=name))

    def _delete(self, number: int) -> None:
        self._workbench.controller.go(lambda study: run_list.delete(study, number))
        self._workbench.said.emit(f"Deleted run {number}. Undo brings it back.")

    @Slot(QPoint)
    def _open_context_menu(self, position: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if (index := self.table.indexAt(position)).isValid():
            number = self._number_at(index)
            menu.addAction(f"Name run {number}…", partial(self._rename, number))
            menu.addAction(f"Delete run {number}", partial(self._delete, number))
        delete_others = partial(self._workbench.controller.go, run_list.delete_others)
        menu.addAction("Delete all but the current run", delete_others)
        menu.popup(self.table.viewport().mapToGlobal(position))

    @Slot()
    def _sync(self) -> None:
        if not self.isVisible() or not (study := self._workbench.study):
            return
        hidden = study.hidden_runs if self._show_hidden.isChecked() else ()
        runs: list[Run | StoredRun] = [*study.runs, *sorted(hidden, key=lambda run: run.number)]
        self._current = study.run.number
        self._names = {run.number: run.name for run in runs}
        colours = list(run_colours(study).values()) + ["outline"] * len(hidden)
        if self._swatches != (colours, palette := theme.current_palette()):
            self._swatches = colours, palette
            self.table.grid.icons = [icon("swatch", theme.colour(c)) for c in colours]
        self.table.grid.bold_row = runs.index(study.run)
        self.table.show_table(TextTable("", HEADINGS, [_row(study, run) for run in runs]))
        self.table.viewport().update()
        self._show_hidden.setText(f"Show the {count(len(study.hidden_runs), 'hidden run')}")
        self._footer.setVisible(bool(study.hidden_runs))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._sync()

    def showEvent(self, event: QShowEvent) -> None:
        self._sync()

"""The runs side by side, and the race."""

from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, Qt, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QHeaderView, QWidget

from linreg_gui.charts.palette import run_colour
from linreg_gui.core.formatting import format_number
from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.qt import theme
from linreg_gui.qt.icons import icon
from linreg_gui.qt.widgets.basics import button, label, row, stack
from linreg_gui.qt.widgets.checklist import check_box
from linreg_gui.qt.widgets.dialogs import present
from linreg_gui.qt.widgets.table_view import GridView
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study import run_list, transport
from linreg_gui.study.run import Run
from linreg_gui.study.study import Study

HEADINGS = ["Run", "Steps", "Evals", "ms", "Gap", "Status"]
EXPLANATION = (
    "Each run's steps, evaluations of the loss, solver time in milliseconds and final gap to the "
    "optimum. Click a run, or press Enter on it, to put it on show."
)
FAVOURITES = ("gradient", "momentum", "adam", "lbfgs")


def _row(study: Study, run: Run) -> list[str]:
    head = run.head
    return [
        f"{run.number}  {study.describe(run)}",
        f"{head.iteration:,}",
        f"{head.evaluations:,}",
        format_number(1000 * float(run.trace["seconds"][-1]), 3),
        format_number(max(head.excess, 0), 2),
        head.status.words if run.finished else "unfinished",
    ]


class RaceDialog(QDialog):
    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        self.setWindowTitle("Race")
        self._workbench = workbench
        layout = QGridLayout(self)
        layout.addWidget(
            label("These solvers set off together, each with its own defaults."), 0, 0, 1, 2
        )
        self.boxes = {}
        for index, name in enumerate(name for name in SOLVERS if name != "exact"):
            box = self.boxes[name] = check_box(SOLVERS[name].label, SOLVERS[name].rule, self._allow)
            box.setChecked(name in FAVOURITES)
            layout.addWidget(box, 1 + index % 6, index // 6)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._go = buttons.addButton("Start", QDialogButtonBox.ButtonRole.AcceptRole)
        self._go.setDefault(True)
        buttons.accepted.connect(self._start)
        buttons.rejected.connect(self.reject)
        layout.addWidget(buttons, 7, 0, 1, 2)

    def _allow(self, ticked: bool) -> None:
        self._go.setEnabled(any(box.isChecked() for box in self.boxes.values()))

    @Slot()
    def _start(self) -> None:
        solvers = [name for name, box in self.boxes.items() if box.isChecked()]
        self._workbench.show(sheet="compare", quantity="gap")
        self._workbench.controller.go(partial(transport.race, solvers=solvers), play=True)
        self.accept()


class ComparePanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.table = GridView("Runs", EXPLANATION)
        self.table.setSelectionMode(GridView.SelectionMode.NoSelection)
        self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.table.clicked.connect(self._choose)
        self.table.activated.connect(self._choose)
        race = button(
            "Race…",
            "Play several solvers from one start",
            lambda: present(RaceDialog(self, workbench)),
        )
        self._clear = button(
            "Clear the others",
            "Keep only the run on show",
            lambda: workbench.controller.go(run_list.delete_others),
        )
        self._hint = label(wrap=True, muted=True)
        self._hint.setMargin(5)
        stack(self, row(race, self._clear, None, margin=4), self.table, self._hint)
        self._numbers: list[int] = []
        workbench.controller.changed.connect(self._sync)

    @Slot(QModelIndex)
    def _choose(self, index: QModelIndex) -> None:
        self._workbench.controller.go(partial(run_list.select, number=self._numbers[index.row()]))

    @Slot()
    def _sync(self) -> None:
        if not self.isVisible() or not (study := self._workbench.study):
            return
        runs, palette = study.runs, theme.palette_of(self)
        if (numbers := [run.number for run in runs]) != self._numbers:
            self._numbers = numbers
            self.table.grid.icons = [
                icon("swatch", theme.colour(palette, run_colour(n))) for n in numbers
            ]
        self.table.grid.bold_row = runs.index(study.run)
        self.table.show_rows(HEADINGS, [_row(study, run) for run in runs])
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.viewport().update()
        self._clear.setEnabled(bool(study.others or study.set_aside))
        aside = f"{len(study.set_aside)} runs are set aside."
        self._hint.setText(aside if study.set_aside else "Rewind and change a setting to branch.")

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._numbers = []
            self._sync()

    def showEvent(self, event: QShowEvent) -> None:
        self._numbers = []
        self._sync()

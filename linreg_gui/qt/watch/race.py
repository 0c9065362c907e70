"""The dialog for choosing the solvers in a race."""

from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from linreg_gui.optim.catalogue import SOLVERS
from linreg_gui.qt.widgets.basics import check_box, label
from linreg_gui.qt.widgets.dialogs import ok_and_cancel
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions import playback

FAVOURITES = ("gradient", "momentum", "adam", "lbfgs")


class RaceDialog(QDialog):
    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        self.setWindowTitle("Race")
        self._workbench = workbench
        layout = QGridLayout(self)
        about = label("These solvers start together, each with its default settings.")
        layout.addWidget(about, 0, 0, 1, 2)
        self.boxes = {}
        assert workbench.controller.controls is not None
        names = [
            name for name in workbench.controller.controls.choices["solver"] if name != "exact"
        ]
        ticked = [name for name in names if name in FAVOURITES] or names
        rows = (len(names) + 1) // 2
        for index, name in enumerate(names):
            box = self.boxes[name] = check_box(
                SOLVERS[name].label, SOLVERS[name].summary, self._update_start_button
            )
            box.setChecked(name in ticked)
            layout.addWidget(box, 1 + index % rows, index // rows)
        buttons = ok_and_cancel(self, self._start)
        self._go = buttons.button(buttons.StandardButton.Ok)
        self._go.setText("Start")
        layout.addWidget(buttons, rows + 1, 0, 1, 2)

    def _update_start_button(self, ticked: bool) -> None:
        self._go.setEnabled(any(box.isChecked() for box in self.boxes.values()))

    @Slot()
    def _start(self) -> None:
        solvers = [name for name, box in self.boxes.items() if box.isChecked()]
        self._workbench.show(sheet="compare", quantity="gap")
        self._workbench.controller.go(partial(playback.race, solvers=solvers), play=True)
        self.accept()

"""Random actions on the real window. LINREG_STRESS_ACTIONS and _SEED set a longer or other run."""

import os
import random

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QLineEdit,
    QListWidget,
    QSlider,
    QTabBar,
    QTableView,
)

from linreg_gui.core import assets
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.choice import Choice
from tests.qt.user import CTRL, PLAIN, SHIFT, Key
from tests.samples import HOUSES, sample

ACTIONS = int(os.environ.get("LINREG_STRESS_ACTIONS", "1000"))
TEXTS = [
    "",
    "0",
    "1",
    "2",
    "0.5",
    "0,01",
    "1e-9",
    "1e9",
    "1e100",
    "1e300",
    "1e-300",
    "-3",
    "nan",
    "x",
    "40",
]
COMMANDS = (
    "play play play step step step_back reset to_end undo redo exclude restore faster reload copy"
)


def files(folder):
    mixed = pd.DataFrame(sample(rows=60)).assign(
        day=pd.date_range("2024-01-13", periods=60),
        twin=lambda d: 2 * d.a,
        one=1,
        yes=lambda d: d.y > 0,
    )
    mixed.loc[3, "a"] = np.nan
    frames = {
        "houses": pd.DataFrame(HOUSES),
        "mixed": mixed,
        "classes": pd.DataFrame(sample("logistic", 4000)),
        "tiny": pd.DataFrame({"面积": [1e15, 2e15, 3e15], "<b>y</b>": [0, 0, 1]}),
        "words": pd.DataFrame({"a": ["p", "q"]}),
    }
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return [*(folder / f"{name}.csv" for name in frames), folder / "saved.linreg"]


class Monkey:
    def __init__(self, user, seed):
        self.user, self.random, self.files = user, random.Random(seed), files(user.folder)
        self.pick = self.random.choice

    def any(self, kind):
        found = self.user.window.findChildren(kind)
        return self.pick(
            [each for each in found if each.isVisible() and each.isEnabled()] or [None]
        )

    def command(self):
        self.user.find(self.pick(COMMANDS.split()), QAction).trigger()

    def choose(self):
        if box := self.any(Choice):
            box.setCurrentIndex(self.random.randrange(min(box.count(), 14) or 1))

    def type(self):
        if field := self.any(QLineEdit):
            self.user.type(field, self.pick(TEXTS))

    def slide(self):
        if slider := self.any(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def press(self):
        if button := self.any(QAbstractButton):
            self.user.click(button)

    def tick(self):
        if (columns := self.any(QListWidget)) and columns.count():
            self.user.tick(columns.item(self.random.randrange(columns.count())).text())

    def tab(self):
        if bar := self.any(QTabBar):
            self.user.click(
                bar, bar.tabRect(self.random.randrange(bar.count())).center() + QPoint(1, 1)
            )

    def gesture(self):
        if not (plot := self.any(Plot)):
            return
        box, uniform = plot.canvas.box, self.random.uniform
        start, end = ((uniform(*box[:2]), uniform(*box[2:])) for _ in range(2))
        rows, kind = plot.canvas.figure.marks.get("rows"), self.random.randrange(4)
        if rows and len(rows.x) and kind == 0 and not plot.canvas.zoom and np.isfinite(rows.y[0]):
            start = np.clip(rows.x[0], *box[:2]), np.clip(rows.y[0], *box[2:])
        if kind < 2:
            self.user.drag(plot, start, end, self.pick([PLAIN, SHIFT]))
        elif kind == 2:
            self.user.click_plot(plot, *start)
        else:
            at, turn = (
                QPointF(self.user.spot(plot, *start)),
                QPoint(0, self.pick([-2400, -120, 120, 2400])),
            )
            phase, still = Qt.ScrollPhase.NoScrollPhase, Qt.MouseButton.NoButton
            wheel = QWheelEvent(at, at, QPoint(), turn, still, PLAIN, phase, False)
            QApplication.sendEvent(plot.canvas.viewport(), wheel)

    def edit(self):
        table = self.user.window.findChild(QTableView, "table")
        if table and table.isVisible():
            model = table.model()
            row, column = self.random.randrange(3), self.random.randrange(model.columnCount() - 1)
            self.user.cell(table, row, 0, self.pick([PLAIN, CTRL, SHIFT]))
            model.setData(model.index(row, column), self.pick(TEXTS))
            QTest.keyClick(table, Key.Key_T, CTRL)

    def export(self):
        names = [
            a for a in self.user.window.exports.actions() if a.objectName().startswith("export")
        ]
        self.pick([*names, self.user.find("save_as", QAction)]).trigger()

    def open(self):
        path = self.pick(self.files if self.random.random() < 0.7 else assets.examples())
        if self.random.random() < 0.1:
            self.user.start(path, wait=False)  # the old window closes mid-load or mid-run
        else:
            self.user.window.documents.open(path, example=path not in self.files)

    def answer_dialogs(self):
        while dialog := QApplication.activeModalWidget():
            name = dialog.findChild(QLineEdit, "fileNameEdit")
            if name and dialog.acceptMode().name == "AcceptSave":
                path = self.user.folder / f"saved.{dialog.defaultSuffix()}"
                path.unlink(missing_ok=True)
                self.user.name_file(path, wait=False)
            elif name:
                self.user.name_file(self.files[0], wait=False)
            elif dialog.windowTitle() == "Unsaved work":
                self.user.press(self.pick(["Discard", "Discard", "Cancel"]), dialog)
            else:
                dialog.accept()

    def act(self):
        kinds = [self.command, self.choose, self.type, self.slide, self.press, self.tick, self.tab]
        kinds += [self.gesture, self.edit, self.export, self.open]
        self.random.choices(kinds, [8, 8, 3, 3, 4, 2, 4, 4, 2, 1, 1])[0]()
        self.answer_dialogs()
        QApplication.processEvents()


def check(user):
    """At rest, everything on screen belongs to the present data and settings."""
    window = user.window
    # A change that is still on its way may set the run playing again.
    user.until(lambda: window.workbench.controller.pause() or window.workbench.idle)
    if not (study := user.study):
        return
    settings = study.settings
    assert not user.stale_views()
    assert study.problem.design.formula.x == settings.x
    assert study.run.segment_from(study.state.iteration).asked.part("method") == settings.part(
        "method"
    )
    for name in ("y", "model", "solver", "loss"):
        assert user.find(name).currentData() == getattr(settings, name)
    assert window.workspace.transport.step.text().startswith(f"Step {study.state.iteration:,}")
    assert window.workspace.sheets.page("data").model.table is study.table
    assert window.result().to_dict()["iterations"] == study.state.iteration


def test_random_actions(user, caplog):
    monkey = Monkey(user, int(os.environ.get("LINREG_STRESS_SEED", "0")))
    user.start(monkey.files[1])
    for count in range(1, ACTIONS + 1):
        monkey.act()
        if monkey.random.random() < 0.5:
            user.until(lambda: not user.window.workbench.controller.pending)
        if count % 20 == 0:
            check(user)
        assert not caplog.records, caplog.text

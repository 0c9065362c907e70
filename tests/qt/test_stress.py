"""Random actions on the real window. LINREG_STRESS_ACTIONS and _SEED set a longer or other run."""

import os
import random
from collections import deque

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QTabBar,
    QTableView,
)

from linreg_gui.lessons.catalogue import LESSONS
from linreg_gui.models.catalogue import MODELS
from linreg_gui.qt.lessons.panel import open_lesson
from linreg_gui.qt.plots.plot import Plot
from tests.qt.user import CTRL, PLAIN, SHIFT, Key
from tests.samples import HOUSES, sample
from tests.study.comparing import reopened

ACTIONS = int(os.environ.get("LINREG_STRESS_ACTIONS", "1000"))
NUMBERS = "|0|1|2|0.2|0.5|0,01|1e-9|1e9|1e100|1e300|1e-300|-3|nan|x|40|auto|15 90"
EXPRESSIONS = "y ~ a * group|log(w) ~ poly(a, 3)|y ~ .|y ~ 1|y ~ (|y ~ p * exp(-k * w)|a > 50|a < 0"
OFTEN = "play play play step step step_back reset to_end undo undo redo exclude restore switch"
SENSIBLE = {
    "ridge": [0, 1, "auto"],
    "lasso": [0, 1, "auto"],
    "holdout": [None, 0.3],
    "folds": [None, 5],
    "degree": [1, 2, 16],
}
NEVER = ("quit", "guide", "about")
CELLS = ("7", "1\t2\n3\t4", "p\tq\n1\t2\n2\t5\n3\t5\n", "north", "\t\n", "1\n" * 300)


def frames():
    mixed = pd.DataFrame(sample(rows=60)).assign(
        day=pd.date_range("2024-01-13", periods=60),
        twin=lambda d: 2 * d.a,
        one=1,
        count=lambda d: np.round(np.exp(d.y / 2)),
        yes=lambda d: d.y > 0,
    )
    mixed.loc[3, "a"] = np.nan
    doses = np.repeat([0, 1, 2, 4, 8, 16], 3)
    return {
        "houses": pd.DataFrame(HOUSES),
        "mixed": mixed,
        "classes": pd.DataFrame(sample("logistic", 4000)),
        "assay": pd.DataFrame(
            {"w": doses, "y": 9 * doses / (3 + doses) + np.sin(np.arange(18)) / 5}
        ),
        "tiny": pd.DataFrame({"面积": [1e15, 2e15, 3e15], "<b>y</b>": [0, 0, 1]}),
        "words": pd.DataFrame({"a": ["p", "q"]}),
    }


class Monkey:
    """Each action finds its own controls among those on screen, so new ones are tried too."""

    def __init__(self, user, seed):
        self.user, self.random, self.frames = user, random.Random(seed), frames()
        self.pick, self.log = self.random.choice, deque(maxlen=12)
        self.files = [user.folder / f"{name}.csv" for name in self.frames]
        for path in self.files:
            self.frames[path.stem].to_csv(path, index=False)

    def any(self, kind, within=None):
        found = (within or self.user.window).findChildren(kind)
        chosen = self.pick(
            [each for each in found if each.isVisible() and each.isEnabled()] or [None]
        )
        self.log.append(chosen and (chosen.accessibleName() or type(chosen).__name__))
        return chosen

    def trigger(self, action):
        self.log.append(action.text())
        action.trigger()

    def command(self):
        self.trigger(self.user.find(self.pick(OFTEN.split()), QAction))

    def any_command(self):
        actions = self.user.window.actions()
        self.trigger(self.pick([each for each in actions if each.objectName() not in NEVER]))

    def choose(self, within=None):
        if box := self.any(QComboBox, within):
            index = self.random.randrange(min(box.count(), 20) or 1)
            box.setCurrentIndex(index)
            box.activated.emit(index)
            self.log.append(box.currentText())

    def change_the_fit(self):
        """With values that are likely to be taken, so that the rarer models are reached."""
        controller = self.user.window.workbench.controller
        if controller.controls:
            choices = {name: list(each) for name, each in controller.controls.choices.items()}
            choices |= {**SENSIBLE, "model": list(MODELS), "y": list(self.user.study.table.by_name)}
            name = self.pick([*choices, "model", "model", "model", "y"])
            self.log.append(change := {name: self.pick(choices[name] or [None])})
            controller.change(change)

    def type(self, within=None):
        if field := self.any(QLineEdit, within):
            wordy = self.random.random() < (0.8 if field.width() > 180 else 0.1)
            self.log.append(text := self.pick((EXPRESSIONS if wordy else NUMBERS).split("|")))
            self.user.type(field, text)

    def slide(self):
        if slider := self.any(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def press(self):
        if not (button := self.any(QAbstractButton)):
            return
        if menu := getattr(button, "menu", lambda: None)():  # a click would wait for an answer
            menu.popup(QPoint())
        else:
            self.user.click(button)

    def tab(self):
        if (bar := self.any(QTabBar)) and bar.count():
            centre = bar.tabRect(self.random.randrange(bar.count())).center()
            self.user.click(bar, centre + QPoint(1, 1))

    def gesture(self):
        if not (plot := self.any(Plot)):
            return
        box, uniform = plot.canvas.box, self.random.uniform
        start, end = ((uniform(*box[:2]), uniform(*box[2:])) for _ in range(2))
        marks, kind = plot.canvas.figure.marks, self.random.randrange(4)
        held = marks.get("line handles") or marks.get("rows")
        if held and len(held.x) and kind == 0 and not plot.canvas.zoom and np.isfinite(held.y[0]):
            start = np.clip(held.x[0], *box[:2]), np.clip(held.y[0], *box[2:])
        if kind < 2:
            self.user.drag(plot, start, end, self.pick([PLAIN, PLAIN, SHIFT]))
        elif kind == 2:
            self.user.click_plot(plot, *start, self.pick([PLAIN, PLAIN, SHIFT]))
        else:
            at = QPointF(self.user.spot(plot, *start))
            turn = QPoint(0, self.pick([-2400, -120, 120, 2400]))
            phase, still = Qt.ScrollPhase.NoScrollPhase, Qt.MouseButton.NoButton
            wheel = QWheelEvent(at, at, QPoint(), turn, still, PLAIN, phase, False)
            QApplication.sendEvent(plot.canvas.viewport(), wheel)

    def item(self):
        """Click, right-click, edit, paste into or sort by an entry of any list or table."""
        if not (view := self.any(QAbstractItemView)):
            return
        viewport, below = view.viewport(), self.random.randint
        across = self.pick([10, below(1, max(viewport.width() - 2, 1))])
        at = QPoint(across, below(1, max(min(viewport.height() - 2, 130), 1)))
        kind = self.pick(["click", "click", "menu", "edit", "paste", "sort"])
        self.log.append(kind)
        if kind == "menu" and view.contextMenuPolicy() != Qt.ContextMenuPolicy.ActionsContextMenu:
            event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, viewport.mapToGlobal(at))
            QApplication.sendEvent(viewport, event)
            return
        self.user.click(viewport, at, self.pick([PLAIN, PLAIN, CTRL, SHIFT]))
        if not isinstance(view, QTableView) or not (index := view.indexAt(at)).isValid():
            return
        if kind == "edit" and view.model().flags(index) & Qt.ItemFlag.ItemIsEditable:
            view.model().setData(index, self.pick(NUMBERS.split("|")))
        elif kind == "paste":
            QApplication.clipboard().setText(self.pick(CELLS))
            QTest.keyClick(view, Key.Key_V, CTRL)
        elif kind == "sort":
            QTest.keyClick(view, Key.Key_T, CTRL)

    def export(self):
        exports = self.user.window.exports
        exports.aboutToShow.emit()
        self.trigger(self.pick([*exports.actions(), self.user.find("save_as", QAction)]))

    def change_the_file(self):
        if (path := self.user.window.documents.source) in self.files:
            frame = self.frames[path.stem].sample(frac=0.9, random_state=self.random.randrange(99))
            frame.iloc[:, self.pick([0, 0, 1]) :].to_csv(path, index=False)
            self.trigger(self.user.find("reload", QAction))

    def open(self):
        saved, chance = self.user.folder / "saved.linreg", self.random.random()
        path = self.pick([*self.files, *self.files[1:2] * 4, saved, saved])
        self.log.append(path.name)
        if chance < 0.08:
            self.user.start(path, wait=False)  # the old window closes mid-load or mid-run
        elif chance < 0.16:
            self.draw()
        elif chance < 0.45:
            self.log.append((script := self.pick(list(LESSONS.values()))).name)
            open_lesson(self.user.window.documents, script)
        else:
            self.user.window.documents.open(path)

    def draw(self):
        window = self.user.window
        window.screens.show_start()
        window.welcome.draw(classes=self.pick([False, True]))
        for x, y, modifiers in ((2, 3, PLAIN), (7, 6, SHIFT)):
            at = window.welcome.canvas.position_of(x, y).toPoint()
            self.user.click(window.welcome.canvas, at, modifiers)

    def save_and_reopen(self):
        if study := self.user.study:
            reopened(self.user.window.documents.with_view(study), self.user.folder)

    def answer_popups(self):
        while popup := QApplication.activePopupWidget():
            entries = popup.actions() if isinstance(popup, QMenu) else []
            chosen = self.pick([a for a in entries if a.isEnabled() and a.text()] or [None])
            if chosen and chosen.menu():
                chosen.menu().aboutToShow.emit()
                chosen = self.pick(chosen.menu().actions() or [None])
            if chosen:
                self.trigger(chosen)
            popup.close()

    def answer_dialogs(self):
        tried = []
        while dialog := QApplication.activeModalWidget():
            self.log.append(dialog.windowTitle())
            if isinstance(dialog, QFileDialog) and dialog.acceptMode().name == "AcceptSave":
                path = self.user.folder / f"saved.{dialog.defaultSuffix()}"
                dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # that would wait
                self.user.name_file(path, wait=False)
            elif isinstance(dialog, QFileDialog):
                self.user.name_file(self.pick(self.files), wait=False)
            elif isinstance(dialog, QMessageBox):
                self.user.click(self.pick(dialog.buttons()))
            elif dialog in tried:
                dialog.reject()
            else:
                tried.append(dialog)
                self.choose(dialog)
                buttons = dialog.findChildren(QAbstractButton)
                default = [b for b in buttons if b.property("default") and b.isEnabled()]
                if default and default[0].isVisible():
                    self.user.click(default[0])
                self.answer_popups()

    def act(self):
        weights = {
            self.command: 8,
            self.any_command: 4,
            self.choose: 8,
            self.change_the_fit: 5,
            self.type: 5,
            self.slide: 2,
            self.press: 7,
            self.tab: 5,
            self.gesture: 4,
            self.item: 6,
            self.export: 1,
            self.change_the_file: 0.5,
            self.open: 0.8,
            self.save_and_reopen: 1,
        }
        (action,) = self.random.choices(list(weights), list(weights.values()))
        self.log.append(action.__name__)
        action()
        self.answer_popups()
        self.answer_dialogs()
        QApplication.processEvents()


def check(monkey):
    """At rest, everything on screen belongs to the present study, which can be saved whole."""
    user, window = monkey.user, monkey.user.window

    def at_rest():
        window.workbench.controller.pause()  # a change that was on its way may have set it playing
        for task in window.workbench.pool.tasks:
            if task.label.endswith(".gif") and task.age > 2:  # a long animation can take minutes
                window.workbench.pool.cancel(task)
        return window.workbench.idle

    user.until(at_rest)
    if not (study := user.study):
        return
    settings = study.settings
    assert not user.stale_views()
    in_force = study.run.segment_from(study.state.iteration).asked
    for part in ("objective", "method"):
        assert in_force.part(part) == settings.part(part)
    for name in ("model", "solver", "loss"):
        if (box := window.workspace.findChild(QComboBox, name)) and box.isVisible():
            assert box.currentData() == getattr(settings, name)
    if window.watch.transport.isVisible():
        assert window.watch.transport.step.text().startswith(f"Step {study.state.iteration:,}")
    if (table := window.workspace.findChild(QTableView, "table")) and table.isVisible():
        assert table.model().table is study.table
    report = window.result().to_dict()
    assert report["iterations"] == study.state.iteration
    assert reopened(study, user.folder).result.to_dict() == study.result.to_dict()


def test_random_actions(user, caplog):
    monkey = Monkey(user, int(os.environ.get("LINREG_STRESS_SEED", "0")))
    user.start(monkey.files[1])
    try:
        for count in range(1, ACTIONS + 1):
            monkey.act()
            if monkey.random.random() < 0.5:
                user.until(lambda: not user.window.workbench.controller.pending)
            if count % 20 == 0:
                check(monkey)
            assert not caplog.records, caplog.text
    finally:
        print(f"The last of {count} actions:", *monkey.log, user.study and user.study.settings)

"""A monkey: a user who takes random actions on the real window."""

import random
from collections import Counter
from functools import partial

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QContextMenuEvent, QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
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
from linreg_gui.qt.figures.grid_plot import GridPlot
from linreg_gui.qt.lessons.panel import open_lesson
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.threads.controller import Request
from linreg_gui.study.actions.typed_table import type_block
from tests.qt.stress.inputs import ANALYSES, CELLS, EXPRESSIONS, NUMBERS, SENSIBLE, frames
from tests.qt.user import CTRL, LEFT, PLAIN, SHIFT, Key
from tests.study.comparing import reopened

OFTEN = "undo undo redo exclude restore switch"
IN_WATCH = "play play play step step step_back reset to_end switch"
PAUSES = (0, 0, 0, 0.005, 0.005, 0.02, 0.02, 0.05, 0.2)
"""Seconds between one action and the next."""
NEVER = ("quit", "guide", "about")
KEYS = (Key.Key_Left, Key.Key_Down, Key.Key_Tab, Key.Key_Return, Key.Key_Delete, Key.Key_Escape)
SHORTCUTS = (*KEYS, Key.Key_Space, Key.Key_End, Key.Key_Home, Key.Key_PageDown, Key.Key_PageUp)
SIZES = ((1280, 800), (1280, 800), (1024, 640), (1600, 900), (300, 200))
DIALOGS = ("export_figure", "export_figure", "export_animation", "import_options", "race", "repeat")
start_real_timer, stop_real_timer = QTimer.start, QTimer.stop  # which a simulation replaces


def name_of(widget):
    text = widget.text() if isinstance(widget, QAbstractButton) else ""
    return widget.accessibleName() or text or type(widget).__name__


class Monkey:
    """Each action finds its own controls among those on screen, so new ones are tried too."""

    def __init__(self, user, seed):
        self.user, self.random, self.frames = user, random.Random(seed), frames()
        self.pick, self.log = self.random.choice, []
        self.files = [user.folder / f"{name}.csv" for name in self.frames]
        for path in self.files:
            self.frames[path.stem].to_csv(path, index=False)
        self.uses = Counter()
        # Qt's own menus wait for an answer in an event loop of their own.
        self.answering = QTimer(singleShot=True, interval=0, timeout=self.answer_popups)

    def rare(self, options, name):
        """One of the options, preferring those that have been tried least."""
        if not options:
            return None
        names = [name(each) for each in options]
        weights = [1 / (1 + self.uses[each]) ** 2 for each in names]
        (place,) = self.random.choices(range(len(options)), weights)
        self.uses[names[place]] += 1
        self.log.append(names[place])
        return options[place]

    def any(self, *kinds):
        """A control that the user can reach: in the dialog, if one is open."""
        within = QApplication.activeModalWidget() or self.user.window
        found = [each for kind in kinds for each in within.findChildren(kind)]
        return self.rare([each for each in found if each.isVisible() and each.isEnabled()], name_of)

    def point_in(self, widget):
        """Mostly near the top left, where a list has entries and a heading its tick."""
        across = self.pick([10, self.random.randint(1, max(widget.width() - 2, 1))])
        return QPoint(across, self.random.randint(1, max(min(widget.height() - 2, 130), 1)))

    def trigger(self, action):
        self.log.append(action.text())
        action.trigger()

    def command(self):
        names = f"{OFTEN} {IN_WATCH * self.user.window.workbench.watching}".split()
        self.trigger(self.user.find(self.pick(names), QAction))

    def any_command(self):
        actions = [a for a in self.user.window.actions() if a.objectName() not in NEVER]
        actions = [a for a in actions if not a.objectName().startswith("lesson_")]  # see `open`
        self.rare([each for each in actions if each.isEnabled()], QAction.text).trigger()

    def choose(self):
        if box := self.any(QComboBox):
            entries = range(min(box.count(), 40) or 1)
            index = self.rare(entries, lambda at: f"{name_of(box)}: {box.itemText(at)}")
            box.setCurrentIndex(index)
            box.activated.emit(index)

    def change_the_fit(self):
        """With values that are likely to be taken, so that the rarer models are reached."""
        controller = self.user.window.workbench.controller
        if controller.controls:
            choices = {name: list(each) for name, each in controller.controls.choices.items()}
            choices |= {**SENSIBLE, "model": list(MODELS), "y": list(self.user.study.table.by_name)}
            name = self.pick([*choices, "model", "model", "model", "y"])
            self.log.append(change := {name: self.pick(choices[name] or [None])})
            controller.change(change)

    def type(self):
        if field := self.any(QLineEdit):
            wordy = field.width() > 180 and not isinstance(field.parent(), QAbstractSpinBox)
            wordy = self.random.random() < (0.8 if wordy else 0.1)
            self.log.append(text := self.pick((EXPRESSIONS if wordy else NUMBERS).split("|")))
            self.user.type(field, text)

    def slide(self):
        if slider := self.any(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def press(self):
        if button := self.any(QAbstractButton):
            self.user.click(button)

    def tab(self):
        bars = [bar for bar in self.user.window.findChildren(QTabBar) if bar.isVisible()]
        tabs = [(bar, at) for bar in bars for at in range(bar.count()) if bar.isTabVisible(at)]
        if found := self.rare(tabs, lambda tab: tab[0].tabText(tab[1])):
            self.user.click(found[0], found[0].tabRect(found[1]).center() + QPoint(1, 1))

    def key(self):
        if widget := self.any(QAbstractItemView, Plot):
            self.log.append(key := self.pick(KEYS))
            QTest.keyClick(getattr(widget, "canvas", widget), key)

    def shortcut(self):
        """Press a key wherever the focus is."""
        self.log.append(key := self.pick(SHORTCUTS))
        self.user.key(key)

    def resize(self):
        self.log.append(size := self.pick(SIZES))
        self.user.window.resize(*size)

    def hover(self):
        if plot := self.any(Plot):
            viewport = plot.canvas.viewport()
            self.user.point_at(plot, viewport.rect().center() + self.point_in(plot) / 4)

    def follow_lesson(self):
        if self.user.window.lesson.isVisible():
            self.user.window.lesson.next_step()

    def gesture(self):
        """Drag, click or scroll on a plot. A drag pans, selects, moves a point or rotates."""
        if not (plot := self.any(Plot, GridPlot)):
            return
        if isinstance(plot, GridPlot):
            at = plot.rect().center() + self.point_in(plot) / 2
            target = plot.childAt(at) or plot
            self.user.click(target, target.mapFrom(plot, at))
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
        """Click, edit, copy, paste into, sort by or right-click an entry of a list or table."""
        if not (view := self.any(QAbstractItemView)):
            return
        viewport = view.viewport()
        at = self.point_in(viewport)
        kind = self.pick(["click", "double", "menu", "menu", "edit", "type", "paste", "chord"])
        self.log.append(kind)
        if kind == "menu":
            event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, viewport.mapToGlobal(at))
            QApplication.sendEvent(viewport, event)
            return
        self.user.click(viewport, at, self.pick([PLAIN, PLAIN, CTRL, SHIFT]))
        if kind == "double":
            QTest.mouseDClick(viewport, LEFT, PLAIN, at)
        if not isinstance(view, QTableView) or not (index := view.indexAt(at)).isValid():
            return
        if kind == "edit" and view.model().flags(index) & Qt.ItemFlag.ItemIsEditable:
            view.model().setData(index, self.pick([*NUMBERS.split("|"), "north", "south"]))
        elif kind == "type":
            QTest.keyClick(view, self.pick("0123456789"))
            QTest.keyClick(view.focusWidget() or view, self.pick(KEYS))
        elif kind == "paste":
            QApplication.clipboard().setText(self.pick(CELLS))
            QTest.keyClick(view, Key.Key_V, CTRL)
        elif kind == "chord":
            QTest.keyClick(view, self.pick([Key.Key_T, Key.Key_C]), CTRL)

    def prepare(self):
        """Add a step. Its button is one of many, and would seldom be pressed by chance."""
        if self.user.study:
            self.user.window.workbench.switch_to("data")
            self.user.window.workspace.steps.add.click()
            self.answer_popups()
            self.user.until(lambda: not self.user.window.workbench.pool.tasks)

    def export(self):
        exports = self.user.window.exports
        exports.aboutToShow.emit()
        self.rare([*exports.actions(), self.user.find("save_as", QAction)], QAction.text).trigger()

    def open_dialog(self):
        """These have many controls, and would seldom be opened by chance."""
        self.trigger(self.user.find(self.pick(DIALOGS), QAction))
        self.user.until(lambda: not self.user.window.workbench.pool.tasks)

    def change_the_file(self):
        if (path := self.user.window.documents.source) in self.files:
            frame = self.frames[path.stem].sample(frac=0.9, random_state=self.random.randrange(99))
            frame.iloc[:, self.pick([0, 0, 1]) :].to_csv(path, index=False)
            self.trigger(self.user.find("reload", QAction))

    def open(self):
        saved, chance = self.user.folder / "saved.linreg", self.random.random()
        path = self.pick([*self.files, *self.files[1:2] * 3, self.files[3], saved, saved])
        self.log.append(path.name)
        if chance < 0.08:
            self.user.start(path, wait=False)  # the old window closes mid-load or mid-run
        elif chance < 0.16:
            self.draw()
        elif chance < 0.26:
            self.new_table()
        elif chance < 0.6:
            name, options = self.rare(ANALYSES, str)
            self.user.window.documents.open(self.user.folder / f"{name}.csv", options)
            self.user.window.workbench.switch_to("analyse")
        elif chance < 0.72:
            open_lesson(self.user.window.documents, LESSONS[self.rare(list(LESSONS), str)])
        elif chance < 0.8:
            self.drop(path)
        else:
            self.user.window.documents.open(path)

    def drop(self, path):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(path)])
        details = QPointF(400, 300), Qt.DropAction.CopyAction, content, LEFT, PLAIN
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(self.user.window, kind(*details))

    def new_table(self):
        """With a few rows, which random typing would seldom reach."""
        self.user.window.documents.new_table()
        self.answer_dialogs()
        rows = [[str(x), str(x * x % 5), "pq"[x % 2]] for x in range(self.pick([1, 2, 6]))]
        typing = Request(lambda study: type_block(study, 0, 0, rows) if study.typed else study)
        self.user.until(lambda: not self.user.window.workbench.controller.pending)
        self.user.window.workbench.controller.do(typing)

    def draw(self):
        window = self.user.window
        window.screens.show_start()
        window.welcome.draw(classes=self.pick([False, True]))
        for x, y, modifiers in ((2, 3, PLAIN), (7, 6, SHIFT)):
            self.user.click_plot(window.welcome, x, y, modifiers)

    def save_and_reopen(self):
        if study := self.user.study:
            reopened(self.user.window.documents.for_saving(study), self.user.folder)

    def answer_popups(self):
        while popup := QApplication.activePopupWidget():
            entries = popup.actions() if isinstance(popup, QMenu) else []
            chosen = self.rare([a for a in entries if a.isEnabled() and a.text()], QAction.text)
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
                self.fill_in(dialog)
            self.user.until(lambda: not self.user.window.workbench.controller.pending)

    def fill_in(self, dialog):
        """Use some of a dialog's controls, and then its default button."""

        def is_open():
            return QApplication.activeModalWidget() is dialog

        for _ in range(self.random.randrange(9)):
            if is_open():
                self.do(self.pick([self.choose, self.type, self.type, self.item, self.press]))
        for button in dialog.findChildren(QAbstractButton) if is_open() else ():
            if is_open() and button.property("default") and button.isVisible():
                self.do(partial(self.user.click, button))

    def do(self, action):
        start_real_timer(self.answering)
        action()
        stop_real_timer(self.answering)
        self.answer_popups()

    def act(self):
        weights = {
            self.command: 8,
            self.any_command: 4,
            self.choose: 8,
            self.change_the_fit: 5,
            self.type: 5,
            self.slide: 2,
            self.press: 9,
            self.tab: 7,
            self.gesture: 4,
            self.item: 8,
            self.key: 2,
            self.shortcut: 2,
            self.hover: 1,
            self.resize: 0.5,
            self.follow_lesson: 2,
            self.open_dialog: 1,
            self.prepare: 1,
            self.export: 1,
            self.change_the_file: 0.5,
            self.open: 2.5,
            self.save_and_reopen: 1,
        }
        (action,) = self.random.choices(list(weights), list(weights.values()))
        self.log.append(f"{action.__name__}: {self.situation()}")
        self.answer_dialogs()  # some open only after work in the background
        self.do(action)
        self.answer_dialogs()
        self.user.wait(self.pick(PAUSES))
        if self.random.random() < 0.5:
            self.user.until(lambda: not self.user.window.workbench.controller.pending)

    def situation(self):
        """The model, the workspace, the current step and the work in flight, for the log."""
        workbench, study = self.user.window.workbench, self.user.study
        tasks = [task.label for task in workbench.controller.pool.tasks + workbench.pool.tasks]
        where = f"{study and study.settings.model} in {workbench.view.workspace}"
        self.uses[where] += 1
        return f"{where} at step {study and study.step} with {tasks}"

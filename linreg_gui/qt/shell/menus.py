"""The window's actions, and the menus that hold them."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QAction, QActionGroup, QGuiApplication
from PySide6.QtWidgets import QMenu

from linreg_gui.core import assets
from linreg_gui.core.formatting import count
from linreg_gui.data.read import Pasted
from linreg_gui.qt.documents.documents import Documents, recent_files
from linreg_gui.qt.lessons.editor import edit_lesson
from linreg_gui.qt.shell import help_texts
from linreg_gui.qt.style.theme import THEMES, apply_theme
from linreg_gui.qt.threads.controller import SPEEDS, Move
from linreg_gui.qt.watch.race import RaceDialog
from linreg_gui.qt.widgets.basics import action, literal
from linreg_gui.qt.widgets.dialogs import ask_to_open, preferences, present
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions import playback, revising
from linreg_gui.study.saved.file import introduction
from linreg_gui.study.study import Study

if TYPE_CHECKING:
    from linreg_gui.qt.shell.window import Window

PAGES = {
    "coefficients": ("Coefficients", "Ctrl+1"),
    "contours": ("Contours", "Ctrl+2"),
    "search": ("Search", "Ctrl+3"),
    "working": ("Step", "Ctrl+4"),
    "residuals": ("Residuals", "Ctrl+5"),
    "ridge": ("Penalty path", "Ctrl+6"),
    "validation": ("Validation", "Ctrl+7"),
    "data": ("Data", "Alt+1"),
    "statistics": ("Statistics", "Alt+2"),
    "predict": ("Predict", "Alt+3"),
    "compare": ("Runs", "Alt+4"),
    "classes": ("Classes", "Alt+5"),
    "models": ("Models", "Alt+6"),
}


def _for_this_system(key: str, chord: str) -> tuple[str, str]:
    """Both work, and a menu shows the first. A Mac laptop lacks the key, or has a use for it."""
    return (chord, key) if sys.platform == "darwin" else (key, chord)


class Menus(QObject):
    def __init__(
        self, window: Window, workbench: Workbench, documents: Documents, exports: QMenu
    ) -> None:
        super().__init__(window)
        self._window, self._workbench = window, workbench
        self._documents, self._exports = documents, exports
        self.actions: dict[str, QAction] = {}
        self._file_menu()
        self._edit_menu()
        self._examples_menu()
        self._run_menu()
        self._view_menu()
        window.menuBar().addMenu(exports)
        self._menu("&Help")
        self._add(
            "guide", "&Keys and gestures", "A short guide", partial(help_texts.keys, window), "F1"
        )
        self._add("about", "&About", "Version and licences", partial(help_texts.about, window))
        for signal in (workbench.controller.reported, workbench.selected, documents.changed):
            signal.connect(self._enable)
        documents.changed.connect(self._list_recent)
        self._list_recent()
        self._enable()

    def _menu(self, title: str) -> QMenu:
        self._current = self._window.menuBar().addMenu(title)
        self._current.setToolTipsVisible(True)
        return self._current

    def _add(
        self, name: str, text: str, explanation: str, do: Callable[[], object], *keys: str
    ) -> QAction:
        self.actions[name] = action(self._window, name, text, explanation, do, *keys)
        self._current.addAction(self.actions[name])
        self._window.addAction(self.actions[name])  # its keys work without the menu bar too
        return self.actions[name]

    def _file_menu(self) -> None:
        menu, documents, add = self._menu("&File"), self._documents, self._add
        choose = partial(ask_to_open, self._window, "Open", documents.open)
        add("open", "&Open…", "Open a data file or a study", choose, "Ctrl+O")
        self.recent = menu.addMenu("Open &recent")
        add(
            "start_screen",
            "S&tart screen",
            "Lessons and recent files",
            self._window.show_start_screen,
        )
        add(
            "paste",
            "&Paste cells as data",
            "Open cells copied from a spreadsheet",
            self._paste,
            "Ctrl+V",
        )
        menu.addSeparator()
        add(
            "reload",
            "Re&load",
            "Read the file again, with the same settings",
            documents.reload,
            *_for_this_system("F5", "Ctrl+Shift+R"),
        )
        add(
            "import_options",
            "&Import options…",
            "Choose how it is read",
            documents.choose_options,
            "Ctrl+I",
        )
        menu.addSeparator()
        add("save", "&Save study", "Save the data, edits and runs", documents.save, "Ctrl+S")
        add(
            "save_as",
            "Save study &as…",
            "Under another name",
            partial(documents.save, ask=True),
            "Ctrl+Shift+S",
        )
        menu.addSeparator()
        add("quit", "&Quit", "Close the window", self._window.close, "Ctrl+Q")

    def _paste(self) -> None:
        self._documents.open(Pasted(QGuiApplication.clipboard().text()))

    @Slot()
    def _list_recent(self) -> None:
        self.recent.clear()
        for name in recent_files():
            short = literal(name.replace("\\", "/").rpartition("/")[2])
            self.recent.addAction(
                action(self.recent, "", short, name, partial(self._documents.open, name))
            )
        self.recent.setEnabled(not self.recent.isEmpty())

    def _edit_menu(self) -> None:
        menu, add = self._menu("&Edit"), self._add
        add(
            "undo",
            "&Undo",
            "Undo an edit, an exclusion, a deletion or a reload",
            partial(self._revise, revising.undo),
            "Ctrl+Z",
        )
        add(
            "redo",
            "&Redo",
            "Redo it",
            partial(self._revise, revising.redo),
            "Ctrl+Shift+Z",
            "Ctrl+Y",
        )
        menu.addSeparator()
        exclude, restore = (
            partial(self._on_selection, do) for do in (revising.exclude, revising.restore)
        )
        add(
            "exclude",
            "&Exclude",
            "Leave the selected rows out of the fit",
            exclude,
            *_for_this_system("Del", "Ctrl+Backspace"),
        )
        add(
            "restore",
            "Res&tore",
            "Bring back the selected rows, or all if none is",
            restore,
            *_for_this_system("Ins", "Ctrl+Shift+Backspace"),
        )
        add(
            "deselect",
            "Select &none",
            "Clear the selection",
            partial(self._workbench.select, None),
            "Ctrl+Shift+A",
        )

    def _revise(self, change: Callable[[Study], Study]) -> None:
        self._workbench.controller.do(Move(change))

    def _on_selection(self, change: Callable[..., Study]) -> None:
        selection = self._workbench.selection
        rows = selection and np.flatnonzero(selection.rows)
        self._workbench.controller.do(Move(partial(change, rows=rows), then=self._count_excluded))
        self._workbench.select(None)

    def _count_excluded(self) -> None:
        """Say what happened, as a stray Del or Ins may change rows that are out of sight."""
        assert self._workbench.study is not None
        rows = count(len(self._workbench.study.settings.exclude), "row")
        self._workbench.said.emit(f"{rows} now excluded. Undo takes this back.")

    def _examples_menu(self) -> None:
        self.examples = self._menu("&Lessons")
        self._add(
            "edit_lesson",
            "&Write a lesson…",
            "Give this study numbered steps of your own, to hand out with it",
            partial(edit_lesson, self._window, self._workbench, self._documents),
        )
        self.examples.addSeparator()
        for path in assets.examples():
            title, about = introduction(path)
            self._add(
                path.stem, literal(title), about, partial(self._documents.open, path, example=True)
            )

    def _run_menu(self) -> None:
        menu, controller = self._menu("&Run"), self._workbench.controller
        go = controller.go

        def add(
            name: str, text: str, explanation: str, do: Callable[[], object], *keys: str
        ) -> QAction:
            def watch() -> None:
                self._workbench.show(workspace="watch")
                do()

            return self._add(name, text, explanation, watch, *keys)

        add(
            "play",
            "Play",
            "Let the solver take step after step, or pause it",
            self._toggle,
            "Space",
            "Ctrl+P",
        ).setCheckable(True)
        add("step", "&Step", "Take one step", partial(go, playback.forward), "Right", "Ctrl+Right")
        add(
            "step_back",
            "Step &back",
            "Go back one step",
            partial(go, playback.back),
            "Left",
            "Ctrl+Left",
        )
        add(
            "to_end",
            "Run to &end",
            "Take all the remaining steps at once",
            partial(controller.play, rush=True),
            *_for_this_system("End", "Ctrl+Return"),
        )
        add(
            "reset",
            "&Reset",
            "Go back to step 0, where the run began",
            partial(go, playback.reset),
            *_for_this_system("Home", "Ctrl+R"),
        )
        menu.addSeparator()
        add("faster", "&Faster", "Play faster", partial(self._pace, 1), "]")
        add("slower", "S&lower", "Play slower", partial(self._pace, -1), "[")
        menu.addSeparator()
        add(
            "race",
            "R&ace…",
            "Play several solvers together",
            lambda: present(RaceDialog(self._window, self._workbench)),
        )

    def _toggle(self) -> None:
        controller = self._workbench.controller
        (controller.pause if controller.playing else controller.play)()

    def _pace(self, direction: int) -> None:
        now = self._workbench.view.speed
        beyond = [speed for speed in SPEEDS[::direction] if direction * (speed - now) > 0]
        self._workbench.show(speed=beyond[0] if beyond else now)

    def _view_menu(self) -> None:
        self.view, add, window = self._menu("&View"), self._add, self._window
        add(
            "switch",
            "&Watch or Analyse",
            "Go to the other workspace",
            self._switch,
            *_for_this_system("F6", "Ctrl+D"),
        )
        pages = self.view.addMenu("&Go to")
        for name, (title, key) in PAGES.items():
            show = partial(window.show_page, name)
            pages.addAction(
                made := action(window, f"show_{name}", title, title, show, help_texts.page_key(key))
            )
            window.addAction(made)
        present_help = "Full screen, with large text and thick lines"
        add(
            "present",
            "&Present",
            present_help,
            window.presenter.toggle,
            *_for_this_system("F11", "Ctrl+Shift+P"),
        )
        self.view.addSeparator()
        add(
            "larger",
            "&Larger",
            "Larger text and lines",
            partial(window.zoom, 1),
            "Ctrl++",
            "Ctrl+=",
        )
        add("smaller", "&Smaller", "Smaller text and lines", partial(window.zoom, -1), "Ctrl+-")
        add("usual_size", "&Usual size", "The usual size", partial(window.zoom, 0), "Ctrl+0")
        add("reset_layout", "&Reset layout", "The usual sizes of the panes", self._reset_layout)
        self.view.addSeparator()
        self._add_themes()

    def _switch(self) -> None:
        watching = self._workbench.view.workspace == "watch"
        self._workbench.switch_to("analyse" if watching else "watch")

    def _reset_layout(self) -> None:
        self._workbench.show(maximised="")
        self._window.workspace.reset_layout()

    def _add_themes(self) -> None:
        group, chosen = QActionGroup(self), preferences().value("theme", "system")
        for name in THEMES:
            made = action(
                self._window,
                name,
                f"{name.capitalize()} theme",
                "Colours",
                partial(_use_theme, name),
            )
            made.setCheckable(True)
            made.setChecked(name == chosen)
            self.view.addAction(group.addAction(made))

    @Slot()
    def _enable(self) -> None:
        study, rereadable = self._workbench.study, self._documents.rereadable
        enabled = {
            **dict.fromkeys(
                ("save", "save_as", "import_options", "race", "edit_lesson", "present", "switch"),
                study,
            ),
            "reload": rereadable,
            "undo": study and study.undo_stack,
            "redo": study and study.redo_stack,
            "exclude": self._workbench.selection,
            "deselect": self._workbench.selection,
            "restore": study and study.settings.exclude,
        }
        for name, wanted in enabled.items():
            self.actions[name].setEnabled(bool(wanted))
        self._exports.menuAction().setEnabled(bool(study))


def _use_theme(name: str) -> None:
    preferences().setValue("theme", name)
    apply_theme(name)

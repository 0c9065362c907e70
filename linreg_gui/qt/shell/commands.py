"""The commands of each menu."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import numpy as np
from PySide6.QtGui import QActionGroup, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from linreg_gui.core.formatting import count
from linreg_gui.data.read import Pasted
from linreg_gui.lessons.catalogue import CHAPTERS
from linreg_gui.qt.documents.documents import Documents, recent_files
from linreg_gui.qt.lessons.editor import edit_lesson
from linreg_gui.qt.lessons.panel import open_lesson
from linreg_gui.qt.shell import help_texts
from linreg_gui.qt.shell.menus import Command, Menus
from linreg_gui.qt.shell.presenting import Presenter
from linreg_gui.qt.shell.screens import Screens
from linreg_gui.qt.shell.sizing import Sizing
from linreg_gui.qt.shell.workspace import Shell
from linreg_gui.qt.style.theme import THEMES, apply_theme
from linreg_gui.qt.threads.controller import SPEEDS, Request
from linreg_gui.qt.watch.race import RaceDialog
from linreg_gui.qt.widgets.basics import literal
from linreg_gui.qt.widgets.dialogs import ask_to_open, preferences, present
from linreg_gui.qt.widgets.menu_entries import add_entry
from linreg_gui.qt.workbench import Workbench
from linreg_gui.qt.workspaces import WORKSPACES
from linreg_gui.study.actions import playback, revising
from linreg_gui.study.study import Study

PAGES = {
    "coefficients": ("Coefficients", "Ctrl+1"),
    "contours": ("Contours", "Ctrl+2"),
    "search": ("Line search", "Ctrl+3"),
    "working": ("Step", "Ctrl+4"),
    "residuals": ("Residuals", "Ctrl+5"),
    "ridge": ("Penalty path", "Ctrl+6"),
    "validation": ("Validation", "Ctrl+7"),
    "data": ("Data", "Alt+1"),
    "statistics": ("Statistics", "Alt+2"),
    "predict": ("Predict", "Alt+3"),
    "compare": ("Runs", "Alt+4"),
    "checks": ("Checks", "Alt+5"),
    "models": ("Models", "Alt+6"),
}


def _either(key: str, chord: str) -> tuple[str, str]:
    """Two shortcuts, with the chord first on macOS, where laptops lack the key or reserve it."""
    return (chord, key) if sys.platform == "darwin" else (key, chord)


def fill_menus(
    window: QWidget, shell: Shell, screens: Screens, sizing: Sizing, presenter: Presenter
) -> None:
    workbench, menus, documents, _ = shell
    _file_menu(window, shell, screens)
    _edit_menu(menus, workbench)
    _lessons_menu(window, shell)
    _run_menu(window, menus, workbench)
    _view_menu(shell, screens, sizing, presenter)
    menus.add(
        menus.help,
        Command("guide", "&Keys and gestures", "A short guide", partial(help_texts.keys, window),
                ("F1",)),
        Command("about", "&About", "Version and licences", partial(help_texts.about, window)),
    )  # fmt: skip
    documents.changed.connect(menus.update)


def _file_menu(window: QWidget, shell: Shell, screens: Screens) -> None:
    workbench, menus, documents, _ = shell
    choose = partial(ask_to_open, window, "Open", documents.open)
    menus.add(
        menus.file,
        Command("new_table", "&New table", "Type your data", documents.new_table, ("Ctrl+N",)),
        Command("open", "&Open…", "Open a data file or a study", choose, ("Ctrl+O",)),
    )
    list_recent = partial(_list_recent, menus.file.addMenu("Open &recent"), documents)
    documents.changed.connect(list_recent)
    list_recent()
    menus.add(
        menus.file,
        Command("start_screen", "S&tart screen", "Lessons and recent files", screens.show_start),
        Command("paste", "&Paste cells as data", "Open cells copied from a spreadsheet",
                lambda: documents.open(Pasted(QGuiApplication.clipboard().text())), ("Ctrl+V",)),
        None,
        Command("reload", "Re&load", "Read the file again, with the same settings",
                documents.reload, _either("F5", "Ctrl+Shift+R"), lambda: documents.rereadable),
        Command("repeat", "Same analysis, new &file…",
                "Use these steps, this model and these figure settings on another file",
                partial(ask_to_open, window, "Same analysis, new file", documents.repeat), (),
                lambda: workbench.study),
        Command("import_options", "&Import options…", "Choose how the file is read",
                documents.choose_options, ("Ctrl+I",), lambda: workbench.study),
        None,
        Command("save", "&Save study", "Save the data, edits and runs",
                documents.save, ("Ctrl+S",), lambda: workbench.study),
        Command("save_as", "Save study &as…", "Save under another name",
                partial(documents.save, ask=True), ("Ctrl+Shift+S",), lambda: workbench.study),
        None,
        Command("quit", "&Quit", "Close the window", window.close, ("Ctrl+Q",)),
    )  # fmt: skip


def _list_recent(menu: QMenu, documents: Documents) -> None:
    menu.clear()
    for name in recent_files():
        add_entry(menu, PurePath(name).name, name, partial(documents.open, name))
    menu.setEnabled(not menu.isEmpty())


def _edit_menu(menus: Menus, workbench: Workbench) -> None:
    apply, on_selection = workbench.controller.apply, partial(_change_exclusions, workbench)
    menus.add(
        menus.edit,
        Command("undo", "&Undo", "Undo a change to the data, the formula or the runs",
                partial(apply, revising.undo), ("Ctrl+Z",),
                lambda: workbench.study and workbench.study.undo_stack),
        Command("redo", "&Redo", "Redo what was undone",
                partial(apply, revising.redo), ("Ctrl+Shift+Z", "Ctrl+Y"),
                lambda: workbench.study and workbench.study.redo_stack),
        None,
        Command("exclude", "&Exclude", "Leave the selected rows out of the fit",
                partial(on_selection, revising.exclude), _either("Del", "Ctrl+Backspace"),
                lambda: workbench.selection),
        Command("restore", "Res&tore", "Bring back the selected rows, or all if none is selected",
                partial(on_selection, revising.restore), _either("Ins", "Ctrl+Shift+Backspace"),
                lambda: workbench.study and workbench.study.settings.exclude),
        Command("deselect", "Select &none", "Clear the selection",
                partial(workbench.select, None), ("Ctrl+Shift+A",), lambda: workbench.selection),
    )  # fmt: skip


def _change_exclusions(workbench: Workbench, change: Callable[..., Study]) -> None:
    """Exclude or restore the selected rows, and say so, as they may be out of sight."""

    def announce() -> None:
        assert workbench.study is not None
        rows = count(len(workbench.study.settings.exclude), "row")
        workbench.said.emit(f"{rows} now excluded. Undo takes this back.")

    rows = workbench.selection and np.flatnonzero(workbench.selection.rows)
    workbench.controller.do(Request(partial(change, rows=rows), then=announce))
    workbench.select(None)


def _lessons_menu(window: QWidget, shell: Shell) -> None:
    workbench, menus, documents, _ = shell
    menus.add(
        menus.lessons,
        Command("edit_lesson", "&Write a lesson…", "Add your own numbered steps to this study",
                partial(edit_lesson, window, workbench), (), lambda: workbench.study),
        None,
    )  # fmt: skip
    for title, scripts in CHAPTERS.items():
        chapter = menus.lessons.addMenu(literal(title))
        for script in scripts:
            do = partial(open_lesson, documents, script)
            menus.add(chapter, Command(f"lesson_{script.name}", script.title, script.about, do))


def _run_menu(window: QWidget, menus: Menus, workbench: Workbench) -> None:
    controller = workbench.controller

    def in_watch(do: Callable[..., object], *given: object, **named: object) -> Callable[[], None]:
        def run() -> None:
            workbench.show(workspace="watch")
            if workbench.watching:  # a study with no fit stays in Data
                do(*given, **named)

        return run

    def change_speed(direction: int) -> None:
        now = workbench.view.speed
        beyond = (speed for speed in SPEEDS[::direction] if direction * (speed - now) > 0)
        workbench.show(speed=next(beyond, now))

    menus.add(
        menus.run,
        Command("play", "Play", "Let the solver take step after step, or pause it",
                in_watch(lambda: controller.pause() if controller.playing else controller.play()),
                ("Space", "Ctrl+P")),
        Command("step", "&Step", "Take one step",
                in_watch(controller.go, playback.forward), ("Right", "Ctrl+Right")),
        Command("step_back", "Step &back", "Go back one step",
                in_watch(controller.go, playback.back), ("Left", "Ctrl+Left")),
        Command("to_end", "Run to &end", "Take all the remaining steps at once",
                in_watch(controller.play, rush=True), _either("End", "Ctrl+Return")),
        Command("reset", "&Reset", "Go back to step 0, where the run began",
                in_watch(controller.go, playback.reset), _either("Home", "Ctrl+R")),
        None,
        Command("faster", "&Faster", "Play faster",
                partial(change_speed, 1), ("]",), workspace="watch"),
        Command("slower", "S&lower", "Play slower",
                partial(change_speed, -1), ("[",), workspace="watch"),
        None,
        Command("race", "R&ace…", "Play several solvers together",
                in_watch(lambda: present(RaceDialog(window, workbench))), (),
                lambda: workbench.study),
    )  # fmt: skip
    menus.actions["play"].setCheckable(True)


def _view_menu(shell: Shell, screens: Screens, sizing: Sizing, presenter: Presenter) -> None:
    workbench, menus, _, _ = shell

    def next_workspace() -> None:
        names = [*WORKSPACES] * 2
        workbench.switch_to(names[names.index(workbench.view.workspace) + 1])

    def reset_layout() -> None:
        workbench.show(maximised="")
        screens.current.reset_layout()

    menus.add(
        menus.view,
        Command("switch", "Next &workspace", "Go to the next workspace",
                next_workspace, _either("F6", "Ctrl+D"), lambda: workbench.study),
    )  # fmt: skip
    pages = menus.view.addMenu("&Go to")
    for name, (title, key) in PAGES.items():
        show, keys = partial(screens.show_page, name), (help_texts.page_key(key),)
        menus.add(pages, Command(f"show_{name}", title, title, show, keys))
    menus.add(
        menus.view,
        Command("present", "&Present", "Full screen, with large text and thick lines",
                presenter.toggle, _either("F11", "Ctrl+Shift+P"), lambda: workbench.study),
        None,
        Command("larger", "&Larger", "Larger text and lines",
                partial(sizing.zoom, 1), ("Ctrl++", "Ctrl+=")),
        Command("smaller", "&Smaller", "Smaller text and lines",
                partial(sizing.zoom, -1), ("Ctrl+-",)),
        Command("usual_size", "&Default size", "Text and lines at their default size",
                partial(sizing.zoom, 0), ("Ctrl+0",)),
        Command("reset_layout", "&Reset layout", "Panes at their default sizes", reset_layout),
        None,
    )  # fmt: skip
    themes = QActionGroup(menus)
    for name in THEMES:
        use = partial(_use_theme, name)
        menus.add(menus.view, Command(name, f"{name.capitalize()} theme", "Colours", use))
        themes.addAction(menus.actions[name]).setCheckable(True)
        menus.actions[name].setChecked(name == preferences().value("theme", "system"))


def _use_theme(name: str) -> None:
    preferences().setValue("theme", name)
    apply_theme(name)

"""Starting the application, and setting the interpreter up for worker threads."""

import gc
import importlib
import logging
import os
import sys
from collections.abc import Mapping
from functools import cache
from logging.handlers import RotatingFileHandler
from types import TracebackType
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from linreg_gui.core.errors import InputError
from linreg_gui.qt.documents.recovery import data_folder
from linreg_gui.qt.shell.window import Window
from linreg_gui.qt.style.theme import apply_theme
from linreg_gui.qt.threads.background import log
from linreg_gui.qt.threads.garbage import collect_from_a_timer
from linreg_gui.qt.widgets.dialogs import preferences
from linreg_gui.qt.workspaces import WORKSPACES
from linreg_gui.study.actions.opening import check_options

SWITCH_INTERVAL = 0.0005
"""Qt calls into Python many times a frame, and each call may wait this long for a busy worker."""

PRELOADED_MODULES = (
    *(entry.module for entry in WORKSPACES.values()),
    "polars",
    "scipy.special",
    "linreg_gui.data.reading.formats.delimited",
    "contourpy",
)


class OpenWindows:
    """The open windows. While there are any, garbage collection runs on the GUI thread."""

    def __init__(self) -> None:
        self.windows: list[Window] = []

    def add(self, window: Window) -> None:
        if not self.windows:
            self._before = gc.isenabled(), sys.getswitchinterval()
            # The automatic collector could run on a worker and free a widget there.
            self._collector = collect_from_a_timer()
            sys.setswitchinterval(SWITCH_INTERVAL)
        self.windows.append(window)
        window.closed.connect(lambda: self._remove(window))

    def _remove(self, window: Window) -> None:
        if window in self.windows:
            self.windows.remove(window)
            if not self.windows:
                self._collector.stop()
                sys.setswitchinterval(self._before[1])
                if self._before[0]:
                    gc.enable()


_open = OpenWindows()


class Application(QApplication):
    def event(self, event: QEvent) -> bool:
        """Handle the event by which macOS's Finder and Dock open a file."""
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        # The command's own arguments come this way too, and have been dealt with.
        if event.file() and event.file() not in sys.argv:
            open_from_desktop(event.file())
        return True


def open_from_desktop(path: str) -> None:
    """Open a file in the front window, which first asks about its unsaved work."""
    if windows := sorted(_open.windows, key=Window.isActiveWindow):
        windows[-1].documents.open(path)
        windows[-1].raise_()


def open_window(source: object, options: Mapping[str, Any], predict: object = None) -> Window:
    window = Window()
    _open.add(window)
    window.documents.predict_after_opening = predict
    if source is not None:
        window.documents.open(source, options)
    window.show()
    if len(_open.windows) == 1:
        window.documents.offer_recovery()
    return window


def show(source: object, options: Mapping[str, Any], predict: object) -> Window:
    """Open a window, and run the event loop until it closes, unless the caller runs its own."""
    check_options(options)
    # Nobody else runs the event loop of an application that an earlier call made.
    if QApplication.instance() and not application.cache_info().currsize:
        window = open_window(source, options, predict)
        window.screens.prepare()
        return window
    application()
    window, hook = open_window(source, options, predict), sys.excepthook

    def report_uncaught(kind: type, error: BaseException, traceback: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            window.close()
        else:
            window.workbench.report(error)

    def loaded(_: None) -> None:
        window.screens.prepare()
        gc.freeze()

    # The window is up, so the libraries that the first file needs can load while the user looks.
    window.workbench.pool.submit(_preload, loaded, window.workbench.report)
    sys.excepthook = report_uncaught
    try:
        application().exec()
    finally:
        sys.excepthook = hook
        window.workbench.stop()
        gc.unfreeze()
    return window


@cache
def application() -> QApplication:
    """Create the application once, with its theme and error log."""
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):  # Qt would abort
        raise InputError("There is no display for the window. “linreg-gui fit FILE” needs none.")
    made = Application(sys.argv[:1])
    made.setApplicationName("linreg-gui")
    made.setDesktopFileName("linreg-gui")
    made.setStyle("Fusion")
    apply_theme(str(preferences().value("theme", "system")))
    folder = data_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        log.addHandler(
            RotatingFileHandler(folder / "errors.log", "a", 10**6, 1, "utf-8", delay=True)
        )
    except OSError:
        pass  # standard error still gets the log
    log.addHandler(logging.StreamHandler())
    return made


def _preload() -> None:
    for name in PRELOADED_MODULES:
        importlib.import_module(name)

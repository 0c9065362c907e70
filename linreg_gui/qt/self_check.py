"""`linreg-gui --check`: does this installation open its window and run its lessons?"""

import os
import time
from tempfile import TemporaryDirectory

from PySide6.QtCore import QSettings

from linreg_gui.lessons.catalogue import LESSONS
from linreg_gui.presentation.mathematics import maths, typeset
from linreg_gui.qt.app import application, open_window
from linreg_gui.qt.lessons.panel import open_lesson
from linreg_gui.qt.shell.window import Window

TIMEOUT_SECONDS = 120


def _wait_until_idle(window: Window, failures: list[str]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not window.workbench.idle and time.monotonic() < deadline:
        application().processEvents()
        time.sleep(0.002)
    if not window.workbench.idle:
        failures.append("The window did not finish its work.")


def check() -> int:
    """Open the window and take a step in each lesson. Print any failures; return the exit code."""
    failures: list[str] = []
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # the user's own files stay
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        os.environ["LINREG_DATA_HOME"] = folder
        application()
        window = open_window(None, {})
        window.workbench.problem.connect(lambda message, buttons: failures.append(message))
        for script in LESSONS.values():
            open_lesson(window.documents, script)
            _wait_until_idle(window, failures)
            window.menus.actions["step"].trigger()
            _wait_until_idle(window, failures)
            if not ((result := window.result()) and result.iterations):
                failures.append(f"{script.title} did not take a step.")
        if all(isinstance(piece, str) for piece in typeset(maths("x"))):
            failures.append("Mathematics cannot be typeset.")
        thumbnails = all(script.thumbnail.is_file() for script in LESSONS.values())
        if not thumbnails or window.windowIcon().pixmap(32).isNull():
            failures.append("The thumbnails or the icon are missing.")
        window.close()
    print("\n".join(failures) or f"The window opened with its icon and ran {len(LESSONS)} lessons.")
    return int(bool(failures))

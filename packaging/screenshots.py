"""Remake docs/images from the real window: python packaging/screenshots.py [NAME …].

A name is that of a picture or of a walk-through. It needs the `test` extra, and no display.
"""

import os
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
sys.path.insert(0, str(Path(__file__).parent.parent))

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from linreg_gui.lessons.catalogue import LESSONS
from linreg_gui.qt.app import application, open_window
from linreg_gui.qt.lessons.panel import open_lesson
from linreg_gui.qt.shell.window import Window
from linreg_gui.qt.style.theme import apply_theme
from linreg_gui.study.actions.playback import forward
from linreg_gui.study.lesson import Lesson
from tests.qt import walkthroughs
from tests.qt.user import User

FOLDER = Path(__file__).parent.parent / "docs" / "images"
SIZE = 1280, 800


class Shot(NamedTuple):
    source: str | Path  # a lesson's name, or a data file
    theme: str
    script: Sequence[int | Mapping[str, Any]]  # numbers of steps, and settings to change between
    view: Mapping[str, Any] = {}
    lesson: int = 0  # the step of the lesson to show, if any
    presenting: bool = False


VALLEY = [
    {"solver": "gradient", "standardize": False, "alpha": 0.038, "start": "zeros"},
    8,
    {"solver": "momentum", "alpha": 0.06, "momentum": 0.85},
    22,
]
PLAIN = {"quantity": "loss", "tab": "contours", "sheet": "data", "residuals": "sticks"}
SHOTS = {
    "window": Shot("bounce", "light", VALLEY, PLAIN),
    "search": Shot("searches", "dark", [3], {"tab": "search"}),
    "lesson": Shot("squares", "light", [], lesson=3),
    "classes": Shot("classes", "dark", [25], {"maximised": ""}),
    "curve": Shot(
        walkthroughs.EXAMPLES / "assay.csv",
        "light",
        [{"y": "A1", "x": ("dose",)}, {"model": "curve", "curve": "4pl"}, 4],
    ),
    "presenting": Shot("loss", "dark", [], lesson=2, presenting=True),
}


def settle(window: Window) -> None:
    for _ in range(5):
        QApplication.processEvents()
        while not window.workbench.idle:
            QApplication.processEvents()
            time.sleep(0.005)


def shoot(name: str, shot: Shot) -> None:
    apply_theme(shot.theme)
    window = open_window(None, {})
    if isinstance(shot.source, str):
        open_lesson(window.documents, LESSONS[shot.source])
    else:
        window.documents.open(shot.source)
    settle(window)
    if shot.lesson:
        window.lesson.take(shot.lesson - 1)
    else:
        window.workbench.controller.go(partial(replace, lesson=Lesson()))
        window.workbench.show(panes=())
    for part in shot.script:
        if isinstance(part, int):
            window.workbench.controller.go(partial(forward, steps=part))
        else:
            window.workbench.controller.change(part)
    settle(window)
    window.workbench.show(**shot.view)
    if shot.presenting:
        window.presenter.toggle()
        window.showNormal()
    window.resize(*SIZE)
    settle(window)
    window.activity.hide()
    window.grab().save(str(FOLDER / f"{name}.png"))
    window.workbench.stop()
    window.documents.close()
    window.hide()


def walk(name: str, folder: Path) -> None:
    apply_theme("light")
    user = User(QtBot(None), folder)
    for picture in walkthroughs.WALKTHROUGHS[name](user):
        if picture:
            settle(user.window)
            user.window.activity.hide()
            shown = QApplication.activeModalWidget() or user.window
            shown.grab().save(str(FOLDER / f"{picture}.png"))
    user.leave()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["LINREG_DATA_HOME"] = folder
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        qt_api.set_qt_api("pyside6")
        app = application()
        application.cache_clear()  # so that `explore` returns at once, and leaves the events to us
        for name in sys.argv[1:] or (*SHOTS, *walkthroughs.WALKTHROUGHS):
            if name in SHOTS:
                shoot(name, SHOTS[name])
            else:
                walk(name, Path(folder))

"""Remake docs/images from the real window: python packaging/screenshots.py. It needs no display."""

import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
from PySide6.QtCore import QSettings

from linreg_gui.lessons.catalogue import LESSONS
from linreg_gui.qt.app import application, open_window
from linreg_gui.qt.lessons.panel import open_lesson
from linreg_gui.qt.shell.window import Window
from linreg_gui.qt.style.theme import apply_theme
from linreg_gui.study.actions.playback import forward
from linreg_gui.study.lesson import Lesson

FOLDER = Path(__file__).parent.parent / "docs" / "images"
SIZE = 1280, 800


class Shot(NamedTuple):
    source: str | Mapping[str, Any]  # a lesson's name, or generated columns
    theme: str
    script: Sequence[int | Mapping[str, Any]]  # numbers of steps, and settings to change between
    view: Mapping[str, Any] = {}
    lesson: int = 0  # the step of the lesson to show, if any
    presenting: bool = False


def seedlings() -> dict[str, Any]:
    random = np.random.default_rng(4)
    soil, days = np.repeat([0, 1, 2], 40), random.integers(10, 60, 120)
    height = 3 + soil + days * np.array([0.2, 0.32, 0.45])[soil] + random.normal(0, 1.6, 120)
    soils, light = np.array(["clay", "sand", "loam"])[soil], random.integers(6, 14, 120)
    return {"soil": soils, "light": light, "days": days, "height": height.round(1)}


def assay() -> dict[str, Any]:
    dose = np.repeat(np.geomspace(0.1, 100, 10), 3)
    response = 0.2 + 2 / (1 + (4 / dose) ** 1.4) + np.random.default_rng(1).normal(0, 0.06, 30)
    return {"dose": dose.round(2), "response": response.round(3)}


VALLEY = [
    {"solver": "gradient", "standardize": False, "alpha": 0.038, "start": "zeros"},
    8,
    {"solver": "momentum", "alpha": 0.06, "momentum": 0.85},
    22,
]
PLAIN = {"quantity": "loss", "tab": "contours", "sheet": "data", "residuals": "sticks"}
SHOTS = {
    "window": Shot("bounce", "light", VALLEY, PLAIN),
    "diagnosis": Shot("houses", "light", [{"alpha": 1e-7}, 100], {"tab": "working"}),
    "search": Shot("searches", "dark", [3], {"tab": "search"}),
    "lesson": Shot("squares", "light", [], lesson=3),
    "classes": Shot("classes", "dark", [25], {"maximised": ""}),
    "curve": Shot(assay(), "light", [{"model": "curve", "curve": "4pl"}, 4], {"log_x": True}),
    "analyse": Shot(
        seedlings(), "light", [{"formula": "height ~ days * soil"}], {"workspace": "analyse"}
    ),
    "presenting": Shot("loss", "dark", [], lesson=2, presenting=True),
}


def settle(window: Window) -> None:
    for _ in range(5):
        application().processEvents()
        while not window.workbench.idle:
            application().processEvents()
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


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["LINREG_DATA_HOME"] = folder
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        application()
        for name, shot in SHOTS.items():
            shoot(name, shot)

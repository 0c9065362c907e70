"""Remake docs/images from the real window: python packaging/screenshots.py. It needs no display."""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QSettings

from linreg_gui.core import assets
from linreg_gui.qt.app import application, open_window
from linreg_gui.qt.theme import apply_theme
from linreg_gui.study.transport import forward

FOLDER = Path(__file__).parent.parent / "docs" / "images"
Script = list[int | dict[str, object]]
"""Numbers of steps to take, and changes to make to the settings between them."""

SHOTS: dict[str, tuple[str, str, Script, dict[str, object]]] = {
    "window": (
        "bounce",
        "light",
        [
            {"solver": "gradient", "standardize": False, "alpha": 0.038, "start": "zeros"},
            10,
            {"solver": "momentum", "alpha": 0.06, "momentum": 0.85},
            28,
        ],
        {"quantity": "loss"},
    ),
    "diagnosis": ("houses", "light", [{"alpha": 1e-7}, 100], {"tab": "working"}),
    "search": ("searches", "dark", [3], {"trial": 5}),
    "logistic": ("boundary", "dark", [12], {}),
    "local": ("bandwidth", "light", [{"bandwidth": 0.45}], {"bands": True, "tab": "residuals"}),
}


def shoot(name: str, example: str, theme: str, script: Script, view: dict[str, object]) -> None:
    def settle() -> None:
        for _ in range(5):
            application().processEvents()
            while not window.workbench.idle:
                application().processEvents()
                time.sleep(0.005)

    apply_theme(theme)
    window = open_window(None, {})
    window.resize(1280, 800)
    window.documents.open(next(p for p in assets.examples() if example in p.name), example=True)
    settle()
    window.lesson.hide()
    for part in script:
        if isinstance(part, int):
            window.workbench.controller.go(lambda study, steps=part: forward(study, steps))
        else:
            window.workbench.controller.change(part)
    window.workbench.show(**view)
    settle()
    window.grab().save(str(FOLDER / f"{name}.png"))
    window.close()


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        application()
        for name, shot in SHOTS.items():
            shoot(name, *shot)

"""A view whose content is computed on a worker, and only while it is visible."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.core.errors import InputError
from linreg_gui.qt.style import theme
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.workbench import Workbench

ABANDON_AFTER = 0.3
"""Seconds after which work on an outdated problem is cancelled."""

SLOW = 0.05
"""A view that takes this many seconds waits for a slider to stop, so that the fit keeps up."""

DIM_AFTER_MS = 200
"""Content that is out of date for this long is dimmed. A quick update then causes no flicker."""


class Veil(QWidget):
    """A translucent layer that dims its parent, whatever the parent's size."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(30_000, 30_000)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme.colour("paper", 0.7))


class AsyncView(QWidget):
    """A view whose content is made by `build`. That runs on a worker, so it must hold no widget.

    Subclasses define `present` and `show_message`.
    """

    follows_sliders = False  # however slow it is

    def __init__(self, workbench: Workbench, title: str, build: Callable[[Scene], Any]) -> None:
        super().__init__()
        self.workbench, self.title, self.build = workbench, title, build
        self.shown: Scene | None = None  # what the content on screen was made from
        self._asked: Scene | None = None
        self._seconds = 0.0  # how long the latest content has taken
        self._latest = Latest(
            workbench.pool, self._show_built_content, self._fail, f"Computing: {title}"
        )
        self.setAccessibleName(title)
        self._veil = Veil(self)
        self._dim_timer = QTimer(self, singleShot=True, interval=DIM_AFTER_MS)
        self._dim_timer.timeout.connect(self._dim)
        workbench.changed.connect(self.refresh)
        workbench.controller.acted.connect(self._update_dimming)
        workbench.controller.opened.connect(self._release_old_study)

    def builder(self) -> Callable[[Scene], Any]:
        """The function that makes the next content."""
        return self.build

    def present(self, content: Any) -> None:
        raise NotImplementedError

    def show_message(self, reason: str) -> None:
        """Show a message in place of the content."""
        raise NotImplementedError

    def scene(self) -> Scene | None:
        return self.workbench.scene()

    @property
    def dimmed(self) -> bool:
        return self._veil.isVisible()

    @property
    def _out_of_date(self) -> bool:
        """Whether the content is of an earlier fit, or a change to the fit is under way."""
        study = self.workbench.study
        if not (self.shown and study and self.isVisible()):
            return False
        changing = bool(self.workbench.controller.revisions)
        return changing or self.shown.study.inference is not study.inference

    @Slot()
    def _update_dimming(self) -> None:
        if not self._out_of_date:
            self._dim_timer.stop()
            self._veil.hide()
        elif not self._dim_timer.isActive():
            self._dim_timer.start()

    @Slot()
    def _dim(self) -> None:
        self._veil.setVisible(self._out_of_date)
        self._veil.raise_()

    @Slot()
    def refresh(self) -> None:
        self._update_dimming()
        if not self.isVisible() or not (scene := self.scene()):
            return
        task = self._latest.task
        if task and task.age > self._seconds:
            self._seconds = task.age
        if self._seconds > SLOW and self.workbench.sliding and not self.follows_sliders:
            self._latest.drop()
            return
        asked, self._asked = self._asked, scene
        if (
            task
            and task.age > ABANDON_AFTER
            and asked
            and asked.study.problem is not scene.study.problem
        ):
            self._latest.drop()
        self._latest.request(partial(_build, self.builder(), scene))

    def _show_built_content(self, built: tuple[Scene, Any, float]) -> None:
        self.shown, content, self._seconds = built
        self._dim_timer.stop()  # a view that keeps up with a slider is not dimmed
        self._update_dimming()
        self.present(content)

    def _fail(self, error: BaseException) -> None:
        self.shown = self._asked
        self._update_dimming()
        self.show_message(str(error) if isinstance(error, InputError) else "This was not computed.")
        if not isinstance(error, InputError):
            self.workbench.report(error)

    @Slot()
    def _release_old_study(self) -> None:
        """Release the old study. A hidden view does so later, as opening is a busy moment."""
        if self.isVisible():
            self._clear_content()
        else:
            QTimer.singleShot(300, self, self._clear_if_hidden)

    def _clear_if_hidden(self) -> None:
        if not self.isVisible():
            self._clear_content()

    def _clear_content(self) -> None:
        self._latest.drop()
        if self.shown:
            self.show_message("")
        self.shown = self._asked = None
        self._update_dimming()

    def showEvent(self, event: QShowEvent) -> None:
        study = self.workbench.study
        if self.shown and study and self.shown.study.problem is not study.problem:
            self._clear_content()
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._latest.drop()


def _build(builder: Callable[[Scene], Any], scene: Scene) -> tuple[Scene, Any, float]:
    began = time.monotonic()
    content = builder(scene)
    return scene, content, time.monotonic() - began

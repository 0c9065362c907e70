"""The state that every panel and plot shares: the study, the view and the selection."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from linreg_gui.charts.scene import Scene, Selection
from linreg_gui.core.arrays import Flags
from linreg_gui.qt.threads.background import BackgroundWork
from linreg_gui.qt.threads.controller import Controller
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.widgets.dialogs import preferences
from linreg_gui.qt.workspaces import WORKSPACES
from linreg_gui.study.study import Study
from linreg_gui.study.view import View

QUICK_ROWS = 20_000
SLIDER_DELAY_MS = 150
MAX_STICKS = 200
"""New data with up to this many rows starts with its residuals drawn."""


def _preferred_workspace() -> str:
    chosen = str(preferences().value("workspace"))
    return chosen if chosen in WORKSPACES else "watch"


class Workbench(BackgroundWork):
    changed = Signal()
    view_changed = Signal()  # also when the problem changes, as the view's choices depend on it
    fix_chosen = Signal(object)  # a Fix, which may change the settings or how the file is read
    previewed = Signal()
    hinted = Signal(str)  # what the pointer can do where it is
    selected = Signal(object)  # the widget that changed the selection

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.controller = Controller(self)
        self.view = View(workspace=_preferred_workspace())
        self.presenting = False
        self.editing_points = False  # never saved, so that no study opens in this mode by accident
        self.selection: Selection | None = None
        self._picking = Latest(self.pool, self.select, self.report)
        self._bandwidth: float | None = None
        self._sliding = QTimer(self, singleShot=True)
        self._sliding.timeout.connect(self._slider_stopped)
        self.controller.changed.connect(self._study_changed)
        self.controller.opened.connect(self._study_opened)
        self.controller.rows_replaced.connect(self._deselect)
        self.controller.controls_changed.connect(self.view_changed)

    @property
    def study(self) -> Study | None:
        return self.controller.study

    @property
    def idle(self) -> bool:
        controller = self.controller
        return not (controller.pending or controller.playing or self.busy or self.sliding)

    @property
    def watching(self) -> bool:
        """Whether Watch is the current workspace. The others show the exact fit, and no run."""
        return self.view.workspace == "watch"

    def scene(self) -> Scene | None:
        """What charts are drawn from: the study, the view and the selection."""
        study = self.study
        if study is None:
            return None
        view, answer = self.view, not self.watching
        if answer:
            view = replace(view, bands=view.answer_bands, residuals="", handles=False, noise=False)
        return Scene(study, view, self.selection, self._bandwidth, answer=answer)

    def show(self, **changes: Any) -> None:
        """Change these fields of the view, and notify the panels."""
        if (view := replace(self.view, **changes)) != self.view:
            self._apply_view(view)
            self.view_changed.emit()
            self.changed.emit()

    def switch_to(self, workspace: str) -> None:
        """Show a workspace, and start there next time."""
        if self.study and self.study.unfitted and workspace != "data":
            self.said.emit(f"There is no fit yet. {self.study.unfitted.reason}")
            return
        if workspace != "data":  # a file always opens onto its fit
            preferences().setValue("workspace", workspace)
        self.show(workspace=workspace, maximised="", panes=())

    @property
    def allows_point_editing(self) -> bool:
        """Whether the Edit points mode is offered: in Watch, or anywhere in a lesson."""
        return self.watching or bool(self.study and self.study.lesson)

    def set_editing_points(self, editing: bool) -> None:
        self.editing_points = editing
        self.view_changed.emit()
        self.changed.emit()

    def _apply_view(self, view: View) -> None:
        if self.study and self.study.unfitted:
            view = replace(view, workspace="data")
        elif view.workspace not in WORKSPACES:
            now = self.view.workspace
            view = replace(view, workspace=_preferred_workspace() if now == "data" else now)
        self.view, self.controller.speed = view, view.speed
        self.controller.watched = self.watching
        if not self.controller.watched:
            self.controller.pause()

    def pick(self, drawn: Scene, rows: Callable[[], Flags]) -> None:
        """Select the rows that a worker finds in a chart, unless it was `drawn` from other rows."""
        if self.study and self.study.has_rows_of(drawn.study):
            self._picking.request(rows)

    def select(self, rows: Flags | None, source: object = None) -> None:
        self.selection = Selection(rows) if rows is not None and rows.any() else None
        self.selected.emit(source)
        self.changed.emit()

    def slide(self, name: str, value: float) -> None:
        """Change a setting from a slider.

        A bandwidth is drawn at once, while on large data the refit waits for the slider to stop.
        """
        self._sliding.start(
            SLIDER_DELAY_MS if self.study and len(self.study.table) > QUICK_ROWS else 0
        )
        if name == "bandwidth":
            self._bandwidth = value
            self.previewed.emit()
        else:
            self.controller.change({name: value})

    @property
    def sliding(self) -> bool:
        return self._sliding.isActive()

    @Slot()
    def _slider_stopped(self) -> None:
        if self._bandwidth is not None:
            self.controller.change({"bandwidth": self._bandwidth})
        self._study_changed()

    def stop(self) -> None:
        self.controller.stop()
        super().stop()

    @Slot()
    def _study_changed(self) -> None:
        if not (self.controller.pending or self.sliding):
            self._bandwidth = None
        if self.study and self.study.unfitted:
            self.show(workspace="data")
        self.changed.emit()

    @Slot()
    def _deselect(self) -> None:
        self._picking.drop()
        self.selection = None

    @Slot()
    def _study_opened(self) -> None:
        assert self.study is not None
        view = self.study.view
        if view == View() and len(self.study.table) <= MAX_STICKS:
            view = View(residuals="sticks")
        self._apply_view(view)
        self.editing_points = bool(self.study.canvas or self.study.lesson)
        self.selection = self._bandwidth = None
        self._sliding.stop()
        self.view_changed.emit()

"""What every panel and plot looks at: the study, the view of it, and the selection."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from linreg_gui.charts.fit.chart import layout_of
from linreg_gui.charts.scene import Scene, Selection
from linreg_gui.core.arrays import Flags
from linreg_gui.core.errors import InputError
from linreg_gui.core.progress import Cancelled
from linreg_gui.models.local.problem import LocalProblem
from linreg_gui.qt.controller import Controller
from linreg_gui.qt.widgets.banner import Button
from linreg_gui.qt.workers import WorkerPool
from linreg_gui.study.study import Study
from linreg_gui.study.view import View

QUICK_ROWS = 20_000
REST_MS = 150
log = logging.getLogger("linreg_gui")


class Workbench(QObject):
    changed = Signal()
    previewed = Signal()
    selected = Signal(object)  # by whom
    problem = Signal(str, list)  # a message and its buttons
    said = Signal(str)
    written = Signal(bool)  # whether it went well

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.controller = Controller(self)
        self.pool = WorkerPool(4)  # for whatever only reads the study
        self.view = View()
        self.writing = 0
        self.selection: Selection | None = None
        self._bandwidth: float | None = None
        self._sliding = QTimer(self, singleShot=True)
        self._sliding.timeout.connect(self._commit_bandwidth)
        self.controller.changed.connect(self._advance)
        self.controller.opened.connect(self._begin)

    @property
    def study(self) -> Study | None:
        return self.controller.study

    @property
    def idle(self) -> bool:
        controller = self.controller
        return not (controller.pending or controller.playing or self.pool.tasks or self._bandwidth)

    def scene(self) -> Scene | None:
        study = self.study
        return Scene(study, self.view, self.selection, self._bandwidth) if study else None

    def show(self, **changes: Any) -> None:
        if (view := replace(self.view, **changes)) != self.view:
            self.view, self.controller.speed = view, view.speed
            self.changed.emit()

    def select(self, rows: Flags | None, source: object = None) -> None:
        self.selection = Selection(rows) if rows is not None and rows.any() else None
        self.selected.emit(source)
        self.changed.emit()

    def set_bandwidth(self, bandwidth: float) -> None:
        """The curve follows at once. On large data the study waits for the slider to rest."""
        self._bandwidth = bandwidth
        self._sliding.start(REST_MS if self.study and len(self.study.table) > QUICK_ROWS else 0)
        self.previewed.emit()

    @Slot()
    def _commit_bandwidth(self) -> None:
        self.controller.change({"bandwidth": self._bandwidth})
        self._advance()

    def _local_query(self) -> tuple[dict[str, float], str] | None:
        if not (self.study and isinstance(problem := self.study.problem, LocalProblem)):
            return None
        return problem.query, layout_of(problem.design, self.view).against

    def query(self) -> float | None:
        """Where a local model's query point is along the fit's x axis."""
        found = self._local_query()
        return found and found[0][found[1]]

    def set_query(self, x: object) -> None:
        if found := self._local_query():
            moved = None if x is None else tuple({**found[0], found[1]: x}.values())
            self.controller.change({"query": moved})

    def report(self, error: BaseException, buttons: Sequence[Button] = ()) -> None:
        if isinstance(error, Cancelled):
            return
        if isinstance(error, InputError):
            self.problem.emit(str(error), list(buttons))
        elif isinstance(error, MemoryError):
            self.problem.emit("There is not enough memory for that.", [])
        else:
            log.error("Unexpected error", exc_info=error)
            files = [getattr(handler, "baseFilename", "") for handler in log.handlers]
            where = f" The details are in {files[0]}." if any(files) else ""
            self.problem.emit(f"Something went wrong: {type(error).__name__}: {error}.{where}", [])

    def write(
        self, work: Callable[[], None], name: str, then: Callable[[], object] = tuple
    ) -> None:
        """Write a file on a worker. The window does not close until that is over."""

        def end(error: BaseException | None) -> None:
            self.writing -= 1
            if error:
                self.report(error)
            else:
                self.said.emit(f"Wrote {name}.")
                then()
            self.written.emit(not error)

        self.writing += 1
        self.pool.submit(work, end, end, f"Writing {name}")

    def stop(self) -> None:
        self.controller.stop()
        self.pool.stop()

    @Slot()
    def _advance(self) -> None:
        if not (self.controller.pending or self._sliding.isActive()):
            self._bandwidth = None
        self.changed.emit()

    @Slot()
    def _begin(self) -> None:
        assert self.study is not None
        self.view, self.controller.speed = self.study.view, self.study.view.speed
        self.selection = self._bandwidth = None
        self._sliding.stop()

"""Worker threads. Work goes in as a function that holds no Qt object, and comes back as a value."""

from __future__ import annotations

import atexit
import importlib
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QAbstractEventDispatcher, QObject, Qt, QThread, QTimer, Signal, Slot

from linreg_gui.core import progress
from linreg_gui.qt.threads import gui_priority

Callback = Callable[[Any], object]

STACK_BYTES = 16 * 2**20
"""macOS gives a thread 512 KB, which OpenBLAS overruns."""


@dataclass(eq=False)
class Task:
    work: Callable[[], Any] | None
    label: str = ""  # shown with a progress bar if the task takes long
    fraction: float | None = None
    cancelled: bool = False
    outcome: Any = None
    began: float = field(default_factory=time.monotonic)

    @property
    def age(self) -> float:
        return time.monotonic() - self.began

    def perform(self) -> None:
        work, self.work = self.work, None
        assert work is not None
        try:
            with progress.watching(self._watch):
                self._watch(None)
                self.outcome = work()
        except BaseException as error:  # it is raised again, or reported, on the GUI thread
            self.outcome = error

    def _watch(self, fraction: float | None) -> None:
        """Record the progress, wait for a busy GUI thread, and raise if cancelled."""
        if self.cancelled:
            raise progress.Cancelled
        gui_priority.wait_for_gui()
        if fraction is not None:
            self.fraction = fraction


def _import_polars_on_lasting_thread() -> None:
    """On Windows, polars crashes once the thread that imported it has ended, as workers do."""
    imported = threading.Event()

    def stay() -> None:
        with suppress(Exception):  # it is raised again where polars is needed
            importlib.import_module("polars")
        imported.set()
        threading.Event().wait()

    if "polars" not in sys.modules:
        threading.Thread(target=stay, name="polars", daemon=True).start()
        imported.wait()


class Worker(QThread):
    performed = Signal()

    def __init__(self, inbox: SimpleQueue[Task | None], outbox: SimpleQueue[Task]) -> None:
        super().__init__()
        self._inbox, self._outbox = inbox, outbox
        self.setStackSize(STACK_BYTES)

    def run(self) -> None:
        gui_priority.yield_the_processor()
        if sys.platform == "win32":
            _import_polars_on_lasting_thread()
        while task := self._inbox.get():
            task.perform()
            self._outbox.put(task)
            del task  # or its outcome would live until the next task came
            self.performed.emit()


class WorkerPool(QObject):
    """A pool of worker threads. It stops them before they can be destroyed, also at exit."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self._inbox: SimpleQueue[Task | None] = SimpleQueue()
        self._outbox: SimpleQueue[Task] = SimpleQueue()
        # Callbacks hold widgets, which must never be freed on a worker, so they stay here.
        self._callbacks: dict[Task, tuple[Callback, Callback]] = {}
        self._turn = QTimer(self, singleShot=True, interval=0)
        self._turn.timeout.connect(self._deliver)
        self._workers = [Worker(self._inbox, self._outbox) for _ in range(size)]
        for worker in self._workers:
            worker.performed.connect(self._schedule_delivery, Qt.ConnectionType.QueuedConnection)
            worker.start(QThread.Priority.LowPriority)
        _running.add(self)
        gui_priority.watch(QAbstractEventDispatcher.instance())

    @property
    def tasks(self) -> list[Task]:
        """The tasks whose outcome is still wanted."""
        return list(self._callbacks)

    def submit(
        self, work: Callable[[], Any], done: Callback, failed: Callback, label: str = ""
    ) -> Task:
        """Queue `work`. `done` gets its value, or `failed` its exception, on the GUI thread."""
        task = Task(work, label)
        if self._workers:
            self._callbacks[task] = done, failed
            self._inbox.put(task)
        return task

    def drop(self, task: Task) -> None:
        """Cancel a task, and call neither callback."""
        task.cancelled = True
        self._callbacks.pop(task, None)

    def cancel(self, task: Task) -> None:
        """Cancel a task and call its `failed` at once, though the work may stop later."""
        callbacks = self._callbacks.get(task)
        self.drop(task)
        if callbacks:
            _, failed = callbacks
            failed(progress.Cancelled())

    @Slot()
    def _schedule_delivery(self) -> None:
        if not (self._outbox.empty() or self._turn.isActive()):
            self._turn.start()

    @Slot()
    def _deliver(self) -> None:
        """Deliver one outcome per turn of the event loop, so that input is not held up."""
        task = self._outbox.get_nowait()
        self._schedule_delivery()
        outcome, task.outcome = task.outcome, None
        if callbacks := self._callbacks.pop(task, None):
            done, failed = callbacks
            if isinstance(outcome, BaseException):
                failed(outcome)
            else:
                done(outcome)

    def stop(self) -> None:
        for task in self.tasks:
            self.drop(task)
        for _ in self._workers:
            self._inbox.put(None)
        for worker in self._workers:
            worker.wait()
        self._workers = []
        _running.discard(self)


class Latest:
    """Runs one request at a time. Of those that come meanwhile, only the newest is kept."""

    def __init__(self, pool: WorkerPool, done: Callback, failed: Callback, label: str = "") -> None:
        self._pool, self._done, self._failed, self._label = pool, done, failed, label
        self._waiting: Callable[[], Any] | None = None
        self.task: Task | None = None

    def request(self, work: Callable[[], Any]) -> None:
        self._waiting = work
        self._start()

    def drop(self) -> None:
        if self.task:
            self._pool.drop(self.task)
        self.task = self._waiting = None

    def _start(self) -> None:
        if self.task is None and self._waiting is not None:
            work, self._waiting = self._waiting, None
            self.task = self._pool.submit(work, self._finish, self._finish, self._label)

    def _finish(self, outcome: Any) -> None:
        self.task = None
        if isinstance(outcome, progress.Cancelled):
            self._waiting = None
        self._start()
        if isinstance(outcome, BaseException):
            self._failed(outcome)
        else:
            self._done(outcome)


_running: set[WorkerPool] = set()


@atexit.register
def _stop_all() -> None:
    for pool in list(_running):
        pool.stop()

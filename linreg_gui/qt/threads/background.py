"""Work that only reads the study, such as drawing and writing files, and how it is reported."""

import logging
from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from linreg_gui.core.errors import InputError
from linreg_gui.core.progress import Cancelled
from linreg_gui.qt.threads.workers import WorkerPool
from linreg_gui.qt.widgets.banner import Button

log = logging.getLogger("linreg_gui")


class BackgroundWork(QObject):
    problem = Signal(str, list)  # a message and its buttons
    said = Signal(str)  # a short notice that something went well
    written = Signal(bool)  # whether the write succeeded

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pool = WorkerPool(4)
        self.writing = 0  # how many files are being written
        self._deferred: list[Callable[[], object]] = []
        self._turn = QTimer(self, interval=1)
        self._turn.timeout.connect(self._do_deferred)

    @property
    def busy(self) -> bool:
        return bool(self.pool.tasks or self._deferred)

    def defer(self, work: Callable[[], object]) -> None:
        """Run GUI work in its own turn of the event loop, so that input is not held up."""
        if work not in self._deferred:
            self._deferred.append(work)
            self._turn.start()

    @Slot()
    def _do_deferred(self) -> None:
        work = self._deferred.pop(0)
        if not self._deferred:
            self._turn.stop()
        work()

    def stop(self) -> None:
        self._turn.stop()
        self._deferred.clear()
        self.pool.stop()

    def report(self, error: BaseException, buttons: Sequence[Button] = ()) -> None:
        """Show an error to the user, and log it if it is unexpected. Ignore a cancellation."""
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

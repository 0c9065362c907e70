"""The recovery copy: a private autosave of unsaved work, which a clean exit removes."""

from __future__ import annotations

import json
import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.core.atomic import replacing
from linreg_gui.core.errors import InputError
from linreg_gui.qt.widgets.dialogs import ask
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.saved.file import SUFFIX, write_study
from linreg_gui.study.study import Study

DELAY_MS = 1000
WAIT_FACTOR = 20
"""After a copy is written, the next waits this many times as long as that took."""

Origin = dict[str, Any]
"""Where the study came from, as JSON values."""


def data_folder() -> Path:
    """The folder for the error log and the recovery copies."""
    shared = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("LINREG_DATA_HOME") or Path(shared) / "linreg-gui")


class RecoveryCopy:
    """A study and its origin, with a lock that lasts as long as the process that holds it."""

    def __init__(self, path: Path) -> None:
        self.path, self._origin = path, path.with_suffix(".json")
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # only when its process has gone, however old it is

    @classmethod
    def new(cls) -> RecoveryCopy:
        folder = data_folder() / "recovery"
        folder.parent.mkdir(parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
        folder.chmod(0o700)
        copy = cls(folder / (secrets.token_hex(8) + SUFFIX))
        copy._lock.tryLock(0)
        return copy

    @classmethod
    def abandoned(cls) -> RecoveryCopy | None:
        """Find and lock the newest copy that no running window owns."""
        with suppress(OSError):
            paths = (data_folder() / "recovery").glob("*" + SUFFIX)
            for path in sorted(paths, key=os.path.getmtime, reverse=True):
                if (copy := cls(path))._claim():
                    if path.stat().st_size:
                        return copy
                    copy.remove()
        return None

    def _claim(self) -> bool:
        """Take the lock, unless a running process holds its file open.

        `tryLock` alone never takes a lock that is empty, or that names another machine.
        """
        lock = self._lock
        return lock.tryLock(0) or (lock.removeStaleLockFile() and lock.tryLock(0))

    def origin(self) -> Origin:
        try:
            return dict(json.loads(self._origin.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def write(self, study: Study, origin: Origin) -> None:
        for path in (self.path, self._origin):
            path.touch(0o600)  # a replacement takes the mode of the file that it replaces
        with replacing(self.path) as out:
            write_study(study, out)
        with replacing(self._origin) as out:
            out.write(json.dumps(origin).encode())

    def release(self) -> None:
        self._lock.unlock()

    def remove(self) -> None:
        for path in (self.path, self._origin):
            with suppress(OSError):
                path.unlink()
        self.release()
        with suppress(OSError):
            if not any(self.path.parent.glob("*.lock")):
                for draft in self.path.parent.glob(".*.part"):  # of writes that a crash cut short
                    draft.unlink()


def offer_abandoned(window: QWidget, recover: Callable[[RecoveryCopy], None]) -> None:
    """Ask about the newest abandoned copy, and about the next if that one is discarded."""
    if not (copy := RecoveryCopy.abandoned()):
        return

    def discard() -> None:
        copy.remove()
        offer_abandoned(window, recover)

    when = time.strftime("%Y-%m-%d at %H:%M", time.localtime(copy.path.stat().st_mtime))
    ask(
        window,
        "Recover work",
        f"Recover your unsaved work on “{copy.origin().get('name', 'a study')}”?",
        f"linreg-gui stopped before it was saved. This copy was made on {when}.",
        {"Recover": partial(recover, copy), "Discard": discard},
        cancel="Later",
        cancelled=copy.release,
    )


class Recovery(QObject):
    """Keeps one window's copy up to date. `unsaved` returns what it should hold, or None."""

    def __init__(
        self,
        parent: QObject,
        workbench: Workbench,
        unsaved: Callable[[], tuple[Study, Origin] | None],
    ) -> None:
        super().__init__(parent)
        self._workbench, self._unsaved = workbench, unsaved
        self.copy: RecoveryCopy | None = None
        self._writing = self._stale = self._warned = self._closed = False
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._write_or_remove_copy)
        workbench.controller.changed.connect(self.schedule)

    @Slot()
    def schedule(self) -> None:
        self._stale = True
        if not (self._writing or self._closed or self._timer.isActive()):
            self._timer.start()

    def adopt(self, copy: RecoveryCopy) -> None:
        """Take over a recovered copy, so that there is never a moment without one."""
        self._remove()
        self.copy = copy

    def close(self) -> None:
        """Remove the copy. Call this after the workers have stopped."""
        self._closed = True
        self._timer.stop()
        self._remove()

    def _remove(self) -> None:
        if self.copy:
            self.copy.remove()
        self.copy = None

    @Slot()
    def _write_or_remove_copy(self) -> None:
        self._stale = False
        if not (unsaved := self._unsaved()):
            self._remove()
            return
        try:
            self.copy = self.copy or RecoveryCopy.new()
        except OSError as error:
            self._warn_once(error)
            return
        self._writing, done = True, partial(self._finish_write, self.copy, time.monotonic())
        self._workbench.pool.submit(partial(self.copy.write, *unsaved), done, done)

    def _finish_write(self, copy: RecoveryCopy, began: float, error: BaseException | None) -> None:
        self._writing = False
        self._timer.setInterval(
            max(DELAY_MS, round(1000 * WAIT_FACTOR * (time.monotonic() - began)))
        )
        if copy is not self.copy:
            copy.remove()
        if isinstance(error, OSError | InputError):
            self._warn_once(error)
        elif error:
            self._workbench.report(error)
        if self._stale:
            self.schedule()

    def _warn_once(self, error: BaseException) -> None:
        if not self._warned:
            self._warned = True
            message = f"A recovery copy cannot be written, so save often. {error}"
            self._workbench.report(InputError(message))

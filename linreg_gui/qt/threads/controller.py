"""Applies changes to the study on the solver's thread, one change or batch of steps at a time."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from operator import is_not
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal, SignalInstance, Slot

from linreg_gui.core.errors import Fix, InputError
from linreg_gui.core.progress import Cancelled
from linreg_gui.qt.threads.workers import Task, WorkerPool
from linreg_gui.study.actions import playback
from linreg_gui.study.actions.revising import change_settings
from linreg_gui.study.control_state import ControlState, control_state
from linreg_gui.study.study import Study

SPEEDS = (1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0, 250.0, 1000.0, 10_000.0)
"""The playing speeds, in steps per second."""

FRAME_MS = 16
BATCH_SECONDS = 0.008
"""Seconds of stepping in one batch. The worker then rests until the window asks again."""

RUSH_REDRAW = 0.25
READABLE = 0.06
"""The least time, in seconds, between updates of text while a run plays."""


@dataclass
class Request:
    """A change that the user asked for. `apply` maps the current study, or `None`, to the next."""

    apply: Callable[[Any], Study]
    key: object = None  # a waiting request with the same key is replaced, as a slider needs
    label: str = "Fitting"
    then: Callable[[], object] | None = None
    failed: Callable[[BaseException], object] | None = None
    opens: bool = False  # it replaces the study, so all that is waiting is dropped
    restart: Callable[[], object] | None = None  # of a reload, which lets later changes go first
    transient: bool = False  # like a step of a run, it is no work that closing would lose
    play: bool = False  # start playing afterwards
    changes: Mapping[str, Any] = field(default_factory=dict)  # to the settings, if that is all


def _unchanged(study: Study) -> Study:
    """The `apply` of a request that only waits for those before it."""
    return study


def _if_fitted(change: Callable[[Study], Study], study: Study) -> Study:
    """Apply a change to the runs, unless an earlier request has left the study without a fit."""
    return study if study.unfitted else change(study)


class Controller(QObject):
    changed = Signal()
    reported = Signal()  # the same, but while playing only as often as text can be read
    caught_up = Signal(object)  # the controls, once no control is ahead of the study
    controls_changed = Signal(object)  # the same, but only if a control may need to change
    opened = Signal()
    rows_replaced = Signal()  # by opening, or by a request that reads or stacks the data anew
    acted = Signal()  # the user has asked for something
    playing_changed = Signal(bool)
    failed = Signal(object, object)  # the exception, and the settings that were asked for

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pool = WorkerPool(1)
        self.controls: ControlState | None = None
        self.speed = 15.0
        self.playing = False
        self.watched = True  # if not, no request sets the run playing
        self._rushing = False
        self._requests: deque[Request] = deque()  # the first is in flight
        self._task: Task | None = None
        self._synced: tuple[object, ...] = ()
        self._steps_due = self._ticked = self._drawn = self._reported = 0.0
        self._timer = QTimer(self, interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self.changed.connect(self.catch_up)
        self.changed.connect(self._emit_reported)

    @property
    def study(self) -> Study | None:
        return self.controls and self.controls.study

    @property
    def pending(self) -> bool:
        """Whether something that the user asked for is still to be done."""
        return bool(self._requests)

    @property
    def loading(self) -> bool:
        return any(request.opens for request in self._requests)

    @property
    def revisions(self) -> list[Request]:
        """The waiting requests that change the study's data or settings."""
        return [] if self.loading else [each for each in self._requests if not each.transient]

    def follow(self, signal: SignalInstance, slot: Callable[[ControlState], object]) -> None:
        """Connect `slot` to a signal that carries the controls, and call it with any now."""
        signal.connect(slot)
        if self.controls:
            slot(self.controls)

    def wait_for_requests(self, then: Callable[[], object]) -> bool:
        """If requests on this study are waiting, call `then` after them and return True."""
        busy = any(each.apply is not _unchanged for each in self._requests)
        if waiting := busy and not self.loading:
            self.do(Request(_unchanged, then=then, transient=True))
        return waiting

    @Slot()
    def _emit_reported(self) -> None:
        if not self.playing or time.monotonic() - self._reported > READABLE:
            self._reported = time.monotonic()
            self.reported.emit()

    @Slot()
    def catch_up(self) -> None:
        """Update the controls of the fit, unless one is ahead of the study or there is no fit."""
        if self.controls and not self._requests and not self.controls.study.unfitted:
            self.caught_up.emit(self.controls)
            controls, study = self.controls, self.controls.study
            shown = study.settings, controls.resolved, study.problem
            if not self._synced or any(map(is_not, shown, self._synced)):
                self._synced = shown
                self.controls_changed.emit(controls)

    def do(self, request: Request) -> None:
        """Queue a request. One that opens a study drops the requests that are waiting."""
        later: list[Request] = []
        if request.opens:
            if request.restart:  # the study stays, so a Save that is waiting follows the reload
                later = [each for each in self._requests if each.apply is _unchanged]
            self.pause()
            self._cancel_task()
            self._requests.clear()
        elif self.controls is None and not self.loading:
            return  # there is no study to change
        elif self.controls is not None and self.loading:
            self._interrupt_loading(request)
            return
        elif not self._requests:
            self._cancel_task()  # steps in flight were never shown, so they are dropped
        queue = self._requests
        if len(queue) > 1 and request.key is not None and queue[-1].key == request.key:
            queue.pop()
        queue.extend((request, *later))
        self._synced = ()  # if it is refused, the control must go back
        self.acted.emit()
        self._start_next_request()

    def _interrupt_loading(self, request: Request) -> None:
        """Handle a request that was meant for the study on screen, which is being replaced."""
        if request.transient:
            return
        if restart := self._requests[0].restart:
            self._cancel_task()
            self._requests.popleft()
            self.do(request)
            restart()
        else:
            self._refuse(request, InputError("That change was not made, as other data is opening."))

    def _refuse(self, request: Request | None, error: BaseException) -> None:
        if request and request.failed:
            request.failed(error)
        else:
            self.failed.emit(error, request.changes if request else {})

    def apply(self, action: Callable[..., Study], **given: object) -> None:
        """Request `action(study, **given)`."""
        self.do(Request(partial(action, **given)))

    def change(self, changes: Mapping[str, Any]) -> None:
        """Request a change to these settings."""
        self.do(Request(partial(change_settings, changes=changes), tuple(changes), changes=changes))

    def apply_fix(self, fix: Fix, rewind: int | None) -> None:
        self.do(Request(partial(playback.apply_fix, fix=fix, rewind=rewind), play=True))

    def go(self, change: Callable[[Study], Study], key: object = None, play: bool = False) -> None:
        """Pause, and move along the timeline."""
        self.pause()
        self.do(Request(partial(_if_fitted, change), key, "Stepping", transient=True, play=play))

    def seek(self, iteration: int) -> None:
        self.go(partial(playback.seek, iteration=iteration), "seek")

    def play(self, *, rush: bool = False) -> None:
        """Play from the current step, restarting a finished run. With `rush`, run to the end."""
        if not (self.study or self._requests):
            self.playing_changed.emit(False)
            return
        restarting = not rush and bool(self._requests or (self.study and self.study.ended))
        if restarting:
            self.do(Request(partial(_if_fitted, playback.restart_if_ended), transient=True))
        self._rushing, self.playing = rush, True
        # A start that is not yet on screen is shown for a moment before the first step.
        self._steps_due, self._ticked = 0.0 if restarting else 1.0, time.monotonic()
        self._timer.start()
        self.playing_changed.emit(True)

    def pause(self) -> None:
        if not self.playing:
            return
        if not self._requests:
            self._cancel_task()
        self._timer.stop()
        self.playing = self._rushing = False
        self.playing_changed.emit(False)
        self.changed.emit()

    def stop(self) -> None:
        self._timer.stop()
        self._requests.clear()
        self.playing = False
        self.pool.stop()

    def _cancel_task(self) -> None:
        if self._task:
            self.pool.drop(self._task)
        self._task = None

    def _submit(
        self, change: Callable[[Any], Study], done: Callable[[Any], None], label: str
    ) -> None:
        study = self.study
        self._task = self.pool.submit(lambda: control_state(change(study)), done, self._fail, label)

    def _start_next_request(self) -> None:
        if self._task is None and self._requests:
            self._submit(self._requests[0].apply, self._finish_request, self._requests[0].label)

    def _finish_request(self, controls: ControlState) -> None:
        request, old, new = self._requests.popleft(), self.study, controls.study
        self._task, self.controls = None, controls
        if request.opens:
            self.opened.emit()
        if request.opens or (old and not new.has_rows_of(old)):
            self.rows_replaced.emit()
        if request.then:
            request.then()
        # A converged fit follows a change of its objective.
        follow = (
            old and not request.opens and new.problem is not old.problem and old.result.converged
        )
        resume = self.watched and (request.play or (follow and new.run.warm_started))
        if resume and not new.ended and not self.playing:
            self.play()
        self._start_next_request()
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self._task = None
        request = self._requests.popleft() if self._requests else None
        if request is None or request.opens or isinstance(error, Cancelled):
            self._requests.clear()
            self.pause()
        self._refuse(request, error)
        self._start_next_request()
        self.changed.emit()

    @Slot()
    def _tick(self) -> None:
        """Submit the solver steps that are due at the playing speed."""
        now = time.monotonic()
        rate = playback.playing_rate(self.study, self.speed) if self.study else self.speed
        self._steps_due = min(self._steps_due + rate * (now - self._ticked), 1 + rate / 10)
        self._ticked = now
        if self._task or self._requests or not (self._rushing or self._steps_due >= 1):
            return
        steps = math.inf if self._rushing else int(self._steps_due)
        self._steps_due %= 1
        self._submit(
            partial(playback.forward, steps=steps, seconds=BATCH_SECONDS),
            self._finish_steps,
            "Stepping",
        )

    def _finish_steps(self, controls: ControlState) -> None:
        self._task, self.controls = None, controls
        if controls.study.ended:
            self.pause()
        elif not self._rushing or time.monotonic() - self._drawn > RUSH_REDRAW:
            self._drawn = time.monotonic()
            self.changed.emit()
        else:
            self._tick()

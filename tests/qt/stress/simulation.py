"""A discrete-event simulation of the window's timers and workers, which makes a run repeatable.

The clock moves only from one event to the next. Each task runs on its real worker thread while
the GUI thread waits, and the seed decides when it starts and when its outcome is delivered. So
the user still acts while work is in flight, but the speed of the machine has no effect.
"""

import random
import time
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import count
from queue import SimpleQueue
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from linreg_gui.core import passes, progress
from linreg_gui.qt.threads import gui_priority
from linreg_gui.qt.threads.workers import WorkerPool
from linreg_gui.study.runs import run

STEP_SECONDS = 0.0002
"""The simulated duration of one step of a solver."""

MAX_WAIT = 600
"""Simulated seconds after which a wait fails."""

HUNG_AFTER = 900
"""Real seconds after which one task is taken to hang."""

ANIMATION_REPORTS = 60
"""A GIF is cancelled after this many progress reports, since a long one can take minutes."""

NEVER_MS = 10**9


@contextmanager
def simulated_time(seed):
    """Run the window in a `Simulation`, and keep Qt's own time limits from expiring.

    Otherwise a view scrolls half a second after a click, and forgets the keys typed into it.
    """
    hints = QApplication.styleHints()
    double_click, typing = hints.mouseDoubleClickInterval(), hints.keyboardInputInterval()
    QApplication.setDoubleClickInterval(NEVER_MS)
    QApplication.setKeyboardInputInterval(NEVER_MS)
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield Simulation(seed, monkeypatch)
    QApplication.setDoubleClickInterval(double_click)
    QApplication.setKeyboardInputInterval(typing)


class Simulation:
    def __init__(self, seed, monkeypatch):
        self.random, self.now = random.Random(seed), 0.0
        self._events = {}  # each key's due time, order of scheduling and function
        self._order = count()
        self._submit = WorkerPool.submit
        steps, scene = count(), import_module("pyqtgraph.GraphicsScene.GraphicsScene")
        for owner, name, replacement in (
            (time, "monotonic", lambda: self.now),
            (run, "time", SimpleNamespace(perf_counter=lambda: STEP_SECONDS * next(steps))),
            (scene, "perf_counter", lambda: 0.0),  # or a slow click could become a drag
            (gui_priority, "wait_for_gui", lambda: None),
            (passes, "THREADS", 1),  # or the order of progress reports would vary
            (WorkerPool, "submit", lambda *arguments: self._hold_task(*arguments)),
            (QTimer, "start", lambda *arguments: self._start_timer(*arguments)),
            (QTimer, "stop", lambda timer: self._events.pop(timer, None)),
            (QTimer, "isActive", lambda timer: timer in self._events),
            (QTimer, "singleShot", self._single_shot),
        ):
            monkeypatch.setattr(owner, name, replacement)

    def until(self, condition):
        """Run events until the condition holds."""
        deadline = self.now + MAX_WAIT
        _process_qt_events()
        while not condition():
            assert self._run_next_event(deadline), f"Still waiting after {MAX_WAIT} seconds"

    def wait(self, seconds):
        """Run the events of the next `seconds`."""
        end = self.now + seconds
        _process_qt_events()
        while self._run_next_event(end):
            pass
        self.now = end

    def _schedule(self, key, delay, function):
        self._events[key] = self.now + delay, next(self._order), function

    def _run_next_event(self, end):
        """Run the earliest event. Return False if none is due by `end`."""
        key = min(self._events, key=self._events.get, default=None)
        if key is None or self._events[key][0] > end:
            return False
        self.now, _, function = self._events.pop(key)
        function()
        _process_qt_events()
        return True

    def _start_timer(self, timer, milliseconds=None):
        if milliseconds is not None:
            timer.setInterval(milliseconds)
        self._schedule(timer, timer.interval() / 1000, partial(self._fire, timer))

    def _fire(self, timer):
        if isValid(timer):
            if not timer.isSingleShot():
                timer.start()
            timer.timeout.emit()

    def _single_shot(self, milliseconds, owner, function):
        self._schedule(object(), milliseconds / 1000, lambda: isValid(owner) and function())

    def _delay(self):
        """Mostly a few milliseconds, but sometimes long enough to bring up the progress card."""
        return self.random.uniform(0, 0.8 if self.random.random() < 0.03 else 0.01)

    def _hold_task(self, pool, *arguments):
        """Submit a task, but keep it from the workers until its simulated start."""
        inbox, pool._inbox = pool._inbox, SimpleQueue()
        task = self._submit(pool, *arguments)
        pool._inbox, task.began = inbox, self.now
        self._schedule(task, self._delay(), partial(self._perform, pool, task))
        return task

    def _perform(self, pool, task):
        if not pool._workers:
            return
        if task.cancelled:  # it may have done a part of its work before that
            task.cancelled = False
            task.work = partial(_cancelled_after, self.random.randrange(-3, 6), task.work)
        elif task.label.endswith(".gif"):
            task.work = partial(_cancelled_after, ANIMATION_REPORTS, task.work)
        pool._inbox.put(task)
        assert pool._outbox.get(timeout=HUNG_AFTER) is task
        self._schedule(task, self._delay(), partial(_deliver, pool, task))


def _deliver(pool, task):
    if pool._workers:
        pool._outbox.put(task)
        pool._deliver()


def _cancelled_after(reports, work):
    """Run `work`, and cancel it after this many progress reports. With none, it never starts."""
    made = count(1)

    def watch(fraction):
        if next(made) > reports:
            raise progress.Cancelled

    with progress.watching(watch):
        progress.report()
        return work()


def _process_qt_events():
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

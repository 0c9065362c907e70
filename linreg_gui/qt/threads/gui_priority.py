"""Workers pause while the GUI thread is busy.

Qt gives up the GIL at every call, hundreds of times a frame. Each time, a busy
worker makes the GUI thread queue for it, and a frame of 15 ms grows to 100.
"""

import math
import os
import sys
import time
from contextlib import suppress
from functools import cache

from PySide6.QtCore import QAbstractEventDispatcher

LONG = 0.006
GIVE_UP = 0.1
"""Seconds after which workers stop waiting: the GUI thread may be running a notebook cell."""

_awake_since = math.inf


def _mark_gui_busy() -> None:
    global _awake_since
    _awake_since = time.monotonic()


def _mark_gui_idle() -> None:
    global _awake_since
    _awake_since = math.inf


@cache
def watch(dispatcher: QAbstractEventDispatcher) -> None:
    """Track when the GUI thread's event loop is busy."""
    dispatcher.awake.connect(_mark_gui_busy)
    dispatcher.aboutToBlock.connect(_mark_gui_idle)


def wait_for_gui() -> None:
    """Sleep while the GUI thread has been busy for between `LONG` and `GIVE_UP` seconds."""
    while LONG < time.monotonic() - _awake_since < GIVE_UP:
        time.sleep(0.002)


def yield_the_processor() -> None:
    """Lower this thread's priority, and that of threads it starts. Qt cannot, on Linux."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(5)  # there, it applies to the calling thread alone

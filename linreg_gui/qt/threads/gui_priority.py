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
"""A turn this long is not a frame but, say, a notebook cell, and workers carry on."""

_awake_since = math.inf


def _wake() -> None:
    global _awake_since
    _awake_since = time.monotonic()


def _sleep() -> None:
    global _awake_since
    _awake_since = math.inf


@cache
def watch(dispatcher: QAbstractEventDispatcher) -> None:
    dispatcher.awake.connect(_wake)
    dispatcher.aboutToBlock.connect(_sleep)


def wait_for_gui() -> None:
    while LONG < time.monotonic() - _awake_since < GIVE_UP:
        time.sleep(0.002)


def yield_the_processor() -> None:
    """Lower this thread's priority, and that of threads it starts. Qt cannot, on Linux."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(5)  # there, it applies to the calling thread alone

"""Cancelling a decomposition, which is one long call of LAPACK that cannot report its progress."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import Any, TypeVar

from linreg_gui.core import progress
from linreg_gui.core.arrays import Floats

Outcome = TypeVar("Outcome")

MIN_CELLS = 500_000
"""Work on a smaller matrix takes no more than a few tenths of a second."""

_THREAD = ThreadPoolExecutor(1, "decomposition")  # only one, so that abandoned work cannot pile up


def cancellable(work: Callable[..., Outcome], matrix: Floats, *more: Any, **named: Any) -> Outcome:
    """Call `work(matrix, …)` on another thread, and wait for it in a way that can be cancelled.

    A cancelled call that has begun runs to its end, and its result is dropped.
    """
    if matrix.size < MIN_CELLS or not progress.is_watched():
        return work(matrix, *more, **named)
    pending = _THREAD.submit(copy_context().run, lambda: work(matrix, *more, **named))
    try:
        while not wait([pending], timeout=0.05).done:
            progress.report()
    finally:
        pending.cancel()
    return pending.result()


def row_products(matrix: Floats) -> Floats:
    """matrix @ matrix.T, which can be cancelled."""
    return cancellable(lambda rows: rows @ rows.T, matrix)

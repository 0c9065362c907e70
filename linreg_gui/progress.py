"""Progress and cancelling for long work, without a parameter in every signature."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float | None], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(BaseException):
    """Raised by a watcher to end the work. `except Exception` does not swallow it."""


def report(fraction: float | None = None) -> None:
    """Say how far the work has come, if that is known. The work may be cancelled here."""
    if watcher := _watcher.get():
        watcher(fraction)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Send this thread's reports to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)

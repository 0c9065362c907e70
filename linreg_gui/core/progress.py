"""Progress reports and cancellation for long work, passed through a context variable."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float | None], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(BaseException):
    """Raised by a watcher to end the work. `except Exception` does not swallow it."""


def report(fraction: float | None = None) -> None:
    """Report the fraction that is done, if it is known. The work may be cancelled here."""
    if watcher := _watcher.get():
        watcher(fraction)


def is_watched() -> bool:
    """Whether anything receives this thread's reports."""
    return _watcher.get() is not None


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Send this thread's reports to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def stage(index: int, count: int) -> Iterator[None]:
    """Report the work inside as one of `count` equal parts of the work outside."""
    if not (outer := _watcher.get()):
        yield
        return
    outer(index / count)
    with watching(lambda fraction: outer((index + (fraction or 0)) / count)):
        yield

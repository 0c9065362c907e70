"""Errors that the user can correct, and the fixes that are offered with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Fix:
    """A change to `Settings` or `ReadOptions` fields: a button in the window, options otherwise."""

    label: str
    changes: Mapping[str, Any]


class InputError(ValueError):
    """Bad data or settings. The message is a plain sentence that names the cause."""

    def __init__(self, message: str, fixes: Sequence[Fix] = ()) -> None:
        super().__init__(message)
        self.fixes = tuple(fixes)


def unreadable(name: str, error: OSError) -> InputError:
    """Return the error for a file that the operating system could not read."""
    return InputError(f"“{name}” cannot be read: {error.strerror or error}.")

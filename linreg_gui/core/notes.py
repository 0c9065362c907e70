"""Notes on a result. They hold facts, and become sentences only when they are shown."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from linreg_gui.core.errors import Fix


class Note(ABC):
    """Subclasses are frozen dataclasses that hold the facts. `str` gives the sentence."""

    @abstractmethod
    def __str__(self) -> str: ...

    @property
    def fixes(self) -> tuple[Fix, ...]:
        """Other choices that the user could make, as buttons or options."""
        return ()


@dataclass(frozen=True)
class Remark(Note):
    """A note that is only text, such as one that was read from a saved study."""

    text: str
    choices: tuple[Fix, ...] = ()

    def __str__(self) -> str:
        return self.text

    @property
    def fixes(self) -> tuple[Fix, ...]:
        return self.choices

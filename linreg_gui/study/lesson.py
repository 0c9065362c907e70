"""A study's title, introduction and numbered steps. They are values, never code."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from linreg_gui.study.data import Edits
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.view import View

ACTIONS = {
    "wait": "Wait there",
    "step": "Take one step",
    "play": "Play",
    "finish": "Run to the end",
}
"""What a step's button can do, once it has set the study up."""

MAX_STEPS = 50


@dataclass(frozen=True)
class LessonStep:
    """One step of a lesson. It holds a whole set-up, so it does not depend on earlier steps."""

    text: str
    button: str
    settings: Settings
    view: View = field(default_factory=View)
    edits: Edits = field(default_factory=dict)
    rivals: tuple[Settings, ...] = ()  # each makes one more run, which races the first
    restart: bool = True  # from step 0 on a clear chart; otherwise the current run continues
    action: str = "wait"


@dataclass(frozen=True)
class Lesson:
    title: str = ""
    about: str = ""
    steps: tuple[LessonStep, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.about or self.steps)

    def with_settings(self, change: Callable[[Settings], Settings]) -> "Lesson":
        """Apply a function to the settings of every step, and of its rivals."""
        steps = (
            replace(step, settings=change(step.settings), rivals=tuple(map(change, step.rivals)))
            for step in self.steps
        )
        return replace(self, steps=tuple(steps))

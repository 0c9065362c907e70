"""The source of a built-in lesson, from which its study is built when it is opened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.assets import RESOURCES
from linreg_gui.core.notes import Remark
from linreg_gui.data.defaults import DefaultColumns
from linreg_gui.data.read import read
from linreg_gui.data.table import Table
from linreg_gui.study.actions.teaching import take_step
from linreg_gui.study.data import Edits
from linreg_gui.study.lesson import Lesson, LessonStep
from linreg_gui.study.settings.declarations import Settings
from linreg_gui.study.study import Study
from linreg_gui.study.view import View

Changes = Mapping[str, Any]

PAGES = {
    "fit": ("fit", {}),
    "loss": ("loss", {}),
    "data": ("data", {"sheet": "data"}),
    "runs": ("data", {"sheet": "compare"}),
    "contours": ("contours", {"tab": "contours"}),
    "search": ("contours", {"tab": "search"}),
    "path": ("contours", {"tab": "ridge"}),
    "validation": ("contours", {"tab": "validation"}),
    "step": ("contours", {"tab": "working", "topic": "step"}),
    "model": ("contours", {"tab": "working", "topic": "model"}),
    "likelihood": ("contours", {"tab": "working", "topic": "likelihood"}),
    "equation": ("contours", {"tab": "working", "topic": "equation"}),
    "hessian": ("contours", {"tab": "working", "topic": "hessian"}),
    "confusion": ("data", {"sheet": "confusion"}),
}
"""What a step can show: the pane, and the fields of the view that turn it to that page."""


@dataclass
class Step:
    """A step. Its settings and view are changes to the lesson's, and `rivals` to the step's."""

    button: str
    text: str
    pages: str  # names in PAGES, separated by spaces
    action: str = "play"  # the exact solver always finishes at once
    settings: Changes = field(default_factory=dict)
    view: Changes = field(default_factory=dict)
    rivals: Sequence[Changes] = ()
    edits: Edits = field(default_factory=dict)
    restart: bool = True

    def built(self, base: Settings, view: View) -> LessonStep:
        """Build the `LessonStep`, by applying this step's changes to `base` and `view`."""
        settings, pages = base.changed(self.settings), [PAGES[n] for n in self.pages.split()]
        fields: dict[str, Any] = {name: v for _, each in pages for name, v in each.items()}
        return LessonStep(
            text=self.text,
            button=self.button,
            settings=settings,
            view=replace(view, panes=tuple(pane for pane, _ in pages), **fields, **self.view),
            edits=self.edits,
            rivals=tuple(map(settings.changed, self.rivals)),
            restart=self.restart,
            action="finish" if settings.solver == "exact" else self.action,
        )


class Picture(NamedTuple):
    """What a lesson's thumbnail shows."""

    page: str
    step: int = 1  # of the lesson, from 1
    played: int = 0  # steps of the solver after that


@dataclass
class Script:
    name: str
    title: str
    about: str
    data: Mapping[str, Any]
    settings: Changes
    view: Changes
    steps: Sequence[Step]
    picture: Picture
    source: str = ""  # the data's name, if it is not generated
    decimals: int = 3  # to which the data is rounded

    @property
    def thumbnail(self) -> Path:
        return RESOURCES / "lessons" / f"{self.name}.png"

    def _table(self) -> Table:
        columns = {name: np.asarray(values) for name, values in self.data.items()}
        rounded = {n: v.round(self.decimals) for n, v in columns.items() if v.dtype.kind == "f"}
        table = read(columns | rounded)
        if self.source:
            return replace(table, name=self.source)
        return replace(
            table,
            name=f"{self.title} (generated)",
            summary="generated example data",
            notes=(Remark("The data is generated, not measured."),),
        )

    def study(self) -> Study:
        """Build the lesson's study as its first step leaves it, but not playing."""
        study = Study.begin(self._table(), Settings(solver="gradient").changed(self.settings))
        view = replace(View(workspace="watch", follow=False), **self.view)
        steps = tuple(step.built(study.settings, view) for step in self.steps)
        lesson = Lesson(self.title, self.about, steps)
        study = replace(study, lesson=lesson, defaults=DefaultColumns())  # no column is a guess
        return take_step(study, steps[0])

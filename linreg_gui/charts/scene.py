"""All that a chart may depend on."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from linreg_gui.charts.figure import Box, Figure
from linreg_gui.core.arrays import Flags
from linreg_gui.optim.state import State
from linreg_gui.study.run import Run
from linreg_gui.study.study import Study
from linreg_gui.study.view import View


@dataclass(frozen=True, eq=False)
class Selection:
    rows: Flags  # one for each row of the table


@dataclass(frozen=True, eq=False)
class Scene:
    study: Study
    view: View
    selection: Selection | None = None
    bandwidth: float | None = None  # where the slider is, while the study catches up with it
    zoom: Box | None = None
    pixels: tuple[int, int] = (640, 400)

    def compared(self) -> list[tuple[Run, State]]:
        """Each kept run with its state at the step on show."""
        return [(run, run.checkpoint(self.study.clock)) for run in self.study.others]


Chart = Callable[[Scene], Figure]

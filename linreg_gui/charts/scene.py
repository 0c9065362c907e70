"""The inputs to a chart: the study, the view options, the selection and the viewport."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from linreg_gui.charts.primitives.figure import Axis, Box, Figure
from linreg_gui.charts.primitives.palette import nth_colour
from linreg_gui.charts.run_colours import run_colours
from linreg_gui.core.arrays import Flags
from linreg_gui.optim.state import State
from linreg_gui.study.results.result import Result
from linreg_gui.study.runs.run import Run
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
    pixels: tuple[int, int] = (640, 400)  # the size of the plot inside its axes
    answer: bool = False  # show only the exact fit, and no runs
    printed: bool = False  # for an export: whole equations, and no handles

    @property
    def result(self) -> Result:
        """The fit to draw: the exact fit, or the current step."""
        return self.study.answer if self.answer else self.study.result

    @property
    def at_answer(self) -> bool:
        """Whether the fit to draw is the exact fit, which then needs no separate line."""
        return self.answer or self.result.exact or (self.printed and self.result.converged)

    @property
    def shows_optimum(self) -> bool:
        """Whether the exact fit exists, and needs a line of its own."""
        return not (self.study.problem.no_optimum or self.at_answer)

    def box(self, across: Axis, up: Axis) -> Box:
        """The part of a chart with these axes that is in view."""
        return self.zoom or Figure(across, up).box

    @property
    def fit_colour(self) -> str:
        return nth_colour(0) if self.answer else run_colours(self.study)[self.study.run.number]

    def compared(self) -> list[tuple[Run, State]]:
        """Return each of the other runs with its state at the current step."""
        others = () if self.answer else self.study.others
        return [(run, run.checkpoint(self.study.step)) for run in others]


Chart = Callable[[Scene], Figure]

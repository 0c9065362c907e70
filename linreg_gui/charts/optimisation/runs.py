"""Line styles, legends and coefficient paths, shared by the charts that show several runs."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.primitives.figure import Key, Line, Mark, Points
from linreg_gui.charts.run_colours import run_colours
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.study.runs.run import Run
from linreg_gui.study.study import Study

MAX_KEYS = 5


class Stroke(NamedTuple):
    """The colour, line width and opacity of one run."""

    colour: str
    width: float
    opacity: float = 1.0

    def line(self, x: Floats, y: Floats) -> Line:
        return Line(x, y, self.colour, self.width, opacity=self.opacity)

    def dots(self, x: Floats, y: Floats, size: float) -> Points:
        """Draw dots in this style. `size` is for the current run, and thinner runs get smaller."""
        size *= (self.width / CURRENT_WIDTH) ** 0.4
        return Points(x, y, self.colour, size=size, opacity=self.opacity)


CURRENT_WIDTH, RACING_WIDTH, OLDER_WIDTH = 2.8, 1.6, 1.2
OLDER_OPACITY = 0.5


def strokes(study: Study) -> dict[Run, Stroke]:
    """Each run's style, in drawing order.

    Older runs are thin and faded. Runs that race the current one are drawn thinly over it, so
    both show where they coincide.
    """
    colours, (current, *racing) = run_colours(study), study.playing_runs
    older = [run for run in study.others if run not in racing]
    return {
        **{run: Stroke(colours[run.number], OLDER_WIDTH, OLDER_OPACITY) for run in older},
        current: Stroke(colours[current.number], CURRENT_WIDTH),
        **{run: Stroke(colours[run.number], RACING_WIDTH) for run in racing},
    }


def run_keys(study: Study, runs: Iterable[Run]) -> list[Key]:
    """Legend entries for runs. If there are too many, those that are playing come first."""
    playing, colours = study.playing_runs, run_colours(study)
    ordered = sorted(runs, key=lambda run: (run not in playing, run.number))
    keys = [Key(study.describe(run), colours[run.number], "line") for run in ordered[:MAX_KEYS]]
    if len(ordered) > MAX_KEYS:
        keys.append(Key(f"and {len(ordered) - MAX_KEYS} more"))
    return [key._replace(names_run=True) for key in keys]


def rival_lines(
    scene: Scene, line_of: Callable[..., tuple[Floats, Floats]], colour: str = ""
) -> dict[str, Mark]:
    """Draw the other runs' fits. `line_of` gives x and y from a problem and scaled coefficients."""
    marks: dict[str, Mark] = {}
    for run, state in scene.compared():
        line = strokes(scene.study)[run].line(
            *line_of(run.problem, run.problem.scaled(state.theta))
        )
        marks[f"run {run.number}"] = replace(line, colour=colour or line.colour)
    return marks


def rival_keys(scene: Scene) -> list[Key]:
    """Legend entries for the other runs that are drawn on a chart of the fit."""
    return run_keys(scene.study, (run for run, _ in scene.compared()))


@cache_last
def theta_path(run: Run) -> tuple[Ints, Floats]:
    """The step numbers of a run's checkpoints, and θ at each as steps × parameters."""
    states = run.checkpoints
    return np.array([state.iteration for state in states]), np.array([s.theta for s in states])

"""What the charts of several runs share: their lines' widths, their legend and their paths."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.primitives.figure import Key, Line, Points
from linreg_gui.charts.primitives.palette import run_colour
from linreg_gui.charts.scene import Scene
from linreg_gui.core.arrays import Floats, Ints
from linreg_gui.core.cache import cache_last
from linreg_gui.study.runs.run import Run
from linreg_gui.study.study import Study

MAX_KEYS = 5


class Stroke(NamedTuple):
    """How one run is drawn. `depth` is 0 for the top run, and grows for those under it.

    A run is wider than those above it, so it still shows where they go the same way.
    """

    colour: str
    depth: float

    def line(self, x: Floats, y: Floats) -> Line:
        opacity = 1 - 0.1 * self.depth
        return Line(x, y, self.colour, 2 + 2 * self.depth, opacity=opacity)

    def dots(self, x: Floats, y: Floats, size: float) -> Points:
        return Points(x, y, self.colour, size=size + 2.2 * self.depth, opacity=1.0)


def strokes(runs: Iterable[Run]) -> dict[Run, Stroke]:
    """For runs in the order of drawing."""
    runs = list(runs)
    depths = np.linspace(0, min(len(runs) - 1, 3), len(runs))[::-1].tolist()
    return {
        run: Stroke(run_colour(run.number), depth) for run, depth in zip(runs, depths, strict=True)
    }


def run_keys(study: Study, runs: Iterable[Run]) -> list[Key]:
    """What sets each run apart. If there are too many, those that are playing come first."""
    playing = study.playing_runs
    ordered = sorted(runs, key=lambda run: (run not in playing, run.number))
    keys = [Key(study.describe(run), run_colour(run.number), "line") for run in ordered[:MAX_KEYS]]
    if len(ordered) > MAX_KEYS:
        keys.append(Key(f"and {len(ordered) - MAX_KEYS} more"))
    return keys


def rival_keys(scene: Scene) -> list[Key]:
    """For the lines of the other runs, beside a fit."""
    return run_keys(scene.study, (run for run, _ in scene.compared()))


@cache_last
def theta_path(run: Run) -> tuple[Ints, Floats]:
    """The kept steps, and θ at each as steps × parameters."""
    states = run.checkpoints
    return np.array([state.iteration for state in states]), np.array([s.theta for s in states])

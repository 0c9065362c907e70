"""A dot-and-whisker chart (forest plot): one named estimate with its interval on each line."""

from collections.abc import Sequence

import numpy as np

from linreg_gui.charts.primitives.figure import Axis, Figure, Line, Mark, Points, segment, separated
from linreg_gui.core.arrays import Floats

MIN_LINES = 6  # a few estimates stay together, and are not spread over the whole height
MAX_NAME = 28


def _short(name: str) -> str:
    """Shorten a name in its middle, since terms often differ only at their ends."""
    half = MAX_NAME // 2
    return name if len(name) <= MAX_NAME else f"{name[: half - 1]}…{name[-half:]}"


def interval_figure(
    names: Sequence[str], value: Floats, low: Floats, high: Floats, label: str
) -> Figure:
    """Draw a forest plot, from the top down. An estimate whose interval contains 0 is grey."""
    y = np.arange(len(names), dtype=float)[::-1]
    spare = max(MIN_LINES - len(names), 0) / 2 + 0.7
    up = Axis("", -spare, len(names) - 1 + spare, "text", tuple(map(_short, names))[::-1])
    marks: dict[str, Mark] = {"zero": segment((0, 0), up[1:3], "ink")}
    unclear = (low <= 0) & (high >= 0)
    for name, rows, colour in (("clear", ~unclear, "run0"), ("unclear", unclear, "muted")):
        if rows.any():
            ends = separated(low[rows], high[rows]), separated(y[rows], y[rows])
            marks[f"{name} intervals"] = Line(*ends, colour)
            marks[name] = Points(value[rows], y[rows], colour, size=8, opacity=1.0)
    return Figure(Axis(label).including(value, low, high, 0.0), up, marks)

"""Colours by role. The run colours follow Okabe and Ito, for colour-blind readers."""

import math
from collections.abc import Mapping

Palette = Mapping[str, str]

_LIGHT_RUNS = "#0072b2 #d55e00 #009e73 #b5559a #b07d00 #6b8e00 #6b4c9a #7a5230"
_DARK_RUNS = "#56b4e9 #ff8a4c #2ec79b #e594c4 #f0c33c #b5d94c #b39ddb #c9a27c"
RUN_COLOURS = len(_LIGHT_RUNS.split())

# From low values to high, lighter all the way.
_LIGHT_RAMP = "#3b1f70 #33589c #1d8a94 #43ad62 #d1a500"
_DARK_RAMP = "#8a6fd6 #5b97e0 #35bfc4 #77d977 #f7e24a"
RAMP_COLOURS = len(_LIGHT_RAMP.split())


def _palette(runs: str, ramp: str, **roles: str) -> Palette:
    roles |= {f"ramp{index}": colour for index, colour in enumerate(ramp.split())}
    return {f"run{index}": colour for index, colour in enumerate(runs.split())} | roles


LIGHT = _palette(
    _LIGHT_RUNS,
    _LIGHT_RAMP,
    paper="#ffffff",
    ink="#1c2330",
    muted="#5b6472",
    grid="#e9ecf0",
    data="#55627a",
    accent="#d55e00",
    selected="#d0188c",
    negative="#7b4fb0",
    positive="#e08214",
)
DARK = _palette(
    _DARK_RUNS,
    _DARK_RAMP,
    paper="#1b1e24",
    ink="#e8ebf0",
    muted="#a3abb8",
    grid="#2b3039",
    data="#aab5c8",
    accent="#ff8a4c",
    selected="#ff6ec7",
    negative="#b08ae0",
    positive="#f5a73c",
)


def nth_colour(index: int) -> str:
    return f"run{index % RUN_COLOURS}"


def run_colour(number: int) -> str:
    return nth_colour(number - 1)


def _polygon(radii: list[float]) -> list[tuple[float, float]]:
    turn = 2 * math.pi / len(radii)
    return [(r * math.sin(i * turn), -r * math.cos(i * turn)) for i, r in enumerate(radii)]


SHAPES = {
    "triangle": _polygon([0.64] * 3),
    "diamond": _polygon([0.62] * 4),
    "star": _polygon([0.66, 0.28] * 5),
}
"""Corners of each symbol but the circle, for a size of 1, with y pointing down."""

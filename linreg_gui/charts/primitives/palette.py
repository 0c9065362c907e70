"""Colours by role. The run colours follow Okabe and Ito, for colour-blind readers."""

import math
from collections.abc import Mapping

import numpy as np

Palette = Mapping[str, str]

_LIGHT_RUNS = "#0072b2 #d55e00 #009e73 #b5559a #b07d00 #6b8e00 #6b4c9a #7a5230"
_DARK_RUNS = "#56b4e9 #ff8a4c #2ec79b #e594c4 #f0c33c #b5d94c #b39ddb #c9a27c"
RUN_COLOURS = len(_LIGHT_RUNS.split())

# From low values to high, lighter all the way.
_LIGHT_RAMP = "#3b1f70 #33589c #1d8a94 #43ad62 #d1a500"
_DARK_RAMP = "#8a6fd6 #5b97e0 #35bfc4 #77d977 #f7e24a"
RAMP_COLOURS = len(_LIGHT_RAMP.split())

# The colour scale of the loss, from low to high. It has little contrast, so that paths stand out.
_LIGHT_LOSS = "#8fbfc0 #b4d6cd #d9e9d8 #f3f3e2 #fdf8ee"
_DARK_LOSS = "#3f6f73 #31565f #2a424f #26323f #242833"
LOSS_COLOURS = 64


def _interpolated(stops: str, count: int) -> list[str]:
    """`count` colours, evenly spaced along a scale that passes through `stops`."""
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops.split()]).T
    at, known = np.linspace(0, 1, count), np.linspace(0, 1, channels.shape[1])
    colours = np.column_stack([np.interp(at, known, channel) for channel in channels])
    return [f"#{colour.tobytes().hex()}" for colour in colours.round().astype(np.uint8)]


def _palette(runs: str, ramp: str, loss: str, **roles: str) -> Palette:
    roles |= {f"loss{index}": each for index, each in enumerate(_interpolated(loss, LOSS_COLOURS))}
    roles |= {f"ramp{index}": colour for index, colour in enumerate(ramp.split())}
    return {f"run{index}": colour for index, colour in enumerate(runs.split())} | roles


LIGHT = _palette(
    _LIGHT_RUNS,
    _LIGHT_RAMP,
    _LIGHT_LOSS,
    paper="#ffffff",
    ink="#1c2330",
    muted="#5b6472",
    grid="#e9ecf0",
    data="#55627a",
    contour="#3f6b70",
    accent="#d55e00",
    selected="#d0188c",
    negative="#7b4fb0",
    positive="#e08214",
)
DARK = _palette(
    _DARK_RUNS,
    _DARK_RAMP,
    _DARK_LOSS,
    paper="#1b1e24",
    ink="#e8ebf0",
    muted="#a3abb8",
    grid="#2b3039",
    data="#aab5c8",
    contour="#9cc4c6",
    accent="#ff8a4c",
    selected="#ff6ec7",
    negative="#b08ae0",
    positive="#f5a73c",
)


def nth_colour(index: int) -> str:
    return f"run{index % RUN_COLOURS}"


def loss_colour(fraction: float) -> str:
    """The colour at `fraction` of the way up the loss's colour scale."""
    return f"loss{round(fraction * (LOSS_COLOURS - 1))}"


def _polygon(radii: list[float]) -> list[tuple[float, float]]:
    """The vertices at these distances from the centre, at equal angles from the top."""
    turn = 2 * math.pi / len(radii)
    return [(r * math.sin(i * turn), -r * math.cos(i * turn)) for i, r in enumerate(radii)]


SHAPES = {
    "triangle": _polygon([0.64] * 3),
    "diamond": _polygon([0.62] * 4),
    "star": _polygon([0.66, 0.28] * 5),
}
"""Corners of each symbol but the circle, for a size of 1, with y pointing down."""

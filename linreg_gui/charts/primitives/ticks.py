"""Tick positions and labels for each kind of axis."""

import math
import re
from itertools import pairwise

import numpy as np

from linreg_gui.charts.primitives.figure import Axis
from linreg_gui.core.formatting import signed, superscript
from linreg_gui.data.table import format_value

Ticks = list[tuple[float, str]]
LINE = 12  # pixels that a label needs across its direction of reading
DAY = 86_400
CALENDAR = (
    *((n, "s", n / DAY) for n in (1, 5, 15, 30)),
    *((n, "m", 60 * n / DAY) for n in (1, 5, 15, 30, 60, 180, 360, 720)),
    *((n, "D", n) for n in (1, 2, 7, 14)),
    *((n, "M", 30.5 * n) for n in (1, 3, 6)),
    *((n, "Y", 365.25 * n) for n in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000)),
)
"""Steps between date ticks: how many of which unit, and about how many days that is."""


def ticks(axis: Axis, low: float, high: float, pixels: float, *, upright: bool) -> Ticks:
    """Return as many ticks as have room for their labels. `upright` is true for a y axis.

    A category has a tick at every level if the labels fit when they are rotated: see `rotation`.
    """
    if not 0 < high - low < math.inf:
        return []
    if axis.kind == "text":
        shown = range(max(0, math.ceil(low)), min(len(axis.levels), math.floor(high) + 1))
        stride = math.ceil(LINE * min(high - low, 1e9) / max(pixels, 1))
        return [(at, axis.levels[at]) for at in shown[:: max(stride, 1)]]

    def gives_scale(found: Ticks) -> bool:
        """Whether there are at least two ticks, not counting a 0 beyond an axis break."""
        return sum(not (axis.zero_gap and label == "0") for _, label in found) > 1

    room = max(2, int(pixels / (34 if upright else 60)))
    closer = (n for n in range(room, room + 4) if gives_scale(_ticks(axis, low, high, n)))
    room = next(closer, room)  # a short axis may need its ticks closer
    found = _ticks(axis, low, high, room)
    for most in range(room - 1, 0, -1):
        if (
            upright
            or (7.5 * max((len(t) for _, t in found), default=0) + 14) * len(found) <= pixels
        ):
            break
        fewer = _ticks(axis, low, high, most)
        if not gives_scale(fewer) and _are_apart(found, pixels / (high - low)):
            break
        found = fewer
    return found


def _are_apart(found: Ticks, pixels_per_unit: float) -> bool:
    """Check that no label along an x axis touches the next."""
    return all(
        (right - left) * pixels_per_unit >= 3.75 * (len(first) + len(second)) + 3
        for (left, first), (right, second) in pairwise(found)
    )


def rotation(spacing: float, widest: float, line: float) -> int:
    """Return the angle in degrees at which labels along an x axis do not overlap.

    The arguments are the distance between ticks, the widest label and the height of a line.
    """
    return 0 if widest + line / 2 <= spacing else 45 if spacing >= 1.3 * line else 90


def _ticks(axis: Axis, low: float, high: float, most: int) -> Ticks:
    """Choose about `most` ticks, by the method that suits the kind of axis."""
    if axis.kind == "date" and -719_000 < low < high < 2_900_000:
        return _date_ticks(low, high, most)
    if axis.kind == "duration" and max(-low, high) < 1e4 and 1 / DAY < high - low <= 14 * most:
        return _duration_ticks(low, high, most)
    if axis.kind == "share":
        return [(at, text) for at, text in _linear_ticks(low, high, most) if -1e-9 < at < 1 + 1e-9]
    if axis.kind == "log" and axis.zero_gap:
        zero, end = axis.zero_gap
        powers = _log_ticks(max(low, end), min(high, 308), max(most - 1, 1)) if high > end else []
        return [(zero, "0"), *powers] if low <= zero <= high else powers
    if axis.kind == "log":
        return _log_ticks(max(low, -320), min(high, 308), most)
    return _linear_ticks(low, high, most, axis.kind == "whole")


def _linear_ticks(low: float, high: float, most: int, finest: float = 0) -> Ticks:
    """Place ticks at multiples of 1, 2 or 5 times a power of ten, at least `finest` apart."""
    if not high - low > max(1e-15 * abs(low), 1e-300):  # zoomed in past what doubles can tell apart
        return []
    rough = max((high - low) / most, finest)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next((unit * n for n in (1, 2, 5) if unit * n >= rough * 0.999), unit * 10)
    largest = max(abs(low), abs(high), step)
    digits = min(17, math.floor(math.log10(largest)) - math.floor(math.log10(step)) + 1)
    values = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    decimals = max(0, -math.floor(math.log10(step)))
    if digits > 5 or (largest < 1e9 and decimals <= 4):
        form = f"{',' if largest >= 1e4 else ''}.{decimals}f"
        if largest < 1e15 and decimals < 15:
            return [(value, signed(format(value, form)) if value else "0") for value in values]
    scientific = (re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.{digits - 1}e}") for value in values)
    return [(at, signed(text) if at else "0") for at, text in zip(values, scientific, strict=True)]


def _log_ticks(low: float, high: float, most: int) -> Ticks:
    if high - low < 0.8:
        linear = _linear_ticks(10.0**low, 10.0**high, max(2, most - 1)) if low < high else []
        return [(math.log10(value), label) for value, label in linear if value > 0]
    found = [(1, round(power)) for power, _ in _linear_ticks(low, high, most, 1)]
    if (high - low) * 3 <= most + 1 or (len(found) < 2 and high - low < 2):
        found = [(n, power) for power in range(math.floor(low), math.ceil(high)) for n in (1, 2, 5)]
    found = [(n, power) for n, power in found if low <= power + math.log10(n) <= high]
    plain = all(-3 <= power <= 5 for _, power in found)

    def label(n: int, power: int) -> str:
        if plain:
            return f"{n * 10.0**power:,g}"
        tens = f"10{superscript(power)}"
        return tens if n == 1 else f"{n}×{tens}"

    return [(power + math.log10(n), label(n, power)) for n, power in found]


def _duration_ticks(low: float, high: float, most: int) -> Ticks:
    """Place ticks at round seconds, minutes or hours. Positions are in days."""
    step = next(days for _, _, days in CALENDAR if days * most >= high - low)
    values = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return [(value, signed(format_value(value, "duration"))) for value in values]


def _date_ticks(low: float, high: float, most: int) -> Ticks:
    count, unit, _ = next((each for each in CALENDAR if each[2] * most >= high - low), CALENDAR[-1])
    first, last = (
        int(np.datetime64(round(day * DAY), "s").astype(f"M8[{unit}]").astype(int))
        for day in (low, high)
    )
    first -= (first + 1970 * (unit == "Y")) % count
    moments = np.arange(first, last + 1, count).astype(f"M8[{unit}]")
    days = moments.astype("M8[s]").astype(float) / DAY
    labels = [
        str(moment) if unit in "YMD" or day % 1 == 0 else format_value(day, "date")[11:]
        for moment, day in zip(moments, days.tolist(), strict=True)
    ]
    labelled = zip(days.tolist(), labels, strict=True)
    return [(day, label.partition("T")[0]) for day, label in labelled if low <= day <= high]

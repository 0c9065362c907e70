"""The frame of a plot: scales, ticks and axis labels."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, Formatter, Locator, NullFormatter, NullLocator

from linreg_gui.charts.primitives.figure import Axis, Figure
from linreg_gui.charts.primitives.ticks import Ticks, rotation, ticks
from linreg_gui.core.cache import cache_last
from linreg_gui.export.figures.marks import PALETTE, Pen
from linreg_gui.export.figures.text import literal

TICK_TEXT = 0.9
MAX_MINOR_DECADES = 8


class AxisTicks(Locator):
    """A matplotlib locator that places ticks as the window does, for any axis limits."""

    def __init__(self, scale: Axis, pen: Pen) -> None:
        self._scale, self._pen = scale, pen

    def labelled(self) -> Ticks:
        """The value and label of each tick within the current limits."""
        axis: Any = self.axis
        upright, frame = axis.axis_name == "y", axis.axes.bbox
        points = (frame.height if upright else frame.width) * 72 / axis.axes.figure.dpi
        return self._ticks(tuple(axis.get_view_interval()), points, upright)

    @cache_last  # matplotlib asks about twenty times for one figure
    def _ticks(self, limits: tuple[float, float], points: float, upright: bool) -> Ticks:
        low, high = sorted(self._scale.place(np.array(limits)).tolist())
        found = ticks(self._scale, low, high, points / self._pen.pixel / TICK_TEXT, upright=upright)
        return [(self._scale.value_at(at), literal(text)) for at, text in found]

    def __call__(self) -> list[float]:
        return [value for value, _ in self.labelled()]


class TickLabels(Formatter):
    def __init__(self, locator: AxisTicks) -> None:
        self._locator = locator

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        labels = dict(self._locator.labelled())
        return [labels.get(value, f"{value:g}") for value in values]

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]


def _set_broken_scale(axes: Axes, scale: Axis, pen: Pen) -> None:
    """Give x a symmetric log scale, whose linear part holds 0 and is marked as a break."""
    assert scale.zero_gap and scale.break_span
    if axes.get_xscale() == "symlog":
        return
    zero, end = scale.zero_gap
    axes.set_xscale("symlog", linthresh=10**end, linscale=0.9 * (end - zero))
    decades = 10.0 ** np.arange(math.floor(end), min(math.ceil(scale.high), 300))
    minor = np.outer(decades, np.arange(1, 10)).ravel()
    axes.xaxis.set_minor_locator(FixedLocator(minor[minor > 10**end].tolist()))
    x = scale.values_at(np.array(scale.break_span))
    if scale.low < scale.break_span[0]:
        gap = Line2D(x, [0, 0], color="white", linewidth=3 * pen.pixel, solid_capstyle="butt")
        gap.set(marker=[(-1, -2), (1, 2)], markersize=9 * pen.pixel, markeredgewidth=pen.pixel)
        gap.set(markeredgecolor=PALETTE["ink"], transform=axes.get_xaxis_transform())
        gap.set(clip_on=False, zorder=5, in_layout=False, label="axis break")
        axes.add_artist(gap)


def set_scales(axes: Axes, plot: Figure, pen: Pen, *, grid: bool) -> None:
    """Set the limits and ticks of both axes."""
    for axis, scale in ((axes.xaxis, plot.x), (axes.yaxis, plot.y)):
        name, logarithmic = axis.axis_name, scale.kind == "log"
        low = max(scale.low, -300) if logarithmic else scale.low
        if scale.zero_gap:
            _set_broken_scale(axes, scale, pen)
        elif logarithmic != (axis.get_scale() == "log"):
            axes.set(**{f"{name}scale": "log" if logarithmic else "linear"})
        getattr(axes, f"set_{name}lim")(scale.value_at(low), scale.value_at(scale.high))
        axis.set_major_locator(locator := AxisTicks(scale, pen))
        axis.set_major_formatter(TickLabels(locator))
        axis.set_minor_formatter(NullFormatter())
        if logarithmic and scale.high - scale.low > MAX_MINOR_DECADES:
            axis.set_minor_locator(NullLocator())
        font = pen.face.font("".join(scale.levels) + "−⁻⁴⁹" * logarithmic, TICK_TEXT)
        axis.set_tick_params(labelfontfamily=font.get_family(), labelsize=font.get_size())
    axes.grid(grid)
    if grid:
        axes.grid(color=PALETTE["grid"], linewidth=pen.pixel)
    if plot.projected:
        axes.set_axis_off()


def rotate_levels(axes: Axes, x: Axis, pen: Pen, width: float) -> None:
    """Rotate a category's labels if they would overlap on an axis of `width` points."""
    found = ticks(x, x.low, x.high, width / pen.pixel / TICK_TEXT, upright=False)
    if x.kind != "text" or len(found) < 2:
        return
    spacing = (found[1][0] - found[0][0]) * width / (x.high - x.low)
    widest = max(pen.face.width(literal(text), TICK_TEXT) for _, text in found)
    if angle := rotation(spacing, widest, 1.2 * pen.face.size * TICK_TEXT):
        axes.tick_params("x", labelrotation=angle, labelrotation_mode="xtick")


def set_labels(axes: Axes, labels: Sequence[str], pen: Pen, room: Sequence[float]) -> None:
    """Set the x and y labels, wrapped to the `room` in points along each axis."""
    for axis, label, length in zip((axes.xaxis, axes.yaxis), labels, room, strict=True):
        text, font = pen.face.fitted(label, math.ceil(length))
        axis.set_label_text(text, fontproperties=font)

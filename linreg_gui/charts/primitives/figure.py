"""A chart as plain data: axes, marks and a legend. Colours are role names in a palette."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from linreg_gui.core.arrays import Flags, Floats, Ints

Symbol = Literal["circle", "triangle", "star", "diamond"]


class Axis(NamedTuple):
    """An axis title, range and tick format. On a log axis, positions are base-10 logarithms."""

    label: str = ""
    low: float = 0.0
    high: float = 1.0
    kind: Literal["number", "whole", "share", "log", "date", "duration", "text"] = "number"
    levels: tuple[str, ...] = ()
    # A log axis that shows 0 has a break. These are the positions of 0 and of the value at which
    # the log scale begins. Between them the scale is linear.
    zero_gap: tuple[float, float] | None = None

    def with_zero(self, smallest: float, largest: float) -> Axis:
        """Return this log axis with a break, and 0 beyond it, for this range of positive values."""
        width = 0.15 + 0.1 * float(np.log10(largest) - np.log10(smallest))
        end = float(np.log10(smallest)) - 0.2 * width
        return self._replace(zero_gap=(end - width, end))

    @property
    def break_span(self) -> tuple[float, float] | None:
        """The positions between which the axis and the lines are interrupted."""
        if self.zero_gap is None:
            return None
        zero, end = self.zero_gap
        return zero + 0.5 * (end - zero), zero + 0.7 * (end - zero)

    def including(self, *values: Floats | float, margin: float = 0.05) -> Axis:
        """Return this axis with a range that covers every finite value, plus a margin."""
        low, high = np.inf, -np.inf
        for each in map(np.atleast_1d, values):
            if len(each) and not np.isfinite(each.min() + each.max()):
                each = each[np.isfinite(each)]
            if len(each):
                low, high = min(low, float(each.min())), max(high, float(each.max()))
        if low > high:
            return self
        low, high = max(low, -1e300), min(high, 1e300)
        pad = margin * (high - low)
        if high - low <= 1e-14 * abs(low):
            pad = 0.5 if self.kind != "number" else 0.05 * abs(low) or 0.5
        return self._replace(low=low - pad, high=high + pad)

    @np.errstate(all="ignore")
    def place(self, values: Floats) -> Floats:
        """Convert data values to positions. A value that a log axis cannot show becomes NaN."""
        if self.kind != "log":
            return values
        if self.zero_gap is None:
            return np.where(values > 0, np.log10(values), np.nan)
        zero, end = self.zero_gap
        return np.where(values > 10**end, np.log10(values), zero + (end - zero) * values / 10**end)

    def values_at(self, positions: Floats) -> Floats:
        """Convert positions to data values. This is the inverse of `place`."""
        if self.kind != "log":
            return positions
        powers = 10 ** np.minimum(positions, 300)
        if self.zero_gap is None:
            return powers
        zero, end = self.zero_gap
        return np.where(positions > end, powers, 10**end * (positions - zero) / (end - zero))

    def value_at(self, position: float) -> float:
        """Convert one position to its data value."""
        return float(self.values_at(np.array(position)))


class Box(NamedTuple):
    """A rectangle in the plot's units."""

    left: float
    right: float
    bottom: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def size(self) -> Floats:
        return np.array([self.width, self.height])

    @property
    def centre(self) -> Floats:
        return np.array([self.left + self.right, self.bottom + self.top]) / 2

    def scaled(self, factors: Floats) -> Box:
        """Return the box with its x and y multiplied by two positive factors."""
        return Box(*(np.repeat(factors, 2) * self).tolist())

    @staticmethod
    def around(centre: Floats, half: Floats) -> Box:
        (left, bottom), (right, top) = (centre - half).tolist(), (centre + half).tolist()
        return Box(left, right, bottom, top)

    def contains(self, x: Floats, y: Floats) -> Flags:
        return (x >= self.left) & (x <= self.right) & (y >= self.bottom) & (y <= self.top)


@dataclass(frozen=True, eq=False)
class Line:
    """A polyline, with a gap wherever a value is not finite."""

    x: Floats
    y: Floats
    colour: str
    width: float = 2.0
    dashed: bool = False
    opacity: float = 1.0
    solid: bool = False  # it stays unbroken even in print, where each group has its own dashes


@dataclass(frozen=True, eq=False)
class Points:
    """A scatter of markers. `size` is their diameter in pixels."""

    x: Floats
    y: Floats
    colour: str = "data"
    rows: Ints | None = None  # each point's row in the table, if it has one
    size: float = 7.0
    symbol: Symbol = "circle"
    hollow: bool = False
    opacity: Floats | float = 0.8

    def part(self, chosen: Flags | Ints | slice) -> Points:
        """Return the chosen subset of the points."""
        rows = None if self.rows is None else self.rows[chosen]
        opacity = self.opacity[chosen] if isinstance(self.opacity, np.ndarray) else self.opacity
        return replace(self, x=self.x[chosen], y=self.y[chosen], rows=rows, opacity=opacity)


@dataclass(frozen=True, eq=False)
class Area:
    """A filled band between a lower and an upper curve."""

    x: Floats
    low: Floats
    high: Floats
    colour: str
    opacity: float = 0.18

    def outlines(self) -> list[tuple[Floats, Floats]]:
        """Return a closed polygon for each interval of x in which both curves are finite."""
        known = np.isfinite(self.x) & np.isfinite(self.low) & np.isfinite(self.high)
        edges = np.flatnonzero(np.diff(np.r_[False, known, False])).reshape(-1, 2)
        return [
            (np.r_[self.x[a:b], self.x[a:b][::-1]], np.r_[self.low[a:b], self.high[a:b][::-1]])
            for a, b in edges
        ]


@dataclass(frozen=True, eq=False)
class Polygon:
    """A filled shape with no border, filled by the non-zero winding rule.

    NaN separates its outlines. Each outline ends at its first point, and a hole runs the opposite
    way round.
    """

    x: Floats
    y: Floats
    colour: str
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Shade:
    """An image in one colour, with an opacity from 0 to 255 for each cell. Row 0 is the bottom."""

    opacity: np.ndarray[tuple[int, ...], np.dtype[np.uint8]]
    box: Box
    colour: str
    smooth: bool = True


class Label(NamedTuple):
    x: float
    y: float
    text: str
    colour: str = "ink"
    anchor: tuple[float, float] = (0.5, 1.0)  # the text's own point at (x, y), from top left
    small: bool = False  # at `SMALL_TEXT` times the usual size, and with no background


SMALL_TEXT = 0.85

Mark = Line | Points | Area | Polygon | Shade | Label


class Key(NamedTuple):
    """An entry in the strip above the plot: a legend entry, an equation or a caption."""

    text: str
    colour: str = "muted"
    swatch: Literal["", "line", "dashed", "area", "faint area"] | Symbol = ""
    whole_row: bool = False
    equation: bool = False  # it states the fit, and a figure for print may do without it
    typeset: str = ""  # the same text for print, with LaTeX between dollar signs
    is_title: bool = False  # of the legend entries that follow it
    names_run: bool = False  # several charts have the same entry


def legend_title(name: str) -> Key:
    """Return the key that names the legend entries after it."""
    return Key(f"{name}:", "ink", is_title=True)


@dataclass(frozen=True, eq=False)
class Figure:
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    marks: Mapping[str, Mark] = field(default_factory=dict)  # drawn in this order
    keys: tuple[Key, ...] = ()
    movable: tuple[str, str] | None = None  # the columns that dragging a point edits
    hint: str = ""  # what a click or a drag does. The window shows it, and exports do not
    title: str = ""  # what the chart is, as a caption for print
    projected: bool = False  # a 3D view: its axes are among its marks, so no frame or grid is drawn
    panels: tuple[Figure, ...] = ()  # a grid of small charts in place of marks, row by row
    columns: int = 0  # of the grid; by default as many as suit the room

    @property
    def box(self) -> Box:
        return Box(self.x.low, self.x.high, self.y.low, self.y.high)


def message(text: str) -> Figure:
    """Return an empty figure with a caption that explains why there is no plot."""
    return Figure(keys=(Key(text),))


def segment(
    x: tuple[float, float], y: tuple[float, float], colour: str, dashed: bool = True
) -> Line:
    return Line(np.array(x), np.array(y), colour, 1.0 if dashed else 2.0, dashed)


def dot(x: float, y: float, colour: str, size: float = 10.0, symbol: Symbol = "circle") -> Points:
    return Points(np.array([x]), np.array([y]), colour, None, size, symbol, opacity=1.0)


def separated(*parts: Floats) -> Floats:
    """Join many short lines with NaN. Line i passes through element i of each part."""
    return np.column_stack([*parts, np.full(len(parts[0]), np.nan)]).ravel()


def jitter(rows: Ints) -> Floats:
    """Return a repeatable jitter between −½ and ½ for each row."""
    return np.sin(rows * 12.9898 + 1) * 43758.5453 % 1 - 0.5


def point_size(count: int) -> float:
    """Return the marker diameter in pixels for a scatter of `count` points."""
    return 10.0 if count <= 30 else 7.0 if count <= 500 else 5.0

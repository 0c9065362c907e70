"""Orthographic projection of a 3D chart to ordinary marks, with its axes."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.primitives.figure import (
    Axis,
    Figure,
    Key,
    Label,
    Line,
    Mark,
    Polygon,
    separated,
)
from linreg_gui.charts.primitives.ticks import ticks
from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import shortened

HEIGHT = 0.72
"""The length of the vertical axis. The floor is a square with sides of 1."""

MAX_WIDENING = 1.3
"""The picture is stretched sideways by up to this factor, to use a wide plot."""

ELEVATIONS = 0.0, 90.0
"""The camera is never under the floor, so higher marks can simply be drawn over lower ones."""

MARGINS = 46, 20, 26
"""Pixels left for labels: at each side, at the top and at the bottom."""

CHARACTER_WIDTH = 6.8  # in pixels, on average


class Camera(NamedTuple):
    """Angles in degrees. At an azimuth of 0, x runs to the right and y away from the viewer."""

    azimuth: float
    elevation: float

    def turned(self, azimuth: float, elevation: float) -> Camera:
        """The camera after turning by these angles."""
        low, high = ELEVATIONS
        return Camera(
            round((self.azimuth + azimuth + 180) % 360 - 180, 1),
            round(min(max(self.elevation + elevation, low), high), 1),
        )


@dataclass(frozen=True)
class Projection:
    """Maps points on three axes to pixels, measured from the bottom left of the plot."""

    axes: tuple[Axis, Axis, Axis]
    camera: Camera
    pixels: tuple[int, int]

    @cached_property
    def _matrix(self) -> Floats:
        """The 2 × 3 projection of the centred unit cube to pixels. Turning keeps the scale."""
        turn, tilt = map(math.radians, self.camera.turned(0, 0))
        side, top, bottom = MARGINS
        tallest = 1.36 * math.sin(tilt) + HEIGHT * math.cos(tilt)
        width, height = self.pixels[0] - 2 * side, self.pixels[1] - top - bottom
        scale = max(min(width / math.sqrt(2), height / tallest), 10)
        right = [math.cos(turn), -math.sin(turn), 0]
        up = [math.sin(turn) * math.sin(tilt), math.cos(turn) * math.sin(tilt)]
        wide = min(max(width / math.sqrt(2), scale), MAX_WIDENING * scale)
        return np.array([right, [*up, HEIGHT * math.cos(tilt)]]) * [[wide], [scale]]

    @cached_property
    def _ranges(self) -> Floats:
        """The low end and the length of each axis, as 2 × 3 × 1."""
        return np.array([[axis.low, axis.high - axis.low] for axis in self.axes]).T[..., None]

    @cached_property
    def _centre(self) -> Floats:
        _, top, bottom = MARGINS
        return np.array([[self.pixels[0]], [self.pixels[1] + bottom - top]]) / 2

    def _from_cube(self, points: Floats) -> Floats:
        """Project 3 × n points of the unit cube to 2 × n pixels."""
        return self._centre + self._matrix @ (points - 0.5)

    @np.errstate(all="ignore")
    def project(self, x: Floats, y: Floats, z: Floats) -> tuple[Floats, Floats]:
        low, span = self._ranges
        across, up = self._from_cube((np.array([x, y, z]) - low) / span)
        return across, up

    def figure(self, marks: dict[str, Mark], keys: list[Key], title: str) -> Figure:
        """A figure of marks that have been projected, in front of the three axes."""
        width, height = self.pixels
        backdrop, labels = _axis_marks(self)
        return Figure(
            Axis("", 0, width),
            Axis("", 0, height),
            backdrop | marks | labels,
            tuple(keys),
            hint="Drag to rotate.",
            title=title,
            projected=True,
        )

    @cached_property
    def _far_corner(self) -> tuple[float, float]:
        """The corner of the floor that is furthest from the viewer."""
        turn = math.radians(self.camera.azimuth)
        return float(math.sin(turn) >= 0), float(math.cos(turn) >= 0)

    @cached_property
    def _ticks(self) -> list[list[tuple[float, str]]]:
        """The ticks of each axis: their positions as fractions of its length, and their labels."""
        found = []
        for index, length in enumerate(np.hypot(*self._matrix).tolist()):
            axis = self.axes[index]
            marked = ticks(axis, axis.low, axis.high, 1.6 * length, upright=index == 2)
            found.append([((at - axis.low) / (axis.high - axis.low), text) for at, text in marked])
        return found

    def backdrop(self) -> dict[str, Mark]:
        """The floor and the two far walls, with their grid lines."""
        (far_x, far_y), (xs, ys, zs) = self._far_corner, self._ticks
        near_x, near_y = 1 - far_x, 1 - far_y
        lines: list[list[tuple[float, float, float]]] = []
        lines += [[(x, near_y, 0), (x, far_y, 0), (x, far_y, 1)] for x, _ in xs]
        lines += [[(near_x, y, 0), (far_x, y, 0), (far_x, y, 1)] for y, _ in ys]
        lines += [[(near_x, far_y, z), (far_x, far_y, z), (far_x, near_y, z)] for z, _ in zs]
        corners = np.array(lines, dtype=float).reshape(-1, 3, 3).transpose(2, 1, 0)
        grid = self._from_cube(np.array([separated(*each) for each in corners]))
        floor = self._from_cube(np.array([[0, 1, 1, 0, 0], [0, 0, 1, 1, 0], [0.0] * 5]))
        upright = self._from_cube(np.array([[*self._left, 0], [*self._left, 1]]).T)
        return {
            "floor": Polygon(floor[0], floor[1], "grid", 0.4),
            "grid": Line(grid[0], grid[1], "muted", 1, opacity=0.16),
            "floor edge": Line(floor[0], floor[1], "muted", 1, opacity=0.5),
            "upright": Line(upright[0], upright[1], "muted", 1, opacity=0.5),
        }

    @cached_property
    def _left(self) -> tuple[float, float]:
        """The leftmost corner of the floor, where the vertical axis stands."""
        return float(self._matrix[0, 0] < 0), float(self._matrix[0, 1] < 0)

    def labels(self) -> dict[str, Mark]:
        """Tick labels and titles, along the two near edges of the floor and the vertical axis."""
        near = 1 - np.array([*self._far_corner, 1.0])
        labels: dict[str, Mark] = {}
        for index, (name, axis) in enumerate(zip("xyz", self.axes, strict=True)):
            along = self._matrix[:, index]
            if np.hypot(*along) < 40:  # it is seen from its end
                continue
            start = np.array([*self._left, 0.0]) if name == "z" else near.copy()
            start[index] = 0
            origin = self._from_cube(start[:, None])[:, 0]
            out = np.array([along[1], -along[0]]) / np.hypot(*along)
            out *= -1 if name == "z" or out[1] > 0 else 1
            if name != "z" and abs(out[1]) < 1e-6:
                out[0] = math.copysign(1, origin[0] - self.pixels[0] / 2)
            anchor = 0.5 - 0.5 * float(np.clip(2.5 * out[0], -1, 1)), 0.5 + 0.5 * float(out[1])
            shown = [tick for tick in self._ticks[index] if name == "z" or 0.04 < tick[0] < 0.96]
            for share, text in shown:
                x, y = (origin + share * along).tolist()
                labels[f"{name} tick {text}"] = Label(x, y, text, "muted", anchor, small=True)
            widest = max((len(text) for _, text in shown), default=0)
            x, y = (origin + along / 2 + out * (6 * widest + 22, 21)).tolist()
            if name == "z":
                (x, y), anchor = (origin + along + (0, 5)).tolist(), (0.5, 1.0)
            title = shortened(axis.label, 36)
            width = CHARACTER_WIDTH * len(title)
            inside = min(max(x, anchor[0] * width), self.pixels[0] - (1 - anchor[0]) * width)
            if name != "z" and abs(inside - x) > 8:  # it would cover the ticks, so it goes below
                y = max(min(origin[1], origin[1] + along[1]) - 8, 10.0)
            labels[f"{name} title"] = Label(inside, y, title, "ink", anchor)
        return labels


@lru_cache(maxsize=8)
def _axis_marks(projection: Projection) -> tuple[dict[str, Mark], dict[str, Mark]]:
    """The backdrop and the labels. They are cached, as the window repaints only new objects."""
    return projection.backdrop(), projection.labels()

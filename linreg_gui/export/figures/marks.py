"""Drawing each kind of mark as a matplotlib artist."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any, assert_never

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Annotation

from linreg_gui.charts.primitives.figure import (
    SMALL_TEXT,
    Area,
    Figure,
    Label,
    Line,
    Mark,
    Points,
    Polygon,
    Shade,
)
from linreg_gui.charts.primitives.palette import LIGHT, RUN_COLOURS, nth_colour
from linreg_gui.core.arrays import Floats
from linreg_gui.export.figures.text import Typeface, literal

TEXT_PIXELS = 12
"""Marks are sized in pixels beside text of this size, and grow with the figure's text."""
PALETTE = {**LIGHT, "ink": "#000000"}
# matplotlib's marker for each symbol, and the scale that gives it the size that the window does.
SYMBOLS = {"circle": ("o", 1.0), "triangle": ("^", 1.1), "diamond": ("D", 0.85), "star": ("*", 1.4)}
GROUP_MARKERS = (
    *(("o", False), ("s", True), ("^", False), ("x", False)),
    *(("D", True), ("+", False), ("v", False), ("<", True), ("p", False), (">", True)),
)
"""A marker for each group, and whether it is hollow. Neighbours differ clearly in grey."""
DASHED = (4.0, 3.0)
GROUP_DASHES = (
    *((), (5, 1.6), (1, 1.2), (5, 1.3, 1, 1.3)),
    *((2.4, 1.2), (9, 2), (5, 1.2, 1, 1.2, 1, 1.2), (1, 2.8)),
)


class Pen:
    """The look of a figure's marks.

    On `paper`, marks are finer, and groups that differ only by colour in the window also get
    their own markers and dashes.
    """

    def __init__(self, face: Typeface, plots: Sequence[Figure], *, paper: bool) -> None:
        self.face, self.pixel = face, face.size / TEXT_PIXELS  # in points
        self._line_scale, self._point_scale = (0.7, 0.8) if paper else (1.0, 1.0)
        self._point_scale *= 0.7 if len(plots) > 1 else 1.0
        marks = [mark for plot in plots for mark in plot.marks.values()] if paper else []
        points = [mark for mark in marks if isinstance(mark, Points) and mark.rows is not None]
        lines = [mark for mark in marks if isinstance(mark, Line) and not mark.dashed]
        taken = {SYMBOLS[m.symbol][0] for m in marks if isinstance(m, Points)} - {"o"}
        free = [each for each in GROUP_MARKERS if each[0] not in taken]
        has_symbols = _group_colours(each for each in points if each.symbol != "circle")
        self.markers = {} if has_symbols else _assigned(_group_colours(points), free)
        self.dashes = _assigned(_group_colours(lines), GROUP_DASHES)
        self.line_colours = {line.colour for line in lines}

    def line(self, colour: str, width: float, *, dashed: bool) -> dict[str, Any]:
        """Return the keywords of a `Line2D`."""
        dashes = DASHED if dashed else self.dashes.get(colour)
        return {
            "color": PALETTE[colour],
            "linewidth": width * self.pixel * self._line_scale,
            "linestyle": (0, dashes) if dashes else "solid",
            "solid_capstyle": "butt",
        }

    def marker(self, points: Points) -> tuple[str, float, bool]:
        """Return matplotlib's marker, its size in points, and whether it is hollow."""
        (marker, scale), hollow = SYMBOLS[points.symbol], points.hollow
        if marker == "o" and not hollow and points.colour in self.markers:
            marker, hollow = self.markers[points.colour]
            scale = 0.8 if hollow else 1.0
        return marker, points.size * self.pixel * self._point_scale * scale, hollow

    def points(self, points: Points) -> dict[str, Any]:
        """Return the keywords of a `Line2D`, for points that all have the same opacity."""
        marker, size, hollow = self.marker(points)
        opacity = min(float(points.opacity) * (1.25 if hollow else 1), 1)  # an outline is paler
        colour = to_rgba(PALETTE[points.colour], opacity)
        return {
            "marker": marker,
            "markersize": size,
            "markerfacecolor": "none" if hollow else colour,
            "markeredgecolor": colour,
            "markeredgewidth": 1.3 * self.pixel * self._line_scale * (hollow or marker in "x+"),
        }


def _group_colours(marks: Iterable[Line | Points]) -> list[str]:
    colours = {mark.colour for mark in marks}
    return [colour for colour in map(nth_colour, range(RUN_COLOURS)) if colour in colours]


def _assigned(groups: list[str], styles: Iterable[Any]) -> dict[str, Any]:
    """Map each group to a style, cycling through them. A single group gets none."""
    return dict(zip(groups, cycle(styles))) if len(groups) > 1 else {}


def _path(outlines: Iterable[tuple[Floats, Floats]], plot: Figure) -> Path:
    """Join outlines into one closed matplotlib path, in the data's units."""
    corners = (np.c_[plot.x.values_at(x), plot.y.values_at(y)] for x, y in outlines)
    closed = (Path(np.r_[each, each[:1]], closed=True) for each in corners if len(each) > 2)
    return Path.make_compound_path(*closed)


def _outlines(polygon: Polygon) -> list[tuple[Floats, Floats]]:
    """Split a polygon into its outlines, at each NaN."""
    known = np.r_[False, np.isfinite(polygon.x + polygon.y), False]
    ends = np.flatnonzero(np.diff(known)).reshape(-1, 2)
    return [(polygon.x[start:end], polygon.y[start:end]) for start, end in ends]


def _scatter(axes: Axes, points: Points, plot: Figure, pen: Pen) -> Artist:
    x, y = plot.x.values_at(points.x), plot.y.values_at(points.y)
    if not isinstance(points.opacity, np.ndarray):
        return axes.add_line(Line2D(x, y, linestyle="none", **pen.points(points)))
    marker, size, _ = pen.marker(points)
    colours = np.repeat(to_rgba_array(PALETTE[points.colour]), len(x), axis=0)
    colours[:, 3] = np.clip(np.nan_to_num(points.opacity), 0, 1)
    return axes.scatter(
        x, y, size**2, colours, marker=marker, linewidths=pen.pixel * (marker in "x+")
    )


def _image(axes: Axes, shade: Shade) -> Artist:
    cells = np.empty((*shade.opacity.shape, 4), dtype=np.uint8)
    cells[..., :3], cells[..., 3] = tuple(bytes.fromhex(PALETTE[shade.colour][1:])), shade.opacity
    smoothing = "bilinear" if shade.smooth else "none"
    image = AxesImage(axes, origin="lower", interpolation=smoothing, extent=tuple(shade.box))  # type: ignore[arg-type]
    image.set_data(cells)
    image.set_transform(axes.transLimits + axes.transAxes)  # on a log axis, it spans logarithms
    return axes.add_image(image)


def _label(axes: Axes, label: Label, plot: Figure, pen: Pen) -> Artist:
    """Draw a text label. Its anchor refers to a box with a margin, as in the window."""
    text, scale = literal(label.text), SMALL_TEXT if label.small else 1.0
    width, height = pen.face.width(text, scale) + 6 * pen.pixel, (14 * scale + 6) * pen.pixel
    offset = (0.5 - label.anchor[0]) * width, (label.anchor[1] - 0.5) * height
    backed = len(label.text) > 3 and not label.small
    annotation = Annotation(
        text,
        (plot.x.value_at(label.x), plot.y.value_at(label.y)),
        offset,
        textcoords="offset points",
        ha="center",
        va="center",
        color=PALETTE[label.colour],
        fontproperties=pen.face.font(text, scale),
        bbox={"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1} if backed else None,
        clip_on=False,
    )
    return axes.add_artist(annotation)


def _artist(axes: Axes, mark: Mark, plot: Figure, pen: Pen) -> Artist:
    match mark:
        case Line():
            keywords = pen.line(mark.colour, mark.width, dashed=mark.dashed)
            keywords |= {"linestyle": "solid"} if mark.solid else {}
            x, y = plot.x.values_at(mark.x), plot.y.values_at(mark.y)
            return axes.add_line(Line2D(x, y, alpha=mark.opacity, **keywords))
        case Points():
            return _scatter(axes, mark, plot, pen)
        case Area() | Polygon():
            path = _path(mark.outlines() if isinstance(mark, Area) else _outlines(mark), plot)
            colour = to_rgba(PALETTE[mark.colour], mark.opacity)
            return axes.add_artist(PathPatch(path, facecolor=colour, linewidth=0, snap=False))
        case Shade():
            return _image(axes, mark)
        case Label():
            return _label(axes, mark, plot, pen)
    assert_never(mark)


def draw_marks(axes: Axes, marks: Mapping[str, Mark], plot: Figure, pen: Pen) -> list[Artist]:
    """Add the marks in order, in the data's units. Each artist's label is its mark's name."""
    artists = []
    for index, (name, mark) in enumerate(marks.items()):
        artists.append(artist := _artist(axes, mark, plot, pen))
        artist.set_label(name)
        artist.set_zorder(1 + index / len(marks))  # above the grid and below the frame
        artist.set_in_layout(False)
    return artists

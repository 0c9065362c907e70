"""The text round a plot: equations, the legend, the parameter box and notes."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from linreg_gui.charts.primitives import strip
from linreg_gui.charts.primitives.figure import Area, Box, Figure, Key, Label, Line, Points
from linreg_gui.export.figures.marks import PALETTE, Pen
from linreg_gui.export.figures.text import in_text_font, literal
from linreg_gui.study.settings.figure_style import CORNERS

LEGEND_TEXT = 0.9
HANDLE, HANDLE_GAP, COLUMN_GAP = 2.2, 0.5, 1.2  # in units of the legend's text size


class SortedKeys(NamedTuple):
    statements: list[Key]  # equations, and other keys that take a whole line
    heading: str  # of the legend, such as the name of the column that colours the points
    entries: list[Key]
    notes: list[Key]


def sort_keys(keys: Iterable[Key]) -> SortedKeys:
    """Sort keys into statements, the legend's title, its entries and notes."""
    keys = list(dict.fromkeys(keys))
    rest = [key for key in keys if not (key.equation or key.whole_row)]
    at = next((i for i, key in enumerate(rest) if key.is_title), None)
    heading = "" if at is None else rest[at].text.removesuffix(":")
    rest = rest if at is None else [*rest[at + 1 :], *rest[:at]]
    return SortedKeys(
        [key for key in keys if key.equation or key.whole_row],
        heading,
        [key for key in rest if key.swatch],
        [key for key in rest if not key.swatch],
    )


def _handle(key: Key, pen: Pen) -> Artist:
    """Make the sample beside a key's text. A group's sample has its marker and its line."""
    match swatch := strip.swatch(key, 0, 0):
        case Area():
            return Patch(facecolor=PALETTE[key.colour], alpha=swatch.opacity, linewidth=0)
        case Line():
            return Line2D([], [], **pen.line(key.colour, swatch.width, dashed=swatch.dashed))
        case Points():
            has_line = key.colour in pen.dashes and key.colour in pen.line_colours
            line = pen.line(key.colour, 1.8 * has_line, dashed=False) if has_line else {"ls": ""}
            return Line2D([], [], **line, **pen.points(swatch))
    return Line2D([], [], linestyle="none")


def make_legend(
    parent: Any,
    keys: Sequence[Key],
    pen: Pen,
    room: float,
    *,
    heading: str = "",
    in_rows: bool = False,
    framed: bool = False,
    scale: float = LEGEND_TEXT,
) -> Legend:
    """Make a legend of at most `room` points across: one column, or as many as fit `in_rows`."""
    face, has_handles = pen.face, any(key.swatch for key in keys)
    em = face.size * scale
    handle = (HANDLE + HANDLE_GAP) * em * has_handles
    texts = [in_text_font(key.typeset) or literal(key.text) for key in keys]
    fitted = [face.fitted(text, max(room - handle, em), scale) for text in texts]
    columns = 1
    if in_rows:
        widths = np.array([face.width(text, scale) for text, _ in fitted]) + handle
        for count in range(2, len(keys) + 1):
            needed = sum(part.max() + COLUMN_GAP * em for part in np.array_split(widths, count))
            columns = count if needed - COLUMN_GAP * em <= room else columns
    title, title_font = face.fitted(literal(heading), room, scale)
    legend = Legend(
        parent,
        [_handle(key, pen) for key in keys],
        [text for text, _ in fitted],
        loc="upper left",
        ncols=columns,
        fontsize=em,
        title=title,
        title_fontproperties=title_font,
        alignment="left",
        frameon=framed,
        fancybox=False,
        edgecolor="0.4",
        borderpad=0.45 * framed,
        borderaxespad=0,
        labelspacing=0.35,
        columnspacing=COLUMN_GAP,
        handlelength=HANDLE * has_handles,
        handletextpad=HANDLE_GAP * has_handles,
    )
    for text, (_, font) in zip(legend.get_texts(), fitted, strict=True):
        text.set_fontproperties(font)
    legend.get_frame().set_linewidth(0.6 * pen.pixel)
    legend.set_in_layout(False)
    return legend


def _is_clear(plot: Figure, box: Box) -> bool:
    """Check that no point, line, band or label is inside a box."""
    for mark in plot.marks.values():
        if isinstance(mark, Area):
            across = (mark.x >= box.left) & (mark.x <= box.right)
            covers = (across & (mark.high > box.bottom) & (mark.low < box.top)).any()
        elif isinstance(mark, Line) and 1 < len(mark.x) < 100:  # its segments may be long
            covers = box.contains(*(np.linspace(v[:-1], v[1:], 30) for v in (mark.x, mark.y))).any()
        elif isinstance(mark, Line | Points | Label):
            covers = box.contains(np.asarray(mark.x), np.asarray(mark.y)).any()
        else:
            covers = np.True_
        if covers:
            return False
    return True


@np.errstate(all="ignore")
def empty_corners(plot: Figure, width: float, height: float) -> list[str]:
    """List the corners in which a box hides nothing. Its size is in fractions of the plot's."""
    if max(width, height) > 0.9:
        return []
    whole, found = plot.box, []
    for corner, (across, up) in CORNERS.items():
        left = whole.left + whole.width * (1 - width) * across
        bottom = whole.bottom + whole.height * (1 - height) * up
        box = Box(left, left + whole.width * width, bottom, bottom + whole.height * height)
        if _is_clear(plot, box):
            found.append(corner)
    return found

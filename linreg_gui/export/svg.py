"""Any chart as a self-contained SVG picture."""

import base64
import html
import io
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.primitives import strip
from linreg_gui.charts.primitives.drawing import drawable
from linreg_gui.charts.primitives.figure import (
    Area,
    Box,
    Figure,
    Key,
    Label,
    Line,
    Mark,
    Points,
    Shade,
)
from linreg_gui.charts.primitives.palette import LIGHT, SHAPES
from linreg_gui.charts.primitives.ticks import ticks
from linreg_gui.charts.scene import Chart, Scene
from linreg_gui.core.arrays import Floats
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import printable, rows_named, wide_characters

PAPER = "#ffffff"
CRISP = ' image-rendering="optimizeSpeed" style="image-rendering: pixelated"'
POINTS_A_PIXEL = 0.75

# The picture is laid out for text of this size, and then scaled as a whole.
FONT_SIZE = 12
ROW = 19
TITLE_ROW = 22
MARGIN = 12
SMALLEST_PLOT = 90


@dataclass(frozen=True)
class FigureStyle:
    """Sizes are in CSS pixels, 96 to the inch. An empty label leaves the chart's own."""

    width: int = 760
    height: int = 480
    text_size: float = 9.0  # in points. Lines and symbols grow with it
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    legend: bool = True
    equation: bool = True
    least_top: float = 0.0  # room kept above the plot, so that an animation's frames line up


def _measure(text: str) -> float:
    """About how wide a text is, whichever sans-serif font the viewer has."""
    narrow = sum(character in " .,:;'()[]fijlrt·" for character in text)
    return 7.7 * len(text) - 3.6 * narrow + 4.5 * wide_characters(text)


def _text(x: float, y: float, text: str, colour: str = "ink", more: str = "") -> str:
    content = html.escape(printable(text))
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{LIGHT[colour]}" {more}>{content}</text>'


def _as_base64_png(shade: Shade, colour: str) -> str:
    """In indexed colour, where entry n is `colour` at opacity n."""
    from PIL.Image import fromarray

    image, file = fromarray(shade.opacity[::-1]), io.BytesIO()
    image.putpalette(bytes.fromhex(colour[1:]) * 256)
    image.save(file, "PNG", transparency=bytes(range(256)))
    return base64.b64encode(file.getvalue()).decode()


class Canvas:
    """Turns marks into elements, with `box` drawn on the rectangle `frame`."""

    def __init__(self, box: Box, frame: Box) -> None:
        self._box, self._frame = box, frame

    def place(self, x: Floats | float, y: Floats | float) -> tuple[Floats, Floats]:
        box, frame = self._box, self._frame
        across = (np.atleast_1d(x) - box.left) / (box.right - box.left)
        up = (np.atleast_1d(y) - box.bottom) / (box.top - box.bottom)
        return (
            frame.left + across * (frame.right - frame.left),
            frame.bottom + up * (frame.top - frame.bottom),
        )

    def _path(self, x: Floats, y: Floats) -> str:
        steps, pen = [], "M"
        for across, down in np.column_stack(self.place(x, y)).tolist():
            if known := math.isfinite(across + down):
                steps.append(f"{pen}{across:.2f} {down:.2f}")
            pen = "L" if known else "M"
        return "".join(steps)

    def draw(self, mark: Mark) -> Iterator[str]:
        colour = LIGHT[mark.colour]
        if isinstance(mark, Line) and (path := self._path(mark.x, mark.y)):
            dashes = ' stroke-dasharray="6 4"' if mark.dashed else ""
            yield (
                f'<path d="{path}" fill="none" stroke="{colour}" stroke-linejoin="round" '
                f'stroke-width="{mark.width}" stroke-opacity="{mark.opacity}"{dashes}/>'
            )
        elif isinstance(mark, Area):
            for outline in mark.outlines():
                path = self._path(*outline)
                yield f'<path d="{path}Z" fill="{colour}" fill-opacity="{mark.opacity}"/>'
        elif isinstance(mark, Points):
            yield from self._points(mark, colour)
        elif isinstance(mark, Shade):
            (left, right), (bottom, top) = self.place(
                np.array(mark.box[:2]), np.array(mark.box[2:])
            )
            image = _as_base64_png(mark, colour)
            cells = "" if mark.smooth else CRISP
            yield (
                f'<image{cells} x="{left:.2f}" y="{top:.2f}" width="{right - left:.2f}" '
                f'height="{bottom - top:.2f}" preserveAspectRatio="none" '
                f'xlink:href="data:image/png;base64,{image}"/>'
            )
        elif isinstance(mark, Label):
            (x,), (y,) = self.place(mark.x, mark.y)
            x, y = x + 4 - mark.anchor[0] * (_measure(mark.text) + 8), y + 14 - 20 * mark.anchor[1]
            yield _text(x, y, mark.text, mark.colour)

    def _points(self, points: Points, colour: str) -> Iterator[str]:
        paint = f'fill="none" stroke="{colour}" stroke-width="1.5"' if points.hollow else ""
        paint = paint or f'fill="{colour}"'
        yield f"<g {paint}>"
        opacities = np.broadcast_to(points.opacity, points.x.shape)
        for x, y, opacity in zip(*self.place(points.x, points.y), opacities, strict=True):
            if not np.isfinite(x + y):
                continue
            shape = f'circle cx="{x:.2f}" cy="{y:.2f}" r="{points.size / 2}"'
            if corners := SHAPES.get(points.symbol):
                listed = (
                    f"{x + points.size * a:.2f},{y + points.size * b:.2f}" for a, b in corners
                )
                shape = f'polygon points="{" ".join(listed)}"'
            yield f'<{shape} fill-opacity="{opacity:.2f}"/>'
        yield "</g>"


def _wrapped(text: str, room: float) -> list[str]:
    """Lines that break between an equation's terms if they can, and else between words."""
    lines: list[str] = []
    for term in re.split(r" (?=[+−] )|(?<=, ) ", text):
        for piece in [term] if _measure(term) <= room else term.split(" "):
            if lines and _measure(f"{lines[-1]} {piece}") <= room:
                lines[-1] += f" {piece}"
            else:
                lines.append(piece)
    return lines


def _legend(keys: Iterable[Key], width: float) -> list[strip.Placed]:
    """The keys in rows. One that is too long goes on over further rows, so nothing is cut."""
    pieces, continuations = [], set()
    for key in keys:
        lines = _wrapped(key.text, width - strip.SWATCH) if key.swatch or key.whole_row else []
        if len(lines) > 1:
            rest = [Key(line, "ink", whole_row=True) for line in lines[1:]]
            pieces += [key._replace(text=lines[0], whole_row=True), *rest]
            continuations.update(rest)
        else:
            pieces.append(key)
    return [
        each._replace(x=strip.SWATCH) if each.key in continuations else each
        for each in strip.flow(pieces, width, _measure)
    ]


def _key(placed: strip.Placed, top: float) -> Iterator[str]:
    key, x, y = placed.key, MARGIN + placed.x, top + ROW * (placed.row + 0.5)
    if swatch := strip.swatch(key, x, y):
        yield from Canvas(Box(0, 1, 0, 1), Box(0, 1, 0, 1)).draw(swatch)
        x += strip.SWATCH
    yield _text(x, y + 4.5, key.text, "ink" if key.swatch else key.colour)


def _frame(figure: Figure, box: Box, top: float, width: float, height: float) -> Box:
    """Where the plot goes on the page, with room for its ticks and labels."""
    bottom = height - 44
    up = ticks(figure.y, box.bottom, box.top, bottom - top, upright=True)
    left = 34 + max((_measure(label) for _, label in up), default=0)
    return Box(left, width - 20, bottom, top)


def _plot(figure: Figure, scene: Scene, frame: Box, width: float, height: float) -> Iterator[str]:
    box = scene.zoom or figure.box
    left, right, bottom, top = frame
    up = ticks(figure.y, box.bottom, box.top, bottom - top, upright=True)
    across = ticks(figure.x, box.left, box.right, right - left, upright=False)
    canvas = Canvas(box, frame)
    for at, _ in across:
        yield from canvas.draw(Line(np.full(2, at), np.array(box[2:]), "grid", 1))
    for at, _ in up:
        yield from canvas.draw(Line(np.array(box[:2]), np.full(2, at), "grid", 1))
    for mark in drawable(figure, scene).values():
        yield from canvas.draw(mark)
    # Not every viewer knows clipPath, so a mat with a window covers what runs off the plot.
    window = f"M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}Z"
    mat = f"M-2 -2H{width + 2:.1f}V{height + 2:.1f}H-2Z{window}"
    yield f'<path d="{mat}" fill="{PAPER}" fill-rule="evenodd"/>'
    yield f'<path d="{window}" fill="none" stroke="{LIGHT["muted"]}" stroke-width="0.7"/>'
    middle, end = 'text-anchor="middle"', 'text-anchor="end"'
    for at, label in across:
        yield _text(canvas.place(at, 0)[0][0], bottom + 17, label, "muted", middle)
    for at, label in up:
        yield _text(left - 6, canvas.place(0, at)[1][0] + 4, label, "muted", end)
    for label, centre, room, y, turn in (
        (figure.x.label, (left + right) / 2, width, height - 9, ""),
        (figure.y.label, -(top + bottom) / 2, height, 18, ' transform="rotate(-90)"'),
    ):
        room = 2 * min(abs(centre), room - abs(centre))
        size = min(FONT_SIZE, FONT_SIZE * room / (_measure(label) or 1))  # a long label shrinks
        yield _text(centre, y, label, "ink", f'{middle} font-size="{size:.1f}"{turn}')


class Picture(NamedTuple):
    svg: str
    figure: Figure  # as the chart gave it, before the style's own words
    top: float  # where the plot starts, under its title and legend


@np.errstate(all="ignore")
def draw(chart: Chart, scene: Scene, style: FigureStyle) -> Picture:
    scale = style.text_size / POINTS_A_PIXEL / FONT_SIZE
    width, height = style.width / scale, style.height / scale
    title = _wrapped(style.title, (width - 2 * MARGIN) / 1.3) if style.title else []
    legend_top = 4 + TITLE_ROW * len(title)

    # A chart takes its proportions from the plot's size, which depends on the chart's legend.
    scene = replace(scene, printed=True, pixels=(int(width - 80), int(height - 90)))
    for _ in range(2):
        figure = chart(scene)
        placed = _legend(_keys(figure, scene, style), width - 2 * MARGIN)
        rows = max((each.row + 1 for each in placed), default=0)
        top = max(legend_top + ROW * rows + 6, style.least_top)
        if figure.marks and height - top < SMALLEST_PLOT:
            raise InputError("The title and legend leave no room for the plot. Make it larger.")
        frame = _frame(figure, scene.zoom or figure.box, top, width, height)
        pixels = max(1, int(frame.right - frame.left)), max(1, int(frame.bottom - frame.top))
        scene = replace(scene, pixels=pixels)

    labelled = replace(
        figure,
        x=figure.x._replace(label=style.x_label or figure.x.label),
        y=figure.y._replace(label=style.y_label or figure.y.label),
    )
    bold = 'font-size="14" font-weight="bold"'
    elements = [
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{style.width}" height="{style.height}" viewBox="0 0 {width:.2f} {height:.2f}" '
        f'font-family="sans-serif" font-size="{FONT_SIZE}">',
        f'<rect width="{width:.2f}" height="{height:.2f}" fill="{PAPER}"/>',
        *(_plot(labelled, scene, frame, width, height) if figure.marks else ()),
        *(_text(MARGIN, TITLE_ROW * n - 2, line, "ink", bold) for n, line in enumerate(title, 1)),
        *(element for each in placed for element in _key(each, legend_top)),
        "</svg>\n",
    ]
    return Picture("\n".join(elements), figure, top)


def _keys(figure: Figure, scene: Scene, style: FigureStyle) -> list[Key]:
    if not figure.marks:
        return list(figure.keys)  # the reason why there is no plot
    keys = []
    for key in figure.keys:
        if style.equation if key.equation else style.legend:
            keys.append(key)
        elif style.legend and key.brief:  # an equation that is also a group's legend
            keys.append(key._replace(text=key.brief, whole_row=False))
    if style.legend and (excluded := scene.study.settings.exclude):
        keys.append(Key(f"Excluded: {rows_named(excluded)}."))
    return list(dict.fromkeys(keys))

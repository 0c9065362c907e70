"""Any chart as a self-contained SVG picture."""

import base64
import html
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linreg_gui.charts import strip
from linreg_gui.charts.drawing import drawable
from linreg_gui.charts.figure import Area, Box, Figure, Key, Label, Line, Mark, Points, Shade
from linreg_gui.charts.palette import LIGHT, SHAPES
from linreg_gui.charts.scene import Chart, Scene
from linreg_gui.charts.ticks import ticks
from linreg_gui.core.arrays import Floats
from linreg_gui.core.formatting import printable, rows_named, wide_characters
from linreg_gui.export.png import shade_as_png

ROW = 19


def _measure(text: str) -> float:
    """About how wide a text is, whichever sans-serif font the viewer has."""
    return 6.9 * len(text) + 6 * wide_characters(text)


def _text(x: float, y: float, text: str, colour: str = "ink", more: str = "") -> str:
    content = html.escape(printable(text))
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{LIGHT[colour]}" {more}>{content}</text>'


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
        for across, down in zip(*self.place(x, y), strict=True):
            known = np.isfinite(across + down)
            steps += [f"{pen}{across:.2f} {down:.2f}"] if known else []
            pen = "L" if known else "M"
        return "".join(steps)

    def draw(self, mark: Mark) -> Iterator[str]:
        colour = LIGHT[mark.colour]
        if isinstance(mark, Line) and (path := self._path(mark.x, mark.y)):
            dashes = ' stroke-dasharray="6 4"' * mark.dashed
            yield (
                f'<path d="{path}" fill="none" stroke="{colour}" '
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
            image = base64.b64encode(shade_as_png(mark, colour)).decode()
            yield (
                f'<image x="{left:.2f}" y="{top:.2f}" width="{right - left:.2f}" '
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


def _key(placed: strip.Placed, width: int) -> Iterator[str]:
    key, x, y = placed.key, 12 + placed.x, 14.0 + ROW * placed.row
    if swatch := strip.swatch(key, x, y):
        yield from Canvas(Box(0, 1, 0, 1), Box(0, 1, 0, 1)).draw(swatch)
        x += strip.SWATCH
    text = strip.elided(key.text, width - x - 8, _measure)
    yield _text(x, y + 4.5, text, "ink" if key.swatch else key.colour)


def _plot(figure: Figure, scene: Scene, top: int, width: int, height: int) -> Iterator[str]:
    box = scene.zoom or figure.box
    up = ticks(figure.y, box.bottom, box.top, height - top - 50, upright=True)
    left = 36 + max((_measure(label) for _, label in up), default=0)
    frame = Box(left, width - 20, height - 50, top)
    across = ticks(figure.x, box.left, box.right, frame.right - left, upright=False)
    canvas = Canvas(box, frame)
    for at, _ in across:
        yield from canvas.draw(Line(np.full(2, at), np.array(box[2:]), "grid", 1))
    for at, _ in up:
        yield from canvas.draw(Line(np.array(box[:2]), np.full(2, at), "grid", 1))
    for mark in drawable(figure, scene).values():
        yield from canvas.draw(mark)
    # Not every viewer knows clipPath, so a mat with a window covers what runs off the plot.
    window = f"M{left:.1f} {top}H{frame.right}V{frame.bottom}H{left:.1f}Z"
    mat = f"M0 0H{width}V{height}H0Z{window}"
    yield f'<path d="{mat}" fill="{LIGHT["paper"]}" fill-rule="evenodd"/>'
    yield f'<path d="{window}" fill="none" stroke="{LIGHT["muted"]}" stroke-width="0.7"/>'
    middle, end = 'text-anchor="middle"', 'text-anchor="end"'
    for at, label in across:
        yield _text(canvas.place(at, 0)[0][0], frame.bottom + 17, label, "muted", middle)
    for at, label in up:
        yield _text(left - 6, canvas.place(0, at)[1][0] + 4, label, "muted", end)
    yield _text((left + frame.right) / 2, height - 12, figure.x.label, "ink", middle)
    turned = f'{middle} transform="rotate(-90)"'
    yield _text(-(top + frame.bottom) / 2, 18, figure.y.label, "ink", turned)


@np.errstate(all="ignore")
def as_svg(chart: Chart, scene: Scene, width: int = 760, height: int = 480) -> str:
    scene = replace(scene, pixels=(width - 90, height - 110))
    figure = chart(scene)
    keys = list(figure.keys)
    if excluded := scene.study.settings.exclude:
        keys.append(Key(f"Excluded: {rows_named(excluded)}."))
    placed = list(strip.flow(keys, width - 24, _measure))
    top = 12 + ROW * max((each.row + 1 for each in placed), default=0)
    elements = [
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="{LIGHT["paper"]}"/>',
        *(_plot(figure, scene, top, width, height) if figure.marks else ()),
        *(element for each in placed for element in _key(each, width)),
        "</svg>\n",
    ]
    return "\n".join(elements)

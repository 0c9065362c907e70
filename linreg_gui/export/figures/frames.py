"""The frames of one chart in an animation. What has not changed is not drawn again."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.transforms import Bbox
from PIL import Image

from linreg_gui.charts.catalogue import Entry
from linreg_gui.charts.primitives.drawing import drawable
from linreg_gui.charts.primitives.figure import Figure, Label, Mark
from linreg_gui.charts.styling import styled
from linreg_gui.export.figures.axes import set_scales
from linreg_gui.export.figures.legends import sort_keys
from linreg_gui.export.figures.marks import draw_marks
from linreg_gui.export.figures.page import Page, estimated_pixels
from linreg_gui.study.settings.figure_style import FigureStyle


def _same(first: Mark, second: Mark) -> bool:
    """Whether a mark is unchanged: it is the same object, or an equal label."""
    return first is second or (isinstance(first, Label) and first == second)


class Frames:
    """Draws one chart at many steps, inside `page.drawing`.

    `samples` are some of the frames. The plot keeps a place that leaves room for the text of each.
    """

    def __init__(self, samples: Sequence[Entry], style: FigureStyle) -> None:
        self._style, self._legend_top, places = style, math.inf, []
        for entry in samples:
            figure = styled(entry, style, estimated_pixels(style)).figure
            self._page = page = Page(figure, style, paper=False)
            page.add_heading(figure.keys, entry.title)
            page.top = self._legend_top = min(page.top, self._legend_top)
            page.add_legends(figure.keys)
            page.lay_out()
            places.append(page.axes[0].get_position().extents)
        low, high = np.max(places, axis=0)[:2], np.min(places, axis=0)[2:]
        page.axes[0].set_position(Bbox([low, high]))
        self._layers: list[tuple[object, Any]] = []  # what each shows, and the pixels up to it
        self._marks: list[Mark] = []  # of the previous frame

    def _draw(self, artists: Sequence[Artist]) -> None:
        for artist in artists:
            self._page.sheet.draw_artist(artist)

    def _draw_legends(self, figure: Figure) -> None:
        page = self._page
        page.top = self._legend_top
        self._draw([page.sheet.patch, *page.add_legends(figure.keys)])

    def _draw_axes(self, figure: Figure) -> None:
        set_scales(self._page.axes[0], figure, self._page.pen, grid=self._style.grid)
        self._draw(self._page.axes if figure.marks else [])

    def _draw_marks(self, figure: Figure, marks: Sequence[Mark]) -> None:
        named = {str(index): mark for index, mark in enumerate(marks)}
        self._draw(artists := draw_marks(self._page.axes[0], named, figure, self._page.pen))
        for artist in artists:
            artist.remove()

    def _draw_layers(self, *layers: tuple[object, Callable[[], None]]) -> None:
        """Restore the lower layers whose content has not changed, and draw the others."""
        canvas, pairs = self._page.canvas, zip(layers, self._layers, strict=False)
        del self._layers[len(list(takewhile(lambda pair: pair[0][0] == pair[1][0], pairs))) :]
        if self._layers:
            canvas.restore_region(self._layers[-1][1])
        for content, draw in layers[len(self._layers) :]:
            draw()
            self._layers.append((content, canvas.copy_from_bbox(self._page.sheet.bbox)))

    def image(self, entry: Entry) -> Image.Image:
        """Render one frame, reusing the layers that have not changed."""
        page = self._page
        figure = styled(entry, self._style, page.pixels).figure
        marks = list(drawable(figure, replace(entry.scene, zoom=None, pixels=page.pixels)).values())
        still = sum(takewhile(bool, map(_same, marks, self._marks)))
        self._marks = marks
        self._draw_layers(
            (sort_keys(figure.keys)[1:], partial(self._draw_legends, figure)),
            ((figure.x, figure.y, bool(marks)), partial(self._draw_axes, figure)),
            (marks[:still], partial(self._draw_marks, figure, marks[:still])),
        )
        self._draw_marks(figure, marks[still:])
        self._draw(page.add_heading(figure.keys, entry.title))
        page.sheet.texts.clear()
        page.sheet.legends.clear()
        return Image.fromarray(np.asarray(page.canvas.buffer_rgba())).convert("RGB")

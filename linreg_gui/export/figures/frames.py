"""The frames of one chart in an animation. What has not changed is not drawn again."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.transforms import Bbox
from PIL import Image

from linreg_gui.charts.catalogue import Entry
from linreg_gui.charts.primitives.drawing import drawable
from linreg_gui.charts.primitives.figure import Figure
from linreg_gui.charts.styling import styled
from linreg_gui.export.figures.axes import set_scales
from linreg_gui.export.figures.legends import sort_keys
from linreg_gui.export.figures.marks import draw_marks
from linreg_gui.export.figures.page import Page, drawing, estimated_pixels
from linreg_gui.study.settings.figure_style import FigureStyle


class Frames:
    """`samples` are some of the frames. The plot keeps a place that leaves room in all of them."""

    def __init__(self, samples: Sequence[Entry], style: FigureStyle) -> None:
        self._style = style
        figures = [styled(each, style, estimated_pixels(style)).figure for each in samples]
        self._legend_top, places = math.inf, []
        with drawing(style.text_size):
            for entry, figure in zip(samples, figures, strict=True):
                self._page = page = Page(figure, style, paper=False)
                page.add_heading(figure.keys, entry.title)
                self._legend_top = min(page.top, self._legend_top)
                page.top = self._legend_top
                page.add_legends(figure.keys)
                page.lay_out()
                places.append(page.axes[0].get_position().extents)
            low, high = np.max(places, axis=0)[:2], np.min(places, axis=0)[2:]
            page.axes[0].set_position(Bbox([low, high]))
        self._drawn: tuple[object, object] = None, None  # the legend's keys, and the axes
        self._blank: Any = None  # the pixels of the legend and notes
        self._background: Any = None  # the same with the axes

    def _draw_once(self, artists: Sequence[Artist]) -> None:
        for artist in artists:
            self._page.sheet.draw_artist(artist)

    def _restore_background(self, figure: Figure) -> None:
        page, axes = self._page, self._page.axes[0]
        keys, scales = sort_keys(figure.keys)[1:], (figure.x, figure.y, bool(figure.marks))
        if keys != self._drawn[0]:
            page.top = self._legend_top
            page.sheet.legends.clear()
            self._draw_once([page.sheet.patch, *page.add_legends(figure.keys)])
            self._blank = page.canvas.copy_from_bbox(page.sheet.bbox)
        if (keys, scales) != self._drawn:
            page.canvas.restore_region(self._blank)
            set_scales(axes, figure, page.pen, grid=self._style.grid)
            self._draw_once([axes] if figure.marks else [])
            self._background = page.canvas.copy_from_bbox(page.sheet.bbox)
        self._drawn = keys, scales
        page.canvas.restore_region(self._background)

    def image(self, entry: Entry) -> Image.Image:
        page = self._page
        figure = styled(entry, self._style, page.pixels).figure
        marks = drawable(figure, replace(entry.scene, zoom=None, pixels=page.pixels))
        with drawing(self._style.text_size):
            self._restore_background(figure)
            artists = draw_marks(page.axes[0], marks, figure, page.pen)
            self._draw_once([*artists, *page.add_heading(figure.keys, entry.title)])
            for artist in (*artists, *page.sheet.texts):
                artist.remove()
            return Image.fromarray(np.asarray(page.canvas.buffer_rgba())).convert("RGB")

"""The layout of a figure on its page: the plot or grid of plots, and the text round it."""

import io
import os
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.figure
import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend

from linreg_gui.charts.primitives.figure import Figure, Key
from linreg_gui.charts.primitives.panels import grid_of
from linreg_gui.core import progress
from linreg_gui.core.errors import InputError
from linreg_gui.export.figures.axes import rotate_levels, set_labels, set_scales
from linreg_gui.export.figures.legends import LEGEND_TEXT, empty_corners, make_legend, sort_keys
from linreg_gui.export.figures.marks import TEXT_PIXELS, Pen
from linreg_gui.export.figures.text import Typeface, literal, marked_up
from linreg_gui.study.settings.figure_style import CORNERS, FigureStyle

POINTS_PER_CM = 72 / 2.54
# Lengths in units of the text size.
MARGIN, GAP, SMALLEST_PLOT = 0.4, 0.6, 7.5
MAX_MEASURED_PANELS = 16
"""A larger grid has fixed gaps, since matplotlib's constrained layout would take seconds."""
NO_ROOM = "The text leaves no room for the plot. Make the figure larger, or the text smaller."

_LOCK = threading.RLock()


@contextmanager
def drawing(text_size: float) -> Iterator[None]:
    """Apply the product's matplotlib settings, under a lock because they are global."""
    pixel = text_size / TEXT_PIXELS
    ticks = {
        "major.size": 4 * pixel,
        "major.width": 0.8 * pixel,
        "major.pad": 3 * pixel,
        "minor.size": 2.2 * pixel,
        "minor.width": 0.6 * pixel,
    }
    settings = {f"{axis}tick.{name}": size for axis in "xy" for name, size in ticks.items()} | {
        "font.size": text_size,
        "axes.linewidth": 0.8 * pixel,
        "axes.labelpad": 5 * pixel,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "text.hinting": "no_hinting",  # so that text has the same size in every format
        "svg.hashsalt": "linreg-gui",
    }
    with _LOCK, matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        # Every installed font has been tried. An SVG file still has the character.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


class Sheet(matplotlib.figure.Figure):
    """A matplotlib figure whose text stays editable in a PDF or SVG file, whoever saves it."""

    def savefig(self, fname: Any, **options: Any) -> None:
        with _LOCK, ExitStack() as stack:
            stack.enter_context(matplotlib.rc_context({"svg.fonttype": "none"}))
            is_path = isinstance(fname, str | os.PathLike)
            suffix = options.get("format") or (Path(fname).suffix[1:] if is_path else "")
            # `PdfPages` embeds its fonts later, when it is closed, under the user's own settings.
            if suffix.lower() == "pdf" and (is_path or isinstance(fname, io.IOBase)):
                from linreg_gui.export.figures import pdf_fonts  # it loads fontTools

                stack.enter_context(pdf_fonts.truetype_fonts())
            super().savefig(fname, **options)


class Page:
    """A matplotlib figure with its text and empty axes. Lengths are in points.

    Text takes room from the edges, and the plots get what is left.
    """

    def __init__(self, figure: Figure, style: FigureStyle, *, paper: bool = True) -> None:
        self.style, self.plots = style, figure.panels or (figure,)
        self.pen = Pen(Typeface(style.font, style.text_size), self.plots, paper=paper)
        self.width, self.height = style.width * POINTS_PER_CM, style.height * POINTS_PER_CM
        self._grid = None
        if figure.panels:
            self._grid = grid_of(figure, *(n / self.pen.pixel for n in (self.width, self.height)))
            self.height = self._grid.height * self.pen.pixel
        self.sheet = Sheet((self.width / 72, self.height / 72), dpi=96)
        self.canvas = FigureCanvasAgg(self.sheet)
        self._em, self._margin = style.text_size, MARGIN * style.text_size
        self._room = self.width - 2 * self._margin
        self.top, self._right, self._bottom = self.height - self._margin, self.width, 0.0
        self.axes = self._add_axes()

    def _add_axes(self) -> list[Axes]:
        rows, columns = self._grid[:2] if self._grid else (1, 1)
        cells = self.sheet.add_gridspec(rows, columns)
        added = []
        for index, plot in enumerate(self.plots):
            progress.report(index / len(self.plots))
            added.append(axes := self.sheet.add_subplot(cells[index]))
            set_scales(axes, plot, self.pen, grid=self.style.grid)
        return added

    def _size_of(self, artist: Artist) -> tuple[float, float]:
        width, height = artist.get_window_extent(self.canvas.get_renderer()).size
        return width * 72 / self.sheet.dpi, height * 72 / self.sheet.dpi

    def _place(self, legend: Legend, left: float, top: float) -> None:
        legend.set_bbox_to_anchor((left / self.width, top / self.height), self.sheet.transFigure)
        self.sheet.legends.append(legend)

    def _place_above(self, legend: Legend) -> None:
        self._place(legend, self._margin, self.top)
        self.top -= self._size_of(legend)[1] + GAP * self._em

    def add_heading(self, keys: Sequence[Key], title: str) -> list[Artist]:
        """Add the title and the equations, from the top down."""
        self.top, added = self.height - self._margin, list[Artist]()
        if title:
            text, font = self.pen.face.fitted(marked_up(title), self._room / 1.12, 1.15)
            font.set_weight("bold")
            place = self._margin / self.width, self.top / self.height
            added.append(self.sheet.text(*place, text, va="top", fontproperties=font))
            self.top -= self._size_of(added[0])[1] + GAP * self._em
        statements = sort_keys(keys).statements
        statements = [key for key in statements if self.style.equation or not key.equation]
        if sum(bool(key.swatch) for key in statements) == 1:  # one line needs no sample
            statements = [key._replace(swatch="") for key in statements]
        if statements:
            added.append(legend := make_legend(self.sheet, statements, self.pen, self._room))
            self._place_above(legend)
        return added

    def add_legends(self, keys: Sequence[Key], parameters: Sequence[str] = ()) -> list[Artist]:
        """Add the notes, the legend and the parameter box."""
        _, heading, entries, notes = sort_keys(keys)
        before, place = len(self.sheet.legends), self.style.legend
        self._right, self._bottom = self.width, 0.0
        if notes and place != "none":
            note = Key(" ".join(key.text for key in notes))
            legend = make_legend(self.sheet, [note], self.pen, self._room, scale=0.85)
            self._bottom = self._size_of(legend)[1] + self._margin
            self._place(legend, self._margin, self._bottom)
        beside, taken = [], place
        if parameters:
            lines = [Key(line) for line in parameters]
            box = make_legend(self.sheet, lines, self.pen, 0.6 * self._room, framed=True)
            if taken := next(iter(self._empty_corners(box, besides=place)), ""):
                self._place_inside(box, taken)
            else:
                beside.append(box)
        if entries and place != "none":
            make = partial(make_legend, self.sheet, entries, self.pen, heading=heading)
            legend = make(0.45 * self._room)
            if place == "auto":
                place = "right" if beside else [*self._empty_corners(legend, taken), "above"][0]
            if place == "above":
                self._place_above(make(self._room, in_rows=True))
            elif place == "right":
                beside.insert(0, legend)
            else:
                self._place_inside(legend, place)
        self._place_beside(beside)
        return list(self.sheet.legends[before:])

    def _plot_size(self) -> tuple[float, float]:
        """Estimate the size of each plot inside its axes, before the layout is known."""
        rows, columns = self._grid[:2] if self._grid else (1, 1)
        width, height = self._right / columns, (self.top - self._bottom) / rows
        return max(width - 5.5 * self._em, width / 2), max(height - 3.6 * self._em, height / 2, 1)

    def _empty_corners(self, legend: Legend, besides: str) -> list[str]:
        if self._grid:
            return []
        size, room = self._size_of(legend), self._plot_size()
        width, height = ((size[n] + 1.6 * self._em) / room[n] for n in (0, 1))
        return [each for each in empty_corners(self.plots[0], width, height) if each != besides]

    def _place_inside(self, legend: Legend, corner: str) -> None:
        legend.borderaxespad = 0.9
        legend.set(loc=corner)
        legend.set_bbox_to_anchor(CORNERS[corner], self.axes[0].transAxes)
        self.sheet.legends.append(legend)

    def _place_beside(self, legends: Sequence[Legend]) -> None:
        sizes, top = [self._size_of(legend) for legend in legends], self.top - self._margin
        if legends:
            self._right -= max(width for width, _ in sizes) + 2 * GAP * self._em
        for legend, (_, height) in zip(legends, sizes, strict=True):
            if top - height < self._bottom:
                raise InputError(NO_ROOM)
            self._place(legend, self._right + GAP * self._em, top)
            top -= height + 2 * GAP * self._em

    def _label_axes(self) -> None:
        grid, style, size = self._grid, self.style, self._plot_size()
        for index, (axes, plot) in enumerate(zip(self.axes, self.plots, strict=True)):
            labels = [
                marked_up(typed) if typed and own == first else literal(own)
                for typed, own, first in (
                    (style.x_label, plot.x.label, self.plots[0].x.label),
                    (style.y_label, plot.y.label, self.plots[0].y.label),
                )
            ]
            if grid:
                title, font = self.pen.face.fitted(literal(plot.title), size[0], LEGEND_TEXT)
                axes.set_title(title, fontproperties=font, pad=0.3 * self._em, y=1.0)
            if grid and grid.shared:
                outer = index + grid.columns >= len(self.axes), index % grid.columns == 0
                axes.tick_params(labelbottom=outer[0], labelleft=outer[1])
                labels = [label * shown for label, shown in zip(labels, outer, strict=True)]
            rotate_levels(axes, plot.x, self.pen, size[0])
            set_labels(axes, labels, self.pen, [length + 1.5 * self._em for length in size])

    def lay_out(self) -> ConstrainedLayoutEngine | None:
        """Label the axes and fit them into the room that is left. Return the engine, if any."""
        em, width, height = self._em, self.width, self.height
        if min(self.top - self._bottom, self._right) < SMALLEST_PLOT * em:
            raise InputError(NO_ROOM)
        self._label_axes()
        if self._grid and len(self.axes) > MAX_MEASURED_PANELS:
            across, up = (0.2, 0.55) if self._grid.shared else (0.6, 0.9)
            left, bottom = 5.5 * em / width, (self._bottom + 3.6 * em) / height
            right, top = (self._right - em) / width, (self.top - 1.5 * em) / height
            self.sheet.subplots_adjust(left, bottom, right, top, across, up)
            return None
        rect = 0, self._bottom / height, self._right / width, (self.top - self._bottom) / height
        engine = ConstrainedLayoutEngine(
            h_pad=self._margin / 72, w_pad=self._margin / 72, rect=rect
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("error", "constrained_layout not applied")
            try:
                engine.execute(self.sheet)
            except UserWarning:
                raise InputError(NO_ROOM) from None
        return engine

    @property
    def pixels(self) -> tuple[int, int]:
        """The size of each plot, in the pixels by which marks are sized."""
        frame, scale = self.axes[0].bbox, 72 / self.sheet.dpi / self.pen.pixel
        return max(1, round(frame.width * scale)), max(1, round(frame.height * scale))


def estimated_pixels(style: FigureStyle) -> tuple[int, int]:
    """Estimate a plot's size before its chart, and so its legend, is known."""
    scale = POINTS_PER_CM * TEXT_PIXELS / style.text_size
    return max(int(style.width * scale) - 70, 20), max(int(style.height * scale) - 80, 20)

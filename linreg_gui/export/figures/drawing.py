"""Any chart as a matplotlib figure, and as PNG, PDF or SVG."""

import io
from dataclasses import replace
from typing import NamedTuple

import matplotlib.figure
from matplotlib.layout_engine import LayoutEngine

from linreg_gui.charts.catalogue import Entry
from linreg_gui.charts.primitives.drawing import drawable
from linreg_gui.charts.primitives.figure import Figure, Key
from linreg_gui.charts.styling import Styled, styled
from linreg_gui.core.errors import InputError
from linreg_gui.core.formatting import rows_named
from linreg_gui.export.figures.axes import set_scales
from linreg_gui.export.figures.marks import draw_marks
from linreg_gui.export.figures.page import Page, drawing, estimated_pixels
from linreg_gui.presentation.parameter_box import parameter_lines
from linreg_gui.study.settings.figure_style import FigureStyle

MAX_PIXELS = 100_000_000
NO_METADATA = {
    ".svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    ".pdf": {"CreationDate": None},
}
"""Without a date, the same figure gives the same file."""


class Drawing(NamedTuple):
    sheet: matplotlib.figure.Figure
    chart: Styled
    engine: LayoutEngine | None

    def editable(self) -> matplotlib.figure.Figure:
        """Return the figure, set to adjust its layout when the user changes it."""
        self.sheet.set_layout_engine(self.engine)
        return self.sheet

    def as_bytes(self, suffix: str, dpi: float | None = None, *, fonts: bool = True) -> bytes:
        """Return the content of a ".png", ".pdf" or ".svg" file. An SVG may omit its `fonts`."""
        dpi = dpi or self.chart.style.dpi
        width, height = self.sheet.get_size_inches() * dpi
        if suffix == ".png" and width * height > MAX_PIXELS:
            raise InputError(
                f"{width:,.0f} × {height:,.0f} pixels is more than the limit of "
                f"{MAX_PIXELS:,}. Choose a lower resolution, or SVG or PDF."
            )
        out = io.BytesIO()
        with drawing(self.chart.style.text_size):
            self.sheet.savefig(out, format=suffix[1:], dpi=dpi, metadata=NO_METADATA.get(suffix))
            if suffix == ".svg" and fonts:
                from linreg_gui.export.figures.svg_fonts import with_fonts  # it loads fontTools

                return with_fonts(out.getvalue())
        return out.getvalue()


def _keys(entry: Entry, figure: Figure) -> tuple[Key, ...]:
    """The legend entries of a figure and its panels, and a note of any excluded rows."""
    keys = (*figure.keys, *(key for panel in figure.panels for key in panel.keys))
    if excluded := entry.scene.study.settings.exclude:
        return *keys, Key(f"Excluded: {rows_named(excluded, entry.scene.study.table.row_word)}.")
    return keys


def _page(entry: Entry, chart: Styled) -> tuple[Page, LayoutEngine | None]:
    """Lay out a page with the chart's heading, legends and axes, but no marks yet."""
    figure, style = chart.figure, chart.style
    if not (figure.marks or figure.panels):
        raise InputError(" ".join(key.text for key in figure.keys))
    boxed = style.parameters and entry.name == "fit"
    parameters = parameter_lines(entry.scene.result) if boxed else []
    with drawing(style.text_size):
        page, keys = Page(figure, style), _keys(entry, figure)
        page.add_heading(keys, style.title)
        page.add_legends(keys, parameters)
        return page, page.lay_out()


def draw(entry: Entry, style: FigureStyle) -> Drawing:
    """Draw a chart. If it has nothing to show, raise `InputError` with its reason."""
    # A chart may depend on the plot's size, which depends on the chart's legend.
    first = styled(entry, style, estimated_pixels(style))
    page, engine = _page(entry, first)
    chart = first if first.figure.panels else styled(entry, style, page.pixels)
    if chart.figure.keys != first.figure.keys:
        page, engine = _page(entry, chart)
    scene = replace(entry.scene, zoom=None, pixels=page.pixels)
    plots = chart.figure.panels or (chart.figure,)
    marks = [drawable(plot, scene) for plot in plots]
    with drawing(style.text_size):
        if chart.figure.box != first.figure.box:
            set_scales(page.axes[0], chart.figure, page.pen, grid=style.grid)
        for axes, plot, each in zip(page.axes, plots, marks, strict=True):
            draw_marks(axes, each, plot, page.pen)
    return Drawing(page.sheet, chart, engine)

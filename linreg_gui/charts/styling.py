"""Applying the user's axis ranges and log scales to any chart."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linreg_gui.charts.catalogue import CHARTS, Entry
from linreg_gui.charts.fit.chart import fit_chart
from linreg_gui.charts.fit.layout import error_bar_kinds
from linreg_gui.charts.primitives.figure import Axis, Box, Figure
from linreg_gui.charts.primitives.log_axes import can_be_logarithmic, logarithmic
from linreg_gui.charts.scene import Scene
from linreg_gui.core.errors import InputError
from linreg_gui.study.settings.figure_style import FigureStyle


class Styled(NamedTuple):
    figure: Figure  # its axes have the ranges to draw, and still the chart's own labels
    style: FigureStyle  # without what was chosen for other axes
    log_axes: str  # "x", "y", both or neither: the axes whose scale the user can choose
    error_bars: tuple[str, ...] = ()  # the kinds that the user can choose


def first_plot(figure: Figure) -> Figure:
    """The figure's first panel, or the figure itself if it has no panels."""
    return figure.panels[0] if figure.panels else figure


def _limited(axis: Axis, name: str, style: FigureStyle) -> Axis:
    """Return the "x" or "y" axis with the range that the style gives it."""
    limits = getattr(style, f"{name}_min"), getattr(style, f"{name}_max")
    low, high = (
        own if limit is None else float(axis.place(np.array(limit)))
        for limit, own in zip(limits, (axis.low, axis.high), strict=True)
    )
    if np.isnan(low + high):
        raise InputError(f"The range of a logarithmic {name} axis must be above 0.")
    if limits != (None, None) and not high - low > max(1e-12 * abs(low), 1e-100):
        raise InputError(f"The {name} axis must end above where it starts.")
    return axis._replace(low=low, high=high)


def _with_ranges(figure: Figure, style: FigureStyle, zoom: Box | None = None) -> Figure:
    """Set each plot's axis ranges from the style, or else from the zoom or the chart."""
    if figure.panels:
        return replace(figure, panels=tuple(_with_ranges(each, style) for each in figure.panels))
    box = zoom or figure.box
    x = figure.x._replace(low=box.left, high=box.right)
    y = figure.y._replace(low=box.bottom, high=box.top)
    if not figure.projected:
        x, y = _limited(x, "x", style), _limited(y, "y", style)
    return replace(figure, x=x, y=y)


@np.errstate(all="ignore")
def styled(entry: Entry, style: FigureStyle, pixels: tuple[int, int]) -> Styled:
    """Compute a chart for a plot of this size, with the style's scales and ranges."""
    scene: Scene = replace(entry.scene, printed=True, pixels=pixels)
    bars = error_bar_kinds(scene.study.problem, scene.view) if entry.chart is fit_chart else ()
    if bars and style.error_bars:
        scene = replace(scene, view=replace(scene.view, error_bars=style.error_bars))
    figure = entry.chart(scene)
    style = style.for_axes(first_plot(figure).x.label, first_plot(figure).y.label)
    wanted = {"x": style.log_x, "y": style.log_y}
    transformed = []
    if log_fields := entry.name and CHARTS[entry.name].log_fields:
        fields = log_fields(scene)
        changes = {fields[axis]: wanted[axis] for axis in fields if wanted[axis] is not None}
        if (view := replace(scene.view, **changes)) != scene.view:  # type: ignore[arg-type]
            figure = entry.chart(scene := replace(scene, view=view, zoom=None))
        log_axes = "".join(fields)
    else:
        if wanted["x"] is False and first_plot(figure).x.kind == "log":  # as in the fit's plot
            scene = replace(scene, view=replace(scene.view, log_x=False), zoom=None)
            figure = entry.chart(scene)
        log_axes = "".join(axis for axis in "xy" if can_be_logarithmic(figure, axis))
        transformed = [axis for axis in log_axes if wanted[axis]]
    for axis in transformed:
        figure = logarithmic(figure, axis)
    zoom = None if transformed else scene.zoom
    limited = _with_ranges(figure, style, zoom)
    if not (transformed or figure.panels) and limited.box != (zoom or figure.box):
        # A chart draws its lines across the range that it is given.
        limited = _with_ranges(entry.chart(replace(scene, zoom=limited.box)), style, limited.box)
    return Styled(limited, style, log_axes, bars)

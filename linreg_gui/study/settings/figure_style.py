"""The settings of an exported figure, declared once for the window, the command and Python."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

import numpy as np

from linreg_gui.core.errors import InputError
from linreg_gui.study.settings import kinds
from linreg_gui.study.settings.kinds import Kind

MAX_TEXT = 300  # characters
FONTS = {"sans-serif": "Sans serif", "serif": "Serif"}
CORNERS = {"upper left": (0, 1), "upper right": (1, 1), "lower right": (1, 0), "lower left": (0, 0)}
LEGENDS = {
    "auto": "Automatic",
    "above": "Above the plot",
    "right": "Right of the plot",
    **{corner: corner.capitalize() for corner in CORNERS},
    "none": "None",
}
ERROR_BARS = {
    "": "Automatic",
    "none": "No error bars",
    "sigma": "± σ",
    "sd": "Mean ± SD",
    "sem": "Mean ± SEM",
    "ci": "Mean ± CI",
}
PAGE = ("width", "height", "text_size", "font", "dpi")
"""The settings that the figures of one paper usually share."""


LIMITS = {"width": (4, 120), "height": (3, 120), "text_size": (5, 48), "dpi": (50, 1200)}


def _parse_text(given: Any) -> str:
    if len(text := str.strip(given)) > MAX_TEXT:
        raise ValueError(given)
    return text


def _parse_flag(given: Any) -> bool:
    return bool(("no", "yes", "false", "true").index(str(given).lower()) % 2)


def _limit(given: Any) -> float | None:
    """Parse an axis limit: a number, or a date as days since 1970."""
    if given == "":
        return None
    try:
        return kinds.FINITE.convert(given)
    except (ValueError, TypeError):
        days = (np.datetime64(given, "ms") - np.datetime64(0, "ms")) / np.timedelta64(1, "D")
        return kinds.FINITE.convert(days)


_SIZES = {name: kinds.between(*ends) for name, ends in LIMITS.items()}
_TEXT = Kind("text", _parse_text, f"text of up to {MAX_TEXT} characters")
_LIMIT = Kind("text", _limit, "a number, or a date such as 2024-03-01")
_FLAG = Kind("flag", _parse_flag, "yes or no")
_MARKUP = r"Write A_{405}, m^2 or \mu for subscripts, superscripts and Greek letters."


class Option(NamedTuple):
    kind: Kind
    label: str
    help: str


def _option(default: Any, kind: Kind, label: str, help: str) -> Any:
    """Declare a field of `FigureStyle`."""
    return field(default=default, metadata={"option": Option(kind, label, help)})


@dataclass(frozen=True)
class FigureStyle:
    """A figure's options. An empty label, or `None`, leaves the choice to the chart."""

    title: str = _option("", _TEXT, "Title", f"Text above the figure. {_MARKUP}")
    x_label: str = _option("", _TEXT, "x label", f"The x axis's label. {_MARKUP}")
    y_label: str = _option("", _TEXT, "y label", f"The y axis's label. {_MARKUP}")
    x_min: float | None = _option(None, _LIMIT, "x from", "The low end of the x axis")
    x_max: float | None = _option(None, _LIMIT, "x to", "The high end of the x axis")
    y_min: float | None = _option(None, _LIMIT, "y from", "The low end of the y axis")
    y_max: float | None = _option(None, _LIMIT, "y to", "The high end of the y axis")
    log_x: bool | None = _option(None, _FLAG, "Log x", "A logarithmic x axis")
    log_y: bool | None = _option(None, _FLAG, "Log y", "A logarithmic y axis")
    error_bars: str = _option(
        "", _TEXT._replace(choices=ERROR_BARS), "Error bars", "Of the replicates, σ, or a column"
    )
    legend: str = _option("auto", kinds.one_of(LEGENDS), "Legend", "The legend's place")
    equation: bool = _option(True, _FLAG, "Equation", "Show the fitted equation above the plot")
    parameters: bool = _option(False, _FLAG, "Parameters", "Show the estimates and their errors")
    grid: bool = _option(False, _FLAG, "Grid", "Draw grid lines")
    width: float = _option(16.0, _SIZES["width"], "Width", "In centimetres")
    height: float = _option(10.0, _SIZES["height"], "Height", "In centimetres")
    text_size: float = _option(9.0, _SIZES["text_size"], "Text size", "In points. Marks grow too.")
    font: str = _option("sans-serif", _TEXT._replace(choices=FONTS), "Font", "Any installed font")
    dpi: float = _option(300.0, _SIZES["dpi"], "Resolution", "Dots per inch, for PNG")

    # The chart's own axis labels when these settings were chosen. If an axis later shows another
    # quantity, its label, range and scale do not apply. `None` matches any axis.
    x_quantity: str | None = None
    y_quantity: str | None = None

    def changed(self, changes: Mapping[str, Any]) -> FigureStyle:
        """Return a copy with these options, which are checked and may be given as text."""
        values = {}
        for name, given in changes.items():
            if name not in OPTIONS:
                raise InputError(f"“{name}” is not a figure option. Use {', '.join(OPTIONS)}.")
            kind, default = OPTIONS[name].kind, getattr(FigureStyle, name)
            values[name] = default if given is None else kind.checked(name, given)
        return replace(self, **values)

    def for_axes(self, x: str, y: str) -> FigureStyle:
        """Return the style for axes with these labels, less what was chosen for other axes."""
        style = self
        for axis, label in (("x", x), ("y", y)):
            if getattr(self, f"{axis}_quantity") not in (None, label):
                names = f"{axis}_label", f"{axis}_min", f"{axis}_max", f"log_{axis}"
                style = style.changed(dict.fromkeys(names))
        return replace(style, x_quantity=x, y_quantity=y)


OPTIONS: dict[str, Option] = {
    each.name: each.metadata["option"] for each in fields(FigureStyle) if each.metadata
}
FigureStyles = Mapping[str, FigureStyle]
"""By the chart's name, with the most recently changed last."""


def error_bar_label(kind: str) -> str:
    """The name of a kind of error bars, which may be a column."""
    return ERROR_BARS.get(kind, f"± {kind}")


def style_of(styles: FigureStyles, chart: str) -> FigureStyle:
    """Return a chart's saved style, or the default with the size and font of the latest one."""
    latest = [FigureStyle(), *styles.values()][-1]
    return styles.get(chart) or FigureStyle(**{name: getattr(latest, name) for name in PAGE})

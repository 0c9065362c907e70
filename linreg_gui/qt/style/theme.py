"""The window's colours in light and dark, and its style sheet at any scale."""

import re
from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from linreg_gui.charts.primitives import palette as charts
from linreg_gui.charts.primitives.palette import Palette
from linreg_gui.core.assets import RESOURCES

THEMES = ("system", "light", "dark")
Role = QPalette.ColorRole

LIGHT: Palette = {
    **charts.LIGHT,
    "ground": "#f2f4f7",  # behind the cards
    "stripe": "#f8f9fb",  # every other row of a table
    "field": "#ffffff",
    "raised": "#ffffff",  # the chosen side of a switch
    "hover": "#e6e9ef",
    "edge": "#e0e4ea",  # of a card
    "outline": "#cfd5de",  # of a control
    "faint": "#98a1af",
    "primary": "#0b6fb3",
    "pressed": "#095c95",
    "on_primary": "#ffffff",
    "link": "#0b6fb3",
    "tint": "#dcecf8",  # behind what is selected
    "edited": "#fdeec2",  # behind an edited cell
}
DARK: Palette = {
    **charts.DARK,
    "ground": "#121418",
    "stripe": "#1f232a",
    "field": "#22262e",
    "raised": "#363c47",
    "hover": "#272c35",
    "edge": "#292e37",
    "outline": "#3a414d",
    "faint": "#6b7483",
    "primary": "#1c7bbf",
    "pressed": "#2a8dd4",
    "on_primary": "#ffffff",
    "link": "#56b4e9",
    "tint": "#1f3d55",
    "edited": "#54431a",
}


def current_palette() -> Palette:
    """The colours by role. They follow the application, as style sheets alter a widget's own."""
    dark = QApplication.palette().color(Role.Window).lightness() < 128
    return DARK if dark else LIGHT


def colour(role: str, opacity: float = 1.0) -> QColor:
    """The colour of a role in the current theme."""
    return colour_in(current_palette(), role, opacity)


def colour_in(palette: Palette, role: str, opacity: float = 1.0) -> QColor:
    found = QColor(palette[role])
    found.setAlphaF(opacity)
    return found


def scale_of(widget: QWidget) -> float:
    """The widget's text size relative to the default. Whatever it draws should follow."""
    return round(widget.font().pointSizeF() / default_points(), 2)


def default_points() -> float:
    """The application's font size, in points."""
    points = QApplication.font().pointSizeF()
    return points if points > 0 else 9.0  # a font that is sized in pixels gives -1


def style_sheet(palette: Palette, scale: float) -> str:
    folder, points = RESOURCES / "theme", default_points() * scale
    text = (folder / "window.qss").read_text("utf-8")
    text = re.sub(r"\b(?!1px)(\d+)px", lambda found: f"{int(int(found[1]) * scale)}px", text)
    sizes = {"font": 1, "small": 0.9, "large": 1.15, "sentence": 1.5}
    fonts = {name: f"{size * points:.2f}pt" for name, size in sizes.items()}
    return Template(text).substitute(palette, images=folder.as_posix(), **fonts)


def apply_theme(name: str) -> None:
    """Set the application's palette, which each window's style sheet then follows."""
    if name not in ("light", "dark"):
        QApplication.setPalette(QPalette())  # with no colour of its own, it is the system's
        return
    roles = DARK if name == "dark" else LIGHT
    palette = QPalette(QColor(roles["field"]), QColor(roles["ground"]))
    for role in (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText):
        palette.setColor(role, roles["ink"])
        palette.setColor(QPalette.ColorGroup.Disabled, role, roles["faint"])
    for role, value in {
        Role.Base: roles["paper"],
        Role.ToolTipBase: roles["paper"],
        Role.AlternateBase: roles["stripe"],
        Role.PlaceholderText: roles["muted"],
        Role.Link: roles["link"],
        Role.Highlight: roles["primary"],
        Role.Accent: roles["primary"],
        Role.HighlightedText: "#ffffff",
    }.items():
        palette.setColor(role, value)
    QApplication.setPalette(palette)

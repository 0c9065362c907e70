"""Light and dark: the chart colours that suit a widget, and the choice in the View menu."""

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from linreg_gui.charts.palette import DARK, LIGHT, Palette

THEMES = ("system", "light", "dark")
Role = QPalette.ColorRole


def is_dark(palette: QPalette) -> bool:
    return palette.color(Role.Window).lightness() < 128


def palette_of(widget: QWidget) -> Palette:
    return DARK if is_dark(widget.palette()) else LIGHT


def colour(palette: Palette, role: str, opacity: float = 1.0) -> QColor:
    found = QColor(palette[role])
    found.setAlphaF(opacity)
    return found


def apply_theme(name: str) -> None:
    """A palette with no colour of its own gives the system's back."""
    if name not in ("light", "dark"):
        QApplication.setPalette(QPalette())
        return
    roles, dark = (DARK, True) if name == "dark" else (LIGHT, False)
    palette = QPalette(
        QColor("#363b45" if dark else "#f3f4f6"), QColor("#262a32" if dark else "#f1f3f5")
    )
    for role in (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText):
        palette.setColor(role, roles["ink"])
        palette.setColor(QPalette.ColorGroup.Disabled, role, colour(roles, "muted", 0.55))
    for role, value in {
        Role.Base: roles["paper"],
        Role.ToolTipBase: roles["paper"],
        Role.AlternateBase: "#21252c" if dark else "#f7f8fa",
        Role.PlaceholderText: roles["muted"],
        Role.Link: roles["run0"],
        Role.Highlight: "#1f74ad",
        Role.Accent: "#1f74ad",
        Role.HighlightedText: "#ffffff",
    }.items():
        palette.setColor(role, value)
    QApplication.setPalette(palette)

"""The Help menu's two boxes."""

from PySide6.QtWidgets import QMessageBox, QWidget

from linreg_gui.qt.widgets.dialogs import present
from linreg_gui.version import VERSION

KEYS = {
    "Space": "Play or pause",
    "→ and ←": "One step on, one step back",
    "Home and End": "Reset, run to the end",
    "[ and ]": "Slower, faster",
    "Ctrl+1 to Ctrl+6": "The tabs under the loss chart",
    "Alt+1 to Alt+5": "The tabs under the fit",
    "Tab": "Reach any control or plot",
    "Scroll, or + and −": "Zoom a plot; 0 resets it",
    "Click a point": "Select its row; Ctrl adds to the selection",
    "Shift and drag": "Select every point in a box",
    "Drag a point": "Edit it, on small data with one predictor",
    "Del and Ins": "Exclude the selected rows, restore them",
    "F2 and Ctrl+T": "In the table: edit a cell, sort by its column",
    "Click the loss chart": "Go to that step",
    "Click the contours": "Start a run from there",
}


def _tell(parent: QWidget, title: str, html: str) -> None:
    present(QMessageBox(QMessageBox.Icon.NoIcon, title, html, parent=parent))


def keys(parent: QWidget) -> None:
    rows = (
        f"<tr><td><nobr><b>{k}</b></nobr></td><td><nobr>{v}</nobr></td></tr>"
        for k, v in KEYS.items()
    )
    _tell(parent, "Keys and gestures", f'<table cellpadding="3">{"".join(rows)}</table>')


def about(parent: QWidget) -> None:
    _tell(
        parent,
        "About linreg-gui",
        f"<h3>linreg-gui {VERSION}</h3><p>Watch and steer a regression as it is fitted.</p>"
        "<p>Under the MIT licence. It uses Qt and PySide6, © The Qt Company Ltd and others, under "
        "the GNU Lesser General Public License, version 3. NOTICES.md, which comes with the "
        "program, has the details.</p>",
    )

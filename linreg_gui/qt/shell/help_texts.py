"""The Help menu's dialogs."""

import re
import sys

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMessageBox, QWidget

from linreg_gui.qt.widgets.dialogs import present
from linreg_gui.version import VERSION


def page_key(key: str) -> str:
    """The shortcut for a tab on this system. On a Mac, Alt and a digit type a character."""
    return key.replace("Alt+", "Ctrl+Alt+") if sys.platform == "darwin" else key


KEYS = {
    "Space": "Play or pause",
    "→ and ←": "One step forward, one step back",
    "{Home} or {Ctrl+R}": "Reset to step 0",
    "{End} or {Ctrl+Return}": "Run to the end",
    "[ and ]": "Slower, faster",
    "{F6} or {Ctrl+D}": "Go to the next workspace",
    "{Ctrl+1} …, {" + page_key("Alt+1") + "} …": "Go to a tab, as listed under View",
    "{F11} or {Ctrl+Shift+P}": "Present, in full screen",
    "{Ctrl++} and {Ctrl+-}": "Larger, smaller; {Ctrl+0} gives the default size",
    "{Esc}": "Leave a maximised pane, or cancel slow work",
    "{Tab}": "Reach any control or plot",
    "Scroll, or + and −": "Zoom a plot; 0 resets it",
    "Click a point": "Select its row; with Shift, add it to the selection",
    "Shift and drag": "Select every point in a box",
    "Drag a point": "Change its values, while Edit points is on",
    "{Del} or {Ctrl+Backspace}": "Exclude the selected rows",
    "{Ins} or {Ctrl+Shift+Backspace}": "Restore them",
    "{F2} and {Ctrl+T}": "In the table: edit a cell, sort by its column",
    "Click or drag on Progress": "Go to that step",
    "Click the contours": "Start a run from there",
}
"""Keys in braces are shown in the system's notation, such as ⌘ for Ctrl on macOS."""


def _native(text: str) -> str:
    """Write each shortcut in braces in the system's notation."""
    spelling = QKeySequence.SequenceFormat.NativeText
    return re.sub(r"{(.+?)}", lambda found: QKeySequence(found[1]).toString(spelling), text)


def _show_message(parent: QWidget, title: str, html: str) -> None:
    present(QMessageBox(QMessageBox.Icon.NoIcon, title, html, parent=parent))


def keys(parent: QWidget) -> None:
    """Show the guide to keys and gestures."""
    rows = (
        f"<tr><td><nobr><b>{_native(key)}</b></nobr></td><td><nobr>{_native(use)}</nobr></td></tr>"
        for key, use in KEYS.items()
    )
    _show_message(parent, "Keys and gestures", f'<table cellpadding="3">{"".join(rows)}</table>')


def about(parent: QWidget) -> None:
    _show_message(
        parent,
        "About linreg-gui",
        f"<h3>linreg-gui {VERSION}</h3><p>Watch and steer a regression as it is fitted.</p>"
        "<p>Under the MIT licence. It uses Qt and PySide6, © The Qt Company Ltd and others, under "
        "the GNU Lesser General Public License, version 3. NOTICES.md, which comes with the "
        "program, has the details.</p>",
    )

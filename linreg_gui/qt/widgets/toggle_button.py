"""An on/off button for a pane's header."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton

from linreg_gui.qt.widgets.basics import button, styled


def toggle_button(text: str, explanation: str, toggled: Callable[[bool], object]) -> QPushButton:
    """Make an on/off button. A click calls `toggled`, but `setChecked` does not."""
    made: QPushButton = button(text, explanation, lambda: toggled(made.isChecked()))
    styled(made, "quiet").setCheckable(True)
    return made

"""Filling and opening pop-up menus."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from linreg_gui.core.formatting import shortened
from linreg_gui.qt.widgets.basics import action, button, literal

MAX_ENTRY_LENGTH = 70


def add_entry(
    menu: QMenu, text: str, explanation: str, do: Callable[[], object], ticked: bool | None = None
) -> QAction:
    """Add an entry with plain text. It has a tick box unless `ticked` is `None`."""
    entry = action(menu, "", literal(shortened(text, MAX_ENTRY_LENGTH)), explanation, do)
    entry.setCheckable(ticked is not None)
    entry.setChecked(bool(ticked))
    menu.addAction(entry)
    return entry


def clear_menu(menu: QMenu) -> None:
    """Remove a menu's entries, and delete its submenus."""
    for submenu in menu.findChildren(QMenu):
        submenu.deleteLater()
    menu.clear()


def open_under(widget: QWidget, menu: QMenu) -> None:
    menu.popup(widget.mapToGlobal(widget.rect().bottomLeft()))


def menu_button(text: str, explanation: str, menu: QMenu) -> QPushButton:
    """Make a button that opens a menu. Unlike Qt's own menu buttons, it does not block."""
    made: QPushButton = button(text, explanation, lambda: open_under(made, menu))
    return made

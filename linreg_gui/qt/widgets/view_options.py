"""Controls for the fields of the view, which say how a plot is drawn."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QAbstractButton, QMenu

from linreg_gui.qt.widgets.basics import check_box
from linreg_gui.qt.widgets.choice import QuietChoice
from linreg_gui.qt.widgets.icon_button import IconButton
from linreg_gui.qt.widgets.menu_entries import add_entry, clear_menu, open_under
from linreg_gui.qt.workbench import Workbench


def view_choice(workbench: Workbench, field: str, name: str, explanation: str) -> QuietChoice:
    """Make a list that sets a field of the view. Its owner offers the values."""
    made = QuietChoice(name, explanation, lambda value: workbench.show(**{field: value}))
    made.setObjectName(f"view_{field}")
    return made


def view_flag(
    workbench: Workbench,
    field: str,
    text: str,
    explanation: str,
    make: Callable[..., QAbstractButton] = check_box,
) -> QAbstractButton:
    """Make a check box, or another on/off button, that shows and sets a field of the view."""
    made = make(text, explanation, lambda on: workbench.show(**{field: on}))
    made.setObjectName(field)
    made.setChecked(getattr(workbench.view, field))
    workbench.view_changed.connect(lambda: made.setChecked(getattr(workbench.view, field)))
    return made


class ViewOptions(IconButton):
    """An options button. `fill` adds the entries that apply, each time that its menu opens."""

    def __init__(self, workbench: Workbench, fill: Callable[[], object]) -> None:
        super().__init__("options", "Options", "More options for this plot")
        self._workbench, self._fill = workbench, fill
        self.entries = QMenu(self, toolTipsVisible=True)
        self.entries.aboutToShow.connect(self._refill)
        self.clicked.connect(lambda: open_under(self, self.entries))

    @Slot()
    def _refill(self) -> None:
        clear_menu(self.entries)
        self._fill()

    def add_flag(self, field: str, text: str, explanation: str, *, default: bool = False) -> None:
        """Add a tick for a field of the view. `default` applies while the field is `None`."""
        ticked = default if (own := getattr(self._workbench.view, field)) is None else own
        toggle = partial(self._workbench.show, **{field: not ticked})
        add_entry(self.entries, text, explanation, toggle, ticked).setObjectName(field)

    def add_choice(self, field: str, title: str, labels: Mapping[Any, str], value: Any) -> None:
        """Add a submenu of values for a field of the view."""
        submenu = self.entries.addMenu(title)
        submenu.setObjectName(field)
        group = QActionGroup(submenu)
        for each, text in labels.items():
            choose = partial(self._workbench.show, **{field: each})
            group.addAction(add_entry(submenu, text, text, choose, each == value))

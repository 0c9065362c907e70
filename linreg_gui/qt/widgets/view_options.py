"""A small menu in a pane's header, for the rarer choices of how a plot is drawn."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from linreg_gui.qt.widgets.basics import action, literal
from linreg_gui.qt.widgets.icon_button import IconButton
from linreg_gui.qt.workbench import Workbench


class ViewOptions(IconButton):
    """An options button. `fill` adds the entries that apply, each time that its menu opens."""

    def __init__(self, workbench: Workbench, fill: Callable[[], object]) -> None:
        super().__init__("options", "Options", "More options for this plot")
        self._workbench, self._fill = workbench, fill
        self.entries = QMenu(self, toolTipsVisible=True)
        self.entries.aboutToShow.connect(self._refill)
        self.clicked.connect(self._open)

    @Slot()
    def _open(self) -> None:
        self.entries.popup(self.mapToGlobal(self.rect().bottomLeft()))

    @Slot()
    def _refill(self) -> None:
        for submenu in self.entries.findChildren(QMenu):
            submenu.deleteLater()
        self.entries.clear()
        self._fill()

    def add_flag(self, field: str, text: str, explanation: str, *, default: bool = False) -> None:
        """Add a tick for a field of the view. `default` applies while the field is `None`."""
        ticked = default if (own := getattr(self._workbench.view, field)) is None else own
        toggle = partial(self._workbench.show, **{field: not ticked})
        made = action(self.entries, field, text, explanation, toggle)
        made.setCheckable(True)
        made.setChecked(ticked)
        self.entries.addAction(made)

    def add_choice(self, field: str, title: str, labels: Mapping[Any, str], value: Any) -> None:
        """Add a submenu of values for a field of the view."""
        submenu = self.entries.addMenu(title)
        submenu.setObjectName(field)
        group = QActionGroup(submenu)
        for each, text in labels.items():
            choose = partial(self._workbench.show, **{field: each})
            made = action(submenu, "", literal(text), text, choose)
            made.setCheckable(True)
            made.setChecked(each == value)
            submenu.addAction(group.addAction(made))

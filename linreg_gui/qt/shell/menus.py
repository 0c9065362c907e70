"""The menu bar, which is built from commands and keeps their actions enabled and visible."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu

from linreg_gui.qt.widgets.basics import action
from linreg_gui.qt.workbench import Workbench


class Command(NamedTuple):
    name: str  # the action's object name
    text: str
    explanation: str
    do: Callable[[], object]
    keys: tuple[str, ...] = ()  # the menu shows the first
    enabled: Callable[[], object] | None = None
    workspace: str = ""  # if given, the action and its keys exist only in that workspace


class Menus(QObject):
    def __init__(self, window: QMainWindow, workbench: Workbench) -> None:
        super().__init__(window)
        self._window, self._workbench = window, workbench
        self._conditional: list[Command] = []
        self.actions: dict[str, QAction] = {}
        titles = "&File", "&Edit", "&Lessons", "&Run", "&View", "&Help"
        self.file, self.edit, self.lessons, self.run, self.view, self.help = (
            window.menuBar().addMenu(title) for title in titles
        )
        for signal in (workbench.controller.reported, workbench.selected, workbench.view_changed):
            signal.connect(self.update)

    def add(self, menu: QMenu, *commands: Command | None) -> None:
        """Append commands to a menu. `None` is a separator."""
        menu.setToolTipsVisible(True)
        for command in commands:
            if command is None:
                menu.addSeparator()
                continue
            name, text, explanation, do, keys, *_ = command
            self.actions[name] = made = action(self._window, name, text, explanation, do, *keys)
            menu.addAction(made)
            self._window.addAction(made)  # its keys work without the menu bar too
            if command.enabled or command.workspace:
                self._conditional.append(command)
        self.update()

    @Slot()
    def update(self) -> None:
        for command in self._conditional:
            made = self.actions[command.name]
            made.setVisible(command.workspace in ("", self._workbench.view.workspace))
            made.setEnabled(command.enabled is None or bool(command.enabled()))

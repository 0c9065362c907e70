"""Full screen for a lecture: the chosen panes, large, and driven from the keyboard."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow

from linreg_gui.qt.lessons.panel import LessonPanel
from linreg_gui.qt.shell.screens import Screens
from linreg_gui.qt.shell.sizing import Sizing
from linreg_gui.qt.shell.workspace import Shell

Key = Qt.Key
PANE_KEYS = (Key.Key_1, Key.Key_2, Key.Key_3, Key.Key_4)
ALPHA_KEYS = {Key.Key_Up: 1.5, Key.Key_Down: 1 / 1.5}
HEIGHT = 640
"""Everything is scaled as if the screen were this many pixels high."""

MIN_SCALE = 1.4


class Presenter:
    def __init__(
        self,
        window: QMainWindow,
        shell: Shell,
        screens: Screens,
        sizing: Sizing,
        lesson: LessonPanel,
    ) -> None:
        self._window, self._workbench, self._actions = window, shell.workbench, shell.menus.actions
        self._screens, self._sizing, self._lesson = screens, sizing, lesson
        self._before = window.windowState(), sizing.scale

    def toggle(self) -> None:
        window, workbench = self._window, self._workbench
        workbench.presenting = not workbench.presenting
        window.menuBar().setVisible(not workbench.presenting)
        if workbench.presenting:
            self._before = window.windowState(), self._sizing.scale
            window.setWindowState(window.windowState() | Qt.WindowState.WindowFullScreen)
            self._sizing.rescale(max(window.screen().size().height() / HEIGHT, MIN_SCALE))
        else:
            self._sizing.rescale(self._before[1])
            window.setWindowState(self._before[0])
        workbench.view_changed.emit()
        workbench.changed.emit()
        self._screens.setFocus()  # away from any control, so that Space and the arrows run the fit

    def press(self, key: Qt.Key) -> bool:
        """Handle a key that no widget has taken. Return whether it has a meaning here."""
        workspace, controller = self._screens.current, self._workbench.controller
        if key == Key.Key_Escape:
            self.toggle()
        elif key in PANE_KEYS:
            workspace.toggle_presented(PANE_KEYS.index(key))
        elif key == Key.Key_S:
            workspace.sidebar.setVisible(workspace.sidebar.isHidden())
        elif key in ALPHA_KEYS and controller.controls and controller.controls.resolved.alpha:
            alpha = controller.controls.resolved.alpha * ALPHA_KEYS[key]
            controller.change({"alpha": float(f"{alpha:.2g}")})
        elif key == Key.Key_PageDown:  # what a slide clicker sends
            if not self._lesson.next_step():
                self._actions["step"].trigger()
        elif key == Key.Key_PageUp:
            self._actions["step_back"].trigger()
        else:
            return False
        return True

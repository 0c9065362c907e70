"""Full screen for a lecture: the chosen panes, large, and driven from the keyboard."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

if TYPE_CHECKING:
    from linreg_gui.qt.shell.window import Window

Key = Qt.Key
PANE_KEYS = (Key.Key_1, Key.Key_2, Key.Key_3, Key.Key_4)
ALPHA_KEYS = {Key.Key_Up: 1.5, Key.Key_Down: 1 / 1.5}
HEIGHT = 640
"""Everything is scaled as if the screen were this many pixels high."""

MIN_SCALE = 1.4


class Presenter:
    def __init__(self, window: Window) -> None:
        self._window, self._workbench = window, window.workbench
        self._before = window.windowState(), window.scale

    def toggle(self) -> None:
        window, workbench = self._window, self._workbench
        workbench.presenting = not workbench.presenting
        window.menuBar().setVisible(not workbench.presenting)
        if workbench.presenting:
            self._before = window.windowState(), window.scale
            window.setWindowState(window.windowState() | Qt.WindowState.WindowFullScreen)
            window.rescale(max(window.screen().size().height() / HEIGHT, MIN_SCALE))
        else:
            window.rescale(self._before[1])
            window.setWindowState(self._before[0])
        workbench.view_changed.emit()
        workbench.changed.emit()
        window.release_focus()

    def press(self, key: Qt.Key) -> bool:
        """Act on a key that nothing else has taken. False if it has no meaning here either."""
        window, controller = self._window, self._workbench.controller
        if key == Key.Key_Escape:
            self.toggle()
        elif key in PANE_KEYS:
            window.workspace.toggle_presented(PANE_KEYS.index(key))
        elif key == Key.Key_S:
            window.workspace.sidebar.setVisible(window.workspace.sidebar.isHidden())
        elif key in ALPHA_KEYS and controller.controls and controller.controls.settled.alpha:
            alpha = controller.controls.settled.alpha * ALPHA_KEYS[key]
            controller.change({"alpha": float(f"{alpha:.2g}")})
        elif key == Key.Key_PageDown:  # what a slide clicker sends
            if not window.lesson.next_step():
                window.menus.actions["step"].trigger()
        elif key == Key.Key_PageUp:
            window.menus.actions["step_back"].trigger()
        else:
            return False
        return True

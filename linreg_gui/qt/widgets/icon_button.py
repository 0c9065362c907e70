"""A flat button whose icon follows the theme and the size of the text."""

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QToolButton

from linreg_gui.qt.style import theme
from linreg_gui.qt.style.icons import icon
from linreg_gui.qt.widgets.basics import tabbed


class IconButton(QToolButton):
    def __init__(self, shape: str, name: str, explanation: str, role: str = "muted") -> None:
        """`shape` names an icon, and `role` its colour."""
        super().__init__(autoRaise=True)
        self._shape, self._role = shape, role
        tabbed(self, name, explanation)
        self._draw()

    def show_shape(self, shape: str) -> None:
        if shape != self._shape:
            self._shape = shape
            self._draw()

    def _draw(self) -> None:
        drawn = icon(self._shape, theme.colour(self._role))
        (self.defaultAction() or self).setIcon(drawn)
        side = round(16 * theme.scale_of(self))
        self.setIconSize(QSize(side, side))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self._draw()

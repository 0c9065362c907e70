"""The window's size and place on the screen, and the scale of its text and lines."""

from PySide6.QtCore import QByteArray, QPoint, QSize
from PySide6.QtWidgets import QWidget

from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.dialogs import preferences

SCALES = (0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0)
DEFAULT_SIZE = QSize(1280, 800)
FRAME = QSize(16, 48)
"""Room for the title bar and the borders, whose size is not known until the window is shown."""


class Sizing:
    def __init__(self, window: QWidget) -> None:
        self._window = window
        stored = preferences().value("scale", 1.0, float)
        self.scale = next((scale for scale in SCALES if scale == stored), 1.0)

    def place_window(self) -> None:
        """Put the window where it last was, or else in the middle of the screen."""
        window, room = self._window, self._window.screen().availableGeometry()
        window.resize((DEFAULT_SIZE * self.scale).boundedTo(room.size() - FRAME))
        margin = (room.size() - FRAME - window.size()) / 2
        window.move(room.topLeft() + QPoint(margin.width(), margin.height()))
        if isinstance(geometry := preferences().value("layout/window"), QByteArray):
            window.restoreGeometry(geometry)

    def save_place(self) -> None:
        preferences().setValue("layout/window", self._window.saveGeometry())

    def rescale(self, scale: float) -> None:
        """Apply the style sheet at this scale, in the application's current colours."""
        self.scale, window = scale, self._window
        if (sheet := theme.style_sheet(theme.current_palette(), scale)) != window.styleSheet():
            window.setStyleSheet(sheet)

    def zoom(self, direction: int) -> None:
        """Make everything a size larger (1) or smaller (−1), or the default size (0)."""
        window = self._window
        beyond = (each for each in SCALES[:: direction or 1] if direction * (each - self.scale) > 0)
        scale = next(beyond, self.scale) if direction else 1.0
        size = window.size() * (scale / self.scale)
        self.rescale(scale)
        if window.isFullScreen():  # a presentation's scale is not remembered
            return
        preferences().setValue("scale", scale)
        if not window.isMaximized():
            room = window.screen().availableGeometry()
            window.resize(size.boundedTo(room.size() - (window.frameSize() - window.size())))
            corner = room.bottomRight() - window.frameGeometry().bottomRight()
            window.move(window.pos() + QPoint(min(corner.x(), 0), min(corner.y(), 0)))

"""The first screen when there is no file."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QGridLayout, QLabel, QVBoxLayout, QWidget

from linreg_gui.qt.widgets.basics import button, heading, label


class Welcome(QWidget):
    def __init__(
        self,
        icon: QIcon,
        open_file: QAction,
        examples: Sequence[QAction],
        recent: Sequence[QAction],
    ) -> None:
        super().__init__()
        title = heading("Watch a regression being fitted")
        font = title.font()
        font.setPointSizeF(font.pointSizeF() * 1.9)
        title.setFont(font)
        logo = QLabel()
        logo.setPixmap(icon.pixmap(72))
        self.open = button("Open a file…", "CSV, text, XLSX, Parquet or a study", open_file.trigger)
        self.open.setMinimumSize(220, 40)
        hint = label("or drop one here, or paste cells from a spreadsheet", muted=True)
        column = QVBoxLayout(self)
        column.setSpacing(10)
        column.addStretch(2)
        for widget in (logo, title, self.open, hint):
            column.addWidget(widget, alignment=Qt.AlignmentFlag.AlignHCenter)
        for name, actions in (("Examples", examples), ("Recent", recent[:3])):
            if actions:
                column.addSpacing(14)
                column.addWidget(heading(name), alignment=Qt.AlignmentFlag.AlignHCenter)
                column.addWidget(_buttons(actions), alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addStretch(3)


def _buttons(actions: Sequence[QAction]) -> QWidget:
    holder = QWidget()
    grid = QGridLayout(holder)
    for index, source in enumerate(actions):
        made = button(source.text().replace("&&", "&")[:40], "", source.trigger)
        made.setToolTip(source.toolTip())
        made.setMinimumSize(230, 32)
        grid.addWidget(made, *divmod(index, 3))
    return holder

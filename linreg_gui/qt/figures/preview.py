"""The preview of an exported figure."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget


class Preview(QWidget):
    """Shows an image scaled to fit, or a message in its place."""

    def __init__(self) -> None:
        super().__init__()
        self.content: QImage | str = "Drawing…"
        self.setAccessibleName("Preview")
        self.setMinimumSize(420, 300)

    def sizeHint(self) -> QSize:
        return QSize(680, 440)

    def show_content(self, content: QImage | str) -> None:
        self.content = content
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if isinstance(self.content, str):
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self.content)
                return
            image = self.content.scaled(
                (self.size() - QSize(2, 2)) * self.devicePixelRatio(),
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            image.setDevicePixelRatio(self.devicePixelRatio())
            place = QRect(self.rect().topLeft(), image.deviceIndependentSize().toSize())
            place.moveCenter(self.rect().center())
            painter.drawImage(place.topLeft(), image)
            painter.setPen(self.palette().placeholderText().color())
            painter.drawRect(place.adjusted(-1, -1, 0, 0))

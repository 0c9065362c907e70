"""An SVG picture as pixels, PNG or PDF. Qt allows all of this on any thread."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QByteArray, QIODevice, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgRenderer

from linreg_gui.core.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

SVG_DPI = 96
INCHES_A_METRE = 1 / 0.0254
MAX_PIXELS = 100_000_000


def _renderer(svg: str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(svg.encode(errors="replace")))


def as_image(svg: str, dpi: float = SVG_DPI) -> QImage:
    """The image states its resolution, so that a document places it at the figure's size."""
    renderer = _renderer(svg)
    size = renderer.defaultSize() * (dpi / SVG_DPI)
    if size.width() * size.height() > MAX_PIXELS:
        raise InputError(
            f"{size.width():,} × {size.height():,} pixels is more than the limit of "
            f"{MAX_PIXELS:,}. Choose a lower resolution, or SVG or PDF."
        )
    image = QImage(size, QImage.Format.Format_RGBA8888)  # with alpha, text has no colour fringes
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        renderer.render(painter)
    image.setDotsPerMeterX(round(dpi * INCHES_A_METRE))
    image.setDotsPerMeterY(round(dpi * INCHES_A_METRE))
    return image.convertToFormat(QImage.Format.Format_RGB888)


def as_pillow_image(svg: str) -> Image:
    from PIL.Image import frombytes

    image = as_image(svg)
    size = image.width(), image.height()
    return frombytes("RGB", size, bytes(image.constBits()), "raw", "RGB", image.bytesPerLine())


def as_png(svg: str, dpi: float) -> bytes:
    buffer = QBuffer()
    as_image(svg, dpi).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def as_pdf(svg: str) -> bytes:
    """One page of the figure's size, with its lines and text as vectors."""
    renderer, buffer = _renderer(svg), QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    inches = QSizeF(renderer.defaultSize()) / SVG_DPI
    writer.setPageSize(
        QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        renderer.render(painter, QRectF(0, 0, writer.width(), writer.height()))
    return bytes(buffer.data().data())

"""Read-only rich text with typeset formulas, which follow its size and the theme."""

import math
from functools import lru_cache

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, QUrl
from PySide6.QtGui import (
    QFont,
    QFontInfo,
    QFontMetrics,
    QFontMetricsF,
    QGuiApplication,
    QImage,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QFrame, QTextBrowser

from linreg_gui.presentation.mathematics import Formula, Typeset
from linreg_gui.qt.style import theme

MATHS_SIZE = 1.2
"""Relative to the text. The mathematical font has smaller letters than a screen font."""

OVERSAMPLING = 3
"""Qt draws small curves coarsely, so that θ would look like θ with a hat."""

REDRAWING = (
    QEvent.Type.Resize,
    QEvent.Type.FontChange,
    QEvent.Type.PaletteChange,
    QEvent.Type.DevicePixelRatioChange,
)
STYLE = "p { margin: 6px 0 } div { margin: 10px 0 }"
IMAGE = QTextDocument.ResourceType.ImageResource
OBJECT = "\ufffc"  # the character that stands for an image


@lru_cache(maxsize=256)
def _picture(formula: Formula, em: float, descent: int, colour: str, density: float) -> QImage:
    """Draw a formula with `em` pixels to the em, and its baseline `descent` above the bottom."""
    width, ascent = math.ceil(formula.width * em) + 2, max(math.ceil(formula.ascent * em), 1)
    size = QSize(width, ascent + descent) * density
    image = QImage(size * OVERSAMPLING, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(density * OVERSAMPLING)
    image.fill(Qt.GlobalColor.transparent)
    top, height = ascent - formula.ascent * em, (formula.ascent + formula.descent) * em
    with QPainter(image) as painter:
        renderer = QSvgRenderer(formula.svg.replace('"black"', f'"{colour}"').encode())
        renderer.render(painter, QRectF(1, top, formula.width * em, height))
    image = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
    image.setDevicePixelRatio(density)
    return image


def _on_baseline(font: QFont, descent: float) -> QTextCharFormat:
    """A format for an image that hangs at least `descent` pixels below the baseline.

    Qt hangs an image by the descent of its font, so this has a font that is large enough.
    """
    font, share = QFont(font), QFontMetricsF(font).descent() / QFontInfo(font).pixelSize()
    font.setPixelSize(math.ceil((max(descent, 0) + 1) / max(share, 0.05)))
    made = QTextCharFormat()
    made.setFont(font)
    made.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignBaseline)
    return made


class MathsText(QTextBrowser):
    """Shows typeset text. A formula that is too wide is made smaller, since it cannot wrap."""

    content: Typeset = ()

    def __init__(self, colour: str = "ink") -> None:
        super().__init__(openLinks=False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setUndoRedoEnabled(False)
        self._colour = colour
        self._drawn: tuple[object, ...] = ()  # what the document was made from

    def zoom(self) -> float:
        """The size of the text, relative to the widget's font."""
        return 1.0

    def show_content(self, content: Typeset) -> None:
        self.content = content
        self.redraw()
        self.setAccessibleDescription(self.as_typed())

    def redraw(self) -> None:
        """Fill the document again if it would differ, and keep the scroll position."""
        font, colour = QFont(self.font()), theme.current_palette()[self._colour]
        font.setPointSizeF(font.pointSizeF() * self.zoom())
        state = self.content, font, colour, self.width(), self.devicePixelRatioF()
        if state == self._drawn:
            return
        self._drawn = state
        bars = self.horizontalScrollBar(), self.verticalScrollBar()
        places = [bar.value() for bar in bars]
        self.fill(self.document(), self.content, font)
        for bar, place in zip(bars, places, strict=True):
            bar.setValue(place)

    def fill(self, document: QTextDocument, content: Typeset, font: QFont) -> None:
        """Replace the document's content by this text, with each formula as an image."""
        colour = theme.current_palette()[self._colour]
        em = MATHS_SIZE * QFontInfo(font).pixelSize()
        room = max(self.width() - 2 * document.documentMargin() - em, em)
        document.clear()
        document.setDefaultFont(font)
        document.setDefaultStyleSheet(f"body {{ color: {colour} }} {STYLE}")
        html, formats = [], []
        for index, piece in enumerate(content):
            if isinstance(piece, Formula):
                size = min(em, room / piece.width)
                formats.append(_on_baseline(font, piece.descent * size))
                descent = QFontMetrics(formats[-1].font()).descent()
                image = _picture(piece, size, descent, colour, self.devicePixelRatioF())
                document.addResource(IMAGE, QUrl(f"formula:{index}"), image)
                piece = f'<img src="formula:{index}">'
            html.append(piece.replace(OBJECT, ""))
        document.setHtml(f"<body>{''.join(html)}</body>")
        batch, cursor = QTextCursor(document), QTextCursor(document)
        batch.beginEditBlock()
        for each in formats:
            cursor = document.find(OBJECT, cursor)
            cursor.mergeCharFormat(each)
        batch.endEditBlock()

    def as_typed(self, start: int = 0, end: int | None = None) -> str:
        """The text between two positions, with each formula as it was typed."""
        sources = (piece.source for piece in self.content if isinstance(piece, Formula))
        characters = [next(sources) if each == OBJECT else each for each in self.toPlainText()]
        return "".join(characters[start:end])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Copy formulas as LaTeX."""
        if event.matches(QKeySequence.StandardKey.Copy):
            cursor = self.textCursor()
            text = self.as_typed(cursor.selectionStart(), cursor.selectionEnd())
            QGuiApplication.clipboard().setText(text)
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in REDRAWING and self.content:
            self.redraw()
        return handled

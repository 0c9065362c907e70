"""A paint cache: marks that do not change between frames are painted once into pixmaps."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPixmap

from linreg_gui.charts.primitives.figure import Label, Mark, Shade
from linreg_gui.qt.plots.painting import Surface, paint_mark

LIGHT_MARKS, LIGHT_POINTS = 6, 60
"""Up to this many marks, of this many points each, are quicker to repaint than to cache."""


def _worth_caching(marks: Sequence[Mark]) -> bool:
    return len(marks) > LIGHT_MARKS or any(
        isinstance(mark, Shade) or (not isinstance(mark, Label) and len(mark.x) > LIGHT_POINTS)
        for mark in marks
    )


def _paint_marks(painter: QPainter, marks: Sequence[Mark], surface: Surface) -> None:
    painter.setClipRect(surface.frame.toAlignedRect())
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for mark in marks:
        paint_mark(painter, mark, surface)


class Layers:
    def __init__(self) -> None:
        self._marks: set[Mark] = set()
        self._runs: list[tuple[bool, tuple[Mark, ...]]] = []  # in order, and whether each is new
        self._ground: tuple[tuple[Mark, ...], QPixmap] | None = None
        self._pictures: dict[tuple[Mark, ...], QPixmap] = {}

    def take(self, marks: Iterable[Mark]) -> None:
        """Set the next frame's marks, in drawing order."""
        before, ordered = self._marks, list(marks)
        runs = groupby(ordered, key=lambda mark: mark not in before)
        self._marks, self._runs = set(ordered), [(new, tuple(run)) for new, run in runs]

    def forget(self) -> None:
        """Clear the cache, after a change of size, axes or colours."""
        self._ground, self._pictures = None, {}

    def paint(
        self,
        painter: QPainter,
        surface: Surface,
        size: QSize,
        paint_axes: Callable[[QPainter], None],
    ) -> None:
        """Paint the marks over the background that `paint_axes` draws, which fills `size`."""
        ratio, font, runs = painter.device().devicePixelRatioF(), painter.font(), self._runs
        lowest: tuple[Mark, ...] = ()
        if runs and not runs[0][0]:
            lowest, runs = runs[0][1], runs[1:]
        if self._ground and self._ground[1].devicePixelRatio() != ratio:
            self.forget()
        if self._ground is None or self._ground[0] != lowest:
            self._ground = lowest, _render_pixmap(lowest, surface, size, ratio, font, paint_axes)
        painter.drawPixmap(0, 0, self._ground[1])
        kept, self._pictures = self._pictures, {}
        for new, run in runs:
            if new or not _worth_caching(run):
                _paint_marks(painter, run, surface)
            else:
                self._pictures[run] = kept.get(run) or _render_pixmap(
                    run, surface, size, ratio, font
                )
                painter.drawPixmap(0, 0, self._pictures[run])


def _render_pixmap(
    marks: Sequence[Mark],
    surface: Surface,
    size: QSize,
    ratio: float,
    font: QFont,
    paint_under: Callable[[QPainter], None] | None = None,
) -> QPixmap:
    picture = QPixmap(size * ratio)
    picture.setDevicePixelRatio(ratio)
    if paint_under is None:
        picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setFont(font)
        if paint_under:
            paint_under(painter)
        _paint_marks(painter, marks, surface)
    return picture

"""The few figures that say how good a fit is, in large type."""

from typing import NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from linreg_gui.presentation.result_tables import cell, statistic_labels
from linreg_gui.qt import theme
from linreg_gui.qt.panels.text_table import DIGITS
from linreg_gui.qt.widgets.basics import tip
from linreg_gui.study.result import Result

# One figure from each group: the first that the fit has.
GROUPS = (
    ("r_squared", "pseudo_r_squared"),
    ("holdout_error", "cv_error"),
    ("auc", "accuracy", "dispersion", "scale", "residual_sd"),
)
MARGIN = 8


class HeadlineFigure(NamedTuple):
    label: str
    value: str


def headline_figures(result: Result) -> list[HeadlineFigure]:
    labels, statistics = statistic_labels(result), result.statistics
    names = (next((name for name in group if name in labels), None) for group in GROUPS)
    figures = [HeadlineFigure(labels[n], cell(n, statistics[n], DIGITS)) for n in names if n]
    return [*figures, HeadlineFigure("Rows", f"{len(result.problem.design):,}")]


class Headline(QWidget):
    """Each figure stands over its label. Those that do not fit the width are in the tooltip."""

    def __init__(self) -> None:
        super().__init__()
        self.figures: list[HeadlineFigure] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_figures(self, figures: list[HeadlineFigure]) -> None:
        self.figures = figures
        text = "\n".join(f"{figure.label}: {figure.value}" for figure in figures)
        self.setAccessibleName(text)
        self.setToolTip(tip(text))
        self.update()

    def _fonts(self) -> tuple[QFont, QFont]:
        large, small = self.font(), self.font()
        large.setPointSizeF(1.5 * large.pointSizeF())
        large.setWeight(QFont.Weight.DemiBold)
        small.setPointSizeF(0.9 * small.pointSizeF())
        return large, small

    def sizeHint(self) -> QSize:
        return QSize(100, sum(QFontMetrics(font).height() for font in self._fonts()) + 2 * MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        fonts, palette = self._fonts(), theme.palette_of(self)
        large, small = map(QFontMetrics, fonts)
        widths = [
            max(large.horizontalAdvance(figure.value), small.horizontalAdvance(figure.label))
            for figure in self.figures
        ]
        spare = (self.width() - 2 * MARGIN - sum(widths)) // max(len(widths) - 1, 1)
        gap, x = min(max(spare, MARGIN + 2), 3 * small.height()), MARGIN
        with QPainter(self) as painter:
            for figure, width in zip(self.figures, widths, strict=True):
                if x + width > self.width():
                    break
                painter.setFont(fonts[0])
                painter.setPen(theme.colour(palette, "ink"))
                painter.drawText(x, MARGIN + large.ascent(), figure.value)
                painter.setFont(fonts[1])
                painter.setPen(theme.colour(palette, "muted"))
                painter.drawText(x, MARGIN + large.height() + small.ascent(), figure.label)
                x += width + gap

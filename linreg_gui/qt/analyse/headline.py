"""A row of key numbers in large type, such as R² and the cross-validated error."""

import math
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.core.formatting import on_two_lines
from linreg_gui.presentation.result_tables import cell
from linreg_gui.qt.style import theme
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import explain, stack
from linreg_gui.qt.workbench import Workbench

MARGIN = 8


class HeadlineFigure(NamedTuple):
    label: str
    value: str


def _figures(scene: Scene) -> list[HeadlineFigure]:
    """List the headline statistics. The AIC is left out, as it serves only to compare models."""
    result = scene.result
    figures = [
        HeadlineFigure(figure.label, cell(figure.key, figure.value))
        for figure in result.figures
        if figure.headline and figure.key != "aic" and math.isfinite(float(figure.value))
    ]
    return [*figures, HeadlineFigure("Rows fitted", f"{len(result.problem.design):,}")]


class KeyNumbers(QWidget):
    """Each number stands above its label. Any that do not fit the width are in the tooltip."""

    def __init__(self) -> None:
        super().__init__()
        self.figures: list[HeadlineFigure] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_figures(self, figures: list[HeadlineFigure]) -> None:
        self.figures = figures
        explain(self, "\n".join(f"{figure.label}: {figure.value}" for figure in figures))
        self.update()

    def _fonts(self) -> tuple[QFont, QFont]:
        large, small = self.font(), self.font()
        large.setPointSizeF(1.45 * large.pointSizeF())
        large.setWeight(QFont.Weight.DemiBold)
        small.setPointSizeF(0.88 * small.pointSizeF())
        return large, small

    def sizeHint(self) -> QSize:
        large, small = map(QFontMetrics, self._fonts())
        return QSize(100, MARGIN + large.height() + 2 * small.height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        fonts = self._fonts()
        large, small = map(QFontMetrics, fonts)
        texts = [(figure.value, on_two_lines(figure.label)) for figure in self.figures]
        widths = [max(large.size(0, a).width(), small.size(0, b).width()) for a, b in texts]
        spare = (self.width() - 2 * MARGIN - sum(widths)) // max(len(widths) - 1, 1)
        gap, x = min(max(spare, 2 * MARGIN), 3 * small.height()), MARGIN
        with QPainter(self) as painter:
            for (value, label), width in zip(texts, widths, strict=True):
                if x + width > self.width():
                    break
                painter.setFont(fonts[0])
                painter.setPen(theme.colour("ink"))
                painter.drawText(x, MARGIN + large.ascent(), value)
                painter.setFont(fonts[1])
                painter.setPen(theme.colour("muted"))
                under = QRect(x, MARGIN + large.height(), width + 2, self.height())
                painter.drawText(under, Qt.AlignmentFlag.AlignLeft, label)
                x += width + gap


class Headline(AsyncView):
    """The fit's main statistics. It has its own worker, since cross-validation can be slow."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Main statistics", _figures)
        self.numbers = KeyNumbers()
        stack(self, self.numbers)

    def present(self, content: list[HeadlineFigure]) -> None:
        self.numbers.show_figures(content)

    def show_message(self, reason: str) -> None:
        self.present([])

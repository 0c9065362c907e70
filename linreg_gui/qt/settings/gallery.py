"""The built-in curves, each with a small picture of its shape."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF

from linreg_gui.models.curve.gallery import CURVES, ReadyCurve
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import explain, tip
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.settings.declarations import Settings

WIDTH, HEIGHT, STROKE = 160, 96, 7
TYPED = "Typed equation"


def picture_of(curve: ReadyCurve, colour: QColor) -> QIcon:
    x, y = ((values - values.min()) / np.ptp(values) for values in curve.with_peaks(2).picture())
    across, down = STROKE + x * (WIDTH - 2 * STROKE), STROKE + (1 - y) * (HEIGHT - 2 * STROKE)
    pixmap = QPixmap(WIDTH, HEIGHT)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colour, STROKE))
        painter.drawPolyline(QPolygonF(list(map(QPointF, across, down))))
    return QIcon(pixmap)


def _explanation(curve: ReadyCurve) -> str:
    curve = curve.with_peaks(1)
    meanings = (f"{name}: {each.meaning}" for name, each in curve.parameters.items())
    return "\n".join([curve.equation, *meanings])


class CurveGallery(Choice):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__("Curve", "A built-in equation", self._choose)
        self._workbench = workbench
        self.setObjectName("curve")

    def _choose(self, name: str | None) -> None:
        if name:
            self._workbench.controller.change({"curve": name})

    def show_settings(self, settings: Settings) -> None:
        labels: dict[str | None, str] = {name: curve.label for name, curve in CURVES.items()}
        before = self.count()
        self.offer(labels if settings.curve else labels | {None: TYPED}, settings.curve)
        if self.count() != before:
            self._draw_icons()
        chosen = CURVES.get(settings.curve or "")
        explain(self, _explanation(chosen) if chosen else "Choose a built-in equation")

    def _draw_icons(self) -> None:
        colour, line = theme.colour("run0"), self.fontMetrics().height()
        self.setIconSize(QSize(round(1.6 * line * WIDTH / HEIGHT), round(1.6 * line)))
        for index, curve in zip(range(self.count()), CURVES.values(), strict=False):
            self.setItemIcon(index, picture_of(curve, colour))
            self.setItemData(index, tip(_explanation(curve)), Qt.ItemDataRole.ToolTipRole)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self._draw_icons()

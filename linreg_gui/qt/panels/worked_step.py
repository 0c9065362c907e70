"""This step in numbers."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QTextBrowser

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation.worked_step import worked_step
from linreg_gui.qt.async_view import AsyncView
from linreg_gui.qt.widgets.basics import stack, tabbed
from linreg_gui.qt.workbench import Workbench


class WorkedStepPanel(AsyncView):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "This step in numbers")
        self.text = tabbed(
            QTextBrowser(openLinks=False), self.title, "The update, to check by hand"
        )
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.document().setDocumentMargin(10)
        self.text.document().setDefaultStyleSheet("p, h3 { margin: 6px 0 }")
        self._html = ""
        stack(self, self.text)

    def builder(self) -> Callable[[Scene], str]:
        return lambda scene: worked_step(scene.study)

    def present(self, content: str) -> None:
        if content != self._html:
            bars = self.text.horizontalScrollBar(), self.text.verticalScrollBar()
            places, self._html = [bar.value() for bar in bars], content
            self.text.setHtml(content)
            for bar, place in zip(bars, places, strict=True):
                bar.setValue(place)

    def show_message(self, reason: str) -> None:
        self._html = ""
        self.text.setPlainText(reason)

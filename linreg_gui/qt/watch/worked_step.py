"""The Step tab: the current step's formulas with their numbers, one topic at a time."""

from collections.abc import Callable

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame, QTextBrowser

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation.worked.topics import topics_for, worked
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import row, stack, tabbed
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench


class WorkedStepPanel(AsyncView):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "This step in numbers")
        self.topic = Choice(
            "Topic", "Which formula to work through", lambda name: workbench.show(topic=name), 16
        )
        self.text = tabbed(QTextBrowser(openLinks=False), self.title, "")
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.document().setDocumentMargin(8)
        self.text.document().setDefaultStyleSheet("p, h3 { margin: 6px 0 } h3 { font-weight: 400 }")
        self._html, self._topic_shown = "", ""
        stack(self, row(self.topic, None, margin=4), self.text)
        workbench.changed.connect(self._offer_topics)
        self._offer_topics()

    @Slot()
    def _offer_topics(self) -> None:
        if study := self.workbench.study:
            self.topic.offer(topics_for(study.problem), self.workbench.view.topic)

    def builder(self) -> Callable[[Scene], str]:
        return lambda scene: worked(scene.study, scene.view.topic)

    def present(self, content: str) -> None:
        """Show the content, keeping the scroll position unless the topic has changed."""
        if content == self._html or self.shown is None:
            return
        bars = self.text.horizontalScrollBar(), self.text.verticalScrollBar()
        same_topic = self.shown.view.topic == self._topic_shown
        places = [bar.value() if same_topic else 0 for bar in bars]
        self._html, self._topic_shown = content, self.shown.view.topic
        self.text.setHtml(content)
        for bar, place in zip(bars, places, strict=True):
            bar.setValue(place)

    def show_message(self, reason: str) -> None:
        self._html = ""
        self.text.setPlainText(reason)

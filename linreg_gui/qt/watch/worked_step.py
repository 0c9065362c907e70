"""The Step tab: the current step's formulas with their numbers, one topic at a time."""

from html import escape

from PySide6.QtCore import Slot

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation.mathematics import Typeset, typeset
from linreg_gui.presentation.worked.topics import topics_for, worked
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import described, row, stack
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.widgets.maths_text import MathsText
from linreg_gui.qt.workbench import Workbench

PAGE_LINES = 34, 24
"""The text grows once its pane is wider and higher than this many lines of text."""

MAX_ZOOM = 2.0
MAX_ZOOM_IN_LESSON = 1.3  # so that the lesson's sentence stays the largest text


class WorkedPage(MathsText):
    max_zoom = MAX_ZOOM

    def zoom(self) -> float:
        (across, down), line = PAGE_LINES, self.fontMetrics().height()
        fitting = round(min(self.width() / across, self.height() / down) / line, 1)
        return max(min(fitting, self.max_zoom), 1.0)


def _worked_step(scene: Scene) -> Typeset:
    return typeset(worked(scene.study, scene.view.topic))


class WorkedStepPanel(AsyncView):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "This step in numbers", _worked_step)
        self.topic = Choice(
            "Topic", "Which formula to work through", lambda name: workbench.show(topic=name), 16
        )
        self.text = described(WorkedPage(), self.title, "")
        self.text.document().setDocumentMargin(8)
        self._topic_shown = ""
        self._topics = row(self.topic, None, margin=4)
        stack(self, self._topics, self.text)
        workbench.changed.connect(self._offer_topics)
        self._offer_topics()

    @Slot()
    def _offer_topics(self) -> None:
        if study := self.workbench.study:
            self.topic.offer(topics_for(study.problem), self.workbench.view.topic)
            self.text.max_zoom = MAX_ZOOM_IN_LESSON if study.lesson.steps else MAX_ZOOM
            self._topics.setVisible(not self.workbench.view.panes)

    def present(self, content: Typeset) -> None:
        """Show the content, from the top if the topic has changed."""
        self.text.show_content(content)
        if self.shown and self.shown.view.topic != self._topic_shown:
            self._topic_shown = self.shown.view.topic
            self.text.verticalScrollBar().setValue(0)

    def show_message(self, reason: str) -> None:
        self.text.show_content((escape(reason),))

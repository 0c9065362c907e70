"""The bar across the top of the window that gives a lesson's current step and leads to the next."""

import math
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from html import escape

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from linreg_gui.lessons.catalogue import lesson_after
from linreg_gui.lessons.script import Script
from linreg_gui.presentation.mathematics import Typeset, typeset, with_maths
from linreg_gui.qt.documents.documents import Documents
from linreg_gui.qt.threads.controller import Request
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.widgets.basics import (
    beside,
    button,
    described,
    literal,
    row,
    stack,
    styled,
    toggle_button,
)
from linreg_gui.qt.widgets.maths_text import MathsText
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.teaching import take_step
from linreg_gui.study.lesson import Lesson

MAX_LINES = 5
"""Longer text scrolls, so that it cannot squeeze out the plots."""


def open_lesson(documents: Documents, script: Script) -> None:
    documents.open(partial(Script.study, script), example=True)


def _typeset_lesson(lesson: Lesson) -> list[Typeset]:
    """The heading, and then each step's text. With no steps, the introduction takes their place."""
    title, about = f"<b>{escape(lesson.title)}</b>", with_maths(lesson.about)
    steps = [with_maths(step.text) for step in lesson.steps]
    return list(map(typeset, [f"{title} &nbsp; {about}", *steps] if steps else [title, about]))


class LessonText(MathsText):
    """Shows one of several texts. It is as high as the longest, so that the plots do not move."""

    def __init__(self, name: str, colour: str) -> None:
        super().__init__(colour)
        self.setObjectName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        self.document().setDocumentMargin(0)
        self._texts: list[Typeset] = []
        self._measured: tuple[object, ...] = ()

    def offer(self, texts: list[Typeset], index: int) -> None:
        """Show the text at `index`, and reserve the height of the longest of `texts`."""
        self._texts = texts
        self.show_content(texts[index] if index < len(texts) else ())

    def redraw(self) -> None:
        super().redraw()
        if (state := (self._texts, self.font(), self.width())) == self._measured:
            return
        self._measured, line = state, self.fontMetrics().height()
        document, heights = QTextDocument(documentMargin=0), [line]
        for text in self._texts:
            self.fill(document, text, self.font())
            document.setTextWidth(self.width())
            heights.append(math.ceil(document.size().height()))
        self.setFixedHeight(min(max(heights), MAX_LINES * line))


class LessonPanel(QFrame):
    """The lesson's bar. It is hidden while the study has no lesson."""

    def __init__(
        self, workbench: Workbench, documents: Documents, show_gallery: Callable[[], object]
    ) -> None:
        super().__init__()
        styled(self, "card").setObjectName("lesson")
        self._workbench, self._documents, self._show_gallery = workbench, documents, show_gallery
        self._lesson, self._next = Lesson(), 0
        self._texts: list[Typeset] = []
        self._typesetter = Latest(workbench.pool, self._show_typeset_texts, workbench.report)
        self.heading = described(LessonText("lesson_heading", "muted"), "Lesson", "")
        self.sentence = described(LessonText("lesson_sentence", "ink"), "This step", "")
        self.next = button("Next", "Continue the lesson (Page Down)", self._next_step_or_gallery)
        styled(self.next, "primary").setObjectName("lesson_next")
        self.steps = QMenu(self)
        self.choose = button("Steps", "Go to any step, or repeat this one", lambda: None)
        styled(self.choose, "quiet").setMenu(self.steps)
        self.everything = toggle_button(
            "All controls", "Show every pane and setting", self._show_everything
        )
        self._extras = row(self.choose, None, self.everything, gap=0)
        texts = stack(QWidget(), self.heading, self.sentence, None, gap=3)
        buttons = stack(QWidget(), None, self.next, self._extras, None, gap=3)
        beside(self, (texts, 1), buttons, margin=8, gap=18)
        self.hide()
        workbench.controller.opened.connect(self._begin)
        workbench.controller.changed.connect(self._sync)
        workbench.view_changed.connect(self._follow_view)

    def next_step(self) -> bool:
        """Take the next step or open the next lesson, and return whether there was either."""
        if self._next < len(self._lesson.steps):
            self.take(self._next)
        elif following := lesson_after(self._lesson.title):
            open_lesson(self._documents, following)
        else:
            return False
        return True

    def _next_step_or_gallery(self) -> None:
        if not self.next_step():
            self._show_gallery()

    def take(self, index: int) -> None:
        """Apply the settings and view of the step at `index`, and perform its action."""
        step, workbench = self._lesson.steps[index], self._workbench
        view = asdict(step.view)
        if not (step.view.presented or step.view.panes):
            view["presented"] = workbench.view.presented
        workbench.controller.pause()
        then, play = partial(workbench.show, **view), step.action == "play"
        self._documents.do_repeatable(Request(partial(take_step, step=step), then=then, play=play))
        self._suggest(index + 1)

    @property
    def _current_index(self) -> int:
        return max(min(self._next, len(self._lesson.steps)) - 1, 0)

    def _suggest(self, index: int) -> None:
        """Offer this step as the next, and show the text of the one before it."""
        self._next, steps = index, self._lesson.steps
        if index < len(steps):
            words = f"{'Next:  ' if index else ''}{steps[index].button or 'Show me'}"
        else:
            words = "Next lesson" if lesson_after(self._lesson.title) else "All lessons"
        self.next.setText(literal(words))
        self.next.setAccessibleName(words)
        self.choose.setText(f"Step {self._current_index + 1} of {len(steps)}")
        for widget in (self.next, self.choose):
            widget.setVisible(bool(steps))
        self.heading.offer(self._texts[:1], 0)
        self.sentence.offer(self._texts[1:], self._current_index)
        self._follow_view()

    @property
    def _step_panes(self) -> tuple[str, ...]:
        steps = self._lesson.steps
        return steps[self._current_index].view.panes if steps else ()

    def _show_everything(self, on: bool) -> None:
        self._workbench.show(panes=() if on else self._step_panes, presented=(), maximised="")

    @Slot()
    def _follow_view(self) -> None:
        panes = self._workbench.view.panes
        self.everything.setChecked(not panes)
        self.everything.setVisible(bool(panes or self._step_panes))
        self._extras.setVisible(not self._workbench.presenting)

    @Slot()
    def _begin(self) -> None:
        """Resume a newly opened lesson after the step at which the study was saved."""
        study = self._workbench.study
        assert study is not None
        steps = study.lesson.steps
        matching = [index for index, step in enumerate(steps) if step.settings == study.settings]
        at = next((index for index in matching if steps[index].view == study.view), 0)
        done = at in matching and (at > 0 or steps[0].action != "play")
        self._lesson, self._texts, self._next = Lesson(), [], at + 1 if done else 0
        self._sync()

    @Slot()
    def _sync(self) -> None:
        study = self._workbench.study
        if not study or study.lesson is self._lesson:
            return
        self._lesson = lesson = study.lesson
        self.steps.clear()
        for index, step in enumerate(lesson.steps):
            words = literal(f"{index + 1}  {step.button or 'Show me'}")
            self.steps.addAction(words, partial(self.take, index))
        if lesson:
            self._typesetter.request(partial(_typeset_lesson, lesson))
        else:  # the button that brings back the other panes goes with the bar
            self._workbench.show(panes=())
        self._suggest(self._next)
        self.setVisible(bool(lesson))

    def _show_typeset_texts(self, texts: list[Typeset]) -> None:
        if self._typesetter.task is None:  # otherwise a newer lesson is being typeset
            self._texts = texts
            self._suggest(self._next)

"""A lesson's introduction and numbered steps, each with the button that does it."""

from dataclasses import asdict
from functools import partial

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QFrame, QPushButton, QStackedWidget, QVBoxLayout, QWidget

from linreg_gui.qt.documents.documents import Documents
from linreg_gui.qt.threads.controller import Move
from linreg_gui.qt.widgets.basics import button, heading, label, literal, stack, styled
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.teaching import take_step
from linreg_gui.study.lesson import Lesson, LessonStep


def do_step(workbench: Workbench, documents: Documents, step: LessonStep) -> None:
    view = asdict(step.view)
    view["presented"] = view["presented"] or workbench.view.presented
    workbench.controller.pause()
    documents.do_repeatable(
        Move(
            partial(take_step, step=step),
            then=partial(workbench.show, **view),
            play=step.action == "play",
        )
    )


class LessonPanel(QFrame):
    """The lesson's card. It is hidden while the study has no lesson."""

    stepped = Signal(str)  # the text of the step that was taken

    def __init__(self, workbench: Workbench, documents: Documents) -> None:
        super().__init__()
        styled(self, "card")
        self.setObjectName("lesson")
        self._workbench, self._documents = workbench, documents
        self._lesson, self._next = Lesson(), 0
        self.buttons: list[QPushButton] = []
        self._content = self._build(self._lesson)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(10, 8, 10, 10)
        self._column.addWidget(self._content)
        self.hide()
        workbench.controller.opened.connect(self._begin)
        workbench.controller.changed.connect(self._sync)

    def next_step(self) -> bool:
        """Take the next step, and return whether there was one."""
        if more := self._next < len(self._lesson.steps):
            self._take(self._next)
        return more

    def _take(self, index: int) -> None:
        step = self._lesson.steps[index]
        do_step(self._workbench, self._documents, step)
        self._suggest(index + 1)
        self.stepped.emit(step.text)

    def _suggest(self, index: int) -> None:
        """Offer this step as the next, and show the text of the one before it."""
        self.texts.setCurrentIndex(max(index - 1, 0))
        self._next = index
        for place, made in enumerate(self.buttons):
            words = made.accessibleName()
            made.setText(literal(f"Next:  {words}" if place == index > 0 else words))
            styled(made, {index: "primary", index - 1: "current"}.get(place, ""))
            made.style().polish(made)

    @Slot()
    def _begin(self) -> None:
        """Offer the first step, or the second if the lesson opens with the first applied."""
        study = self._workbench.study
        first = study.lesson.steps[0] if study and study.lesson.steps else None
        done = study and first and first.action != "play" and first.settings == study.settings
        self._suggest(1 if done else 0)

    @Slot()
    def _sync(self) -> None:
        study = self._workbench.study
        if not study or study.lesson is self._lesson:
            return
        self._lesson, old = study.lesson, self._content
        self._content = self._build(study.lesson)
        self._column.replaceWidget(old, self._content)
        old.hide()
        old.deleteLater()
        self._suggest(self._next)
        self.setVisible(bool(study.lesson))

    def _build(self, lesson: Lesson) -> QWidget:
        """Build the card. It has room for the longest text, so that no button moves."""
        title = heading(lesson.title)
        title.setWordWrap(True)
        above = (each for each in (title, label(lesson.about, wrap=True)) if each.text())
        self.buttons, self.texts = [], QStackedWidget()
        for index, step in enumerate(lesson.steps):
            words = f"{index + 1}  {step.button or 'Show me'}"
            self.buttons.append(button(words, step.text, partial(self._take, index)))
            self.buttons[-1].setObjectName("lesson_step")
            self.texts.addWidget(text := label(f"{index + 1}. {step.text}", wrap=True))
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
        content = stack(QWidget(), *above, *self.buttons, self.texts, gap=5)
        self.texts.setVisible(bool(lesson.steps))
        return content

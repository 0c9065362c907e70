"""A lesson's introduction and numbered steps, each with the button that does it."""

from dataclasses import asdict
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QVBoxLayout, QWidget

from linreg_gui.qt.controller import Move
from linreg_gui.qt.documents import Documents
from linreg_gui.qt.widgets.basics import button, heading, label, styled
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.lesson import Lesson, LessonStep
from linreg_gui.study.teaching import take_step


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
    """It hides itself while the study has no lesson."""

    def __init__(self, workbench: Workbench, documents: Documents) -> None:
        super().__init__()
        styled(self, "card")
        self.setObjectName("lesson")
        self._workbench, self._documents = workbench, documents
        self._lesson, self._next = Lesson(), 0
        self.buttons: list[QPushButton] = []
        self._content = QWidget()
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(10, 8, 10, 10)
        self._column.addWidget(self._content)
        self.hide()
        workbench.controller.opened.connect(self._begin)
        workbench.controller.changed.connect(self._sync)

    def next_step(self) -> None:
        if self._next < len(self._lesson.steps):
            self._take(self._next)

    def _take(self, index: int) -> None:
        do_step(self._workbench, self._documents, self._lesson.steps[index])
        self._suggest(index + 1)

    def _suggest(self, index: int) -> None:
        """Make this step's button the prominent one."""
        self._next = index
        for place, made in enumerate(self.buttons):
            styled(made, "primary" if place == index else "")
            made.style().polish(made)

    @Slot()
    def _begin(self) -> None:
        self._suggest(0)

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
        content = QWidget()
        grid = QGridLayout(content)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(5)
        grid.setColumnStretch(1, 1)
        title = heading(lesson.title)
        title.setWordWrap(True)
        for widget in (title, label(lesson.about, wrap=True)):
            if widget.text():
                grid.addWidget(widget, grid.rowCount(), 0, 1, 2)
        self.buttons = []
        for index, step in enumerate(lesson.steps):
            grid.setRowMinimumHeight(grid.rowCount(), 3)
            row = grid.rowCount()
            grid.addWidget(heading(str(index + 1)), row, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(label(step.text, wrap=True), row, 1)
            made = button(step.button or "Show me", step.text, partial(self._take, index))
            grid.addWidget(made, row + 1, 1, Qt.AlignmentFlag.AlignLeft)
            self.buttons.append(made)
        grid.setRowStretch(grid.rowCount(), 1)
        return content

"""Analyse's frame: a bar of questions, each of which has its own charts and tables."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from PySide6.QtCore import Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabBar

from linreg_gui.qt.shell.pane import Page, Pane, show_tabs
from linreg_gui.qt.widgets.basics import tabbed
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.study import Study

ROWS = "data"
"""The name of the table of rows, which every question has."""


class Question(NamedTuple):
    """One page of Analyse. `charts` are the tabs on its left, and `tables` those on its right.

    A tab's name is unique in Analyse. Questions that use the same name share one widget.
    """

    title: str
    explanation: str
    charts: Mapping[str, Page]
    tables: Mapping[str, Page]
    applies: Callable[[Study], object] = lambda study: True
    chart_share: int = 45  # the percentage of the width that the charts start with


Questions = Mapping[str, Question]


def _applicable_questions(questions: Questions, workbench: Workbench) -> list[str]:
    study = workbench.study
    return [name for name, question in questions.items() if not study or question.applies(study)]


def _current_question(questions: Questions, workbench: Workbench) -> str:
    names = _applicable_questions(questions, workbench)
    return workbench.view.page if workbench.view.page in names else names[0]


class QuestionBar(QTabBar):
    def __init__(self, workbench: Workbench, questions: Questions) -> None:
        super().__init__(drawBase=False, expanding=False, usesScrollButtons=False)
        self._workbench, self.questions = workbench, questions
        tabbed(self, "Pages", "Choose a page").setObjectName("questions")
        for index, question in enumerate(questions.values()):
            self.addTab(question.title)
            self.setTabToolTip(index, question.explanation)
        self.currentChanged.connect(self._turn)
        workbench.view_changed.connect(self._sync)

    @property
    def current(self) -> str:
        return _current_question(self.questions, self._workbench)

    @Slot(int)
    def _turn(self, index: int) -> None:
        """Show a question with its own table, even if the rows were shown."""
        table = self._workbench.view.table
        self._workbench.show(page=list(self.questions)[index], table="" if table == ROWS else table)

    @Slot()
    def _sync(self) -> None:
        asked = self.questions, self._workbench
        show_tabs(
            self, list(self.questions), _applicable_questions(*asked), _current_question(*asked)
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._sync()


class QuestionPane(Pane):
    """The charts or the tables of every question. Only the current question's have tabs."""

    def __init__(
        self, workbench: Workbench, questions: Questions, side: Literal["chart", "table"]
    ) -> None:
        self._questions = questions
        self._tabs = {
            name: question.charts if side == "chart" else question.tables
            for name, question in questions.items()
        }
        # A shared tab takes its last place, so that it follows each question's own tabs.
        pairs = [pair for tabs in self._tabs.values() for pair in tabs.items()]
        super().__init__(workbench, side, dict(reversed(dict(reversed(pairs)).items())), side)

    def question_with(self, name: str) -> str | None:
        """Find the question that has this tab: the current one, or else the first."""
        asked = self._questions, self._workbench
        names = _current_question(*asked), *_applicable_questions(*asked)
        return next((each for each in names if name in self._tabs[each]), None)

    def offers(self, name: str) -> bool:
        return super().offers(name) and self.question_with(name) is not None

    def listed(self) -> list[str]:
        return list(
            filter(self.offers, self._tabs[_current_question(self._questions, self._workbench)])
        )

    def turn_to(self, name: str) -> None:
        self._workbench.show(page=self.question_with(name), **{self.name: name})

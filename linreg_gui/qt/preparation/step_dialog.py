"""The frame of a step's dialog: it tries the step as the user types, and applies it on OK."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QSizePolicy, QTableWidget, QTableWidgetItem, QWidget

from linreg_gui.core.errors import InputError
from linreg_gui.data.table import Table
from linreg_gui.preparation.missing import missing_cells
from linreg_gui.preparation.step import Step, Training
from linreg_gui.preparation.table import StepError, columns_behind, learnt_by, prepared
from linreg_gui.preparation.training import for_target
from linreg_gui.qt.style import theme
from linreg_gui.qt.table.data_model import READ_ONLY, TableModel
from linreg_gui.qt.threads.controller import Request
from linreg_gui.qt.threads.workers import Latest
from linreg_gui.qt.widgets.basics import described, label, stack, styled
from linreg_gui.qt.widgets.dialogs import ok_and_cancel
from linreg_gui.qt.widgets.table_view import TableView
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions import revising
from linreg_gui.study.actions.preparing import change_step
from linreg_gui.study.settings.problems import target_columns
from linreg_gui.study.study import Study


class StepInput(NamedTuple):
    """The table and any existing step with which a step's dialog opens."""

    table: Table  # as it is before the step
    missing: dict[str, int]  # the number of missing cells in each column
    spared: set[str]  # the columns that the target comes from, if they have missing values
    old: Step | None  # the step that is being edited
    column: str  # the column whose menu was used, if any

    @classmethod
    def of(cls, study: Study, old: Step | None, column: str) -> "StepInput":
        """Collect the input from a study. It reads every cell, so call it on a worker."""
        target = () if study.unfitted else target_columns(study.table, study.settings)
        table = for_target(study.table, target)  # steps name the levels that all the rows give
        if old:
            before = study.preparation[: study.preparation.index(old)]
            table = study.data._replace(preparation=before).table()
        missing = {each.name: int(missing_cells(each).sum()) for each in table.columns}
        spared = {name for name in columns_behind(study.preparation, target) if missing.get(name)}
        return cls(table, missing, spared, old, column)


def replace_step(
    workbench: Workbench,
    old: Step | None,
    new: Step | None,
    then: Callable[[], object] = tuple,
    failed: Callable[[BaseException], object] | None = None,
) -> None:
    """Add, change or remove a step, and tell the user of anything that could not be kept."""
    lost: list[str] = []

    def done() -> None:
        then()
        if any(lost):
            undo = partial(workbench.controller.apply, revising.undo)
            workbench.report(InputError(lost[0]), [("Undo", undo)])

    work = partial(_with_step_replaced, old, new, lost)
    workbench.controller.do(Request(work, label="Preparing", then=done, failed=failed))


def _with_step_replaced(old: Step | None, new: Step | None, lost: list[str], study: Study) -> Study:
    steps = study.preparation
    if old and old not in steps:  # a second click, while the first was waiting
        return study
    after, sentences = change_step(study, steps.index(old) if old else len(steps), new)
    lost.append(sentences if new else "")  # a removal was asked about
    return after


class StepDialog(QDialog):
    title: ClassVar[str]  # also the entry in menus
    explanation: ClassVar[str]
    has_preview: ClassVar[bool] = False

    def __init__(self, parent: QWidget, workbench: Workbench, given: StepInput) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.title)
        self._workbench, self.given = workbench, given
        self._trial = Latest(workbench.pool, self._show_preview, self.refuse)
        self._applying = False
        self.verdict = label(wrap=True)
        self.verdict.setMargin(6)
        self.verdict.setMinimumHeight(3 * self.fontMetrics().height())
        self.preview = TableModel(self)
        self.preview_view = TableView(self.preview, "Preview", "The table after this step")
        self.preview_view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.preview_view.setParent(self)
        self.preview_view.setVisible(self.has_preview)
        self._buttons = ok_and_cancel(self, self.apply)
        self.finished.connect(lambda: self._trial.drop())

    def lay_out(self, *parts: QWidget, size: tuple[int, int]) -> None:
        hint = label(self.explanation, wrap=True, muted=True)
        hint.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        stack(self, hint, *parts, self.verdict, self._buttons, margin=12, gap=8)
        self.resize(*(round(side * theme.scale_of(self)) for side in size))
        self.try_step()

    def step(self) -> Step:
        """The step that the controls describe."""
        raise NotImplementedError

    def previewed(self, after: Table) -> list[str]:
        """The columns to show in the preview."""
        return []

    def try_step(self) -> None:
        """Preview the step on a worker, without changing the study."""
        step = self.step()
        self._trial.request(
            partial(prepared, self.given.table, (step,), (step,), Training(self.given.spared).learn)
        )

    def _show_preview(self, after: Table) -> None:
        if self._trial.task:  # the controls have changed since
            return
        self.say(learnt_by(after)[-1].sentence)
        columns = tuple(after[name] for name in self.previewed(after) if after.has(name))
        self.preview.show(replace(after, columns=columns))
        self.preview_view.fit_columns(shrink=True)
        self.preview_view.fit_row_numbers(str(after.numbers[-1]) if len(after) else "")

    def say(self, text: str, *, warning: bool = False) -> None:
        self.verdict.setText(text)
        styled(self.verdict, "warning" if warning else "")
        self.verdict.style().polish(self.verdict)

    def refuse(self, error: BaseException) -> None:
        """Show why the step failed, unless a newer preview is being computed."""
        if not isinstance(error, InputError):
            self._workbench.report(error)
        elif not self._trial.task:
            own = isinstance(error, StepError) and error.step == self.step()
            self.show_mistake(error.cause if isinstance(error, StepError) and own else error)

    def show_mistake(self, error: InputError) -> None:
        self.say(str(error), warning=True)
        self.preview.show(Table((), range(0)))

    def apply(self) -> None:
        """Apply the step. The dialog stays open if the study refuses it."""
        if not self._applying:
            self._applying = True
            self._trial.drop()
            self._buttons.setEnabled(False)
            replace_step(
                self._workbench, self.given.old, self.step(), self.accept, self._show_apply_error
            )

    def _show_apply_error(self, error: BaseException) -> None:
        self._applying = False
        self._buttons.setEnabled(True)
        if isinstance(error, InputError) and not isinstance(error, StepError):
            error = InputError(f"Change the model first, as it would fail after this step. {error}")
        self.refuse(error)

    def reject(self) -> None:
        if not self._applying:
            super().reject()


class NameTable(QTableWidget):
    """Fixed names in the first column, with a text to type beside each."""

    def __init__(self, headings: tuple[str, str], explanation: str) -> None:
        super().__init__(0, 2)
        described(self, headings[0], explanation)
        self.setHorizontalHeaderLabels(headings)
        header = self.horizontalHeader()
        header.setSectionResizeMode(header.ResizeMode.Stretch)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setEditTriggers(self.EditTrigger.AllEditTriggers)

    def fill(self, pairs: list[tuple[str, str]]) -> None:
        self.setRowCount(len(pairs))
        for row, (name, text) in enumerate(pairs):
            fixed = QTableWidgetItem(name)
            fixed.setFlags(READ_ONLY)
            self.setItem(row, 0, fixed)
            self.setItem(row, 1, QTableWidgetItem(text))

    def cell(self, row: int, column: int) -> QTableWidgetItem:
        item = self.item(row, column)
        assert item is not None
        return item

    def pairs(self) -> list[tuple[str, str]]:
        rows = range(self.rowCount())
        return [(self.cell(row, 0).text(), self.cell(row, 1).text().strip()) for row in rows]

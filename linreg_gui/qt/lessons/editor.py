"""Writing a lesson. The window stays usable beside it, as that is where a step is set up."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt, Slot
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from linreg_gui.qt.lessons.panel import LessonPanel
from linreg_gui.qt.threads.controller import Request
from linreg_gui.qt.widgets.basics import button, check_box, described, label, row
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.teaching import set_up_like, with_lesson
from linreg_gui.study.lesson import ACTIONS, MAX_STEPS, Lesson, LessonStep
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.view import View

HOW = (
    "Set the main window up as a step should leave it: settings, views, edits, or a race. Then "
    "add the step and write what to look for. Save the study to hand the lesson out."
)
MAX_LABEL_LENGTH = 30
PANES = {"fit": "Fit", "contours": "Contours or Step", "data": "Data or Runs", "loss": "Progress"}
CONTROL_GROUPS = "model", "solver"


def edit_lesson(window: QWidget, workbench: Workbench) -> None:
    if workbench.study:
        editor = window.findChild(LessonEditor) or LessonEditor(window, workbench)
        editor.show()
        editor.activateWindow()


class LessonEditor(QDialog):
    """The lesson editor. Each change goes straight into the study, where Undo covers it."""

    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent)
        self.setWindowTitle("Write a lesson")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._workbench, self._panel = workbench, parent.findChild(LessonPanel)
        self._lesson, self._filling = Lesson(), False
        self.title = described(QLineEdit(), "Title", "The lesson's name")
        self.about = self._text_box("Introduction", "What the lesson is about")
        self.steps = described(QListWidget(), "Steps", "The steps, in order")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.text = self._text_box("Text", "What to look for. Formulas go between $ signs.")
        self.button = described(
            QLineEdit(maxLength=MAX_LABEL_LENGTH), "Button", "The button's label"
        )
        self.button.setPlaceholderText("Show me")
        self.action = Choice(
            "Then", "What the button does next", lambda action: self._change_step(action=action)
        )
        self.restart = check_box(
            "Start from step 0, on a clear chart",
            "Otherwise the current run continues with the step's settings",
            lambda restart: self._change_step(restart=restart),
        )
        self.panes = {
            name: check_box(title, "Tick none to show everything", lambda _: self._choose_panes())
            for name, title in PANES.items()
        }
        self.control = Choice(
            "Control",
            "The one setting that learners can change beside the ticked panes",
            lambda name: self._change_view(control=name),
        )
        self._add = button("Add a step", "From the main window as it is now", self._add_step)
        remove = button("Remove", "Remove this step", self._remove_step)
        up = button("Up", "Move this step up", partial(self._move_step, -1))
        down = button("Down", "Move this step down", partial(self._move_step, 1))
        capture = button("Use the window's set-up", "Replace this step's set-up", self._capture)
        trial = button("Try it", "Do what this step's button does", self._try_step)
        fields = self.text, self.button, self.action, self.restart
        self._of_step = (remove, up, down, capture, trial, *fields)

        form = QFormLayout(self)
        form.addRow(label(HOW, wrap=True, muted=True))
        form.addRow("Title", self.title)
        form.addRow("Introduction", self.about)
        form.addRow("Steps", self.steps)
        form.addRow("", row(self._add, remove, up, down, None))
        form.addRow("Step's text", self.text)
        form.addRow("Button label", self.button)
        form.addRow("", self.restart)
        form.addRow("Then", self.action)
        form.addRow("Show only", row(*self.panes.values(), None))
        form.addRow("With control", self.control)
        form.addRow("", row(capture, trial, None, button("Close", "Close", self.close)))
        self.resize(34 * self.fontMetrics().height(), 38 * self.fontMetrics().height())
        self.move(parent.geometry().topRight() + QPoint(-self.width() - 20, 90))

        self.title.textEdited.connect(lambda title: self._change(typing=True, title=title))
        self.about.textChanged.connect(
            lambda: self._change(typing=True, about=self.about.toPlainText())
        )
        self.text.textChanged.connect(
            lambda: self._change_step(typing=True, text=self.text.toPlainText())
        )
        self.button.textEdited.connect(lambda text: self._change_step(typing=True, button=text))
        self.steps.currentRowChanged.connect(self._choose_step)
        workbench.controller.changed.connect(self._sync_with_study)
        self._sync_with_study()
        self._fill(0)

    def _text_box(self, name: str, explanation: str) -> QPlainTextEdit:
        box = described(QPlainTextEdit(tabChangesFocus=True), name, explanation)
        box.setPlaceholderText(explanation)
        box.setFixedHeight(5 * self.fontMetrics().height())
        return box

    @Slot()
    def _sync_with_study(self) -> None:
        """Show changes to the lesson that came from Undo or from another study."""
        study = self._workbench.study
        if study and not self._workbench.controller.pending and study.lesson != self._lesson:
            self._lesson = study.lesson
            self._fill(self.steps.currentRow())

    @Slot(int)
    def _choose_step(self, row: int) -> None:
        if not self._filling:
            self._fill(row)

    def _fill(self, row: int) -> None:
        """Show the lesson in the fields, and select this step."""
        lesson, self._filling = self._lesson, True
        self.title.setText(lesson.title)
        self.about.setPlainText(lesson.about)
        self._list_steps()
        row = min(max(row, 0), len(lesson.steps) - 1)
        self.steps.setCurrentRow(row)
        step = lesson.steps[row] if lesson.steps else None
        self.text.setPlainText(step.text if step else "")
        self.button.setText(step.button if step else "")
        self.action.offer(ACTIONS, step.action if step else "wait")
        self.restart.setChecked(not step or step.restart)
        view = step.view if step else View()
        for name, box in self.panes.items():
            box.setChecked(name in view.panes)
        applying = {n: s.label for n, s in SETTINGS.items() if step and step.settings.applies(n)}
        controls = {n: text for n, text in applying.items() if SETTINGS[n].group in CONTROL_GROUPS}
        self.control.offer({"": "None"} | controls, view.control)
        for widget in self._of_step:
            widget.setEnabled(step is not None)
        for choice in (self.control, *self.panes.values()):
            choice.setEnabled(bool(step) and view.workspace in ("", "watch"))
        self._add.setEnabled(len(lesson.steps) < MAX_STEPS)
        self._filling = False

    def _list_steps(self) -> None:
        """Update the list to show each step's number and text."""
        steps = self._lesson.steps
        while self.steps.count() > len(steps):
            self.steps.takeItem(len(steps))
        self.steps.addItems([""] * (len(steps) - self.steps.count()))
        for index, step in enumerate(steps):
            self.steps.item(index).setText(f"{index + 1}  {' '.join(step.text.split())}")

    def _change(self, *, typing: bool = False, **changes: Any) -> None:
        """Change fields of the lesson, unless the editor is only showing it."""
        if not self._filling:
            self._lesson = replace(self._lesson, **changes)
            change = partial(with_lesson, lesson=self._lesson, typing=typing)
            self._workbench.controller.do(Request(change, "lesson" if typing else None))

    def _change_step(self, *, typing: bool = False, **changes: Any) -> None:
        steps, row = list(self._lesson.steps), self.steps.currentRow()
        if row >= 0 and not self._filling:
            steps[row] = replace(steps[row], **changes)
            self._change(typing=typing, steps=tuple(steps))
            self._list_steps()

    def _change_view(self, **changes: Any) -> None:
        if (row := self.steps.currentRow()) >= 0:
            self._change_step(view=replace(self._lesson.steps[row].view, **changes))

    def _choose_panes(self) -> None:
        """Store the ticked panes in the selected step's view."""
        self._change_view(panes=tuple(name for name, box in self.panes.items() if box.isChecked()))

    def _set_steps(self, steps: list[LessonStep], row: int) -> None:
        """Replace the lesson's steps, and select the one in this row."""
        self._change(steps=tuple(steps))
        self._fill(row)

    def _step_from_window(self, step: LessonStep | None = None) -> LessonStep:
        """Return a step, by default a new one, with the window's current settings and view."""
        study = self._workbench.study
        assert study is not None
        step = step or LessonStep("", "", study.settings, action="play")
        return set_up_like(step, study, self._workbench.view)

    def _add_step(self) -> None:
        self._set_steps([*self._lesson.steps, self._step_from_window()], len(self._lesson.steps))
        self.text.setFocus()

    def _capture(self) -> None:
        """Give the selected step the window's current settings and view."""
        steps, row = list(self._lesson.steps), self.steps.currentRow()
        steps[row] = self._step_from_window(steps[row])
        self._set_steps(steps, row)
        self._workbench.said.emit(f"Step {row + 1} now has the window's set-up.")

    def _remove_step(self) -> None:
        steps, row = list(self._lesson.steps), self.steps.currentRow()
        del steps[row]
        self._set_steps(steps, row)

    def _move_step(self, by: int) -> None:
        steps, row = list(self._lesson.steps), self.steps.currentRow()
        if 0 <= row + by < len(steps):
            steps.insert(row + by, steps.pop(row))
            self._set_steps(steps, row + by)

    def _try_step(self) -> None:
        """Run the selected step, once the latest edits have reached the study."""
        row = self.steps.currentRow()
        if (
            self._panel
            and row >= 0
            and not self._workbench.controller.wait_for_requests(self._try_step)
        ):
            self._panel.take(row)

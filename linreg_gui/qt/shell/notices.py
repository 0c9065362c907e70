"""The line at the bottom of the window for errors, diagnoses and hints. Its height is fixed."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Slot
from PySide6.QtWidgets import QSizePolicy, QWidget

from linreg_gui.preparation.stacking import Stack
from linreg_gui.qt.watch.hints import FOR_CURVES, REPLICATES, fits_replicates, next_move
from linreg_gui.qt.widgets.banner import Banner
from linreg_gui.qt.widgets.basics import stack, styled
from linreg_gui.qt.widgets.elided import TwoLines
from linreg_gui.qt.workbench import Workbench
from linreg_gui.qt.workspaces import WORKSPACES
from linreg_gui.study.runs.diagnosis import Diagnosis
from linreg_gui.study.settings.declarations import SETTINGS

if TYPE_CHECKING:
    from linreg_gui.qt.preparation.step_opener import StepOpener

MARGIN = 7
IN_LESSON = "Page Down takes the next step. All controls brings back the other panes and settings."
PRESENTING = (
    "Space plays · ← → step · ↑ ↓ change the learning rate · 1 to 4 choose the panes · "
    "S shows the settings · Page Down takes a lesson's next step · Esc leaves"
)


def _concerns_standard_errors(diagnosis: Diagnosis) -> bool:
    """Whether a diagnosis is only about standard errors, which Watch does not show."""
    changed = [SETTINGS.get(name) for fix in diagnosis.fixes for name in fix.changes]
    return bool(changed) and all(setting and setting.part == "report" for setting in changed)


class Notices(QWidget):
    """Shows the most urgent message: an error, else a diagnosis, else a hint."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.diagnosis, self.error = Banner("diagnosis"), Banner("error")
        self.hint = styled(TwoLines(), "muted")
        stack(self, self.diagnosis, self.error, self.hint, margin=MARGIN)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        for banner in (self.diagnosis, self.error):
            banner.changed.connect(self._show_most_urgent)
        self._showing: tuple[object, ...] = ()
        self._dismissed: tuple[object, ...] = ()
        self.diagnosis.dismissed.connect(self._dismiss)
        workbench.problem.connect(self.error.say)
        workbench.controller.acted.connect(self.error.clear)
        workbench.said.connect(lambda text: self.error.clear())
        workbench.controller.opened.connect(self._forget_dismissal)
        self._plot_hint = ""  # the hint of the plot under the pointer
        workbench.hinted.connect(self._show_plot_hint)
        workbench.controller.playing_changed.connect(self._update_hint)
        for signal in (workbench.view_changed, workbench.controller.reported):
            signal.connect(self._update_diagnosis)
            signal.connect(self._update_hint)

    def sizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + 6 + 2 * MARGIN)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    @Slot()
    def _show_most_urgent(self) -> None:
        banners = self.error, self.diagnosis
        first = next((banner for banner in banners if banner.active), self.hint)
        for widget in (*banners, self.hint):
            if widget is not first:
                widget.hide()
        first.show()

    @Slot(str)
    def _show_plot_hint(self, hint: str) -> None:
        self._plot_hint = hint
        self._update_hint()

    @Slot()
    def _update_hint(self) -> None:
        workbench = self._workbench
        if workbench.presenting:
            text = PRESENTING
        elif self._plot_hint or not workbench.study:
            text = self._plot_hint
        elif workbench.view.panes:
            text = IN_LESSON
        elif workbench.watching:
            text = next_move(workbench.study, playing=workbench.controller.playing)
        else:
            entry = WORKSPACES[workbench.view.workspace]
            curved = workbench.view.workspace == "analyse" and workbench.study.settings.curve
            text = entry.page_hints.get(workbench.view.page, FOR_CURVES if curved else entry.hint)
        self.hint.setText(text)

    @Slot()
    def _forget_dismissal(self) -> None:
        self._dismissed = ()

    @Slot()
    def _dismiss(self) -> None:
        self._dismissed = self._showing

    @Slot()
    def _update_diagnosis(self) -> None:
        controller = self._workbench.controller
        if not (controls := controller.controls):
            return
        study = controls.study
        found = controls.diagnosis if controller.watched else controls.answer_diagnosis
        if found and controller.watched and _concerns_standard_errors(found):
            found = None
        if self._workbench.view.panes:  # the lesson's sentence explains what happens
            found = None
        where = id(study.problem), study.run.number, study.state.since, study.state.status
        if found is None and fits_replicates(study):
            self._showing = (REPLICATES,)
            if self._showing != self._dismissed:
                self.diagnosis.say(REPLICATES, [("Stack columns…", self._stack_columns)], "link")
            return
        if found is None:
            # Noise can hide an oscillation for a moment, and the banner should not blink.
            if not (controller.playing and self._showing == ("bouncing", *where)):
                self._showing = ()
                self.diagnosis.clear()
            return
        self._showing = (found.kind, *where)
        if found == controls.answer_diagnosis:  # it is about the data, not the run
            self._showing = (found.message,)
        if self._showing != self._dismissed:
            buttons = [
                (f.label, partial(controller.apply_fix, f, found.rewind)) for f in found.fixes
            ]
            self.diagnosis.say(found.message, buttons, "accent" if found.serious else "run4")

    def _stack_columns(self) -> None:
        self._step_opener.open(Stack)

    @cached_property
    def _step_opener(self) -> "StepOpener":
        from linreg_gui.qt.preparation.step_opener import StepOpener  # not needed at the start

        return StepOpener(self, self._workbench)

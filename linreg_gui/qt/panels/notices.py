"""The banners: what went wrong, what ails the run, and what an example is about."""

from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.qt.widgets.banner import Banner
from linreg_gui.qt.widgets.basics import stack
from linreg_gui.qt.workbench import Workbench


class Notices(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.about, self.diagnosis, self.error = map(Banner, ("about", "diagnosis", "error"))
        stack(self, self.about, self.diagnosis, self.error, gap=1)
        self._showing: tuple[object, ...] = ()
        self._dismissed: tuple[object, ...] = ()
        self.diagnosis.dismissed.connect(self._dismiss)
        workbench.problem.connect(self.error.say)
        workbench.controller.acted.connect(self.error.hide)
        workbench.said.connect(lambda text: self.error.hide())
        workbench.controller.opened.connect(self._introduce)
        workbench.controller.changed.connect(self._diagnose)

    @Slot()
    def _introduce(self) -> None:
        self._dismissed = ()
        if (study := self._workbench.study) and study.about:
            self.about.say(study.about, tint="run0")
        else:
            self.about.hide()

    @Slot()
    def _dismiss(self) -> None:
        self._dismissed = self._showing

    @Slot()
    def _diagnose(self) -> None:
        controller = self._workbench.controller
        if not (controls := controller.controls):
            return
        study, found = controls.study, controls.diagnosis
        where = id(study.problem), study.run.number, study.state.since, study.state.status
        if found is None:
            # Noise can hide a bounce for a moment, and the banner should not blink.
            if not (controller.playing and self._showing == ("bouncing", *where)):
                self._showing = ()
                self.diagnosis.hide()
            return
        self._showing = (found.kind, *where)
        if found.kind in ("two values", "collinear"):  # these are about the data, not the run
            self._showing = (found.message,)
        if self._showing != self._dismissed:
            buttons = [
                (f.label, partial(controller.apply_fix, f, found.rewind)) for f in found.fixes
            ]
            self.diagnosis.say(found.message, buttons, "accent" if found.serious else "run4")

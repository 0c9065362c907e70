"""The control for the one setting that a lesson's step offers."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from linreg_gui.qt.settings.controls import Control, control_for
from linreg_gui.qt.widgets.basics import append, beside, label, row
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.settings.declarations import SETTINGS


class StepControl(QWidget):
    """Shows the control of `View.control`. Each control is built when it is first wanted."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.setObjectName("step_control")
        self._workbench = workbench
        self._built: dict[str, tuple[Control, QWidget]] = {}
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        beside(self).hide()

    def sync(self) -> None:
        view, controls = self._workbench.view, self._workbench.controller.controls
        name = view.control if view.panes and view.control in SETTINGS else ""
        shown = bool(name and controls and controls.study.settings.applies(name))
        if shown and controls:
            if name not in self._built:
                control = control_for(self._workbench, name)
                caption = None if control.labelled else label(control.setting.label)
                holder = row(*filter(None, (caption, control.slider, control.widget)))
                self._built[name] = control, holder
                append(self, holder)
            self._built[name][0].sync(controls)
        for each, (_, holder) in self._built.items():
            holder.setVisible(each == name)
        self.setVisible(shown)

"""One control for the settings that choose the kind of standard errors."""

from PySide6.QtWidgets import QWidget

from linreg_gui.data.uncertainty_names import named_as_deviation
from linreg_gui.inference.standard_errors import Inference
from linreg_gui.qt.settings.controls import Control, TextControl, control_for
from linreg_gui.qt.widgets.basics import label, row, stack
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.settings.declarations import SETTINGS, STANDARD_ERRORS, Setting
from linreg_gui.study.settings.kinds import AUTO

CAPTIONS = {"cluster": "By", "newey_west": "Lags", "sigma": "σ"}
"""The label of the extra control that each kind of standard errors needs."""


def _needs_column(name: str) -> bool:
    return bool(name) and SETTINGS[name].kind.form == "column"


class StandardErrorsControl(Control):
    """A list of the kinds. Under it is the column or the number that the chosen kind needs."""

    def __init__(self, workbench: Workbench, setting: Setting) -> None:
        about = "How standard errors, tests and intervals are computed"
        super().__init__(workbench, setting._replace(label="Standard errors", help=about))
        self.box = Choice(self.setting.label, self.explanation, self._choose_kind)
        self.box.setObjectName("standard_errors")
        self._details = {
            name: TextControl(workbench, SETTINGS[name])
            if AUTO in SETTINGS[name].kind.choices
            else control_for(workbench, name)
            for name in CAPTIONS
        }
        self._rows = {
            name: row(label(CAPTIONS[name]), each.widget) for name, each in self._details.items()
        }
        self.widget = QWidget()
        self._prompt = label("Choose a column to apply this.", muted=True, wrap=True)
        stack(self.widget, self.box, *self._rows.values(), self._prompt, gap=2)
        self._active = self._shown = ""  # they differ while a kind waits for its column
        self._deviations: list[str] = []  # the columns that are named as y's σ
        self._inference: Inference | None = None  # a kind waits only until this changes

    def _choose_kind(self, name: str) -> None:
        self._show_details_for(name)
        changes = {each: SETTINGS[each].default for each in STANDARD_ERRORS}
        if name == "sigma" and len(self._deviations) == 1:
            changes[name] = self._deviations[0]
        elif _needs_column(name):
            return
        elif name:
            changes[name] = True if SETTINGS[name].kind.form == "flag" else AUTO
        self.workbench.controller.change(changes)

    def _show_details_for(self, name: str) -> None:
        self._shown = name
        self._prompt.setVisible(name != self._active and _needs_column(name))
        for each, widget in self._rows.items():
            widget.setVisible(each == name)

    def sync(self, controls: ControlState) -> None:
        settings = controls.study.settings
        offered = [name for name in STANDARD_ERRORS if settings.suits_model(name)]
        active = next((name for name in settings.standard_errors if name in offered), "")
        waiting = _needs_column(self._shown) and controls.study.inference is self._inference
        self._active, self._inference = active, controls.study.inference
        self._show_details_for(self._shown if waiting else active)
        columns = controls.study.table.by_name.keys() & controls.choices["sigma"].keys()
        self._deviations = [name for name in columns if named_as_deviation(name)]
        labels = {name: SETTINGS[name].label for name in offered}
        self.box.offer({"": "Classical", **labels}, self._shown)
        helps = {name: f"{SETTINGS[name].help}." for name in offered}
        self.box.explain({"": "Standard errors that assume the model's own variance.", **helps})
        for control in self._details.values():
            control.sync(controls)

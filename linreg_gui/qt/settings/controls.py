"""A control for each kind of setting. Its object name is the setting's name."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from linreg_gui.core.formatting import format_number
from linreg_gui.design.roles import ROLES
from linreg_gui.qt.widgets.basics import check_box, row, small_button, stack, styled
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.widgets.number import Field, LogSlider, NumberField, typed_number
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.settings.declarations import SETTINGS, Setting
from linreg_gui.study.settings.kinds import AUTO


class Control:
    """A widget that shows and changes one setting."""

    widget: QWidget
    labelled = False  # whether the widget carries its own label
    slider: LogSlider | None = None

    def __init__(self, workbench: Workbench, setting: Setting) -> None:
        self.workbench, self.setting, self.name = workbench, setting, setting.name
        self.explanation = f"{setting.help}."

    def set(self, value: Any) -> None:
        self.workbench.controller.change({self.name: value})

    def sync(self, controls: ControlState) -> None:
        raise NotImplementedError

    def _values(self, controls: ControlState) -> tuple[Any, Any]:
        """The value that the user gave, and the value with automatic choices filled in."""
        return getattr(controls.study.settings, self.name), getattr(controls.resolved, self.name)


class FlagControl(Control):
    labelled = True

    def __init__(self, workbench: Workbench, setting: Setting) -> None:
        super().__init__(workbench, setting)
        self.widget = self._box = check_box(setting.label, self.explanation, self.set)
        self._box.setObjectName(self.name)

    def sync(self, controls: ControlState) -> None:
        self._box.setChecked(self._values(controls)[0])


class ChoiceControl(Control):
    def __init__(self, workbench: Workbench, setting: Setting) -> None:
        super().__init__(workbench, setting)
        self.widget = self.box = Choice(setting.label, self.explanation, self.set)
        self.box.setObjectName(self.name)

    def sync(self, controls: ControlState) -> None:
        given, resolved = self._values(controls)
        labels = controls.choices.get(self.name, self.setting.kind.choices)
        self.box.offer(labels, resolved if given is None else given)


class ExpressionControl(ChoiceControl):
    """A list of columns. Its last entry shows a field for typing an expression."""

    TYPED = "Expression…"

    def __init__(self, workbench: Workbench, setting: Setting) -> None:
        super().__init__(workbench, setting)
        self.field = Field(setting.label, self.explanation, self.set)
        self.field.setObjectName(f"{self.name}_expression")
        self.widget = QWidget()
        stack(self.widget, self.box, self.field, gap=2)

    def set(self, value: Any) -> None:
        if value is Ellipsis:
            self.field.show()
            self.field.setFocus()
        else:
            super().set(value)

    def sync(self, controls: ControlState) -> None:
        given, labels = self._values(controls)[0], controls.choices[self.name]
        typed = given not in labels or self.field.hasFocus()
        self.box.offer({**labels, ...: self.TYPED}, ... if typed else given)
        self.field.show_text(given or "")
        self.field.setVisible(typed)


class NumberControl(Control):
    """A number field. If the value can be automatic, it has Suggest and a slider."""

    def __init__(self, workbench: Workbench, setting: Setting) -> None:
        super().__init__(workbench, setting)
        whole = setting.kind.form == "whole"
        self.widget = self.field = NumberField(
            setting.label, self.explanation, self.set, whole=whole
        )
        self.field.setObjectName(self.name)
        if setting.default is None:
            self.field.setPlaceholderText("none")
        automatic = AUTO in setting.kind.choices
        if automatic or (setting.symbol and setting.default is None):
            ask = partial(self.set, AUTO if automatic else None)
            suggest = small_button("Suggest", f"Choose {setting.label} from the data", ask)
            self.widget = row(self.field, styled(suggest, "quiet"), gap=2)
            slide = partial(workbench.slide, self.name)
            self.slider = LogSlider(setting.label, self.explanation, slide)
            self.slider.from_zero = setting.default == 0
            self.slider.setObjectName(f"{self.name}_slider")

    def sync(self, controls: ControlState) -> None:
        given, resolved = self._values(controls)
        suggested = given is None or isinstance(given, str)
        value = resolved if suggested else given
        value = None if isinstance(value, str) else value
        self.field.show_value(value, suggested=suggested)
        if self.slider and self.name in controls.spans:
            self.slider.show_value(value or 0.0, controls.spans[self.name])


class TextControl(Control):
    """Text, or numbers with spaces between them."""

    def __init__(self, workbench: Workbench, setting: Setting) -> None:
        super().__init__(workbench, setting)
        self.widget = self.field = Field(setting.label, self.explanation, self._enter)
        self.field.setObjectName(self.name)
        self.field.setPlaceholderText("none")

    def _enter(self, text: str | None) -> None:
        if text and self.setting.kind.form == "list":
            self.set([typed_number(word) for word in text.replace(", ", " ").split()])
        else:
            self.set(text)

    def sync(self, controls: ControlState) -> None:
        given, resolved = self._values(controls)
        self.field.show_text(
            _text_of(resolved if given is None else given), suggested=given is None
        )


def _text_of(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{name}={_text_of(each)}" for name, each in value.items())
    if isinstance(value, tuple):
        return " ".join(map(_text_of, value))
    if isinstance(value, float):
        return format_number(value, 12)
    return "" if value is None else str(value)


CONTROLS: dict[str, type[Control]] = {
    "flag": FlagControl,
    "choice": ChoiceControl,
    "column": ChoiceControl,
    "whole": NumberControl,
    "number": NumberControl,
}
LISTED = ("degree", "peaks", "positive")
"""Settings that are typed in the command, but are chosen from a list here."""


def control_for(workbench: Workbench, name: str) -> Control:
    setting = SETTINGS[name]
    if name in ROLES and ROLES[name].expression:
        return ExpressionControl(workbench, setting)
    form = "choice" if name in LISTED else setting.kind.form
    return CONTROLS.get(form, TextControl)(workbench, setting)

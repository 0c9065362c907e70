"""The table of a curve's parameters: each one's value, Hold, bounds and Shared."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QGridLayout, QWidget

from linreg_gui.core.formatting import format_number, shortened
from linreg_gui.models.curve.bounds import Limits
from linreg_gui.models.curve.grouped_problem import GroupedCurveProblem
from linreg_gui.models.curve.problem import CurveProblem
from linreg_gui.qt.widgets.basics import (
    check_box,
    explain,
    heading,
    label,
    replace_widget,
    row,
    small_button,
    stack,
    styled,
)
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.widgets.number import LinearSlider, NumberField
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions import parameters
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.study import Study

HEADINGS = "Start or value", "", "Lower bound", "Upper bound"


def _parameter_names(study: Study) -> list[str]:
    return study.problem.parameters if isinstance(study.problem, CurveProblem) else []


def _if_present(name: str, change: Callable[[Study], Study], study: Study) -> Study:
    """Apply a change to a parameter, unless an earlier request has removed that parameter."""
    return change(study) if name in _parameter_names(study) else study


class ParameterRow:
    """One parameter's controls. While `stepping`, its value is that of the current step."""

    def __init__(self, workbench: Workbench, name: str, *, stepping: bool) -> None:
        self._workbench, self._name, self._stepping = workbench, name, stepping
        self._coefficient = name  # which names the chosen group too, as in Km[treated]
        explanation = f"The value of {name}. Play starts from the values that you set here."
        if not stepping:
            explanation = f"The value to hold {name} at, or to start from. No start is needed."
        self.label = explain(label(shortened(name, 12)), name)
        self.field = NumberField(name, explanation, self._set_value)
        self.field.setPlaceholderText("automatic")
        self.slider = LinearSlider(name, explanation, self._set_value)
        self.hold = check_box("Hold", f"Keep {name} at this value, and fit the others", self._hold)
        self.low, self.high = self._bound_field("low", "Lower"), self._bound_field("high", "Upper")
        share = partial(self._go, parameters.share_parameter)
        self.shared = check_box("Shared", f"Fit one value of {name} for all groups", share)
        kinds = {"value" if stepping else "start": self.field, "slider": self.slider}
        kinds |= {"hold": self.hold, "low": self.low, "high": self.high, "share": self.shared}
        for kind, widget in kinds.items():
            widget.setObjectName(f"{kind}_{name}")

    def _bound_field(self, end: str, word: str) -> NumberField:
        name = f"{word} bound of {self._name}"
        change = partial(self._go, parameters.bound_parameter, end)
        field = NumberField(name, f"{name}. Leave it empty for no bound.", change)
        field.setPlaceholderText(word.lower() if self._stepping else "none")
        return field

    def _go(self, action: Callable[..., Study], *arguments: object) -> None:
        """Pause, and request `action(study, name, *arguments)` for this parameter."""
        name, controller = self._name, self._workbench.controller
        controller.pause()
        controller.apply(partial(_if_present, name, lambda study: action(study, name, *arguments)))

    def _set_value(self, value: object) -> None:
        if not self._stepping:
            self._go(parameters.set_start, value)
        elif value is not None:
            change = partial(parameters.set_parameter, name=self._coefficient, value=value)
            guarded = partial(_if_present, self._name, change)
            self._workbench.controller.go(guarded, key=("parameter", self._name))

    def _hold(self, held: bool) -> None:
        if self._stepping:
            self._go(parameters.hold_parameter, held, self._coefficient)
        else:
            self._go(parameters.hold_at_start, held)

    def show(self, controls: ControlState, place: int) -> None:
        """Show the study's settings. `place` is that of the parameter's coefficient."""
        study = controls.study
        name, settings = self._name, study.settings
        self._coefficient = study.problem.coefficient_names[place]
        limits = settings.bounds.get(name, Limits())
        if self._stepping:
            value = float(study.result.raw[place])
            self.field.show_text(format_number(value))
            if span := controls.parameter_ranges.get(self._coefficient):
                low, high = max(span[0], limits.ends[0]), min(span[1], limits.ends[1])
                self.slider.show_value(value, (low, high) if low < high else span)
            self.slider.setEnabled(bool(span))
        else:
            self.field.show_value(parameters.given_value(study, name))
        self.hold.setChecked(name in settings.fixed)
        self.low.show_value(limits.low)
        self.high.show_value(limits.high)
        self.shared.setChecked(name in settings.share)
        self.shared.setEnabled(name not in settings.fixed)
        self.shared.setVisible(bool(settings.by))


class ParametersForm(QWidget):
    """The form of a curve's parameters. It is hidden for other models.

    The `stepping` form is narrow, and has sliders for one group's values. Its bounds fold away.
    """

    def __init__(self, workbench: Workbench, *, stepping: bool) -> None:
        super().__init__()
        self._workbench, self._stepping = workbench, stepping
        self.rows: dict[str, ParameterRow] = {}
        self._content, self._unfolded = QWidget(), False
        self.group = Choice("Group", "The group whose values the sliders set", self._choose_group)
        self.group.setObjectName("parameter_group")
        self._group = ""
        self.fold = styled(
            small_button("Bounds", "Show or hide the bounds", self._toggle_fold), "fold"
        )
        title = heading("Parameters" if stepping else "Starts and constraints")
        stack(self, row(title, None, self.fold), self.group, self._content, gap=5)
        self.fold.setVisible(stepping)
        self.hide()
        workbench.controller.reported.connect(self._sync)
        self._sync()

    def _choose_group(self, group: str) -> None:
        self._group = group
        self._sync()

    def _toggle_fold(self) -> None:
        self._unfolded = not self._unfolded
        self._sync()

    def _rebuild(self, names: list[str]) -> None:
        self.rows = {n: ParameterRow(self._workbench, n, stepping=self._stepping) for n in names}
        self._content = replace_widget(self._content, QWidget())
        self._unfolded = not self._stepping
        grid = QGridLayout(self._content)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for column, text in enumerate(() if self._stepping else HEADINGS, start=1):
            grid.addWidget(label(text, muted=True), 0, column)
        for index, each in enumerate(self.rows.values()):
            line = 3 * index + 1
            for column, widget in enumerate((each.label, each.field, each.hold)):
                grid.addWidget(widget, line, column)
            if self._stepping:
                grid.addWidget(each.slider, line + 1, 0, 1, 2)
                grid.addWidget(each.shared, line + 1, 2)
                grid.addWidget(row(each.low, each.high, gap=4), line + 2, 0, 1, 3)
            else:
                for column, widget in enumerate((each.low, each.high, each.shared), start=3):
                    grid.addWidget(widget, line, column)
                each.slider.setParent(self._content)
                each.slider.hide()
        self.setVisible(bool(names))

    @Slot()
    def _sync(self) -> None:
        controller = self._workbench.controller
        if controller.pending or not (controls := controller.controls):
            return
        study, problem = controls.study, controls.study.problem
        names = _parameter_names(study)
        if names != list(self.rows):
            self._rebuild(names)
        places, choosing = list(range(len(names))), False
        if isinstance(problem, GroupedCurveProblem):
            labels, choosing = problem.fit.groups.labels, self._stepping
            group = self._group if self._group in labels else labels[0]
            places = problem.places[problem.groups.labels.index(group)].tolist()
            if choosing:
                self.group.offer(dict(zip(labels, labels, strict=True)), group)
        self.group.setVisible(choosing)
        for (name, each), place in zip(self.rows.items(), places, strict=True):
            each.show(controls, place)
            for field in (each.low, each.high):
                field.setVisible(self._unfolded or name in study.settings.bounds)

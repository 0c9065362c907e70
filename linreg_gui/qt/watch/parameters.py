"""A slider for each parameter of a curve, and a check box that holds it fixed."""

from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QGridLayout, QWidget

from linreg_gui.core.formatting import format_number, shortened
from linreg_gui.qt.widgets.basics import heading, label, stack
from linreg_gui.qt.widgets.checklist import check_box
from linreg_gui.qt.widgets.number import LinearSlider, NumberField
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.study import Study


def _values(study: Study) -> dict[str, float]:
    """Return the free parameters' values at the current step."""
    return dict(zip(study.problem.coefficient_names, study.result.raw.tolist(), strict=True))


def set_parameter(study: Study, name: str, value: object) -> Study:
    """Set one parameter. For a free one, this starts a new run with the others unchanged."""
    if name in study.settings.fixed:
        return steer(study, {"fixed": {**study.settings.fixed, name: value}})
    return steer(study, {"start": {**_values(study), name: value}})


def hold_parameter(study: Study, name: str, held: bool) -> Study:
    """Fix or free one parameter at its current value."""
    free, fixed = _values(study), dict(study.settings.fixed)
    source, target = (free, fixed) if held else (fixed, free)
    if name in source:
        target[name] = source.pop(name)
    return steer(study, {"fixed": fixed, "start": free})


class ParameterRow:
    def __init__(self, workbench: Workbench, name: str) -> None:
        self._workbench, self._name = workbench, name
        explanation = f"The value of {name}. Play starts from the values that you set here."
        self.field = NumberField(name, explanation, self._set)
        self.slider = LinearSlider(name, explanation, self._set)
        self.hold = check_box("Hold", f"Keep {name} at this value, and fit the others", self._hold)
        for kind, widget in (("value", self.field), ("slider", self.slider), ("hold", self.hold)):
            widget.setObjectName(f"{kind}_{name}")

    def _set(self, value: object) -> None:
        change = partial(set_parameter, name=self._name, value=value)
        self._workbench.controller.go(change, key=("parameter", self._name))

    def _hold(self, held: bool) -> None:
        self._workbench.controller.go(partial(hold_parameter, name=self._name, held=held))


class ParametersForm(QWidget):
    """The parameter sliders. The form is hidden if the model has no named parameters."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.rows: dict[str, ParameterRow] = {}
        self._content = QWidget()
        stack(self, heading("Parameters"), self._content, gap=5)
        self.hide()
        workbench.controller.reported.connect(self._sync)

    def _rebuild(self, names: list[str]) -> None:
        self.rows = {name: ParameterRow(self._workbench, name) for name in names}
        old, self._content = self._content, QWidget()
        grid = QGridLayout(self._content)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for index, (name, row) in enumerate(self.rows.items()):
            for column, widget in enumerate((label(shortened(name, 12)), row.field, row.hold)):
                grid.addWidget(widget, 2 * index, column)
            grid.addWidget(row.slider, 2 * index + 1, 0, 1, 3)
        if layout := self.layout():
            layout.replaceWidget(old, self._content)
        old.hide()
        old.deleteLater()
        self.setVisible(bool(names))

    @Slot()
    def _sync(self) -> None:
        if self._workbench.controller.pending or not (study := self._workbench.study):
            return
        ranges = study.problem.parameter_ranges
        if list(ranges) != list(self.rows):
            self._rebuild(list(ranges))
        if not ranges:
            return
        values = _values(study) | dict(study.settings.fixed)
        for name, row in self.rows.items():
            row.field.show_text(format_number(values[name]))
            row.slider.show_value(values[name], ranges[name])
            row.hold.setChecked(name in study.settings.fixed)

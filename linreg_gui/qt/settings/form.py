"""Rows of controls, each bound to one field of `Settings`."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSizePolicy, QWidget

from linreg_gui.qt.widgets.basics import heading, label
from linreg_gui.qt.widgets.checklist import check_box
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.widgets.number import NumberField
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.settings import FIELDS

LABEL_WIDTH = 11  # characters


def meaning(name: str) -> str:
    return str(FIELDS[name].metadata["meaning"])


class Form(QWidget):
    """A control's object name is its setting's name."""

    def __init__(self, workbench: Workbench, title: str = "") -> None:
        super().__init__()
        self.workbench = workbench
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(4)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._rows: dict[str, QWidget] = {}
        self._bound: dict[str, QWidget] = {}
        self._labels: dict[str, Mapping[Any, str]] = {}
        self._hidden: set[str] = set()
        if title:
            self._form.addRow(heading(title))

    def set(self, name: str, value: Any) -> None:
        self.workbench.controller.change({name: value})

    def add(self, name: str, title: str | None, widget: QWidget) -> None:
        """Without a title, the widget takes the whole row."""
        self._rows[name] = widget
        if title is None:
            self._form.addRow(widget)
            return
        caption = label(title)
        caption.setMinimumWidth(LABEL_WIDTH * self.fontMetrics().averageCharWidth())
        self._form.addRow(caption, widget)

    def choice(self, name: str, title: str, labels: Mapping[Any, str] | None = None) -> Choice:
        made = Choice(title, meaning(name), partial(self.set, name))
        if labels:
            self._labels[name] = labels
        self.add(name, title, self._bind(name, made))
        return made

    def field(
        self, name: str, title: str, entered: Callable[[Any], object] | None = None
    ) -> NumberField:
        """A bound number field, for the caller to place."""
        whole = isinstance(FIELDS[name].default, int)
        made = NumberField(title, meaning(name), entered or partial(self.set, name), whole=whole)
        self._bind(name, made)
        return made

    def number(self, name: str, title: str, placeholder: str = "") -> None:
        made = self.field(name, title)
        made.setPlaceholderText(placeholder)
        self.add(name, title, made)

    def flag(self, name: str, title: str) -> QCheckBox:
        """A bound check box, for the caller to place."""
        made = check_box(title, meaning(name), partial(self.set, name))
        self._bind(name, made)
        return made

    def _bind(self, name: str, widget: QWidget) -> QWidget:
        widget.setObjectName(name)
        self._bound[name] = widget
        return widget

    def reveal(self, **shown: object) -> None:
        for name, visible in shown.items():
            if bool(visible) == (name in self._hidden):
                self._hidden ^= {name}
                self._form.setRowVisible(self._rows[name], bool(visible))

    def sync(self, controls: ControlState) -> None:
        for name, widget in self._bound.items():
            asked = getattr(controls.study.settings, name)
            if isinstance(widget, NumberField):
                value = getattr(controls.settled, name) if asked is None else asked
                widget.show_value(value, suggested=asked is None)
            elif isinstance(widget, QCheckBox):
                widget.setChecked(asked)
            elif isinstance(widget, Choice) and name in self._labels:
                widget.offer(self._labels[name], asked)

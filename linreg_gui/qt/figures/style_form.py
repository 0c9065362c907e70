"""The controls for a figure's style, built from the declarations of its options."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from linreg_gui.charts.primitives.figure import Axis
from linreg_gui.charts.styling import Styled, first_plot
from linreg_gui.core.formatting import digits_to_resolve, format_number
from linreg_gui.data.table import format_value
from linreg_gui.qt.widgets.basics import check_box, described, label, row
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.study.settings.figure_style import (
    FONTS,
    LIMITS,
    MAX_TEXT,
    OPTIONS,
    FigureStyle,
    error_bar_label,
)


class Size(NamedTuple):
    width: float  # cm
    height: float
    text_size: float  # points


SIZES = {Size(16, 10, 9): "Page width", Size(8.5, 7, 7): "One column", Size(33.9, 19, 18): "Slide"}
UNITS = {"width": " cm", "height": " cm", "text_size": " pt", "dpi": " dpi"}


class StyleForm(QWidget):
    """A figure's options. It emits texts as typed, for `FigureStyle.changed` to check."""

    edited = Signal(dict)  # the new values, by the options' names

    def __init__(self, chart: Choice, file_format: Choice) -> None:
        super().__init__()
        self._fields = fields = {name: self._field(name) for name in OPTIONS}
        self._size = Choice("Size", "A usual size, with text to suit", self._choose_size)
        self._form = form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Chart", chart)
        form.addRow("Title", fields["title"])
        self._ranges = {}
        for axis in "xy":
            low, high, log = fields[f"{axis}_min"], fields[f"{axis}_max"], fields[f"log_{axis}"]
            self._ranges[axis] = row(low, label("to"), high, log)
            form.addRow(f"{axis} label", fields[f"{axis}_label"])
            form.addRow(f"{axis} range", self._ranges[axis])
        form.addRow("Error bars", fields["error_bars"])
        form.addRow("Legend", fields["legend"])
        form.addRow("Show", row(fields["equation"], fields["parameters"], fields["grid"], None))
        form.addRow(label())
        form.addRow("Size", self._size)
        form.addRow("Width × height", row(fields["width"], fields["height"]))
        form.addRow("Font", row(fields["font"], fields["text_size"]))
        form.addRow("Format", row(file_format, fields["dpi"]))
        fields["title"].setPlaceholderText("None")
        self._fonts = dict(FONTS)

    def _field(self, name: str) -> Any:
        """Create the control for an option."""
        kind, title, explanation = OPTIONS[name]
        edit = partial(self._edit, name)
        if kind.form == "flag":
            return check_box(title, explanation, edit)
        if kind.choices:
            return Choice(title, explanation, edit, 12)
        if kind.form == "number":
            low, high = LIMITS[name]
            number = QDoubleSpinBox(suffix=UNITS[name], decimals=int(name != "dpi"))
            number.setRange(low, high)
            number.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
            number.valueChanged.connect(edit)
            return described(number, title, explanation)
        text = QLineEdit(maxLength=MAX_TEXT)
        text.textChanged.connect(edit)
        return described(text, title, explanation)

    def _edit(self, name: str, value: object) -> None:
        self.edited.emit({name: value})
        self._show_size()

    def _choose_size(self, size: Size) -> None:
        for name, value in size._asdict().items():
            with QSignalBlocker(self._fields[name]):
                self._fields[name].setValue(value)
        self.edited.emit(size._asdict())

    def _show_size(self) -> None:
        size = Size(*(self._fields[name].value() for name in Size._fields))
        self._size.offer(SIZES if size in SIZES else {**SIZES, size: "Custom"}, size)

    def show_style(self, style: FigureStyle, axes: Iterable[Axis] = (Axis(), Axis())) -> None:
        kinds = dict(zip("xy", (axis.kind for axis in axes), strict=True))
        for name, field in self._fields.items():
            value = getattr(style, name)
            with QSignalBlocker(field):
                if isinstance(field, QCheckBox):
                    field.setChecked(bool(value))
                elif isinstance(field, Choice):
                    choices = self._fonts if name == "font" else OPTIONS[name].kind.choices
                    field.offer({**choices, value: choices.get(value, value)}, value)
                elif isinstance(field, QDoubleSpinBox):
                    field.setValue(value)
                elif isinstance(value, float):
                    field.setText(
                        format_value(value, "date" if kinds[name[0]] == "date" else "number")
                    )
                else:
                    field.setText(value or "")
        self._show_size()

    def show_chart(self, chart: Styled, fonts: Iterable[str], *, has_parameters: bool) -> None:
        """Show the controls that apply to this chart, with its own choices as placeholders."""
        fields, plot, font = self._fields, first_plot(chart.figure), chart.style.font
        self._fonts = FONTS | {name: name for name in fonts}
        fields["font"].offer(self._fonts | {font: self._fonts.get(font, font)}, font)
        for name, axis in (("x", plot.x), ("y", plot.y)):
            fields[f"{name}_label"].setPlaceholderText(axis.label)
            fields[f"{name}_min"].setPlaceholderText(_format_axis_end(axis, axis.low))
            fields[f"{name}_max"].setPlaceholderText(_format_axis_end(axis, axis.high))
            fields[f"log_{name}"].setVisible(name in chart.log_axes)
            fields[f"log_{name}"].setChecked(axis.kind == "log")
            self._form.setRowVisible(fields[f"{name}_label"], not plot.projected)
            self._form.setRowVisible(self._ranges[name], not plot.projected and axis.kind != "text")
        bars = {kind: error_bar_label(kind) for kind in ("", *chart.error_bars)}
        fields["error_bars"].offer(bars, chart.style.error_bars)
        self._form.setRowVisible(fields["error_bars"], bool(chart.error_bars))
        fields["equation"].setVisible(any(key.equation for key in chart.figure.keys))
        fields["parameters"].setVisible(has_parameters)

    def show_resolution(self, shown: bool) -> None:
        self._fields["dpi"].setVisible(shown)


def _format_axis_end(axis: Axis, position: float) -> str:
    if axis.kind == "date" and abs(position) < 700_000:
        return format_value(float(round(position)), "date")
    value = axis.value_at(position)
    if axis.zero_gap:
        value = max(value, 0.0)  # the margin beyond 0 stands for no value
    span = axis.value_at(axis.high) - axis.value_at(axis.low)
    return format_number(value, digits_to_resolve(value, span, 3))

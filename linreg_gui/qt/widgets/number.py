"""Fields for text and numbers, and sliders."""

import math
import re
from collections.abc import Callable

from PySide6.QtCore import QEvent, QLocale, QRectF, QSignalBlocker, QSize, Qt, Slot
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QSlider, QStyle

from linreg_gui.core.formatting import format_number, rounded_to
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import described, shortcut_key, tabbed


def typed_number(text: str, *, whole: bool = False) -> float | str | None:
    """Parse a number with a decimal point or comma. Any other text is returned as text."""
    text = re.sub(r"\s", "", text).replace("−", "-")
    marks = ".,'" if whole else "," if QLocale().decimalPoint() != "," else "'"
    grouped = re.fullmatch(rf"-?[1-9]\d{{0,2}}([{marks}]\d{{3}})+", text)
    try:
        return float(re.sub(f"[{marks}]", "", text) if grouped else text.replace(",", "."))
    except ValueError:
        return text or None


class Field(QLineEdit):
    """A text field that calls back on Enter, or on losing the focus if changed. Empty is `None`."""

    def __init__(self, name: str, explanation: str, entered: Callable[..., object]) -> None:
        super().__init__()
        self._entered, self._shown, self._clicked_into = entered, "", False
        described(self, name, explanation)
        self.returnPressed.connect(self._commit)
        self.editingFinished.connect(self._commit_if_modified)

    def show_text(self, text: str, *, suggested: bool = False) -> None:
        """Show a value, in italics if it is a suggestion. Half-typed text is left alone."""
        self._shown = text
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)
        if suggested != bool(self.property("suggested")):
            self.setProperty("suggested", suggested)
            self.style().polish(self)

    def _value(self) -> object:
        return self.text().strip() or None

    @Slot()
    def _commit(self) -> None:
        self.setModified(False)
        self._entered(self._value())

    @Slot()
    def _commit_if_modified(self) -> None:
        if self.isModified():
            self._commit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Esc discards what was typed and clears the focus, so that the arrows step again.

        Enter clears the focus too, unless the user is going through the fields with Tab.
        """
        if event.key() == Qt.Key.Key_Escape:
            self.setText(self._shown)
            self.clearFocus()
            return
        super().keyPressEvent(event)
        if self._clicked_into and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clearFocus()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._clicked_into = event.reason() == Qt.FocusReason.MouseFocusReason
        super().focusInEvent(event)


class NumberField(Field):
    def __init__(
        self, name: str, explanation: str, entered: Callable[..., object], *, whole: bool = False
    ) -> None:
        super().__init__(name, explanation, entered)
        self._whole = whole

    def show_value(self, value: float | None, *, suggested: bool = False) -> None:
        text = "" if value is None else format_number(value, 6 if suggested else 12)
        self.show_text(text, suggested=suggested)

    def _value(self) -> object:
        return typed_number(self.text(), whole=self._whole)

    def event(self, event: QEvent) -> bool:
        if (key := shortcut_key(event)) and key.key() == Qt.Key.Key_Space:
            return False  # Space plays
        return super().event(event)


class Slider(QSlider):
    def __init__(self, name: str, explanation: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        tabbed(self, name, explanation)

    def sizeHint(self) -> QSize:
        return super().sizeHint().expandedTo(QSize(round(140 * theme.scale_of(self)), 0))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Move the handle to the pointer, from where it can be dragged."""
        handle = round(16 * theme.scale_of(self))
        along, room = round(event.position().x()) - handle // 2, self.width() - handle
        at = QStyle.sliderPositionFromValue(self.minimum(), self.maximum(), self.value(), room)
        if event.button() == Qt.MouseButton.LeftButton and abs(along - at) > handle // 2:
            self.setValue(
                QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), along, room)
            )
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def place(self, value: int, highest: int | None = None) -> None:
        """Set the value without calling back, unless the user is dragging the handle."""
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setMaximum(self.maximum() if highest is None else highest)
                self.setValue(value)


class LinearSlider(Slider):
    """A slider over a span of numbers, which calls `moved` with the chosen one."""

    STEPS = 400

    def __init__(self, name: str, explanation: str, moved: Callable[[float], object]) -> None:
        super().__init__(name, explanation)
        self._span = (0.0, 1.0)
        self.setRange(0, self.STEPS)
        self.setSingleStep(math.ceil(self.STEPS / 100))
        self.setPageStep(self.STEPS // 10)
        self.valueChanged.connect(lambda place: moved(self._number(place)))

    def _number(self, place: int) -> float:
        low, high = self._span
        notch = (high - low) / self.STEPS
        return rounded_to(low + notch * place, notch)

    def _fraction_of(self, value: float) -> float:
        """A value's position on the slider, from 0 to 1."""
        low, high = self._span
        return min(max((value - low) / (high - low), 0.0), 1.0)

    def show_value(self, value: float, span: tuple[float, float]) -> None:
        if not self.isSliderDown() and math.isfinite(value):
            self._span = span
            self.place(round(self.STEPS * self._fraction_of(value)))


class LogSlider(LinearSlider):
    """A slider that is linear in the logarithm of its number."""

    STEPS = 240
    from_zero = False  # whether its first place stands for 0
    _limit: float | None = None

    def _number(self, place: int) -> float:
        low, high = self._span
        number = 10 ** (low + (high - low) * place / self.STEPS)
        return 0.0 if self.from_zero and not place else float(f"{number:.2g}")

    def show_value(self, value: float, span: tuple[float, float]) -> None:
        if self.isSliderDown():
            return
        self._span = math.log10(span[0]), math.log10(span[1])
        if value != self._number(self.value()):
            self.place(round(self.STEPS * self._fraction_of(value)) if value else 0)

    def _fraction_of(self, value: float) -> float:
        return super()._fraction_of(math.log10(value))

    def mark_limit(self, limit: float | None) -> None:
        """Underline the values above `limit`."""
        self._limit = limit
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._limit:
            scale = theme.scale_of(self)
            inset = 8 * scale  # half the handle
            left = inset + (self.width() - 2 * inset) * self._fraction_of(self._limit)
            mark = QRectF(left, self.height() / 2 + 4 * scale, self.width() - left, 2 * scale)
            with QPainter(self) as painter:
                painter.fillRect(mark, theme.colour("accent"))
        super().paintEvent(event)

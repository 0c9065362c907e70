"""Factories for ordinary controls. Each gets a name and a tooltip, and shows plain text."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QFont, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Widget = TypeVar("Widget", bound=QWidget)
Item = QWidget | tuple[QWidget, int] | None
"""A widget in a layout, perhaps with its stretch factor. `None` is space that stretches."""


def tip(text: str) -> str:
    """Escape a text for a tooltip, which Qt might otherwise read as markup."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def literal(text: str) -> str:
    """Escape & for buttons and menus, where it marks a shortcut."""
    return text.replace("&", "&&")


def explain(widget: Widget, explanation: str) -> Widget:
    """Set the tooltip, and the same text without markup for screen readers."""
    widget.setToolTip(tip(explanation))
    widget.setAccessibleDescription(explanation)
    return widget


def described(widget: Widget, name: str, explanation: str) -> Widget:
    """Give a widget its name for screen readers, and its tooltip."""
    widget.setAccessibleName(name)
    return explain(widget, explanation)


def tabbed(widget: Widget, name: str, explanation: str) -> Widget:
    """Describe a widget, and let only Tab focus it, so that Space still plays after a click."""
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return described(widget, name, explanation)


def styled(widget: Widget, variant: str) -> Widget:
    """Give a widget one of the style sheet's variants, such as primary, quiet, card or muted."""
    widget.setProperty("variant", variant)
    return widget


def label(text: str = "", *, wrap: bool = False, muted: bool = False) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(text)
    if muted:
        styled(made, "muted")
    return made


def button(text: str, explanation: str, clicked: Callable[[], object]) -> QPushButton:
    made = tabbed(QPushButton(literal(text)), text, explanation)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: clicked())
    return made


def toggle_button(text: str, explanation: str, toggled: Callable[[bool], object]) -> QPushButton:
    """Make an on/off button. A click calls `toggled`, but `setChecked` does not."""
    made: QPushButton = button(text, explanation, lambda: toggled(made.isChecked()))
    styled(made, "quiet").setCheckable(True)
    return made


def check_box(text: str, explanation: str, clicked: Callable[[bool], object]) -> QCheckBox:
    made = tabbed(QCheckBox(text), text, explanation)
    made.clicked.connect(lambda: clicked(made.isChecked()))
    return made


def action(
    parent: QWidget,
    name: str,
    text: str,
    explanation: str,
    triggered: Callable[[], object],
    *keys: str,
) -> QAction:
    made = QAction(text, parent)
    made.setObjectName(name)
    made.setShortcuts([QKeySequence(key) for key in keys])
    shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    text = f"{explanation} ({shortcut})" if keys else explanation
    made.setToolTip(tip(text))
    made.setWhatsThis(text)
    made.triggered.connect(lambda: triggered())
    return made


def append(owner: QWidget, *items: Item) -> None:
    """Add items to the end of a `stack` or a `row`."""
    layout = owner.layout()
    assert isinstance(layout, QBoxLayout)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, tuple):
            layout.addWidget(*item)
        else:
            layout.addWidget(item)


def _spaced(layout: QBoxLayout, margin: int, gap: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)


def stack(owner: Widget, *items: Item, margin: int = 0, gap: int = 0) -> Widget:
    """Put widgets one under another inside `owner`."""
    _spaced(QVBoxLayout(owner), margin, gap)
    append(owner, *items)
    return owner


def beside(owner: Widget, *items: Item, margin: int = 0, gap: int = 6) -> Widget:
    """Put widgets side by side inside `owner`."""
    _spaced(QHBoxLayout(owner), margin, gap)
    append(owner, *items)
    return owner


def row(*items: Item, margin: int = 0, gap: int = 6) -> QWidget:
    """Put widgets side by side in a new widget of fixed height."""
    made = beside(QWidget(), *items, margin=margin, gap=gap)
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    return made


def replace_widget(old: QWidget, new: QWidget) -> QWidget:
    """Put `new` in the place of `old` in its parent's layout, delete `old`, and return `new`."""
    if (parent := old.parentWidget()) and (layout := parent.layout()):
        layout.replaceWidget(old, new)
    old.hide()
    old.deleteLater()
    return new


def shortcut_key(event: QEvent) -> QKeyEvent | None:
    """Return the event if it is a ShortcutOverride, which offers a shortcut's key to a widget."""
    asking = event.type() == QEvent.Type.ShortcutOverride
    return event if asking and isinstance(event, QKeyEvent) else None


def bold(font: QFont) -> QFont:
    font.setBold(True)
    return font


def heading(text: str) -> QLabel:
    return styled(label(text), "title")


def small_button(text: str, explanation: str, clicked: Callable[[], object]) -> QToolButton:
    made = tabbed(QToolButton(), explanation, explanation)
    made.setText(literal(text))
    made.clicked.connect(lambda: clicked())
    return made


def action_button(source: QAction) -> QToolButton:
    made = tabbed(QToolButton(autoRaise=True), source.iconText(), source.whatsThis())
    made.setDefaultAction(source)
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


class Scrolling(QScrollArea):
    """Widgets one under another, in a transparent area that scrolls only up and down."""

    def __init__(self, *items: Item) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(inside := stack(QWidget(), *items))
        inside.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for each in (inside, self.viewport()):
            each.setAutoFillBackground(False)

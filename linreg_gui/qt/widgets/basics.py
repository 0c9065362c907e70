"""Factories for ordinary controls. Each gets a name and a tooltip, and shows plain text."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QFont, QKeySequence
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

Widget = TypeVar("Widget", bound=QWidget)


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


def _fill_layout(
    layout: QBoxLayout, items: tuple[QWidget | None, ...], margin: int, gap: int
) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for item in items:
        if item is None:
            layout.addStretch()
        else:
            layout.addWidget(item)


def row(*items: QWidget | None, margin: int = 0, gap: int = 6) -> QWidget:
    """Put widgets side by side in a new widget. `None` is space that stretches."""
    made = QWidget()
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    _fill_layout(QHBoxLayout(made), items, margin, gap)
    return made


def stack(owner: Widget, *items: QWidget | None, margin: int = 0, gap: int = 0) -> Widget:
    """Put widgets one under another inside `owner`. `None` is space that stretches."""
    _fill_layout(QVBoxLayout(owner), items, margin, gap)
    return owner


def beside(owner: Widget, *items: QWidget) -> Widget:
    """Put widgets side by side inside `owner`, with equal widths."""
    _fill_layout(layout := QHBoxLayout(owner), items, 0, 0)
    for index in range(len(items)):
        layout.setStretch(index, 1)
    return owner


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


def action_button(source: QAction, *, text: bool = True) -> QToolButton:
    made = tabbed(QToolButton(autoRaise=True), source.iconText(), source.whatsThis())
    made.setDefaultAction(source)
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made

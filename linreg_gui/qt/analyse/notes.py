"""The notes on a fit, each with a button for each of its fixes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.core.errors import Fix
from linreg_gui.core.formatting import count, shortened
from linreg_gui.core.notes import Note, Remark
from linreg_gui.inference.notes import Caution
from linreg_gui.presentation.summary import all_notes
from linreg_gui.qt.analyse.sections import INDENT
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import (
    Scrolling,
    beside,
    button,
    label,
    replace_widget,
    row,
    small_button,
    stack,
    styled,
)
from linreg_gui.qt.workbench import Workbench

MAX_LENGTH, MAX_SUMMARY_LENGTH = 2000, 300
MAX_FIXES = 3


def is_warning(note: Note) -> bool:
    """Whether a note casts doubt on the results, as a violated assumption does."""
    return isinstance(note, Caution)


class NoteList(AsyncView):
    """The notes that `listed` gives, one under another."""

    max_length = MAX_LENGTH

    def __init__(
        self, workbench: Workbench, title: str, listed: Callable[[Scene], list[Note]]
    ) -> None:
        super().__init__(workbench, title, listed)
        self.notes: list[Note] = []
        self._cards = QWidget()
        stack(self, self._cards)

    def _button(self, fix: Fix) -> QPushButton:
        return button(fix.label, fix.label, partial(self.workbench.fix_chosen.emit, fix))

    def card(self, note: Note, *others: QWidget) -> QWidget:
        """Show a note above its fixes, with `others` at the end of their row."""
        text = label(shortened(str(note), self.max_length), wrap=True)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        fixes = [self._button(fix) for fix in note.fixes[: MAX_FIXES - len(others)]]
        card = QFrame()
        if fixes:
            stack(card, text, row(*fixes, None, *others), margin=INDENT, gap=6)
        else:
            beside(card, (text, 1), *others, margin=INDENT)
        return styled(card, "warning") if is_warning(note) else card

    def cards(self) -> list[QWidget]:
        return [self.card(note) for note in self.notes]

    def present(self, content: list[Note]) -> None:
        if [(str(n), n.fixes) for n in content] == [(str(n), n.fixes) for n in self.notes]:
            return
        self.notes = content
        self._cards = replace_widget(self._cards, stack(QWidget(), *self.cards(), margin=4, gap=6))

    def show_message(self, reason: str) -> None:
        self.present([Remark(reason)] if reason else [])


class NotesLine(NoteList):
    """The most important note that the window's banner does not show, with a link to all."""

    max_length = MAX_SUMMARY_LENGTH

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Notes", lambda scene: all_notes(scene.result))

    def cards(self) -> list[QWidget]:
        controls = self.workbench.controller.controls
        in_banner = controls and controls.answer_diagnosis and controls.answer_diagnosis.message
        if (first := next((note for note in self.notes if str(note) != in_banner), None)) is None:
            return []
        show = partial(self.workbench.show, table="notes")
        link = small_button(count(len(self.notes), "note"), "Read all the notes", show)
        card = self.card(first, styled(link, "fold"))
        return [card if is_warning(first) else styled(card, "card")]


def _every_note(scene: Scene) -> list[Note]:
    return all_notes(scene.result) or [Remark("Every row is used, and there are no warnings.")]


def notes_panel(workbench: Workbench) -> Scrolling:
    return Scrolling(NoteList(workbench, "Notes", _every_note), None)

"""What a reader of the answer should know, with a button for each thing to be done about it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.core.errors import Fix
from linreg_gui.core.formatting import shortened
from linreg_gui.core.notes import Note, Remark
from linreg_gui.presentation.summary import all_notes
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import button, explain, label, literal, row, stack
from linreg_gui.qt.widgets.elided import LinkButton
from linreg_gui.qt.workbench import Workbench

LONGEST_NOTE = 2000
MAX_FIXES = 3


class NotesLine(QWidget):
    """One line that leads to the notes. It shows the first that has a fix, or else the first."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._fix: Fix | None = None
        self.link = LinkButton("Notes", partial(workbench.show, result_tab="notes"))
        self.fix = button("Fix", "Fix", lambda: workbench.fix_chosen.emit(self._fix))
        stack(self, row(self.link, self.fix, margin=2))
        self.fix.hide()

    def show_notes(self, notes: list[Note]) -> None:
        first = next((note for note in notes if note.fixes), notes[0] if notes else None)
        self._fix = first.fixes[0] if first and first.fixes else None
        text = shortened(str(first or ""), LONGEST_NOTE)
        self.link.setText(f"{len(notes)} notes: {text}" if len(notes) > 1 else text)
        explain(self.link, "\n".join(shortened(str(note), 400) for note in notes[:10]))
        self.link.setEnabled(bool(notes))
        self.fix.setVisible(self._fix is not None)
        if self._fix:
            self.fix.setText(literal(self._fix.label))
            self.fix.setAccessibleName(self._fix.label)
            explain(self.fix, text)


def _content(scene: Scene) -> list[Note]:
    return all_notes(scene.result) or [Remark("Every row is used, and nothing needs saying.")]


class NotesPanel(AsyncView):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Notes")
        self.notes: list[Note] = []
        self._area = QScrollArea(widgetResizable=True)
        self._area.setFrameShape(QFrame.Shape.NoFrame)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        stack(self, self._area)

    def builder(self) -> Callable[[Scene], list[Note]]:
        return _content

    def _button(self, fix: Fix) -> QPushButton:
        return button(fix.label, fix.label, partial(self.workbench.fix_chosen.emit, fix))

    def present(self, content: list[Note]) -> None:
        if list(map(str, content)) == list(map(str, self.notes)):
            return
        self.notes = content
        parts: list[QWidget] = []
        for note in content:
            parts.append(text := label(shortened(str(note), LONGEST_NOTE), wrap=True))
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            if note.fixes:
                parts.append(row(*map(self._button, note.fixes[:MAX_FIXES]), None))
        self._area.setWidget(page := stack(QWidget(), *parts, None, margin=8, gap=8))
        page.setAutoFillBackground(False)
        self._area.viewport().setAutoFillBackground(False)

    def show_message(self, reason: str) -> None:
        self.present([Remark(reason)])

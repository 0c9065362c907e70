"""Asking which columns of a file take the place of those that it lacks."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from linreg_gui.core.formatting import count
from linreg_gui.qt.widgets.basics import Scrolling, label, stack
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.widgets.dialogs import ok_and_cancel
from linreg_gui.study.actions.repeating import MissingColumns

MAX_CHOICES = 40
"""If more columns than this are missing, the others are left out."""


class OtherColumnsDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        missing: MissingColumns,
        chosen: Callable[[Mapping[str, str | None]], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Missing columns")
        total = len(missing.guesses)
        text = (
            f"“{missing.file}” lacks {count(total, 'column')} that the analysis uses. "
            "Choose another column, or leave it out with the terms and steps that need it."
        )
        if total > MAX_CHOICES:
            text += f" Only the first {MAX_CHOICES} are listed. The others are left out."
        self.message = label(text, wrap=True)
        form = QFormLayout(rows := QWidget())
        form.setContentsMargins(0, 0, 0, 0)
        options = {"": "(leave it out)"} | {name: name for name in missing.columns}
        self.choices: dict[str, Choice] = {}
        for name, guess in list(missing.guesses.items())[:MAX_CHOICES]:
            self.choices[name] = choice = Choice(name, f"The column to use for {name}", bool, 20)
            choice.offer(options, guess or "")
            form.addRow(label(f"In place of “{name}”"), choice)
        self.accepted.connect(
            lambda: chosen(dict.fromkeys(missing.guesses) | self._chosen_columns())
        )
        buttons = ok_and_cancel(self, self.accept)
        stack(self, self.message, Scrolling(rows), buttons, margin=12, gap=10)
        line = self.fontMetrics().height()
        self.resize(30 * line, 8 * line + min(rows.sizeHint().height(), 20 * line))

    def _chosen_columns(self) -> dict[str, str | None]:
        return {name: choice.currentData() or None for name, choice in self.choices.items()}

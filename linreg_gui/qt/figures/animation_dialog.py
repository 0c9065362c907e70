"""The dialog that makes a GIF of the run."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QDialog, QFormLayout, QSpinBox, QWidget

from linreg_gui.charts.catalogue import Entry
from linreg_gui.export.animation import MAX_FRAMES, AnimationStyle, write_animation
from linreg_gui.qt.figures.figure_dialog import AskAndWrite
from linreg_gui.qt.widgets.basics import button, check_box, described, label, row, stack
from linreg_gui.qt.widgets.choice import Choice

WIDTHS = {
    800: "800 pixels, for a web page",
    1280: "1280 pixels, for slides",
    1920: "1920 pixels, for a large screen",
}
UNPLAYED_STEPS = 60


class AnimationDialog(QDialog):
    def __init__(self, parent: QWidget, entries: Sequence[Entry], ask: AskAndWrite) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export an animation")
        self._entries, self._ask = entries, ask
        study = entries[0].scene.study
        self._plots = [
            check_box(entry.title, "Show this plot in the animation", lambda _: self._enable())
            for entry in entries
        ]
        for box in self._plots:
            box.setChecked(True)
        last = study.last_step if study.ended else max(study.last_step, study.settings.max_iter)
        self._last_step = QSpinBox(minimum=1, maximum=max(1, last))
        self._last_step.setValue(study.last_step or UNPLAYED_STEPS)
        described(self._last_step, "Up to step", "The run is played on to here, unless it ends")
        self._speed = QSpinBox(minimum=1, maximum=50, value=8, suffix=" frames per second")
        described(self._speed, "Speed", "How fast the animation plays")
        for number in (self._last_step, self._speed):
            number.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self._width = Choice("Width", "The width of the whole animation", lambda _: None, 24)
        self._width.offer(WIDTHS, 1280)
        self._save = button("Save…", "Write the animation as a GIF file", self._finish)
        self._save.setDefault(True)

        fields = QWidget()
        form = QFormLayout(fields)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Plots", stack(QWidget(), *self._plots, gap=4))
        for field in (self._last_step, self._speed, self._width):
            form.addRow(field.accessibleName(), field)
        remark = f"It loops. A run of more than {MAX_FRAMES} steps speeds up as it goes."
        buttons = row(None, button("Cancel", "Close this dialog", self.reject), self._save)
        stack(self, fields, label(remark, wrap=True, muted=True), buttons, margin=14, gap=12)

    def _enable(self) -> None:
        """Enable Save if any plot is ticked."""
        self._save.setEnabled(any(box.isChecked() for box in self._plots))

    def _finish(self) -> None:
        """Close the dialog, ask for a path, and write the GIF."""
        ticked = zip(self._entries, self._plots, strict=True)
        plots = [entry for entry, box in ticked if box.isChecked()]
        style = AnimationStyle(
            last_step=self._last_step.value(),
            width=self._width.currentData(),
            frame_rate=self._speed.value(),
        )
        self.accept()
        self._ask("run", ".gif", partial(write_animation, plots, style))

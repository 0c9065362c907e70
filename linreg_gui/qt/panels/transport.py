"""The bar along the bottom: play, the timeline, the speed, and where the run stands."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QLabel, QWidget

from linreg_gui.core.formatting import format_number
from linreg_gui.qt.icons import icon
from linreg_gui.qt.widgets.basics import action_button, described, label
from linreg_gui.qt.widgets.elided import Elided
from linreg_gui.qt.widgets.number import LogSlider, Slider
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.study import Study

BUTTONS = ("reset", "step_back", "play", "step", "to_end")
SPEEDS = 1.0, 10_000.0


def _step(study: Study) -> str:
    state, rows = study.state, study.problem.objective.rows
    if study.clock > state.iteration:
        return f"Step {state.iteration:,}; race at {study.clock:,}"
    return f"Step {state.iteration:,}" + f", epoch {state.drawn / rows:,.2f}" * bool(state.drawn)


class TransportBar(QWidget):
    def __init__(self, workbench: Workbench, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workbench, self._actions = workbench, actions
        self.timeline = Slider("Timeline", "Drag to any step that has been taken")
        self.timeline.setObjectName("timeline")
        self.timeline.valueChanged.connect(workbench.controller.seek)
        self._speed = LogSlider(
            "Speed", "Steps a second", lambda speed: workbench.show(speed=speed)
        )
        self._speed.setFixedWidth(90)
        self._rate = self._readout(label(muted=True), "Speed", "10,000 steps/s")
        self.step = self._readout(Elided(), "The step on show", "Step 10,000, epoch 1,000.00")
        self.loss = self._readout(Elided(), "The loss at this step", "Mean loss 8.88888e-88 ")
        self.status = self._readout(Elided(), "The run's status", "at the limit  ")
        self.status.setObjectName("status")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 5, 8, 5)
        for name in BUTTONS:
            layout.addWidget(made := action_button(actions[name], text=name == "play"))
            if name == "play":
                made.setAutoRaise(False)
                made.setMinimumWidth(self.fontMetrics().horizontalAdvance("Pause") + 44)
        layout.addWidget(self.timeline, 1)
        layout.addSpacing(6)
        for widget in (self._speed, self._rate, self.step, self.loss, self.status):
            layout.addWidget(widget)
        workbench.changed.connect(self._sync)
        workbench.controller.playing_changed.connect(self._draw_icons)
        self._draw_icons()

    def _readout(self, widget: QLabel, name: str, widest: str) -> QLabel:
        widget.setFixedWidth(self.fontMetrics().horizontalAdvance(widest) + 4)
        widget.setSizePolicy(label().sizePolicy())
        return described(widget, name, name)

    @Slot()
    def _draw_icons(self) -> None:
        playing, ink = self._workbench.controller.playing, self.palette().windowText().color()
        for name in BUTTONS:
            self._actions[name].setIcon(icon("pause" if name == "play" and playing else name, ink))
        self._actions["play"].setText("Pause" if playing else "Play")
        self._actions["play"].setChecked(playing)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        controller, speed = self._workbench.controller, self._workbench.view.speed
        self._speed.show_value(speed, SPEEDS)
        self._rate.setText(f"{speed:,g} steps/s")
        if not (study := controller.study):
            return
        if not controller.pending:
            self.timeline.place(study.clock, study.length)
        state = study.state
        self.step.setText(_step(study))
        loss = format_number(study.problem.objective.floor + state.excess)
        self.loss.setText(f"{study.settings.loss.capitalize()} loss {loss}")
        over = state is study.run.head and study.run.finished and not controller.playing
        self.status.setText(
            state.status.words if over else "playing" if controller.playing else "paused"
        )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._draw_icons()

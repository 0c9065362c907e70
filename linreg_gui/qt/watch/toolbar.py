"""Play and its neighbours, the solver, and where the run stands."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QHBoxLayout, QWidget

from linreg_gui.qt import theme
from linreg_gui.qt.widgets.basics import described, row, stack, styled
from linreg_gui.qt.widgets.elided import Elided
from linreg_gui.qt.widgets.icon_button import IconButton
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.study import Study


def _step_text(study: Study) -> str:
    state = study.state
    text = f"Step {state.iteration:,}"
    if study.clock > state.iteration:
        return f"{text}; race at {study.clock:,}"
    if state.drawn:
        return f"{text}, epoch {state.drawn / study.problem.objective.rows:,.2f}"
    return text


class PlayButton(IconButton):
    def __init__(self) -> None:
        super().__init__("play", "Play", "", "on_primary")
        styled(self, "primary").setObjectName("play_button")
        self.setAutoRaise(False)
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def sizeHint(self) -> QSize:
        """Wide enough for either word, so that it does not move its neighbours."""
        width = self.fontMetrics().horizontalAdvance("Pause") + 52 * theme.scale_of(self)
        return QSize(round(width), super().sizeHint().height())


class WatchToolbar(QWidget):
    def __init__(self, workbench: Workbench, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._workbench, self._action = workbench, actions["play"]
        self._play = PlayButton()
        names = ("reset", "step_back", "play", "step", "to_end")
        buttons = [
            self._play if name == "play" else IconButton(name, actions[name].iconText(), "", "ink")
            for name in names
        ]
        for name, made in zip(names, buttons, strict=True):
            actions[name].setIcon(made.icon())
            actions[name].setIconVisibleInMenu(False)
            made.setDefaultAction(actions[name])
        right = Qt.AlignmentFlag.AlignRight
        self.step = styled(described(Elided(right), "Step", "The step on show"), "title")
        self.status = styled(described(Elided(right), "Status", "Where the run stands"), "muted")
        self.status.setObjectName("status")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 4, 0)
        layout.addWidget(row(*buttons, gap=2))
        layout.addWidget(stack(QWidget(), None, self.step, self.status, None), 1)
        workbench.changed.connect(self._sync)
        workbench.controller.playing_changed.connect(self._show_playing)

    @Slot(bool)
    def _show_playing(self, playing: bool) -> None:
        self._play.show_shape("pause" if playing else "play")
        self._action.setText("Pause" if playing else "Play")
        self._action.setChecked(playing)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        controller = self._workbench.controller
        if not (study := controller.study):
            return
        state = study.state
        self.step.setText(_step_text(study))
        if controller.playing:
            self.status.setText("playing")
        elif state is study.run.head and study.run.finished:
            self.status.setText(state.status.words)
        else:
            self.status.setText("paused")

"""Watch's toolbar: the playback buttons, the solver's main settings and the run's status."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QWidget

from linreg_gui.charts.optimisation.convergence import STEP_LABELS
from linreg_gui.core.formatting import format_number
from linreg_gui.optim.catalogue import SEARCHES, SOLVERS
from linreg_gui.qt.settings.controls import ChoiceControl, NumberControl
from linreg_gui.qt.style import theme
from linreg_gui.qt.widgets.basics import beside, described, explain, label, row, stack, styled
from linreg_gui.qt.widgets.elided import Elided
from linreg_gui.qt.widgets.icon_button import IconButton
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.study import Study

IN_TOOLBAR = ("solver", "search", "alpha")


def _step_text(study: Study) -> str:
    state = study.state
    text = f"Step {state.iteration:,}"
    if study.step > state.iteration:
        return f"{text} (other runs: {study.step:,})"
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
        """Leave room for both Play and Pause, so that the neighbouring buttons do not move."""
        width = self.fontMetrics().horizontalAdvance("Pause") + 52 * theme.scale_of(self)
        return QSize(round(width), super().sizeHint().height())


def _caption(text: str) -> QLabel:
    made = label(text, muted=True)
    made.setIndent(3)
    return made


class SolverControls(QWidget):
    """The solver, the line search and the learning rate, each under its label."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._solver = ChoiceControl(workbench, SETTINGS["solver"])
        self._search = ChoiceControl(workbench, SETTINGS["search"])
        self._alpha = alpha = NumberControl(workbench, SETTINGS["alpha"])
        assert alpha.slider is not None
        self._slider, self._rate_label = alpha.slider, _caption("")
        explain(self._rate_label, alpha.explanation)
        self._solver.box.setMinimumContentsLength(15)
        self._search.box.setMinimumContentsLength(11)
        solver = stack(QWidget(), _caption("Solver"), self._solver.box)
        self._line_search = stack(QWidget(), _caption("Line search"), self._search.box)
        self._learning_rate = stack(QWidget(), self._rate_label, row(alpha.slider, alpha.widget))
        beside(self, solver, self._line_search, self._learning_rate, None)
        workbench.controller.controls_changed.connect(self._sync)

    @Slot(object)
    def _sync(self, controls: ControlState) -> None:
        settings = controls.study.settings
        # Where the curvature varies, no one α is the limit.
        limit = controls.stable_limit if controls.study.problem.objective.quadratic else None
        for control in (self._solver, self._search, self._alpha):
            control.sync(controls)
        self._solver.box.explain({name: entry.summary for name, entry in SOLVERS.items()})
        self._search.box.explain({name: entry.summary for name, entry in SEARCHES.items()})
        self._line_search.setVisible(settings.applies("search"))
        self._learning_rate.setVisible(settings.applies("alpha"))
        name = STEP_LABELS[SOLVERS[settings.solver].symbol]
        self._rate_label.setText(name[0].upper() + name[1:])
        self._slider.mark_limit(limit)
        explanation = self._alpha.explanation
        if limit:
            explanation += (
                f" Above {format_number(limit, 3)}, the underlined part, a run is unstable."
            )
        explain(self._slider, explanation)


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
            explain(made, actions[name].whatsThis())
        right = Qt.AlignmentFlag.AlignRight
        self.step = styled(described(Elided(right), "Step", "The current step"), "title")
        self.status = styled(described(Elided(right), "Status", "The run's status"), "muted")
        self.status.setObjectName("status")
        self.setObjectName("watch_toolbar")
        self._solver = SolverControls(workbench)
        readout = stack(QWidget(), None, self.step, self.status, None)
        beside(self, row(*buttons, gap=2), self._solver, (readout, 1), gap=14)
        self.setContentsMargins(0, 0, 4, 0)
        workbench.controller.reported.connect(self._sync)
        workbench.controller.playing_changed.connect(self._show_playing)
        workbench.view_changed.connect(self._follow_view)

    @Slot()
    def _follow_view(self) -> None:
        self._solver.setVisible(not self._workbench.view.panes)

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

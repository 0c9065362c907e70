"""The validation curve and the penalty path. A click on either chooses the setting's value."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.diagnostics import penalty_path, validation
from linreg_gui.charts.scene import Chart, Scene
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.models.problem import Problem
from linreg_gui.qt.plots.canvas import Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.settings.column_menu import change_from
from linreg_gui.qt.widgets.basics import button, row, stack
from linreg_gui.qt.widgets.choice import QuietChoice
from linreg_gui.qt.widgets.view_options import view_choice
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.settings.kinds import AUTO, ONE_STANDARD_ERROR

FOLDS = (5, 10, 20)
RULES = {
    AUTO: ("Best λ", "Use the λ with the lowest cross-validated error"),
    ONE_STANDARD_ERROR: (
        "One-SE λ",
        "Use the largest λ whose error is within one standard error of the lowest",
    ),
}


class Tuning(NamedTuple):
    """A chart along a setting, in which a click chooses the setting's value."""

    title: str
    chart: Chart
    choice_at: Callable[[Scene, float], Mapping[str, Any]]  # the changes for a click at this x
    settings: Callable[[Problem], Mapping[str, str]]  # the labels of those that it can vary
    selected: Callable[[Scene], str]  # the one that it varies now


VALIDATION = Tuning(
    "Validation",
    validation.validation_chart,
    validation.choice_at,
    validation.settings_to_validate,
    validation.selected_setting,
)
PENALTY_PATH = Tuning(
    "Path",
    penalty_path.penalty_path_chart,
    penalty_path.choice_at,
    lambda problem: {name: SETTINGS[name].label for name in penalty_path.penalties_of(problem)},
    penalty_path.selected_penalty,
)


class ChoosingPlot(Plot):
    def __init__(self, workbench: Workbench, tuning: Tuning) -> None:
        super().__init__(workbench, tuning.title, tuning.chart)
        self._choice_at = tuning.choice_at

    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        if self.shown and self.canvas.figure.marks:
            choice = partial(self._choice_at, self.shown, point[0])
            change_from(self.workbench, lambda study: choice())


class TuningPanel(QWidget):
    """A chart along a setting, above the controls that vary it and that choose its value."""

    def __init__(self, workbench: Workbench, tuning: Tuning) -> None:
        super().__init__()
        self._workbench, self._tuning = workbench, tuning
        self.plot = ChoosingPlot(workbench, tuning)
        self.varied = view_choice(workbench, "validation", "Setting", "The setting on the x axis")
        self.folds = QuietChoice(
            "Folds", SETTINGS["folds"].help, lambda k: workbench.controller.change({"folds": k})
        )
        self.folds.setObjectName("folds")
        self._rules = row(
            *(button(text, why, partial(self._choose, rule)) for rule, (text, why) in RULES.items())
        )
        self._controls = row(self.varied, self.folds, None, self._rules, margin=2, gap=0)
        stack(self, self.plot, self._controls)
        workbench.view_changed.connect(self._sync)
        self._sync()

    def _choose(self, rule: str) -> None:
        """Set the penalty by a cross-validation rule."""
        self._workbench.controller.change({self.varied.currentData(): rule})

    @Slot()
    def _sync(self) -> None:
        if not (scene := self._workbench.scene()):
            return
        self._controls.setVisible(not scene.view.panes)  # a lesson's step has its own control
        labels, current = self._tuning.settings(scene.study.problem), self._tuning.selected(scene)
        self.varied.offer(labels, current)
        self._rules.setVisible(current in labels and current in PENALTIES)
        folds = scene.study.settings.folds
        counts = {k: f"{k} folds" for k in sorted({*FOLDS, folds or FOLDS[0]})}
        self.folds.offer({None: "Auto folds", **counts}, folds)

"""The validation curve and the penalty path. A click on either chooses the setting's value."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.diagnostics import penalty_path, validation
from linreg_gui.charts.scene import Chart, Scene
from linreg_gui.models.penalties import PENALTIES
from linreg_gui.qt.plots.canvas import Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.settings.column_menu import change_from
from linreg_gui.qt.widgets.basics import button, row, stack
from linreg_gui.qt.widgets.choice import QuietChoice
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


class ChoosingPlot(Plot):
    """A plot in which a click changes the settings to `choice_at` that x position."""

    def __init__(
        self,
        workbench: Workbench,
        title: str,
        chart: Chart,
        choice_at: Callable[[Scene, float], Mapping[str, Any]],
    ) -> None:
        super().__init__(workbench, title, chart)
        self._choice_at = choice_at

    @Slot(object, object)
    def clicked(self, point: Point, modifiers: Qt.KeyboardModifier) -> None:
        if self.shown and self.canvas.figure.marks:
            choice = partial(self._choice_at, self.shown, point[0])
            change_from(self.workbench, lambda study: choice())


class TuningPanel(QWidget):
    """A chart along a setting, above the controls that vary it and that choose its value."""

    def __init__(self, workbench: Workbench, plot: ChoosingPlot, name: str) -> None:
        super().__init__()
        self._workbench, self.plot = workbench, plot
        self._varied = QuietChoice(
            "Setting", "The setting along the x axis", lambda v: workbench.show(validation=v)
        )
        self._varied.setObjectName(name)
        self._folds = QuietChoice(
            "Folds", SETTINGS["folds"].help, lambda k: workbench.controller.change({"folds": k})
        )
        self._folds.setObjectName("folds" if name == "varied" else "path_folds")
        self._rules = row(
            *(button(text, why, partial(self._choose, rule)) for rule, (text, why) in RULES.items())
        )
        self._controls = row(self._varied, self._folds, None, self._rules, margin=2, gap=0)
        stack(self, plot, self._controls)
        workbench.view_changed.connect(self._sync)
        self._sync()

    def settings(self, scene: Scene) -> tuple[Mapping[str, str], str]:
        """Return the labels of the settings that the chart can vary, and the present one."""
        raise NotImplementedError

    def _choose(self, rule: str) -> None:
        """Set the penalty by a cross-validation rule."""
        self._workbench.controller.change({self._varied.currentData(): rule})

    @Slot()
    def _sync(self) -> None:
        if not (scene := self._workbench.scene()):
            return
        self._controls.setVisible(not scene.view.panes)  # a lesson's step has its own control
        labels, current = self.settings(scene)
        self._varied.offer(labels, current)
        self._rules.setVisible(current in labels and current in PENALTIES)
        folds = scene.study.settings.folds
        counts = {k: f"{k} folds" for k in sorted({*FOLDS, folds or FOLDS[0]})}
        self._folds.offer({None: "Auto folds", **counts}, folds)


class ValidationPanel(TuningPanel):
    def __init__(self, workbench: Workbench) -> None:
        chart = validation.validation_chart, validation.choice_at
        super().__init__(workbench, ChoosingPlot(workbench, "Validation", *chart), "varied")

    def settings(self, scene: Scene) -> tuple[Mapping[str, str], str]:
        problem = scene.study.problem
        return validation.settings_to_validate(problem), validation.selected_setting(scene)


class PenaltyPathPanel(TuningPanel):
    def __init__(self, workbench: Workbench) -> None:
        chart = penalty_path.penalty_path_chart, penalty_path.choice_at
        super().__init__(workbench, ChoosingPlot(workbench, "Path", *chart), "penalty")

    def settings(self, scene: Scene) -> tuple[Mapping[str, str], str]:
        names = penalty_path.penalties_of(scene.study.problem)
        return {name: SETTINGS[name].label for name in names}, penalty_path.selected_penalty(scene)

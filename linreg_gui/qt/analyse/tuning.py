"""The two charts along a setting, on which a click chooses its value: Validation and Path."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.diagnostics import penalty_path, validation
from linreg_gui.charts.scene import Chart, Scene
from linreg_gui.qt.plots.canvas import Point
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.settings.column_menu import change_from
from linreg_gui.qt.widgets.basics import row, small_button, stack, styled
from linreg_gui.qt.widgets.choice import QuietChoice
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.settings.kinds import AUTO

FOLDS = (5, 10, 20)


class ChoosingPlot(Plot):
    """`choice_at` gives the changes to the settings for a place along the x axis."""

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


def _setting_choice(workbench: Workbench, name: str) -> QuietChoice:
    made = QuietChoice(
        "Varied", "The setting along the chart", lambda v: workbench.show(validation=v)
    )
    made.setObjectName(name)
    return made


class ValidationPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.plot = ChoosingPlot(
            workbench, "Validation", validation.validation_chart, validation.choice_at
        )
        self._varied = _setting_choice(workbench, "varied")
        self._folds = QuietChoice(
            "Folds", SETTINGS["folds"].help, lambda k: workbench.controller.change({"folds": k})
        )
        self._folds.setObjectName("folds")
        self.tools = row(self._varied, self._folds, gap=0)
        stack(self, self.plot)
        workbench.view_changed.connect(self._sync)
        self._sync()

    @Slot()
    def _sync(self) -> None:
        if not (scene := self._workbench.scene()):
            return
        if settings := validation.settings_to_validate(scene.study.problem):
            self._varied.offer(settings, validation.setting_on_show(scene))
        folds = scene.study.settings.folds
        counts = {k: f"{k} folds" for k in sorted({*FOLDS, folds or FOLDS[0]})}
        self._folds.offer({None: "Auto folds", **counts}, folds)


class PenaltyPathPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.plot = ChoosingPlot(
            workbench, "Path", penalty_path.penalty_path_chart, penalty_path.choice_at
        )
        self._penalty = _setting_choice(workbench, "penalty")
        best = small_button("Best λ", "Use the λ with the lowest cross-validated error", self._auto)
        self.tools = row(self._penalty, styled(best, "quiet"), gap=0)
        stack(self, self.plot)
        workbench.view_changed.connect(self._sync)
        self._sync()

    def _auto(self) -> None:
        if name := self._penalty.currentData():
            self._workbench.controller.change({name: AUTO})

    @Slot()
    def _sync(self) -> None:
        scene = self._workbench.scene()
        if scene and (penalties := penalty_path.penalties_of(scene.study.problem)):
            labels = {name: SETTINGS[name].label for name in penalties}
            self._penalty.offer(labels, penalty_path.penalty_on_show(scene))

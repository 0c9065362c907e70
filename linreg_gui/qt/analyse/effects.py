"""The Effects page: a chart for every predictor, and the tables of the selected one."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.effects.panels import effects_chart, shown_predictors
from linreg_gui.charts.scene import Scene
from linreg_gui.inference.effects.predictors import Grouping, partners, predictors_of
from linreg_gui.inference.effects.table import EstimateTable
from linreg_gui.presentation.effect_sentences import effect_sentence
from linreg_gui.presentation.result_tables import estimate_grid
from linreg_gui.qt.analyse.sections import INDENT, TableSection
from linreg_gui.qt.figures.grid_plot import GridPlot
from linreg_gui.qt.table.text_table import Content
from linreg_gui.qt.threads.async_view import AsyncView
from linreg_gui.qt.widgets.basics import Scrolling, check_box, label, row, stack
from linreg_gui.qt.widgets.choice import Choice
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.steering import steer
from linreg_gui.study.results.effects import effects_in, means_in, selected_predictor, slopes_in
from linreg_gui.study.results.result import Result

NO_GROUP = "(none)"
NOT_REPORTED: dict[str, Any] = {"effects": False, "means": (), "slopes": ()}


class EffectsPlot(GridPlot):
    """The effect plots. A click on a panel selects its predictor."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Effect of each predictor", effects_chart)
        self.panel_clicked.connect(self._select)

    @Slot(int)
    def _select(self, index: int) -> None:
        if self.shown:
            name = shown_predictors(self.shown)[index].name
            self.workbench.show(effect=name, effect_group="")


class Selected(NamedTuple):
    """The selected predictor and group, with the other choices."""

    predictors: list[str]
    predictor: str
    groups: list[str]
    group: str  # or nothing
    asking: dict[str, Any]  # the settings that ask for its tables


def _selected(scene: Scene) -> Selected:
    """Find the selected predictor and group. By default, slopes are grouped and means are not."""
    problem, view, settings = scene.study.problem, scene.view, scene.study.settings
    predictors = predictors_of(problem.design)
    if (chosen := selected_predictor(problem, settings, view.effect)) is None:
        return Selected([], "", [], "", NOT_REPORTED)
    groups = [each.name for each in partners(problem, chosen) if isinstance(each, Grouping)]
    key = "means" if isinstance(chosen, Grouping) else "slopes"
    asked = getattr(settings, key)
    wanted = view.effect_group or (asked[-1] if chosen.name in asked[:1] else "")
    group = wanted if wanted in groups else groups[0] if groups and key == "slopes" else ""
    names = (chosen.name, group) if group else (chosen.name,) if key == "means" else ()
    asking = NOT_REPORTED | {"effects": True, key: names}
    return Selected(list(predictors), chosen.name, groups, group, asking)


def _summary(scene: Scene) -> tuple[Selected, str, bool]:
    """The selection, its sentence, and whether the settings ask for its tables."""
    selected, result = _selected(scene), scene.result
    predictor = predictors_of(result.problem.design).get(selected.predictor)
    sentence = effect_sentence(result, predictor) if predictor and result.converged else ""
    settings = scene.study.settings
    return (
        selected,
        sentence,
        all(getattr(settings, k) == v for k, v in selected.asking.items() if v),
    )


class EffectSummary(AsyncView):
    """The choice of a predictor, and its effect in a sentence."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Selected effect", _summary)
        self._asking = NOT_REPORTED
        self.predictor = Choice(
            "Predictor",
            "The predictor whose effect is stated. You can also click its chart.",
            lambda name: workbench.show(effect=name, effect_group=""),
            width=12,
        )
        self.group = Choice(
            "Group",
            "Give the means or slopes within each level of this category",
            lambda name: workbench.show(effect_group=name),
            width=9,
        )
        self.reported = check_box(
            "In exports",
            "Add these tables to the report and the other exports",
            self._include_in_exports,
        )
        for name, widget in {"effect": self.predictor, "effect_group": self.group}.items():
            widget.setObjectName(f"view_{name}")
        self.reported.setObjectName("effects")
        self.sentence, self._within = label(wrap=True), row(label("within", muted=True), self.group)
        choices = row(
            label("Effect of", muted=True), self.predictor, self._within, None, self.reported
        )
        stack(self, choices, self.sentence, margin=INDENT, gap=INDENT)
        self._within.hide()

    def _include_in_exports(self, ticked: bool) -> None:
        asked = {name: value if ticked else None for name, value in self._asking.items() if value}
        self.workbench.controller.change(asked)

    def present(self, content: tuple[Selected, str, bool]) -> None:
        selected, sentence, reported = content
        self._asking = selected.asking
        self.predictor.offer({name: name for name in selected.predictors}, selected.predictor)
        ungrouped = {NO_GROUP: "all rows"} if selected.asking["means"] else {}
        self.group.offer(ungrouped | {name: name for name in selected.groups}, selected.group)
        self._within.setVisible(bool(selected.groups))
        self.sentence.setText(sentence)
        self.reported.setChecked(reported)

    def show_message(self, reason: str) -> None:
        self.sentence.setText(reason)


def _compared(part: int, result: Result) -> EstimateTable:
    """The means or slopes (part 0), or their differences (part 1)."""
    if result.given.means or result.given.slopes:
        return (means_in if result.given.means else slopes_in)(result)[part]
    return EstimateTable("means")


class EstimateSection(TableSection):
    """A table of estimates, with its notes."""

    def __init__(
        self, workbench: Workbench, title: str, table: Callable[[Result], EstimateTable]
    ) -> None:
        super().__init__(
            workbench,
            title,
            lambda result: estimate_grid(result, table(result)),
            lambda result: " ".join(map(str, table(result).notes)),
        )
        self.build = partial(_as_if_asked, self.build)


def _as_if_asked(build: Callable[[Scene], Content], scene: Scene) -> Content:
    """Build with settings that ask for the selected tables. The user's own stay as they are."""
    return build(replace(scene, study=steer(scene.study, _selected(scene).asking)))


class EffectsPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.summary = EffectSummary(workbench)
        self.estimates = EstimateSection(workbench, "Means or slopes", partial(_compared, 0))
        self.differences = EstimateSection(workbench, "Differences", partial(_compared, 1))
        self.effects = EstimateSection(workbench, "Average effects", effects_in)
        stack(self, self.summary, Scrolling(self.estimates, self.differences, self.effects, None))

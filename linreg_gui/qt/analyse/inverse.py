"""Inverse prediction (x from y), with the statistics of a calibration."""

import math
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.core.cache import cache_last
from linreg_gui.core.errors import InputError
from linreg_gui.inference.inverse_prediction import can_invert
from linreg_gui.presentation import result_tables
from linreg_gui.presentation.text_table import NO_TABLE
from linreg_gui.qt.analyse.sections import TableSection
from linreg_gui.qt.settings.form import SettingsForm
from linreg_gui.qt.table.text_table import Content
from linreg_gui.qt.widgets.basics import Scrolling, label, row, stack
from linreg_gui.qt.widgets.number import Field
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.actions.predicting import with_unknowns
from linreg_gui.study.actions.revising import set_to_predict
from linreg_gui.study.control_state import ControlState
from linreg_gui.study.results.result import Result
from linreg_gui.study.results.typed_unknowns import HOW, prompt_for

CALIBRATION = ("lack_of_fit_p", "lod", "loq")


@cache_last
def _inverted(answer: Result, text: str) -> Content:
    """Build the table of inverse predictions for the typed values of y, and its remarks."""
    if not can_invert(answer.problem):
        raise InputError("The fit is flat or turns, so a value of y does not give one x.")
    design = answer.problem.design
    result = with_unknowns(answer, text)
    remarks = [note for note in result.notes if note not in answer.notes]
    remarks += [
        f"{figure.label}: {result_tables.cell(figure.key, figure.value)}."
        for figure in answer.figures
        if figure.key in CALIBRATION and figure.label and math.isfinite(float(figure.value))
    ]
    if not result.measured:
        return NO_TABLE, " ".join([*remarks, prompt_for(design).help])
    return result_tables.inverse_grid(result), " ".join(remarks)


def _content(scene: Scene) -> Content:
    return _inverted(scene.result, scene.study.to_predict.measured)


class InversePanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        enter = partial(workbench.controller.apply, set_to_predict)
        self.measured = Field("Measured y", HOW, lambda text: enter(measured=text or ""))
        self.measured.setObjectName("measured")
        self.grid = TableSection(workbench, "x from y", result_tables.inverse_grid)
        self.grid.build = _content
        self._caption = label("Measured y")
        weight = SettingsForm(workbench, ["new_weight"])
        stack(self, row(self._caption, self.measured, weight, margin=8), Scrolling(self.grid, None))
        workbench.controller.follow(workbench.controller.caught_up, self._sync)

    @Slot(object)
    def _sync(self, controls: ControlState) -> None:
        text, prompt = controls.study.to_predict.measured, prompt_for(controls.study.problem.design)
        self._caption.setText(prompt.label)
        self.measured.setPlaceholderText(prompt.example)
        self.measured.show_text(text)

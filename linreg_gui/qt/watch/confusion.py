"""The confusion matrix of the current step."""

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation.targets import target_of
from linreg_gui.qt.table.text_table import Content, GridPanel
from linreg_gui.qt.workbench import Workbench


def _confusion_table(scene: Scene) -> Content:
    result = scene.result
    if not (table := target_of(result.problem).confusion_grid(result)).rows:
        return table, ""
    counts = result.confusion
    accuracy = counts.trace() / counts.sum()
    return table, f"The accuracy on the fitted rows is {accuracy:.1%}."


def confusion_panel(workbench: Workbench) -> GridPanel:
    return GridPanel(workbench, "Confusion matrix", _confusion_table)

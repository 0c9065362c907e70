"""The table of coefficients at the current step, beside their optimal values."""

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation import numerals
from linreg_gui.presentation.kinds.catalogue import presenter_for
from linreg_gui.presentation.text_table import TextTable
from linreg_gui.qt.table.text_table import Content, GridPanel
from linreg_gui.qt.workbench import Workbench


def _coefficients_table(scene: Scene) -> Content:
    result, problem = scene.study.result, scene.study.problem
    columns = {"Now": result.raw}
    if not problem.no_optimum:
        columns[presenter_for(problem).optimum_label] = problem.best_raw
    together = zip(problem.coefficient_names, *columns.values(), strict=True)
    rows = [
        [name, *(numerals.estimate(value, None) for value in values)] for name, *values in together
    ]
    return TextTable(
        "", ["Term", *columns], rows
    ), "In the data's units. Analyse has their standard errors."


def coefficients_panel(workbench: Workbench) -> GridPanel:
    return GridPanel(workbench, "Coefficients", _coefficients_table)

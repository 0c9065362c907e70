"""The figures of the whole fit, and the tests of its terms."""

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation import result_tables
from linreg_gui.qt.panels.text_table import Content, GridPanel
from linreg_gui.qt.workbench import Workbench


def _statistics(scene: Scene) -> Content:
    return result_tables.statistics_grid(scene.result), ""


def statistics_panel(workbench: Workbench) -> GridPanel:
    return GridPanel(workbench, "Statistics", _statistics)

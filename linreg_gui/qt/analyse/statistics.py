"""The figures of the whole fit, and the tests of its terms."""

from PySide6.QtWidgets import QWidget

from linreg_gui.charts.scene import Scene
from linreg_gui.presentation import result_tables
from linreg_gui.presentation.summary import comparison_line
from linreg_gui.qt.settings.expression_field import ExpressionField
from linreg_gui.qt.table.text_table import DIGITS, NO_TABLE, Content, GridPanel
from linreg_gui.qt.widgets.basics import label, row, stack
from linreg_gui.qt.workbench import Workbench

READING = (
    "Each term is tested with the others in the model, except its own interactions. "
    "A small p says that the term is needed."
)
NO_TERMS = "There are no terms to test one by one. Type a smaller model to test this one against."


def _statistics(scene: Scene) -> Content:
    return result_tables.statistics_grid(scene.result), ""


def statistics_panel(workbench: Workbench) -> GridPanel:
    return GridPanel(workbench, "Statistics", _statistics)


def _tests(scene: Scene) -> Content:
    result = scene.result
    table = result_tables.term_tests_grid(result, DIGITS)
    if table.rows:
        return table, comparison_line(result) or READING
    return NO_TABLE, comparison_line(result) or str(result.inference.obstacle or NO_TERMS)


class AgainstField(ExpressionField):
    setting = "against"


class TestsPanel(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self.grid = GridPanel(workbench, "Tests of terms", _tests)
        self.against = AgainstField(workbench, "Models compares fits too.", "a smaller formula")
        stack(self, self.grid, row(label("Test against", muted=True), self.against, margin=4))

"""The confusion matrix at the current step, as a heat map whose counts can be copied."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut

from linreg_gui.charts.diagnostics.confusion import confusion_chart
from linreg_gui.presentation.targets import target_of
from linreg_gui.presentation.text_table import NO_TABLE, TextTable
from linreg_gui.qt.plots.plot import Plot
from linreg_gui.qt.widgets.copy_button import CopyButton
from linreg_gui.qt.workbench import Workbench


class ConfusionPlot(Plot):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench, "Confusion matrix", confusion_chart)
        self.tools = CopyButton(self, self._table)
        shortcut = QShortcut(QKeySequence.StandardKey.Copy, self, self.tools.copy)
        shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)

    def _table(self) -> TextTable:
        """The counts that are drawn. The result has kept them, so this computes nothing."""
        if not (self.shown and self.canvas.figure.marks):
            return NO_TABLE
        result = self.shown.result
        return target_of(result.problem).confusion_grid(result)

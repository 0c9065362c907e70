"""Analyse's toolbar: the formula, the rows that it is fitted to, and Export."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QMenu, QWidget

from linreg_gui.qt.settings.column_menu import add_entry
from linreg_gui.qt.settings.expression_field import ExpressionField, FormulaField
from linreg_gui.qt.widgets.basics import button, label, small_button, styled
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.study import Study

SHARES = (0.1, 0.2, 0.3, 0.5)
BY_CLICKS = "Or right-click a value in the table."


class WhereField(ExpressionField):
    setting = "where"


class HoldoutField(ExpressionField):
    setting = "holdout"

    def text_of(self, study: Study) -> str:
        holdout = study.settings.holdout
        return f"{100 * holdout:g}%" if isinstance(holdout, float) else holdout or ""


def _open_under(source: QWidget, menu: QMenu) -> None:
    menu.popup(source.mapToGlobal(source.rect().bottomLeft()))


class AnalyseToolbar(QWidget):
    def __init__(self, workbench: Workbench, exports: QMenu) -> None:
        super().__init__()
        self.formula = FormulaField(workbench, "Type, or use the ticks and each column's ▾.")
        self.where = WhereField(workbench, BY_CLICKS, "all rows")
        self.holdout = HoldoutField(workbench, BY_CLICKS, "none")
        self.shares = QMenu(self)
        for share in (None, *SHARES):
            text = f"{share:.0%} of the rows, at random" if share else "None"
            choose = partial(workbench.controller.change, {"holdout": share})
            add_entry(self.shares, text, SETTINGS["holdout"].help, choose)
        shares = small_button(
            "hold out ▾", SETTINGS["holdout"].help, lambda: _open_under(shares, self.shares)
        )
        export = button(
            "Export ▾",
            "Export the fit as a figure, a report, a table or code",
            lambda: _open_under(export, exports),
        )
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget, share_of_width in (
            (self.formula, 7),
            (label("where", muted=True), 0),
            (self.where, 3),
            (styled(shares, "quiet"), 0),
            (self.holdout, 2),
            (styled(export, "primary"), 0),
        ):
            layout.addWidget(widget, share_of_width)

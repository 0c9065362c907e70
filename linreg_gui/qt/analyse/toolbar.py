"""Analyse's toolbar: the formula, the rows that it is fitted to, and Export."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from linreg_gui.qt.settings.expression_field import ExpressionField, FormulaField
from linreg_gui.qt.widgets.basics import beside, label, styled
from linreg_gui.qt.widgets.menu_entries import add_entry, menu_button
from linreg_gui.qt.workbench import Workbench
from linreg_gui.study.settings.declarations import SETTINGS
from linreg_gui.study.study import Study

SHARES = (0.1, 0.2, 0.3, 0.5)
BY_CLICKS = "Or right-click a value in the table."


class HoldoutField(ExpressionField):
    def text_of(self, study: Study) -> str:
        holdout = study.settings.holdout
        return f"{100 * holdout:g}%" if isinstance(holdout, float) else holdout or ""


class AnalyseToolbar(QWidget):
    def __init__(self, workbench: Workbench, exports: QMenu) -> None:
        super().__init__()
        hint = "Type, or use the ticks and each column's ▾."
        self.formula = FormulaField(workbench, "formula", hint)
        self.where = ExpressionField(workbench, "where", BY_CLICKS, "all rows")
        self.holdout = HoldoutField(workbench, "holdout", BY_CLICKS, "none")
        self.shares = QMenu(self)
        for share in (None, *SHARES):
            text = f"{share:.0%} of the rows, at random" if share else "None"
            choose = partial(workbench.controller.change, {"holdout": share})
            add_entry(self.shares, text, SETTINGS["holdout"].help, choose)
        shares = menu_button("hold out ▾", SETTINGS["holdout"].help, self.shares)
        explanation = "Export the fit as a figure, a report, a table or code"
        export = styled(menu_button("Export ▾", explanation, exports), "primary")
        where = label("where", muted=True), (self.where, 3)
        beside(self, (self.formula, 7), *where, styled(shares, "quiet"), (self.holdout, 2), export)

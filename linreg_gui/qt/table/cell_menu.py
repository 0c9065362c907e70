"""The entries of a cell's menu that turn its value into a condition on the rows."""

from functools import partial

from PySide6.QtWidgets import QMenu

from linreg_gui.data.table import Table
from linreg_gui.design.editing import condition_for
from linreg_gui.qt.settings.column_menu import narrow_rows
from linreg_gui.qt.widgets.menu_entries import add_entry
from linreg_gui.qt.workbench import Workbench

RANGES = {"<=": "Up to this value", ">=": "From this value on"}


def add_conditions(menu: QMenu, workbench: Workbench, table: Table, name: str, row: int) -> None:
    condition = partial(condition_for, table, name, row)
    narrow = partial(narrow_rows, workbench)

    def hold_out(text: str) -> None:
        workbench.controller.change({"holdout": text})

    for text, sign, do in (
        ("Only this value", "==", partial(narrow, replacing=name)),
        ("Without this value", "!=", narrow),
        ("Hold out this value", "==", hold_out),
    ):
        add_entry(menu, text, condition(sign), partial(do, condition(sign)))
    if table[name].kind != "text" and table[name].text(row):
        for title, do in (("Fit only", narrow), ("Hold out", hold_out)):
            submenu = menu.addMenu(title)
            for sign, text in RANGES.items():
                add_entry(submenu, text, condition(sign), partial(do, condition(sign)))
    if workbench.study and workbench.study.settings.where:
        everything = partial(workbench.controller.change, {"where": None})
        add_entry(menu, "All values again", "Drop the condition on the rows", everything)

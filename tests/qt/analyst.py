"""What someone does and reads in Analyse. Each function takes a `User`."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from linreg_gui.qt.settings.column_list import TICKED, menu_button


def act(user, *actions):
    for action, *arguments in actions:
        action(*arguments)
        user.settle()


def analyse(user, data, **options):
    user.start(data, **options)
    return user.switch("analyse")


def follow(user, menu, *path):
    user.until(menu.isVisible)
    inner = menu
    for text in path[:-1]:
        inner = next(each.menu() for each in inner.actions() if each.text() == text)
    user.menu(inner, path[-1])
    menu.hide()
    user.settle()


def items_of(column_list):
    items = map(column_list.item, range(column_list.count()))
    return {item.text(): item for item in items}


def from_column(user, name, *path):
    """Click a column's ▾, then an entry of its menu."""
    columns = user.window.analyse.columns
    if name == columns.target.currentText():
        user.click(columns.target_menu)
    else:
        item = items_of(columns.list)[name]
        columns.list.scrollToItem(item)
        user.click(columns.list.viewport(), menu_button(columns.list.visualItemRect(item)).center())
    follow(user, columns.menu, *path)


def from_cell(user, row, column, *path):
    panel = user.tab("data")
    user.cell(panel.table, row, column)
    at = panel.table.visualRect(panel.model.index(row, column)).center()
    click = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, QPoint(0, 0))
    QApplication.sendEvent(panel.table.viewport(), click)
    follow(user, panel.cell_menu, *path)


def tick(user, *names):
    for name in names:
        user.tick(name)
    user.settle()


def table_of(view):
    """Each row's cells by their headings, by the row's name."""
    grid = view.grid
    return {row[0]: dict(zip(grid.headings, row, strict=True)) for row in grid.rows}


def estimates(user):
    """At the precision of the cells' tooltips."""
    grid = user.tab("coefficients").table.grid
    return {row[0]: row[grid.headings.index("Estimate")].value for row in grid.rows}


def figures(user):
    return dict(user.tab("coefficients").headline.numbers.figures)


def ticks(user):
    items = items_of(user.window.analyse.columns.list)
    return {name for name, item in items.items() if item.checkState() == TICKED}


def formula(user):
    return user.find("formula").text()

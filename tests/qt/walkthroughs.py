"""The walk-throughs in docs/, done with clicks and keys.

Each takes a `User` and yields wherever the page says to read the screen: the name of the page's
picture, or `None`. tests/test_docs.py checks the pages against these screens, and
packaging/screenshots.py makes the pictures from them.
"""

from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QTabBar, QWidget

from linreg_gui.qt.plots.plot import Plot
from tests.charts.scenes import legend
from tests.qt.analyst import act, from_column
from tests.qt.preparer import compute, confirm, open_step
from tests.qt.user import Key

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def on_screen(user):
    """The text of every visible label, button, tab, field, table and legend, and of the menus."""
    texts = [action.text() for action in user.window.findChildren(QAction)]
    for widget in user.window.findChildren(QWidget):
        if not widget.isVisible():
            continue
        if isinstance(widget, QLabel | QAbstractButton | QLineEdit):
            texts.append(widget.text())
        elif isinstance(widget, QComboBox):
            texts.append(widget.currentText())
        elif isinstance(widget, QTabBar):
            texts += [widget.tabText(each) for each in range(widget.count())]
        elif isinstance(widget, Plot) and widget.canvas.figure:
            texts.append(str(legend(widget.canvas.figure)))
        elif grid := getattr(widget, "grid", None):
            texts += [" ".join(row) for row in (grid.headings, *grid.rows)]
    return "\n".join(filter(None, texts)).replace("&", "")


def student(user):
    user.start(EXAMPLES / "exam.csv")
    user.switch("watch")
    yield None
    act(user, (user.key, Key.Key_Right), (user.tab, "working"))
    yield None
    act(user, (user.tab, "contours"), (user.tool, "to_end"))
    yield "student-converged"
    act(user, (user.key, Key.Key_Home), (user.type, "alpha", "2.1"), (user.tool, "to_end"))
    yield "student-diverged"
    act(user, (user.key, Key.Key_Home), (user.type, "alpha", "1.8"), (user.tool, "to_end"))
    yield "student-mended"
    act(user, (user.key, Key.Key_Home), (user.type, "alpha", "1"), (user.tool, "to_end"))
    yield None
    act(user, (user.key, Key.Key_Home), (user.press, "Standardise"), (user.press, "Suggest"))
    act(user, (user.key, Key.Key_End))
    yield None


def analyst(user):
    user.start(EXAMPLES / "flats.csv")
    data = user.switch("data")
    columns = data.finder.list

    def tick(name):
        index = columns.model().index(list(user.study.table.by_name).index(name), 0)
        place = QPoint(12, columns.visualRect(index).center().y())
        act(user, (user.click, columns.viewport(), place))

    tick("parking")
    yield None
    tick("parking")
    confirm(user, open_step(user, "missing_as_level"))
    compute(user, "age", "2025 - built")
    tick("price")
    tick("area")
    yield "analyst-data"
    for name in ("district", "parking"):
        tick(name)
    act(user, (user.press, "Fit this"))
    yield None
    user.page("checks")
    yield "analyst-checks"
    user.page("fit")
    from_column(user, "price", "Log")
    yield None
    user.page("checks")
    yield None
    user.page("effects")
    act(user, (user.choose, "view_effect", "district"), (user.press, "In exports"))
    yield "analyst-effects"
    user.press("Export")
    user.menu(user.window.exports, "export_report_html")
    assert "Marginal means" in user.name_file(user.folder / "report.html").read_text("utf-8")


def lab(user):
    user.start(EXAMPLES / "assay.csv")
    user.switch("data")
    dialog = open_step(user, "stack")
    yield "lab-stack"
    confirm(user, dialog)
    user.switch("analyse")
    act(user, (user.choose, "model", "curve"))
    act(user, (user.tick, "group"), (user.choose, "view_error_bars", "sd"))
    act(user, (user.type, "derive_parameters", "ratio = ec50[B]/ec50[A]"))
    yield "lab-curves"
    user.press("Export")
    user.menu(user.window.exports, "export_figure")
    dialog = user.dialog()
    user.settle()
    fields = {each.accessibleName().lower(): each for each in dialog.findChildren(QWidget)}
    for name, text in (("x label", "Dose (nM)"), ("y label", "Activity (%)")):
        user.bot.keyClicks(fields[name], text)
    act(user, (user.press, "Equation", dialog), (user.choose, fields["format"], ".pdf"))
    yield "lab-figure"
    user.press("Save", dialog)
    assert user.name_file(user.folder / "curves.pdf").read_bytes().startswith(b"%PDF")


WALKTHROUGHS = {each.__name__: each for each in (student, analyst, lab)}
